"""What goes over the daemon's socket: one JSON line in, one out. It is private to a release."""

from typing import Any, Generic, Literal, TypeVar

from msgspec import Raw, Struct

REQUEST_BYTES = 1024 * 1024
REPLY_BYTES = 64 * 1024 * 1024

R = TypeVar("R")
W = TypeVar("W")


class Request(Struct, frozen=True, forbid_unknown_fields=True, tag_field="op", tag=str.lower):
    pass


class Ping(Request, frozen=True):
    """Gives `Said`."""


class Stop(Request, frozen=True):
    """Gives `Said`, and then the daemon ends."""


class ReadStatus(Request, frozen=True):
    """Gives `Status`."""

    everything: bool = False  # also the tickets that ended long ago


class Word(Request, Generic[W], frozen=True):
    """Gives `Said`. It holds a `words.UserWord`, which only those who send one need import.

    A ticket's id may stand for its agent's session. The daemon finds the slug of a `Dismiss` or a
    `HandOff` by its name.
    """

    word: W


class BeginPlan(Request, frozen=True):
    """Gives `Said`, with a line for each milestone."""

    path: str


class BeginSlug(Request, frozen=True):
    """Gives `Said`."""

    slug: str
    title: str
    description: str
    plan_first: bool


class ReadInbox(Request, frozen=True):
    """Gives `Listed`."""


class PeekInbox(Request, frozen=True):
    """Gives `Inbox`. It changes nothing, so it may be polled."""


class MarkSeen(Request, frozen=True):
    """Gives `Said`."""

    items: tuple[str, ...]


class Show(Request, frozen=True):
    """Gives `ShownItem` for an id, and `ShownTicket` for a number."""

    subject: str | int


class ReadChanges(Request, frozen=True):
    """Gives `Changes`, without their diffs. It changes nothing, so it may be polled."""


class ReadDiff(Request, frozen=True):
    """Gives `Said`, with the diff of the change that the question is on."""

    question: str


class Approve(Request, frozen=True):
    """Gives `Said`."""

    questions: tuple[str, ...]


class SendBack(Request, frozen=True):
    """Gives `Said`."""

    question: str
    words: str


class Focus(Request, frozen=True):
    """Gives `Said`, once herdr shows the ticket's tab."""

    ticket: int


class PassOn(Request, frozen=True):
    """Gives `Said`. It comes from the operator's session."""

    slug: str
    question: str
    words: str


class Who(Struct, frozen=True):
    """Who stands at the board's door. A session goes by the name of its tab."""

    name: str
    profile: Literal["human", "director", "agent", "session"]

    @property
    def may_start(self) -> bool:
        """A session must not undo the user's `huntaway down`."""
        return self.profile != "session"


USER = Who("user", "human")


class UseBoard(Request, frozen=True):
    """Gives the envelope."""

    who: Who
    tool: str
    arguments: dict[str, Any]


class ClearLease(Request, frozen=True):
    """Gives `Said`."""

    key: str


class AskDesk(Request, frozen=True):
    """Gives `FromDesk`. Both hold an actor's message, as it would be stored."""

    message: Raw


class FromDesk(Struct, frozen=True):
    message: Raw


AnyRequest = (
    Ping
    | Stop
    | ReadStatus
    | BeginPlan
    | BeginSlug
    | ReadInbox
    | PeekInbox
    | MarkSeen
    | Show
    | ReadChanges
    | ReadDiff
    | Approve
    | SendBack
    | Focus
    | PassOn
    | UseBoard
    | ClearLease
    | AskDesk
    | Word[W]
)


class Said(Struct, frozen=True):
    text: str


class Reply(Struct, Generic[R], frozen=True, omit_defaults=True):
    """Either a result, or why there is none."""

    result: R | None = None
    cause: str = ""
    fix: str = ""
