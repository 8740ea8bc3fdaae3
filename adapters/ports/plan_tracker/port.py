"""Serves the requests about issues from plan files. It never writes to them."""

import os
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zlib import crc32

from msgspec.structs import replace

from actors.ports import issues as port
from adapters.ports.plan_tracker.intake import take_in
from adapters.ports.plan_tracker.records import CommentEntry, PlanRecords
from adapters.project.home import Home
from adapters.project.plans.model import Plan
from adapters.project.plans.read import read_plan
from adapters.project.plans.titles import look_alike
from adapters.support.durable import load_json, save_json, write_atomically
from adapters.support.errors import SetupError
from adapters.support.reading.place import InputError
from runtime import Done, Failed, Message

Numbers = Callable[[], Awaitable[Collection[int]]]

_RECORDS = "plans.json"
_NAME_GITHUB = 'set `github = "OWNER/NAME"` under [repo] in huntaway.toml'


class PlanTracker:
    def __init__(self, home: Home, taken: Numbers | None = None) -> None:
        """A posted ticket gets no number that is `taken`: it would take up an old one's work."""
        self._home = home
        self._taken = taken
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

    def add(self, path: Path) -> Plan:
        """Raises `InputError`, and then nothing has changed."""
        plan, source = read_plan(path), str(path.resolve())
        try:
            with self._changing() as records:
                take_in(records, plan, source, is_added=True)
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

    async def __call__(self, request: port.IssueRequest) -> Message:
        try:
            is_post = isinstance(request, port.PostIssue)
            taken = await self._taken() if is_post and self._taken else ()
            for source in self._records.sources:
                self._refresh(source)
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

    def _refresh(self, source: str) -> None:
        stamp = _stamp(Path(source))
        if source in self._stamps and stamp == self._stamps[source]:
            return
        self._faults.pop(source, None)
        try:
            # A file that is gone drops no ticket: an editor or a checkout may soon put it back.
            if stamp is not None:
                with self._changing() as records:
                    take_in(records, read_plan(Path(source)), source, is_added=False)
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
                return self._fault(next(sources, "")) or port.Issues(tuple(found))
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
