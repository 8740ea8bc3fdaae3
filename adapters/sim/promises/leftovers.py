"""At rest, nothing is left of a ticket that has ended, and nobody still waits for a reply."""

from actors.base import words
from actors.base.items import ITEMS, OPEN, SHELF, Raise
from actors.board.runs.rows import SEATS, SEATS_OF_TASK
from actors.board.stages import Stage
from actors.board.task import TASKS, Task
from actors.session.tabs import TABS, TABS_BY_TASK
from actors.session.visits import VISITS
from adapters.sim.promises.consent import Consent
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.history import WORKTREES
from adapters.sim.twins.terminal import BY_SESSION, PANES
from adapters.support.observer import Observer
from runtime.data import tag_of
from runtime.state import Envelope


class LeftoverPromises:
    def __init__(self, watch: Observer, violations: Violations, consent: Consent) -> None:
        self._watch = watch
        self._require = violations.require
        self._consent = consent
        self._topics: list[str] = []  # of the reports that say what is kept
        self._with_the_user: set[str] = set()  # tickets that had no agent since they were taken
        watch.on_message(Raise, self._raised)
        watch.on_write(TASKS, self._task_changed)

    def at_rest(self) -> None:
        self._check_replies()
        items = self._watch.read(ITEMS).scan(SHELF, OPEN)
        waiting = {item.task or item.slug for item in items if item.numbers("open")}
        waiting |= {visit.task for _, visit in self._watch.read(VISITS).items()}
        for _, task in self._watch.read(TASKS).items():
            if task.number and task.has_ended and waiting.isdisjoint((task.id, task.slug)):
                self._check_ended(task)

    def _raised(self, raised: Raise, _: Envelope) -> None:
        if raised.topic.startswith("keeps "):
            self._topics.append(raised.topic)

    def _task_changed(self, _: Task | None, task: Task | None) -> None:
        if task and task.taken:
            self._with_the_user.add(task.id)
        elif task and task.agent:
            self._with_the_user.discard(task.id)

    def _check_replies(self) -> None:
        state = self._watch.state()
        inside = {name for name, cell in state.cells.items() if not cell.actor.outside}
        for wait in state.waits.values():
            is_owed = wait.owner not in inside and wait.target in inside
            if is_owed and wait.request and not isinstance(wait.request, words.AwaitArrivals):
                detail = f"{wait.target} never replied to {tag_of(wait.request)}"
                self._require(False, "progress", detail)

    def _check_ended(self, task: Task) -> None:
        read, ended = self._watch.read, f"{task.id} has ended, and keeps"
        self._require(not task.agent, "no-waste", f"{ended} its agent")
        seats = read(SEATS).scan(SEATS_OF_TASK, task.id)
        self._require(all(seat.outcome for seat in seats), "no-waste", f"{ended} a seat")
        for tab in read(TABS).scan(TABS_BY_TASK, task.id):
            runs = read(PANES).count(BY_SESSION, tab.seat.name)
            is_theirs = tab.is_spared or task.id in self._with_the_user
            self._require(is_theirs or not runs, "one-session", f"{ended} {tab.seat.name}")
        work = task.work
        if task.stage == Stage.FINISHED and work.merged and str(task.number) in read(WORKTREES):
            is_told = any(topic.startswith(f"keeps {work.worktree},") for topic in self._topics)
            is_known = is_told or self._consent.given("leave", task.id)
            self._require(is_known, "no-waste", f"{ended} its worktree")
