"""What held work up: the lander's queue, and files that kept a slot empty or a ticket waiting."""

from collections import Counter

from actors.base.config import Config
from actors.board.paths import shared
from actors.board.task import ALL, AT_WORK, IN_FLIGHT, STARTABLE, TASKS, Base, Task
from actors.board.tickets.delay import Delay, Reason
from actors.board.tickets.readiness import obstacle
from adapters.support.observer import Observer
from adapters.views.delays import FOR_THE_LANDER, Delays

_BEHIND_A_TICKET = (Reason.BLOCKER_TO_LAND, Reason.LANDING_ORDER)


class LanderQueue:
    """How long tickets that were ready to land waited for the lander, summed over them."""

    def __init__(self, watch: Observer, delays: Delays) -> None:
        self._watch = watch
        self._since: dict[str, int] = {}  # of the tickets that are in it
        self.time = 0
        self.longest = 0  # in tickets
        delays.listen(self._ticket_changed)

    def _ticket_changed(self, task: Task, delay: Delay | None) -> None:
        now = self._watch.record.at
        self.time += now - self._since.pop(task.id, now)
        if delay and delay.reason in FOR_THE_LANDER:
            self._since[task.id] = now
            self.longest = max(self.longest, len(self._since))


class Bottlenecks:
    """A wait counts in full for each file that causes it."""

    def __init__(self, watch: Observer, delays: Delays, config: Config) -> None:
        self._watch = watch
        self._config = config
        self._since = 0
        self._holding: list[tuple[str, tuple[str, ...]]] = []  # tickets and their files, just now
        self._known: dict[str, object] = {}  # of each ticket, all that bears on files
        self._in_line: set[str] = set()  # the tickets that wait for an earlier one to land
        self.time: Counter[str] = Counter()
        self.tickets: dict[str, set[str]] = {}
        delays.listen(self._ticket_changed)

    def _ticket_changed(self, task: Task, delay: Delay | None) -> None:
        is_in_line = delay is not None and delay.reason in _BEHIND_A_TICKET
        facts = task.is_active, task.has_slot, task.files, task.after, task.closed, is_in_line
        if self._known.setdefault(task.id, facts) == facts:
            return
        self._known[task.id] = facts
        (self._in_line.add if is_in_line else self._in_line.discard)(task.id)
        now = self._watch.record.at
        for ticket, files in self._holding if now > self._since else ():
            for path in files:
                self.time[path] += now - self._since
                self.tickets.setdefault(path, set()).add(ticket)
        self._since, self._holding = now, [*self._kept_from_starting(), *self._kept_from_landing()]

    def _kept_from_starting(self) -> list[tuple[str, tuple[str, ...]]]:
        tasks, limits = self._watch.read(TASKS), self._config.limits
        slugs = dict.fromkeys(task.slug for task in tasks.scan(IN_FLIGHT, ALL))
        under_cap = (
            limits.total_agents - tasks.count(AT_WORK, ALL)
            if limits.total_agents
            else limits.agents
        )
        held = []
        for slug in slugs:
            free = min(limits.agents - tasks.count(AT_WORK, slug), under_cap)
            for ticket in tasks.scan(STARTABLE, slug):
                if free <= 0:
                    break
                delay = obstacle(tasks, ticket, Base(), self._config)
                if delay is None:
                    free -= 1
                elif delay.reason is Reason.FILES:
                    held.append((ticket.id, delay.files))
                    free -= 1
        return held

    def _kept_from_landing(self) -> list[tuple[str, tuple[str, ...]]]:
        tasks, shareable = self._watch.read(TASKS), self._config.overlap.shareable
        held = []
        for ticket in tasks.scan(IN_FLIGHT, ALL):
            if ticket.id in self._in_line:
                earlier = (tasks[other] for other in ticket.after if not tasks[other].is_done)
                files = (path for o in earlier for path in shared(ticket.files, o.files, shareable))
                held.append((ticket.id, tuple(dict.fromkeys(files))))
        return held
