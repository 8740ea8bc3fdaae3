"""The board as the facts have it at one moment, and what each ticket does on it.

It is rebuilt in the protocol's own types, so that the protocol's own rules say who waits for whom.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec.structs import replace

from actors.board.graph import earlier_than, is_blocked_by
from actors.board.paths import shared
from actors.board.readiness import has_slot, obstacle
from actors.board.reserve import nearer_than
from actors.board.stages import HALTED, RUNNING, Stage
from actors.board.task import ALL, BASE_QUEUE, IN_FLIGHT, TASKS, Base, Blocker, Task, Work
from actors.config import Config
from adapters.timeline import facts
from adapters.timeline.facts import Condition
from runtime.table import Rows

FILES_NAMED = 3

Kind = Literal[
    "plan", "build", "verify", "review", "land", "ci", "other",
    "user", "blocker", "slot", "files", "order", "base", "held",
]  # fmt: skip


class Doing(NamedTuple):
    kind: Kind
    label: str
    on: tuple[str, ...] = ()  # the tickets that it waits for


FOR_A_SLOT = Doing("slot", "Waits for a free slot")
FOR_A_VERIFY = Doing("slot", "Waits for its turn to verify")
FOR_THE_PICK = Doing("other", "Waits to be picked")

_FOR_THE_RESET = Doing("held", "Waits for the usage limit to reset")
_PAUSED = Doing("held", "Paused")
_BY_STAGE = {
    Stage.PROVISIONING: Doing("other", "Sets up its worktree"),
    Stage.PLANNING: Doing("plan", "Plans"),
    Stage.REFINING: Doing("plan", "Refines its plan"),
    Stage.EXECUTING: Doing("build", "Builds"),
    Stage.VERIFYING: Doing("verify", "Verifies"),
    Stage.REVIEWING: Doing("review", "Is reviewed"),
    Stage.REVIEWED: Doing("review", "Weighs the findings"),
    Stage.UPDATING_BRANCH: Doing("land", "Updates its branch"),
    Stage.PUSHING: Doing("land", "Pushes"),
    Stage.OPENING_PR: Doing("land", "Opens a pull request"),
    Stage.IN_PEER_REVIEW: Doing("ci", "Waits for CI and reviews of its pull request"),
    Stage.MERGING: Doing("land", "Merges"),
    Stage.LANDED: Doing("ci", "Waits for CI on the base"),
    Stage.FINISHING: Doing("other", "Cleans up"),
}


class Board:
    def __init__(self, tickets: Iterable[str]) -> None:
        """A ticket that is not among `tickets` is older than the history, and holds nothing up."""
        self.tasks = Rows(TASKS)
        self.questions: defaultdict[str, set[str]] = defaultdict(set)  # the open ones, by ticket
        self._ready: set[str] = set()
        self._conditions: set[tuple[Condition, str]] = set()
        self._configs: defaultdict[str, Config] = defaultdict(Config)
        for ticket in tickets:
            self.tasks.set(ticket, Task(ticket, "", number=int(ticket.removeprefix("#"))))

    def describe(self, fact: facts.Described) -> None:
        blockers = tuple(map(Blocker, self._known(fact.blocked_by)))
        task = replace(self.tasks[fact.ticket], slug=fact.slug, title=fact.title, files=fact.files)
        self.tasks.set(task.id, replace(task, blocked_by=blockers, repair=fact.repair))

    def move(self, fact: facts.Moved) -> None:
        parent = fact.stacked_on if fact.stacked_on in self.tasks else ""
        task = replace(
            self.tasks[fact.ticket],
            stage=Stage(fact.stage),
            agent=fact.ticket if fact.has_slot else "",
            work=Work(worktree=fact.ticket if fact.has_worktree else "", parent=parent),
            after=self._known(fact.after),
            turn=fact.turn,
            closed=fact.closed,
            on_hold=fact.on_hold,
            parked=fact.parked,
            taken=fact.taken,
        )
        self.tasks.set(task.id, task)
        (self._ready.add if fact.is_ready and not fact.blocked else self._ready.discard)(task.id)

    def limit(self, fact: facts.Limited) -> None:
        config = Config()
        limits = replace(config.limits, agents=fact.agents, total_agents=fact.total_agents)
        overlap = replace(config.overlap, shareable=fact.shareable)
        self._configs[fact.slug] = replace(config, limits=limits, overlap=overlap)

    def switch(self, fact: facts.Switched) -> None:
        change = self._conditions.add if fact.holds else self._conditions.discard
        change((fact.condition, fact.ticket or fact.slug))

    def shared_files(self, task: Task, other: Task) -> tuple[str, ...]:
        return shared(task.files, other.files, self._configs[task.slug].overlap.shareable)

    def share_slots(self, task: Task, other: Task) -> bool:
        is_capped = bool(self._configs[task.slug].limits.total_agents)
        return not other.repair and (is_capped or task.slug == other.slug)

    def doing(self, task: Task) -> Doing | None:
        """None for a ticket that has ended, or belongs to no milestone."""
        if task.has_ended or not task.slug or (task.is_done and not task.agent):
            return None
        if task.taken:
            return Doing("user", "You have taken it over")
        if task.parked:
            return Doing("user", "You have parked it")
        if task.on_hold:
            return Doing("held", "On hold on the tracker")
        return self._in_flight(task) if task.agent else self._to_start(task)

    def _known(self, tickets: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(ticket for ticket in tickets if ticket in self.tasks)

    def _holds(self, condition: Condition, subject: str = "") -> bool:
        return (condition, subject) in self._conditions

    def _to_start(self, task: Task) -> Doing:
        if self._holds("budget", task.slug) and not task.repair:
            return Doing("held", "Waits for its milestone's budget")
        base = Base(
            broken=self._holds("broken"),
            limited=self._holds("limited"),
            reserved=self._holds("reserved"),
            paused=self._holds("paused"),
        )
        config = self._configs[task.slug]
        waiting = obstacle(self.tasks, task, base, config)
        if waiting is None:
            is_free = task.repair or has_slot(self.tasks, task.slug, config)
            return FOR_THE_PICK if is_free else FOR_A_SLOT
        match waiting.reason:
            case "blockers":
                return Doing("blocker", f"Blocked by {', '.join(waiting.on)}", waiting.on)
            case "files":
                return self._for_files(task, waiting.on)
            case "broken-base":
                return self._for_the_repair()
            case "paused":
                return _PAUSED
            case _:
                return _FOR_THE_RESET

    def _for_files(self, task: Task, files: tuple[str, ...]) -> Doing:
        others = (other for other in self.tasks.scan(IN_FLIGHT, task.slug) if other.is_active)
        holder = next(other for other in others if self.shared_files(task, other) == files)
        more = f" and {len(files) - FILES_NAMED} more" if len(files) > FILES_NAMED else ""
        label = f"Waits for {', '.join(files[:FILES_NAMED])}{more}, held by {holder.id}"
        return Doing("files", label, (holder.id,))

    def _for_the_repair(self) -> Doing:
        repairs = (task.id for task in self.tasks.scan(IN_FLIGHT, ALL) if task.repair)
        return Doing("held", "Waits for the broken base to be repaired", tuple(repairs))

    def _in_flight(self, task: Task) -> Doing:
        if self._holds("visit", task.id):
            return Doing("user", "You are in its tab")
        if task.stage == Stage.QUOTA_BLOCKED:
            return _FOR_THE_RESET
        # Before any question: one about a long wait is not the cause of that wait.
        if task.id in self._ready and (earlier := earlier_than(self.tasks, task)):
            first = next((other for other in earlier if not other.has_landed), earlier[0]).id
            if is_blocked_by(task, first):
                return Doing(
                    "blocker", f"Waits for its blocker {first} to land and finish", (first,)
                )
            return Doing("order", f"Waits for {first}, which lands first", (first,))
        if self.questions[task.id]:
            return Doing("user", "Waits for your answer")
        if task.stage in HALTED or task.stage == Stage.CLEANUP_FAILED:
            return _PAUSED if self._holds("paused") else Doing("other", "Has halted")
        if task.stage == Stage.VERIFYING and self._holds("verify-queue", task.id):
            return FOR_A_VERIFY
        resting = None if task.stage in RUNNING or task.has_landed else self._resting(task)
        return resting or _BY_STAGE.get(task.stage) or Doing("other", "Between stages")

    def _resting(self, task: Task) -> Doing | None:
        if self._holds("paused"):
            return _PAUSED
        if task.stage == Stage.REVIEWED:
            return None
        if self._holds("broken") and not task.repair:
            return self._for_the_repair()
        if task.turn and (first := self.tasks.first(BASE_QUEUE, ALL)) and first.id != task.id:
            return Doing("base", f"Waits for the base, on which {first.id} lands", (first.id,))
        if task.stage == Stage.EXECUTED and (parent := task.work.parent):
            return Doing("blocker", f"Waits for {parent}, on which it is stacked", (parent,))
        if self._holds("reserved") and (nearer := nearer_than(self.tasks, task)):
            ahead = tuple(other.id for other in nearer)
            return Doing("held", f"Saves the usage limit for {', '.join(ahead)}", ahead)
        return None
