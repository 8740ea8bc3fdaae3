"""An assignment's rows. Its task on the board has the same id, and the phase that they imply."""

from collections.abc import Iterator
from typing import Literal

from actors.ports.judge import Effort
from runtime import Context, Data, Table, View

ID_PREFIX = "T-"
WORKER_PREFIX = "worker-"
EVERY = ""  # in an index by chat, the group of all chats
Purpose = Literal["consent", "result", "input"]
# Who may answer, besides the user and the controllers: nobody, the requester, or the whole chat.
Authority = Literal["admin", "requester", "chat"]
ClosedBy = Literal["check", "confirmed", "cancelled"]
EntryKind = Literal["progress", "steer", "decision", "approval", "lesson", "outcome"]


def is_assignment(task_id: str) -> bool:
    return task_id.startswith(ID_PREFIX)


def chat_of(conversation: str) -> str:
    """A conversation is `service:chat`, or `service:chat~thread`."""
    return conversation.partition("~")[0]


class Speaker(Data, tag="desk.speaker"):
    """Who says something, as the front that heard it has established."""

    id: str  # `user`, `service:id`, a session's name, or `duty:NAME`
    standing: Literal["user", "controller", "person", "session", "duty"]
    name: str = ""  # to show
    conversation: str = ""  # where they say it; empty in the terminal

    @property
    def is_admin(self) -> bool:
        return self.standing in ("user", "controller")

    @property
    def is_human(self) -> bool:
        return self.is_admin or self.standing == "person"

    @property
    def shown(self) -> str:
        return self.name or self.id


USER = Speaker("user", "user")


class AssignmentDecision(Data, tag="desk.decision"):
    """What an assignment waits for. It is a question in the inbox for as long as it is pending."""

    purpose: Purpose
    authority: Authority
    generation: int
    waiting_on: str  # a speaker's id
    since: int
    options: tuple[str, ...] = ()  # with none, yes or no
    status: str = ""  # where a stall stands
    next_step: str = ""
    offers_worker: bool = False  # its second option gives up the task's own session
    question: str = ""  # its id in the inbox, once it is there

    @property
    def is_confidential(self) -> bool:
        """What went wrong on the machine is for the maintainer's eyes alone."""
        return self.purpose == "input" and self.authority == "admin"


class Closure(Data, tag="desk.closure"):
    by: ClosedBy
    at: int
    actor: str
    reason: str  # the words that confirmed or cancelled, or the proof


class Assignment(Data, tag="desk.assignment"):
    id: str
    number: int
    handle: str  # no two open assignments share one
    title: str
    brief: str
    done: str  # the definition of done
    requester: Speaker
    opened_at: int
    approver: str = ""
    due: int = 0
    tags: tuple[str, ...] = ()
    attachments: tuple[str, ...] = ()
    effort: Effort = ""
    dedupe_key: str = ""
    claims: tuple[str, ...] = ()

    conversation: str = ""  # empty if it came from the terminal
    origin: str = ""  # the message that asked for it
    card: str = ""  # the message that shows how it stands
    muted: bool = False

    after: str = ""  # the task that it still queues behind
    own_session: bool = False
    worker: str = ""  # its owner, who holds one of the desk's slots
    is_worker_leaving: bool = False
    last_worker: str = ""
    workers: int = 0  # how many it has had
    workspace: str = ""  # names its worktree and branch, from its first worker on
    is_workspace_in_use: bool = False  # by a session that the user chose to leave open

    revision: int = 0
    result: str = ""
    delivered_as: tuple[int, int] = (0, 0)  # the revision and generation that came with the result
    check: str = ""
    failed_checks: int = 0  # of this revision

    is_proposal: bool = False
    approved_by: str = ""  # empty while a proposal lacks consent
    approved_revision: int = 0

    decision: AssignmentDecision | None = None
    generation: int = 0  # of its latest decision
    closure: Closure | None = None

    entries: int = 0
    steered: int = 0  # the last entry that its worker must have read before a report counts

    @property
    def is_open(self) -> bool:
        return self.closure is None

    @property
    def is_in_thread(self) -> bool:
        return "~" in self.conversation

    @property
    def needs_consent(self) -> bool:
        return self.is_proposal and not self.approved_by

    @property
    def is_to_be_checked(self) -> bool:
        return self.is_open and bool(self.result and self.check) and not self.needs_consent

    @property
    def is_runnable(self) -> bool:
        """Nothing but work stands between it and a result."""
        return self.is_open and not (self.result or self.decision or self.after)

    @property
    def is_in_work(self) -> bool:
        return self.is_runnable and bool(self.worker) and not self.is_worker_leaving

    def is_visible_to(self, speaker: Speaker) -> bool:
        if speaker.standing != "person":
            return True
        is_here = self.conversation and chat_of(self.conversation) == chat_of(speaker.conversation)
        return bool(is_here) or speaker.id == self.approver


class HistoryEntry(Data, tag="desk.entry"):
    """One line of an assignment's history, which is only ever added to."""

    number: int
    at: int
    kind: EntryKind
    text: str
    by: Speaker | None = None  # None for the desk itself


ASSIGNMENTS = Table("assignments", Assignment, writers=["board"])
ENTRIES = Table("assignment-entries", HistoryEntry, writers=["board"])

Assignments = View[Assignment]


def _by_age(assignment: Assignment) -> int:
    return assignment.number


def _chats(assignment: Assignment) -> tuple[str, ...]:
    return (EVERY, chat_of(assignment.conversation))


OPEN_IN_CHAT = ASSIGNMENTS.index(lambda each: _chats(each) if each.is_open else (), _by_age)
OPEN_IN_CONVERSATION = ASSIGNMENTS.index(
    lambda each: (each.conversation,) if each.is_open else (), _by_age
)
CLOSED_IN_CHAT = ASSIGNMENTS.index(  # the latest first
    lambda each: () if each.is_open else _chats(each),
    lambda each: -each.closure.at if each.closure else 0,
)
BY_HANDLE = ASSIGNMENTS.index(  # the open one first, then the latest
    lambda each: (each.handle,), lambda each: (not each.is_open, -each.number)
)
# A proposal that was turned down keeps its key, so that it is not made again.
BY_DEDUPE_KEY = ASSIGNMENTS.index(
    lambda each: (
        (each.dedupe_key,)
        if each.dedupe_key
        and (each.closure is None or (each.is_proposal and each.closure.by == "cancelled"))
        else ()
    )
)
BEHIND = ASSIGNMENTS.index(lambda each: (each.after,) if each.after else (), _by_age)
BY_WORKER = ASSIGNMENTS.index(lambda each: (each.worker, EVERY) if each.worker else (), _by_age)
UNSTAFFED = ASSIGNMENTS.index(
    lambda each: (EVERY,) if each.is_runnable and not each.worker else (), _by_age
)


def find(assignments: Assignments, name: str) -> Assignment | None:
    """By id or handle."""
    return assignments.get(name.upper()) or assignments.first(BY_HANDLE, name.lower())


def entry_key(task_id: str, number: int) -> str:
    return f"{task_id}/{number}"


def entries_of(assignment: Assignment, ctx: Context, after: int = 0) -> Iterator[HistoryEntry]:
    entries = ctx.read(ENTRIES)
    for number in range(max(after, 0) + 1, assignment.entries + 1):
        yield entries[entry_key(assignment.id, number)]
