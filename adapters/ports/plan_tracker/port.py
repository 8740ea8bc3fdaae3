"""Serves the requests about issues from plan files and task lists. It never writes to them."""

import os
import time
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zlib import crc32

import anyio
from msgspec.structs import replace

from actors.ports import issues as port
from adapters.ports.plan_tracker.intake import take_in
from adapters.ports.plan_tracker.list_intake import slug_of_list, take_in_list
from adapters.ports.plan_tracker.records import CommentEntry, KnownTask, PlanRecords
from adapters.ports.plan_tracker.spec_copies import SpecCopies
from adapters.project.home import Home
from adapters.project.plans.lists.model import TaskList
from adapters.project.plans.lists.tickets import check_has_work
from adapters.project.plans.model import Plan
from adapters.project.plans.read import read_plan, read_source
from adapters.project.plans.titles import look_alike
from adapters.support.durable import load_json, save_json, write_atomically
from adapters.support.errors import SetupError
from adapters.support.reading.place import InputError, Place
from adapters.support.text import counted
from runtime import Done, Failed, Message

Numbers = Callable[[], Awaitable[Collection[int]]]

_RECORDS = "plans.json"
_SETTLE_SECONDS = 0.25
_SETTLE_TRIES = 8
_NAME_GITHUB = 'set `github = "OWNER/NAME"` under [repo] in huntaway.toml'


class PlanTracker:
    def __init__(self, home: Home, taken: Numbers | None = None) -> None:
        """A new ticket gets no number that is `taken`: it would take up an old one's work."""
        self._home = home
        self._taken = taken
        self._copies = SpecCopies(home)
        self._records = load_json(home.state / _RECORDS, PlanRecords, PlanRecords())
        self._stamps: dict[str, tuple[int, ...] | None] = {}  # of each file when it was last read
        self._faults: dict[str, str] = {}  # of the files that could not be taken in

    @property
    def latest(self) -> Path | None:
        """The plan that was added last. If it is gone, a copy: its settings must still hold."""
        if not self._records.sources:
            return None
        path = Path(self._records.sources[-1])
        return path if path.exists() else self._copy_of(path)

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(map(Path, self._records.sources))

    def preview(self, path: Path, taken: Collection[int]) -> tuple[Plan, tuple[str, ...]]:
        """What `add` would give, and what it would leave out. It writes nothing."""
        found = read_source(path)
        if isinstance(found, Plan):
            return found, ()
        check_has_work(found, Place(str(path)))
        records = self._records.copy()
        plan = self._add_to(records, found, str(path.resolve()), taken)
        landed = sum(task.is_ticket for task in found.tasks) - len(plan.milestones[0].tickets)
        unticked = f"{counted(landed, 'task')} that huntaway has done (see `huntaway digest`)"
        held = (
            f"#{each.number}, which is on hold until `huntaway release {each.number}`"
            for each in plan.milestones[0].tickets
            if records.tickets[each.number].hold
        )
        return plan, (*found.left_out, *([unticked] if landed else ()), *held)

    def unticked(self) -> Iterator[tuple[Path, KnownTask]]:
        """The open tasks of each list, as its file is now. It writes nothing."""
        records = self._records.copy()
        for source in records.sources:
            if records.lists_in(source) and Path(source).exists():
                with suppress(InputError):  # what was last read will do
                    self._reread(records, source, ())
                tasks = (task for each in records.lists_in(source).values() for task in each.tasks)
                yield from ((Path(source), t) for t in tasks if t.is_left and not t.is_gone)

    def named(self, name: str) -> list[port.Issue]:
        """By a task's own id, or by number."""
        return list(map(self._records.issue, self._records.named(name)))

    def add(self, path: Path, taken: Collection[int] = ()) -> Plan:
        """Raises `InputError`, and then nothing has changed."""
        found, source = read_source(path), str(path.resolve())
        try:
            with self._changing() as records:
                plan = self._add_to(records, found, source, taken)
                self._keep_copy(Path(source))
                records.sources = [*(each for each in records.sources if each != source), source]
        except OSError as error:
            raise InputError(_cannot_save(error)) from error
        self._stamps.pop(source, None)
        return plan

    def follow_move(self, old: Path) -> None:
        """For the plans that lie in the repository, which was at `old`."""
        for plan in map(Path, self._records.sources):
            if plan.is_relative_to(old):
                moved = self._home.repository / plan.relative_to(old)
                with suppress(FileNotFoundError):
                    self._copy_of(plan).replace(self._copy_of(moved))
                with self._changing() as records:
                    records.rename_source(str(plan), str(moved))

    async def begin(self, path: Path) -> Plan:
        return self.add(path, await self._used_numbers())

    async def __call__(self, request: port.IssueRequest) -> Message:
        try:
            edited = {each: await _settled(Path(each)) for each in self._edited_lists()}
            needs_numbers = edited or isinstance(request, port.PostIssue)
            taken = await self._used_numbers() if needs_numbers else ()
            for source in self._records.sources:
                # A list that has changed only since then waits for the next request.
                is_ready = source in edited and edited[source] == _stamp(Path(source))
                if is_ready or not self._records.lists_in(source):
                    self._refresh(source, taken)
            if isinstance(request, port.ReadIssue):  # as it is before each step of a session
                self._update_specs(request.number)
            if reply := self._read(request):
                return reply
            with self._changing() as records:
                return _write(records, request, taken)
        except SetupError as error:
            return Failed(str(error))
        except OSError as error:
            return Failed(_cannot_save(error), transient=True)

    async def peek(self, request: port.IssueRequest) -> Message:
        """Reads the tickets as they last were. It writes nothing, so a daemon may be running."""
        return self._read(request) or Failed(f"{type(request).__name__} needs the daemon")

    async def _used_numbers(self) -> Collection[int]:
        return await self._taken() if self._taken else ()

    def _add_to(
        self, records: PlanRecords, found: Plan | TaskList, source: str, taken: Collection[int]
    ) -> Plan:
        if isinstance(found, Plan):
            take_in(records, found, source, is_added=True)
            return found
        slug = slug_of_list(records, found, source)
        milestone = take_in_list(records, slug, found, source, self._copies, taken)
        records.lists[slug] = replace(records.lists[slug], told=found.left_out)
        return Plan((milestone,))

    def _reread(self, records: PlanRecords, source: str, taken: Collection[int]) -> None:
        lists = records.lists_in(source)
        if not lists and any(each.source == source for each in records.milestones.values()):
            take_in(records, read_plan(Path(source)), source, is_added=False)
        for slug, entry in lists.items():
            listed = read_source(Path(source), tag=entry.tag)
            if isinstance(listed, Plan):
                raise Place(source).error("this was a task list; give the plan a file of its own")
            take_in_list(records, slug, listed, source, self._copies, taken)

    def _edited_lists(self) -> list[str]:
        lists = filter(self._records.lists_in, self._records.sources)
        return [each for each in lists if _stamp(Path(each)) != self._stamps.get(each, ())]

    def _update_specs(self, number: int) -> None:
        ticket = self._records.tickets.get(number)
        for slug, entry in self._records.lists_in(ticket.source if ticket else "").items():
            self._copies.update(slug, list(map(Path, entry.specs)))

    def _copy_of(self, plan: Path) -> Path:
        return self._home.folder("plans") / f"{crc32(os.fsencode(plan)):08x}-{plan.name}"

    def _keep_copy(self, plan: Path) -> None:
        write_atomically(self._copy_of(plan), plan.read_bytes())

    @contextmanager
    def _changing(self) -> Iterator[PlanRecords]:
        """A change counts only once it is on disk."""
        records = self._records.copy()
        yield records
        if records != self._records:
            save_json(self._home.folder() / _RECORDS, records)
            self._records = records

    def _refresh(self, source: str, taken: Collection[int]) -> None:
        stamp = _stamp(Path(source))
        if source in self._stamps and stamp == self._stamps[source]:
            return
        self._faults.pop(source, None)
        try:
            # A file that is gone drops no ticket: an editor or a checkout may soon put it back.
            if stamp is not None:
                with self._changing() as records:
                    self._reread(records, source, taken)
                with suppress(OSError):  # the older copy will do
                    self._keep_copy(Path(source))
        except InputError as error:
            self._faults[source] = str(error)
        self._stamps[source] = stamp

    def _read(self, request: port.IssueRequest) -> Message | None:
        records = self._records
        match request:
            case port.ListMilestones():
                entries = (each for each in records.milestones.values() if not each.is_draft)
                return port.Milestones(tuple(map(records.milestone, entries)))
            case port.ListIssues(port.NO_MILESTONE.number, _, numbers):
                known = sorted(records.tickets.keys() & numbers)
                return port.Issues(tuple(map(records.issue, known)))
            case port.FindIssues():
                return _find(records, request)
            case port.ListIssues(milestone):
                found = (each for each in records.issues() if each.milestone == milestone)
                sources = (m.source for m in records.milestones.values() if m.number == milestone)
                listed = port.Issues(tuple(found), left_out=records.newly_left_out(milestone))
                return self._fault(next(sources, "")) or listed
            case port.ReadIssue(number) if number in records.tickets:
                return self._fault(records.tickets[number].source) or records.issue(number)
            case port.SearchIssues(title):
                found = (each for each in records.issues() if each.state == "open")
                return port.Issues(tuple(each for each in found if look_alike(each.title, title)))
        return None

    def _fault(self, source: str) -> Failed | None:
        """It may pass, since the user is probably in the middle of an edit."""
        return Failed(self._faults[source], transient=True) if source in self._faults else None


def _find(records: PlanRecords, find: port.FindIssues) -> Message:
    if find.label:
        return Failed(f"only issues on GitHub have labels\nFix: {_NAME_GITHUB}")
    numbers = sorted(set(find.numbers))
    if unknown := [number for number in numbers if number not in records.tickets]:
        return Failed(f"no plan has a ticket #{unknown[0]}", "not_found")
    return port.Candidates(tuple(port.Candidate(records.issue(number)) for number in numbers))


def _write(records: PlanRecords, request: port.IssueRequest, taken: Collection[int]) -> Message:
    tickets = records.tickets
    match request:
        case port.PostMilestone():
            return records.post_milestone(request)
        case port.PostIssue(milestone=milestone) if not milestone or records.slug(milestone):
            return records.post_issue(request, taken)
        case port.Comment(key, number, text) if number in tickets:
            records.comments.setdefault(key, CommentEntry(number, text))
            return port.Commented()
        case port.SetHold(number, on) if number in tickets:
            tickets[number] = replace(tickets[number], hold=on)
            return records.issue(number)
        case port.SetPriority(number, priority) if number in tickets:
            tickets[number] = replace(tickets[number], priority=priority)
            return records.issue(number)

        case port.CloseMilestone(number) if slug := records.slug(number):
            records.milestones[slug] = replace(records.milestones[slug], is_open=False)
        case port.CloseIssue(number) if number in tickets:
            tickets[number] = replace(tickets[number], is_done=True)
        case port.RemoveBlocker(number, blocker) if number in tickets:
            unblocked = tuple(sorted({*tickets[number].unblocked, blocker}))
            tickets[number] = replace(tickets[number], unblocked=unblocked)

        case port.PostIssue() | port.CloseMilestone():
            return Failed("no plan has that milestone", "not_found")
        case (
            port.ReadIssue()
            | port.Comment()
            | port.SetHold()
            | port.SetPriority()
            | port.CloseIssue()
            | port.RemoveBlocker()
        ):
            return Failed(f"no plan has a ticket #{request.number}", "not_found")
        case _:
            return Failed(f"the tracker does not serve {type(request).__name__}")
    return Done()


async def _settled(path: Path) -> tuple[int, ...] | None:
    """Its stamp, once nothing has written to it for a moment. Half a checklist is one too."""
    stamp = _stamp(path)
    for _ in range(_SETTLE_TRIES):
        if stamp is None or abs(time.time() - stamp[-1] / 1e9) > _SETTLE_SECONDS:
            break
        await anyio.sleep(_SETTLE_SECONDS)
        stamp, before = _stamp(path), stamp
        if stamp == before:
            break
    return stamp


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def _cannot_save(error: OSError) -> str:
    return (
        f"cannot save the state of the tickets: {error}\n"
        "Fix: free some space, or make the state folder writable"
    )
