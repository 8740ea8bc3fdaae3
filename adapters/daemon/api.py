"""What goes over the daemon's socket: one JSON line in, one out. It is private to a release."""

from typing import Any, Generic, Literal, TypeVar

from msgspec import Raw, Struct

REQUEST_BYTES = 1024 * 1024
REPLY_BYTES = 64 * 1024 * 1024

R = TypeVar("R")

StopWord = Literal["state", "close", "wait", "end"]


class Request(Struct, frozen=True, forbid_unknown_fields=True, tag_field="op", tag=str.lower):
    pass


class Ping(Request, frozen=True):
    """Gives `Said`."""


class Stop(Request, frozen=True):
    """Gives `Said`, and then the daemon ends."""


class ReadStatus(Request, frozen=True):
    """Gives `Status`."""

    everything: bool = False  # also the tickets that ended long ago


class BeginPlan(Request, frozen=True):
    """Gives `Said`, with a line for each milestone."""

    path: str


class BeginSlug(Request, frozen=True):
    """Gives `Said`."""

    slug: str
    title: str
    description: str
    plan_first: bool


class RunLoose(Request, frozen=True):
    """Gives `Said`. It has numbers or a text."""

    numbers: tuple[int, ...] = ()
    text: str = ""


class ReadInbox(Request, frozen=True):
    """Gives `Listed`."""


class PeekInbox(Request, frozen=True):
    """Gives `Inbox`. It changes nothing, so it may be polled."""


class MarkSeen(Request, frozen=True):
    """Gives `Said`."""

    items: tuple[str, ...]


class Answer(Request, frozen=True):
    """Gives `Said`. `question` is a permanent id, or a number in the list `listing`."""

    question: str | int
    words: str
    listing: int = 0


class Show(Request, frozen=True):
    """Gives `ShownItem` for an id, and `ShownTicket` for a number."""

    subject: str | int


class Steer(Request, frozen=True):
    """Gives `Said`."""

    verb: Literal["park", "retry", "abort", "hold", "release", "take", "give-back"]
    ticket: int


class Focus(Request, frozen=True):
    """Gives `Said`, once herdr shows the ticket's tab."""

    ticket: int


class Pause(Request, frozen=True):
    """Gives `Said`."""

    on: bool


class Swap(Request, frozen=True):
    """Gives `Said`."""

    later: int
    earlier: int


class Dismiss(Request, frozen=True):
    """Gives `Said`. `name` is that of a role or a session."""

    name: str


class SteerStop(Request, frozen=True):
    """Gives `Said`."""

    session: str
    word: StopWord


class EndPlanning(Request, frozen=True):
    """Gives `Said`."""

    slug: str
    words: str


class BeginClose(Request, frozen=True):
    """Gives `Said`."""

    slug: str


class CloseOnTracker(Request, frozen=True):
    """Gives `Said`."""

    slug: str


class Recommend(Request, frozen=True):
    """Gives `Said`."""

    slug: str
    on: bool


class HandOff(Request, frozen=True):
    """Gives `Said`. `session` is a name, or the number of a ticket for its agent's."""

    session: str | int


class Tell(Request, frozen=True):
    """Gives `Said`. `session` is a name, or the number of a ticket for its agent's."""

    session: str | int
    words: str


class Correct(Request, frozen=True):
    """Gives `Said`."""

    ticket: int
    words: str
    is_new: bool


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
    | RunLoose
    | ReadInbox
    | PeekInbox
    | MarkSeen
    | Answer
    | Show
    | Steer
    | Focus
    | Pause
    | Swap
    | Dismiss
    | SteerStop
    | EndPlanning
    | BeginClose
    | CloseOnTracker
    | Recommend
    | HandOff
    | Tell
    | Correct
    | PassOn
    | UseBoard
    | ClearLease
    | AskDesk
)


class Said(Struct, frozen=True):
    text: str


class Reply(Struct, Generic[R], frozen=True, omit_defaults=True):
    """Either a result, or why there is none."""

    result: R | None = None
    cause: str = ""
    fix: str = ""
