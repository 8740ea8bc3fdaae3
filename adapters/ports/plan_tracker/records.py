"""All that the plan tracker knows: each ticket as last read, and what has become of it."""

from collections.abc import Collection
from copy import copy

import msgspec
from msgspec.structs import replace

from actors.base.names import slug_of
from actors.ports.issues import (
    BlockingIssue,
    Issue,
    IssueState,
    Milestone,
    PostIssue,
    PostMilestone,
    Priority,
)

# Far above the numbers that people give their tickets, which leaves those free for later.
FIRST_POSTED = 900_001


class MilestoneEntry(msgspec.Struct, frozen=True):
    number: int
    title: str
    description: str
    source: str = ""  # the plan file that speaks for it
    is_draft: bool = False  # its number is kept for it, but it is not on the tracker
    is_posted: bool = False
    is_open: bool = True


class TicketEntry(msgspec.Struct, frozen=True):
    issue: Issue  # as written: the states in it mean nothing
    source: str = ""  # its plan file; none, if it was posted
    is_removed: bool = False
    is_done: bool = False
    unblocked: tuple[int, ...] = ()
    hold: bool | None = None  # the user's word, which stands until the file's `on_hold` changes
    priority: Priority | None = None  # likewise
    is_ticked: bool = False  # in its list, by somebody else

    @property
    def state(self) -> IssueState:
        if self.is_done or self.is_ticked:
            return "done"
        return "dropped" if self.is_removed else "open"


class KnownTask(msgspec.Struct, frozen=True):
    """A task of a list, as it was last read."""

    id: str
    title: str
    section: tuple[str, ...]
    body: str  # a digest
    number: int  # 0 if it has never been a ticket
    is_left: bool  # by the list's own word
    parts: tuple[int, ...] | None = None  # of a group, the tickets that are not ticked
    is_gone: bool = False


class ListEntry(msgspec.Struct, frozen=True):
    tag: str
    tasks: tuple[KnownTask, ...]
    specs: tuple[str, ...]
    left_out: tuple[str, ...] = ()  # what looks like a task, and counts as none
    told: tuple[str, ...] = ()  # of that, what the last `run` has named


class CommentEntry(msgspec.Struct, frozen=True):
    number: int
    text: str


class PlanRecords(msgspec.Struct, forbid_unknown_fields=True):
    sources: list[str] = []  # the latest last
    milestones: dict[str, MilestoneEntry] = {}  # by slug
    tickets: dict[int, TicketEntry] = {}
    posted: dict[str, int] = {}  # by key
    comments: dict[str, CommentEntry] = {}  # by key
    lists: dict[str, ListEntry] = {}  # by the slug of each one's milestone

    def copy(self) -> "PlanRecords":
        return PlanRecords(*map(copy, msgspec.structs.astuple(self)))

    def rename_source(self, old: str, new: str) -> None:
        self.sources = [new if each == old else each for each in self.sources]
        for slug, milestone in self.milestones.items():
            if milestone.source == old:
                self.milestones[slug] = replace(milestone, source=new)
        for number, ticket in self.tickets.items():
            if ticket.source == old:
                self.tickets[number] = replace(ticket, source=new)

    def issue(self, number: int) -> Issue:
        ticket = self.tickets[number]
        blockers = tuple(
            BlockingIssue(each, self.tickets[each].state)
            for each in self._blockers(ticket)
            if each not in ticket.unblocked
        )
        on_hold = ticket.issue.on_hold if ticket.hold is None else ticket.hold
        issue = replace(ticket.issue, priority=ticket.priority or ticket.issue.priority)
        return replace(issue, blocked_by=blockers, on_hold=on_hold, state=ticket.state)

    def _blockers(self, ticket: TicketEntry) -> list[int]:
        """A list names only the nearest. Once one of those is out of the way, its own count."""
        named = [each.number for each in ticket.issue.blocked_by if each.number in self.tickets]
        if not ticket.issue.listing or ticket.state != "open":
            return named
        seen, due, behind = set(named), list(named), list[int]()
        while due:
            if self.tickets[number := due.pop()].is_done or number in ticket.unblocked:
                further = {each.number for each in self.tickets[number].issue.blocked_by} - seen
                seen |= further
                due += further
                behind += (each for each in further if self.tickets[each].state == "open")
        return [*named, *sorted(behind)]

    def issues(self) -> list[Issue]:
        return [self.issue(number) for number in sorted(self.tickets)]

    def milestone(self, entry: MilestoneEntry) -> Milestone:
        states = [t.state for t in self.tickets.values() if t.issue.milestone == entry.number]
        count = states.count("open")
        return Milestone(entry.number, entry.title, entry.description, entry.is_open, count)

    def lists_in(self, source: str) -> dict[str, ListEntry]:
        return {s: each for s, each in self.lists.items() if self.milestones[s].source == source}

    def newly_left_out(self, milestone: int) -> tuple[str, ...]:
        entry = self.lists.get(self.slug(milestone) or "")
        return tuple(each for each in entry.left_out if each not in entry.told) if entry else ()

    def named(self, name: str) -> list[int]:
        """The tickets that `T012`, `login:T012` or `12` may mean. Open milestones come first."""
        found = {
            task.number
            for slug, entry in self.lists.items()
            for task in entry.tasks
            if task.id and name.lower() in (task.id.lower(), f"{slug}:{task.id}".lower())
            if task.number and not task.is_gone
        }
        found |= {number for number in self.tickets if str(number) == name}
        still_open = {each.number for each in self.milestones.values() if each.is_open}
        live = {each for each in found if self.tickets[each].issue.milestone in still_open}
        return sorted(live or found)

    def slug(self, milestone: int) -> str | None:
        return next((slug for slug, m in self.milestones.items() if m.number == milestone), None)

    def entry(self, title: str) -> MilestoneEntry:
        """That of the title's slug, or a new one."""
        new = MilestoneEntry(len(self.milestones) + 1, title, "")
        return self.milestones.get(slug_of(title), new)

    def post_milestone(self, post: PostMilestone) -> Milestone:
        known = self.entry(post.title)
        entry = MilestoneEntry(
            known.number, post.title, post.description, known.source, is_posted=True
        )
        self.milestones[slug_of(post.title)] = entry
        return self.milestone(entry)

    def post_issue(self, post: PostIssue, taken: Collection[int]) -> Issue:
        if post.key not in self.posted:
            number = max(self.posted.values(), default=FIRST_POSTED)
            while number in self.tickets or number in taken:
                number += 1
            blockers = tuple(BlockingIssue(each, "open") for each in post.blocked_by)
            issue = Issue(
                number, post.milestone, post.title, post.body, post.files, blockers, post.priority
            )
            self.tickets[number], self.posted[post.key] = TicketEntry(issue), number
        return self.issue(self.posted[post.key])
