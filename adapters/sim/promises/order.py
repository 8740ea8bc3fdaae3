"""promise.order and promise.no-cycle."""

from collections.abc import Callable, Iterable

from actors.base.names import ticket_id
from actors.board.stages import Stage
from actors.board.task import TASKS, Task
from actors.ports.issues import Issues
from adapters.sim.promises.consent import Consent
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.history import TRUNK, Commit
from adapters.sim.twins.tracker import ISSUES, REPAIRS, WRITTEN
from adapters.support.observer import Observer
from runtime.state import Envelope


class OrderPromises:
    def __init__(self, watch: Observer, violations: Violations, consent: Consent) -> None:
        self._consent = consent
        self._watch = watch
        self._require = violations.require
        self._blockers: dict[int, set[int]] = {}  # as the tracker last gave them
        self._in_force: dict[int, set[int]] = {}  # at the accept
        self._have_landed: set[int] = set()  # a train's cars count one by one
        watch.on_message(Issues, self._listed)
        watch.on_write(TASKS, self._task_changed)
        watch.on_write(TRUNK, self._landed)

    def _listed(self, issues: Issues, _: Envelope) -> None:
        for issue in issues.issues:
            self._blockers[issue.number] = {blocker.number for blocker in issue.waits_for}

    def _task_changed(self, old: Task | None, new: Task | None) -> None:
        if old is None or new is None or not new.number:
            return
        if new.stage == Stage.ACCEPTED and old.stage == Stage.AWAITING_WORK_REVIEW:
            orders = {int(other.removeprefix("#")) for other in new.after}
            self._in_force[new.number] = orders | self._blockers.get(new.number, set())
        if (new.after, new.blocked_by) != (old.after, old.blocked_by):
            in_cycle = _reaches(new.id, new.id, self._waits_for)
            self._require(not in_cycle, "no-cycle", f"{new.id} waits for itself")

    def _waits_for(self, task_id: str) -> Iterable[str]:
        task = self._watch.read(TASKS)[task_id]
        return () if task.is_done else (*task.after, *(each.task for each in task.blocked_by))

    def _landed(self, _: Commit | None, commit: Commit | None) -> None:
        if commit is None or not commit.ticket or commit.is_copy:
            return
        number = commit.ticket
        self._have_landed.add(number)
        if not self._watch.read(WRITTEN).count(REPAIRS, number):
            for earlier in sorted(self._in_force.get(number, self._blockers.get(number, set()))):
                holds = not self._is_outstanding(earlier) or self._blocks_in_turn(earlier, number)
                self._require(holds, "order", f"#{number} landed before #{earlier}")

    def _is_outstanding(self, number: int) -> bool:
        issue = self._watch.read(ISSUES).get(str(number))
        task = self._watch.read(TASKS).get(ticket_id(number))
        # Its issue stays open where only a maintainer may close it.
        needs_no_change = task and task.is_done and self._consent.given("close", task.id)
        is_open = issue is None or issue.state == "open"
        return is_open and not (number in self._have_landed or needs_no_change)

    def _blocks_in_turn(self, earlier: int, number: int) -> bool:
        """Where the tracker itself holds a cycle, one of its tickets has to go first."""

        def blockers(task: str) -> Iterable[str]:
            issue = self._watch.read(ISSUES).get(task)  # an agent may have read it since the list
            newer = (each.number for each in issue.waits_for) if issue else ()
            return map(str, (*self._blockers.get(int(task), ()), *newer))

        return _reaches(str(earlier), str(number), blockers)


def _reaches(start: str, goal: str, neighbours: Callable[[str], Iterable[str]]) -> bool:
    seen: set[str] = set()
    unvisited = list(neighbours(start))
    while unvisited:
        node = unvisited.pop()
        if node == goal:
            return True
        if node not in seen:
            seen.add(node)
            unvisited += neighbours(node)
    return False
