"""promise.progress for assignments and for the runs of the wire."""

from actors.assignments.messages import Announce
from actors.assignments.rows import ASSIGNMENTS, USER, Assignment
from actors.base import names
from actors.base.config import Config
from actors.base.items import ITEMS, OPEN, SHELF, is_pending
from actors.board.runs.rows import RUNS
from actors.board.task import BASE, BASES, TASKS
from adapters.sim.promises.kinds import asks_for_credits
from adapters.sim.promises.violations import Violations
from adapters.support.observer import Observer
from runtime import Done
from runtime.state import Envelope


class DeskProgress:
    def __init__(self, watch: Observer, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        self._slots = 1
        self._announcing: dict[int, tuple[str, int]] = {}  # by ask, the task and its question
        self._told: set[tuple[str, int]] = set()
        watch.on_config(self._configured)
        watch.on_message(Announce, self._announced)
        watch.on_message(Done, self._delivered)

    def at_rest(self) -> None:
        watch = self._watch
        items = [item for item in watch.read(ITEMS).scan(SHELF, OPEN) if item.numbers("open")]
        tasks = [task for _, task in watch.read(ASSIGNMENTS).items()]
        waiting = {item.task for item in items} | {task.id for task in tasks if self._is_put(task)}
        base = watch.read(BASES).get(BASE)
        if base and base.paused:  # no worker begins anything until the user's word
            waiting |= {task.id for task in tasks if not (task.decision or task.result)}
        if asks_for_credits(watch):  # any keeper may hold that question
            waiting |= {task.id for task in tasks if task.worker}
        while held_up := [
            task.id
            for task in tasks
            if task.id not in waiting and self._is_held_up(task, tasks, waiting)
        ]:
            waiting.update(held_up)
        for task in tasks:
            holds = task.closure or task.id in waiting
            self._require(holds, "progress", f"{task.id} is open, and waits on nothing")
        for _, run in watch.read(RUNS).items():
            if run.pause and run.pause.reason != "manual":
                is_asked = is_pending(watch.read(ITEMS), run.pause.decision)
                self._require(is_asked, "progress", f"the run {run.id} is paused on no question")

    def _configured(self, config: Config) -> None:
        self._slots = config.desk.workers

    def _announced(self, news: Announce, envelope: Envelope) -> None:
        if envelope.to == names.RECEPTION:
            self._announcing[envelope.ask] = news.task, news.generation

    def _delivered(self, _: Done, envelope: Envelope) -> None:
        if told := self._announcing.pop(envelope.answers, None):
            self._told.add(told)

    def _is_put(self, task: Assignment) -> bool:
        """Whether it waits on a named person, whose chat was told so."""
        decision = task.decision
        if decision is None or decision.waiting_on in ("", USER.id):
            return False
        return (task.id, decision.generation) in self._told

    def _is_held_up(self, task: Assignment, tasks: list[Assignment], waiting: set[str]) -> bool:
        if task.closure or task.decision or task.result:
            return False
        if task.after:
            ahead = self._watch.read(TASKS).get(task.after)
            is_the_desks = task.after in self._watch.read(ASSIGNMENTS)
            return bool(ahead and not ahead.has_ended and (not is_the_desks or ahead.id in waiting))
        holders = [other.id for other in tasks if other.worker]
        return not task.worker and len(holders) >= self._slots and not waiting.isdisjoint(holders)
