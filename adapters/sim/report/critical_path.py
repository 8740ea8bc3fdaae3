"""Follows what each ticket of a run waited for, so that a finish can be traced to its causes.

Each ticket has a path: a list of stretches, linked backwards, that covers all time since the run
began. When a ticket's wait ends, it takes over the path of the ticket that ended the wait.

The timeline reads its path from a recorded history, which a live run has too. Here nothing is
recorded, since that would make each of many runs over a third slower.
"""

from collections import deque
from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from actors.base.config import Config
from actors.base.items import ITEMS, Item
from actors.board.graph import earlier_than, is_blocked_by
from actors.board.paths import shared
from actors.board.stages import FROM_WORK_REVIEW
from actors.board.task import ALL, AT_WORK, BASES, STARTABLE, TASKS, Base, Task
from actors.board.tickets.claims import contested
from actors.board.tickets.delay import Delay, Reason
from actors.board.tickets.readiness import obstacle
from actors.board.tickets.waiting import set_aside
from adapters.sim.report.blame import Doing, Path, Wait, limits_of
from adapters.sim.report.limits import Cause, Limit
from adapters.sim.twins.usage import LENGTHS, WINDOWS, Used
from adapters.support.observer import Observer
from adapters.views.delays import Delays
from adapters.views.snapshot import RunSnapshot

DEPARTURES_KEPT = 64
_VERIFIES = "limits.verifies"

Standing = Doing | Literal["queued", "ordered", "in-line", "for-verify", "ended"]

_STANDINGS: dict[Reason, Standing] = {
    Reason.TAKEN: "user",
    Reason.PARKED: "user",
    Reason.ON_HOLD: "user",
    Reason.VISITED: "user",
    Reason.PROMPT: "user",
    Reason.TROUBLE: "user",
    Reason.ANSWER: "user",
    Reason.BLOCK: "user",
    Reason.PAUSE: "user",
    Reason.USAGE_LIMIT: "usage",
    Reason.CREDITS: "usage",
    Reason.BLOCKER_TO_LAND: "ordered",
    Reason.LANDING_ORDER: "ordered",
    Reason.BASE_QUEUE: "in-line",
    Reason.LANDER_VERIFY: "in-line",
    Reason.PULL_UPDATE: "in-line",
    Reason.VERIFY_QUEUE: "for-verify",
    # Each of these lasts as long as some work does: of CI, a repair, or another ticket.
    Reason.BROKEN_BASE: "work",
    Reason.GIVING_WAY: "work",
    Reason.PARENT: "work",
    Reason.CORRECTION: "work",
    Reason.PULL_REQUEST: "work",
    Reason.BASE_CI: "work",
    Reason.NOT_RUNNING: "queued",
    Reason.BUDGET: "queued",
    Reason.RESERVE: "queued",
    Reason.BOUND: "queued",
    Reason.BLOCKERS: "queued",
    Reason.FILES: "queued",
    Reason.SLOT: "queued",
}


class Progress(Struct, frozen=True):
    task: Task
    standing: Standing
    path: Path  # up to when it came to stand so
    behind: tuple[str, ...] = ()  # the tickets that must land first


class Departure(NamedTuple):
    task: Task
    path: Path
    full: str  # the limit that had left no slot free until then, if any
    frees_files: bool


class CriticalPath:
    def __init__(self, watch: Observer, delays: Delays, config: Config) -> None:
        self._watch = watch
        self._config = config
        self._root = Path(None, watch.state().now)
        self._tickets: dict[str, Progress] = {}
        self._latest: dict[str, Path] = {}  # by slug
        self._advanced: dict[str, Path] = {}  # by ticket, up to when it last let followers go on
        self._departures: deque[Departure] = deque(maxlen=DEPARTURES_KEPT)
        self._lifted = self._root  # the end of the latest wait for the user or the usage limit
        self._windows: dict[int, int] = {}  # from when each resets to when it opened
        snapshot = RunSnapshot(watch.state())
        for _, task in snapshot.tasks.items():
            if task.number and task.slug:
                self._tickets[task.id] = self._progress(task, snapshot.delay_of(task), self._root)
        for _, used in watch.read(WINDOWS).items():
            self._window_changed(None, used)
        delays.listen(self._ticket_changed)
        watch.on_write(BASES, self._base_changed)
        watch.on_write(ITEMS, self._item_changed)
        watch.on_write(WINDOWS, self._window_changed)

    def limits(self) -> tuple[Limit, ...]:
        """Of the ticket that ended last."""
        ended = (each.path for each in self._tickets.values() if each.standing == "ended")
        last = max(ended, key=lambda path: path.until, default=self._root)
        return limits_of(last, self._windows)

    def _base_changed(self, old: Base | None, new: Base | None) -> None:
        holds = ("limited", "reviews_limited", "reserved")
        if old and new and any(getattr(old, each) > getattr(new, each) for each in holds):
            self._lifted = Path(None, self._watch.record.at, "usage")
        elif old and new and old.paused > new.paused:
            self._lifted = Path(None, self._watch.record.at, "user")

    def _item_changed(self, old: Item | None, new: Item | None) -> None:
        if old and new and len(new.numbers("open")) < len(old.numbers("open")):
            self._lifted = Path(None, self._watch.record.at, "user")

    def _window_changed(self, _: Used | None, used: Used | None) -> None:
        if used:
            self._windows[used.resets_at] = used.resets_at - LENGTHS[used.name]

    def _ticket_changed(self, task: Task, delay: Delay | None) -> None:
        if (was := self._tickets.get(task.id)) is None:  # the work before it brought it about
            origin = self._latest.get(ALL if task.repair else task.slug, self._root)
            self._tickets[task.id] = self._progress(task, delay, origin)
            return
        old = was.task
        advances = _stride(old) != _stride(task)
        departs = old.is_active > task.is_active or old.has_slot > task.has_slot
        if standing_of(task, delay) == was.standing and not (advances or departs):
            self._tickets[task.id] = replace(was, task=task)
            return
        path = self._latest[task.slug] = self._latest[ALL] = self._path_until_now(was, task)
        self._tickets[task.id] = self._progress(task, delay, path)
        if advances:
            self._advanced[task.id] = path
        frees_a_slot = old.has_slot and not task.has_slot
        frees_files = self._claims_files(old) and not self._claims_files(task)
        if (frees_a_slot or frees_files or (old.agent and not task.agent)) and not task.repair:
            full = self._limit_eased_by(task) if frees_a_slot else ""
            self._departures.appendleft(Departure(old, path, full, frees_files))

    def _claims_files(self, task: Task) -> bool:
        return bool(task.agent) and (self._config.overlap.by == "files" or not task.has_landed)

    def _progress(self, task: Task, delay: Delay | None, path: Path) -> Progress:
        standing = standing_of(task, delay)
        earlier = earlier_than(self._watch.read(TASKS), task) if standing == "ordered" else ()
        return Progress(task, standing, path, tuple(other.id for other in earlier))

    def _path_until_now(self, was: Progress, task: Task) -> Path:
        now, since = self._watch.record.at, was.path.until
        match was.standing:
            case "work" | "user" | "usage":
                return Path(was.path, now, was.standing)
            case "ended":
                return was.path if task.has_ended else Path(was.path, now, "user")
            case "in-line":
                return Path(was.path, now, "work", Wait("landing", since=since))
            case "for-verify":
                return Path(was.path, now, "work", Wait("verifies", (_VERIFIES,), since))
            case "ordered":
                ends = [
                    (self._advanced[key], self._order(task, key)._replace(since=since))
                    for key in was.behind
                    if key in self._advanced
                ]
            case "queued":
                ends = list(self._ways_to_start(task))
        # The first of equals counts, so a departure goes before a blocker's advance.
        before, wait = max([(was.path, None), *ends], key=lambda end: end[0].until)
        doing = self._lifted.doing if self._lifted.until > before.until else "work"
        return Path(before, now, doing if was.standing == "queued" else "work", wait)

    def _order(self, task: Task, earlier: str) -> Wait:
        if is_blocked_by(task, earlier):
            return Wait("blockers", (earlier, task.id))
        other, overlap = self._tickets[earlier].task, self._config.overlap
        if files := contested(task.files, other, overlap):
            return Wait("files", files)
        return Wait("conflicts", shared(task.files, other.files, overlap.shareable))

    def _ways_to_start(self, task: Task) -> Iterator[tuple[Path, Wait]]:
        for gone in self._departures:
            if wait := self._kept_from_starting(task, gone):
                yield gone.path, wait
                break
        for blocker in task.blocked_by:
            if path := self._advanced.get(blocker.task):
                yield path, Wait("blockers", (blocker.task, task.id))

    def _kept_from_starting(self, task: Task, gone: Departure) -> Wait | None:
        is_neighbour = gone.task.slug == task.slug
        gave_a_slot = gone.full and (is_neighbour or gone.full != "limits.agents")
        cause: Cause = "verifies" if gone.full == _VERIFIES else "slots"
        slots = Wait(cause, (gone.full,)) if gave_a_slot else None
        if self._tickets[task.id].task.agent:  # it only waited to get a slot back
            return slots
        # Without its file or blocker, it would still have waited: for the only slot, or in a queue.
        if slots and (self._is_one_slot(gone.full) or self._has_ready_tickets(task.slug)):
            return slots
        if is_blocked_by(task, gone.task.id):
            return Wait("blockers", (gone.task.id, task.id))
        files = contested(task.files, gone.task, self._config.overlap)
        if is_neighbour and files and gone.frees_files:
            return Wait("files", files)
        return slots

    def _is_one_slot(self, setting: str) -> bool:
        limits = self._config.limits
        return (limits.agents if setting == "limits.agents" else limits.total_agents) == 1

    def _has_ready_tickets(self, slug: str) -> bool:
        tasks, base = self._watch.read(TASKS), Base()
        return any(not obstacle(tasks, t, base, self._config) for t in tasks.scan(STARTABLE, slug))

    def _limit_eased_by(self, gone: Task) -> str:
        limits, tasks = self._config.limits, self._watch.read(TASKS)
        queueing = (self._tickets[each.id].standing for each in tasks.scan(AT_WORK, ALL))
        if list(queueing).count("for-verify") > limits.verifies:  # more agents would only join them
            return _VERIFIES
        if 0 < limits.total_agents <= tasks.count(AT_WORK, ALL) + 1:
            return "limits.total_agents"
        return "limits.agents" if limits.agents <= tasks.count(AT_WORK, gone.slug) + 1 else ""


def standing_of(task: Task, delay: Delay | None) -> Standing:
    if task.has_ended:
        return "ended"
    if not (task.agent or set_aside(task)):
        return "queued"
    return _STANDINGS[delay.reason] if delay else "work"


def _stride(task: Task) -> object:
    """Changes when a ticket that it blocks may be able to go on."""
    return task.stage in FROM_WORK_REVIEW, task.has_landed, task.is_done, bool(task.agent)
