"""promise.leases, for exclusive resources and for claims."""

from typing import NamedTuple

from actors.board.messages import ClearLease
from actors.board.rows import CLAIMS, TaskClaim
from actors.board.runs.rows import SEATS, Seat
from actors.board.stages import Stage
from actors.board.task import TASKS, Task
from adapters.sim.promises.demands import TaskDemands
from adapters.sim.promises.violations import Violations
from adapters.support.observer import Observer


class _Hold(NamedTuple):
    holder: str
    until: int


class LeasePromise:
    """It never reads the board's leases: a task holds what it demands from when it enters work."""

    def __init__(self, watch: Observer, violations: Violations, demands: TaskDemands) -> None:
        self._watch = watch
        self._require = violations.require
        self._demands = demands
        self._taken: dict[str, dict[str, int]] = {}  # by task in work, what it entered with
        self._leases: dict[str, _Hold] = {}
        self._claims: dict[str, _Hold] = {}
        watch.on_write(TASKS, self._task_changed)
        watch.on_write(SEATS, self._seat_changed)
        watch.on_write(CLAIMS, self._claim_changed)
        watch.on_message(ClearLease, lambda clear, _: self._leases.pop(clear.key, None))

    def _task_changed(self, old: Task | None, new: Task | None) -> None:
        task = new or old
        if task is None or task.number:
            return
        is_in_work = new is not None and new.stage == Stage.EXECUTING and not new.block
        wanted = self._demands.of(task).leases if is_in_work else {}
        if wanted == self._taken.get(task.id, {}):
            return
        self._give_back(task.id)
        self._taken[task.id] = wanted
        for key, ttl in wanted.items():
            self._hold(self._leases, key, task.id, ttl)

    def _seat_changed(self, old: Seat | None, new: Seat | None) -> None:
        if old and new and old.outcome != new.outcome == "run_closed":
            self._give_back(new.task)

    def _claim_changed(self, old: TaskClaim | None, new: TaskClaim | None) -> None:
        if new:
            self._hold(self._claims, new.task, new.holder, new.ttl)
        elif old:
            del self._claims[old.task]

    def _hold(self, holds: dict[str, _Hold], what: str, holder: str, ttl: int) -> None:
        now, held = self._watch.record.at, holds.get(what)
        if held and held.holder != holder:
            detail = f"{holder!r} took {what!r} while {held.holder!r} held it"
            self._require(held.until <= now, "leases", detail)
        holds[what] = _Hold(holder, now + ttl)

    def _give_back(self, task: str) -> None:
        self._leases = {key: hold for key, hold in self._leases.items() if hold.holder != task}
