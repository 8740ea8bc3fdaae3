"""The least time in which the work of a run could have been done, had nothing else waited."""

from collections import Counter
from collections.abc import Iterator
from graphlib import TopologicalSorter

from msgspec import Struct

from actors.base.config import Config
from actors.board.paths import shared
from actors.board.stages import FROM_WORK_REVIEW
from actors.board.task import TASKS, Task
from actors.board.tickets.delay import Delay
from actors.ports.repo import Broke, Passed, VerifyBase, VerifyCommit, VerifyHead
from adapters.sim.report.limits import Cause
from adapters.support.observer import Observer
from adapters.views.delays import Delays
from runtime import SECOND, Message
from runtime.state import Envelope


class LowerBound(Struct, frozen=True):
    seconds: float
    cause: Cause


class Workload:
    """It goes by the time that this run's own steps took, so no run ends before its bound."""

    def __init__(self, watch: Observer, delays: Delays, config: Config) -> None:
        self._watch = watch
        self._config = config
        self._at_work_since: dict[str, int] = {}
        self._work: Counter[str] = Counter()  # by ticket, its time at work in a slot
        self._to_build: dict[str, int] = {}  # that part of it before another could stack on it
        self._verifying_since: dict[int, int] = {}  # by ask
        self._verifies = 0
        delays.listen(self._ticket_changed)
        for request in (VerifyHead, VerifyCommit, VerifyBase):
            watch.on_message(request, self._verify_began)
        for verdict in (Passed, Broke):
            watch.on_message(verdict, self._verify_ended)

    def lower_bound(self) -> LowerBound:
        time, cause = max(self._bounds(), key=lambda bound: bound[0])
        return LowerBound(round(time) / SECOND, cause)

    def _bounds(self) -> Iterator[tuple[float, Cause]]:
        limits, overlap, tasks = self._config.limits, self._config.overlap, self._watch.read(TASKS)
        tickets = [tasks[key] for key in self._work if not tasks[key].repair]
        yield max(self._work.values(), default=0), "work"
        yield self._longest_chain(tickets), "blockers"
        yield self._verifies / limits.verifies, "verifies"
        if limits.total_agents:
            yield self._time_of(tickets) / limits.total_agents, "slots"
        for slug in {each.slug for each in tickets}:
            own = [each for each in tickets if each.slug == slug]
            yield self._time_of(own) / limits.agents, "slots"
            files = {path for each in own for path in each.files}
            for entry in files if overlap.by == "files" else overlap.exclusive:
                in_turn = (each for each in own if shared(each.files, (entry,), overlap.shareable))
                yield sum(self._to_build.get(each.id, 0) for each in in_turn), "files"

    def _time_of(self, tickets: list[Task]) -> int:
        return sum(self._work[each.id] for each in tickets)

    def _longest_chain(self, tickets: list[Task]) -> int:
        blockers = {each.id: [blocker.task for blocker in each.blocked_by] for each in tickets}
        starts: dict[str, int] = {}
        for key in TopologicalSorter(blockers).static_order():
            built = (starts[each] + self._to_build.get(each, 0) for each in blockers.get(key, ()))
            starts[key] = max(built, default=0)
        return max((start + self._work[key] for key, start in starts.items()), default=0)

    def _ticket_changed(self, task: Task, delay: Delay | None) -> None:
        now = self._watch.record.at
        self._work[task.id] += now - self._at_work_since.pop(task.id, now)
        if task.has_slot and delay is None:
            self._at_work_since[task.id] = now
        if task.stage in FROM_WORK_REVIEW:
            self._to_build.setdefault(task.id, self._work[task.id])

    def _verify_began(self, _: Message, envelope: Envelope) -> None:
        self._verifying_since[envelope.ask] = self._watch.record.at

    def _verify_ended(self, _: Message, envelope: Envelope) -> None:
        now = self._watch.record.at
        self._verifies += now - self._verifying_since.pop(envelope.answers, now)
