"""What a ticket waits on, in words that follow "waits on". It asks the protocol's own rules."""

from actors import names
from actors.agent.agent import Agent
from actors.agent.course import course
from actors.agent.peer_review import PeerReview
from actors.board.added import awaits_a_correction
from actors.board.graph import is_blocked_by
from actors.board.paths import shared
from actors.board.readiness import has_slot, obstacle
from actors.board.reserve import nearer_than
from actors.board.runs.reads import spending
from actors.board.runs.rows import RUNS, RUNS_BY_SLUG, Run
from actors.board.stages import Stage
from actors.board.task import ALL, BASE, BASE_QUEUE, BASES, IN_FLIGHT, TASKS, Base, Task
from actors.config import Config
from actors.items import ITEMS, OPEN, SHELF, question_id
from actors.orchestrator.orchestrator import Orchestrator
from actors.session import errand
from actors.session.visits import VISITS, VISITS_BY_TASK
from runtime.state import State

FILES_NAMED = 3

_PAUSE = "the pause: `huntaway resume` ends it"
_RESERVE = "the usage window to reset: `huntaway resume` uses its reserve"
_BY_STAGE = {
    Stage.QUOTA_BLOCKED: "the usage limit to reset",
    Stage.AWAITING_QUOTA_APPROVAL: "the usage limit, which needs more credits",
    Stage.LANDED: "CI for the commit that landed",
}
_PORTS = {
    names.ASSISTANT: "its session or herdr",
    names.FILES: "the config",
    names.REPO: "git",
    names.TERMINAL: "herdr",
    names.TRACKER: "the tracker",
}


def _ailing_ports(state: State) -> dict[str, str]:
    """For each role that has to ask a port again, which one that is."""
    ailing = {}
    for wait in state.waits.values():
        role = wait.owner.partition("/")[0]
        if isinstance(wait.then, errand.Pause):
            ailing[role] = _PORTS[names.ASSISTANT]
        elif wait.attempts and wait.target in _PORTS:
            ailing[role] = _PORTS[wait.target]
    return ailing


def _on_budget(run: Run) -> str:
    if run.pause and run.pause.decision:
        return f"its budget ({spending(run)}): your answer to question {run.pause.decision}"
    if run.pause:
        return "its run, which is paused"
    return f"its budget ({spending(run)}), on which you stopped it: `huntaway run` asks anew"


class Waits:
    def __init__(self, state: State) -> None:
        self._state = state
        self._tasks = state.rows(TASKS)
        self._base = state.rows(BASES).get(BASE) or Base()
        self._ailing = _ailing_ports(state)
        self._questions: dict[str, list[str]] = {}  # by task
        for item in state.rows(ITEMS).scan(SHELF, OPEN):
            if item.arrival != "held":
                asked = (question_id(item.id, number) for number in item.numbers("open"))
                self._questions.setdefault(item.task, []).extend(asked)

    @property
    def paused(self) -> bool:
        return self._base.paused

    @property
    def open_questions(self) -> int:
        return sum(map(len, self._questions.values()))

    @property
    def keeps_reserve(self) -> bool:
        return self._base.reserved

    def is_visited(self, task: Task) -> bool:
        """The user has stepped into one of its tabs."""
        visits = self._state.rows(VISITS).count(VISITS_BY_TASK, task.id)
        return bool(visits) and task.is_active

    def of(self, task: Task) -> str:
        """Empty for a ticket that is moving, or has ended."""
        if task.has_ended or (task.is_done and not task.agent):
            return ""
        if task.taken:
            return f"you: it is taken until `huntaway give-back {task.number}`"
        if self.is_visited(task):
            return f"you: it is with you until it reports, or `huntaway give-back {task.number}`"
        if task.parked:
            return f"you: it is parked until `huntaway retry {task.number}`"
        if questions := self._questions.get(task.id):
            answer = f"your answer to question {', '.join(questions)}"
            if task.stage == Stage.IN_PEER_REVIEW:
                return f"its pull request {task.work.pull_url}, or {answer}"
            return answer
        if task.on_hold:
            return "its hold on the tracker"
        if task.block:
            return f"a block: {task.block.reason.replace('_', ' ')}"
        return self._in_flight(task) if task.agent else self._to_start(task)

    def _to_start(self, task: Task) -> str:
        run = self._state.rows(RUNS).first(RUNS_BY_SLUG, task.slug)
        if run and run.holds_starts and not task.repair:
            return _on_budget(run)
        cell = self._state.cells.get(names.orchestrator(task.slug))
        if not (cell and isinstance(cell.actor, Orchestrator)):
            return f"its milestone {task.slug} to run"
        if self.paused:
            return _PAUSE
        if self._base.limited:
            return _BY_STAGE[Stage.QUOTA_BLOCKED]
        config = cell.actor.config
        waiting = obstacle(self._tasks, task, self._base, config)
        if waiting is None:
            return "" if task.repair or has_slot(self._tasks, task.slug, config) else "a free slot"
        if waiting.reason == "reserve":
            return _RESERVE
        if waiting.reason == "blockers":
            return f"its blocker{'s' if len(waiting.on) > 1 else ''} {', '.join(waiting.on)}"
        if waiting.reason == "files":
            return self._held_files(task, waiting.on, config)
        return self._on_base() or waiting.reason

    def _held_files(self, task: Task, files: tuple[str, ...], config: Config) -> str:
        holders = (
            other.id
            for other in self._tasks.scan(IN_FLIGHT, task.slug)
            if other.is_active and shared(files, other.files, config.overlap.shareable)
        )
        more = f" and {len(files) - FILES_NAMED} more" if len(files) > FILES_NAMED else ""
        return f"{', '.join(files[:FILES_NAMED])}{more}, held by {', '.join(holders)}"

    def _in_flight(self, task: Task) -> str:
        if task.stage in _BY_STAGE:
            return _BY_STAGE[task.stage]
        if port := self._ailing.get(task.agent):
            return f"{port}: a call failed, and is being tried again"
        cell = self._state.cells.get(task.agent)
        if not (cell and isinstance(cell.actor, Agent)):
            return ""
        work = task.work
        match course(self._tasks, task, self._base, cell.actor.charge.config.landing):
            case Task(id=earlier) if is_blocked_by(task, earlier):
                return f"its blocker {earlier} to land and finish"
            case Task(id=earlier):
                return f"the landing order: {earlier} goes first"
            case "give-way":
                nearer = ", ".join(other.id for other in nearer_than(self._tasks, task))
                return f"{nearer} to finish first, since little is left of the usage limit"
            case "wait":
                return _PAUSE if self.paused else self._on_base() or self._in_line(task)
            case job if job is PeerReview:
                what = (
                    "its pull request" if work.checked == work.head else "CI for its pull request"
                )
                return f"{what}: {work.pull_url}"
            case _:
                return ""

    def _on_base(self) -> str:
        if not self._base.broken:
            return ""
        repair = self._base.repair
        return f"the base branch, which is broken{f': {repair} repairs it' if repair else ''}"

    def _in_line(self, task: Task) -> str:
        if awaits_a_correction(task):
            return "a correction, which is being posted"
        first = self._tasks.first(BASE_QUEUE, ALL)
        if task.turn and first:
            return f"the base branch, on which {first.id} is landing"
        return f"{task.work.parent}, on which it is stacked" if task.work.parent else ""
