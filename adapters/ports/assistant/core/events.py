"""What a launch's log holds. Times are in milliseconds since the epoch."""

from typing import Any, Literal

import msgspec

from actors.ports.assistant import Cause, Lift, Obstacle
from adapters.ports.assistant.core.log import now
from adapters.ports.assistant.core.screen import Screen

Route = Literal["inbox", "typing"]


class Event(msgspec.Struct, frozen=True, kw_only=True, tag_field="event"):
    at: int = msgspec.field(default_factory=now)


# The adapter writes these.


class Posted(Event, frozen=True, tag="posted"):
    message: int
    expects: str  # the kind of report that answers it
    ticket: int | None
    instruction: int  # the message whose instruction stands: this one, or one that it follows up
    is_notice: bool = False
    is_stop: bool = False  # the instruction that stands
    lift: Lift | None = None
    on_users_word: bool = False
    takes_visits: bool = False  # whether the user can step in on this session
    inquiry: int = 0  # the number of the question that this notice puts


class Sent(Event, frozen=True, tag="sent"):
    """Written before the attempt, so that one cut short by a crash is not repeated at once."""

    message: int
    route: Route


class Refused(Event, frozen=True, tag="refused"):
    """The last attempt gave an error. It may have arrived all the same."""

    message: int
    route: Route
    error: str


class Interrupted(Event, frozen=True, tag="interrupted"):
    """The turn has ended with no hook, as it does on Esc."""


class HandedBack(Event, frozen=True, tag="handed-back"):
    """The user's visit is over."""


class Resumed(Event, frozen=True, tag="resumed"):
    """It is about to be launched again, in the same conversation."""


class Worked(Event, frozen=True, tag="worked"):
    """The pane of a session with no hooks was seen at work."""


class ScreenLeft(Event, frozen=True, tag="screen-left"):
    screen: Screen
    is_typed_into: bool = False


class Obstructed(Event, frozen=True, tag="obstructed"):
    cause: Obstacle
    screen: Screen


class Cleared(Event, frozen=True, tag="cleared"):
    """The obstacle is gone."""


class Retried(Event, frozen=True, tag="retried"):
    message: int


# The session's commands and its report tool write these.


class Fetched(Event, frozen=True, tag="fetched"):
    message: int


class ToolOffered(Event, frozen=True, tag="tool-offered"):
    """The report tool is up, which may be well after the session's first hook."""


class Reported(Event, frozen=True, tag="reported"):
    arguments: dict[str, Any]


class Replied(Event, frozen=True, tag="replied"):
    inquiry: int
    answer: str


# Hooks write these.


class Started(Event, frozen=True, tag="started"):
    pid: int
    inbox: str = ""
    listing: str = ""  # the file in which the assistant says what it is doing
    is_blank: bool = False  # it has forgotten the conversation
    transcript: str = ""
    # These tell the process from a later one that is given its id.
    sid: int = 0  # of its terminal's session
    uptime: int = 0  # of the machine


class Prompted(Event, frozen=True, tag="prompted"):
    by: Literal["huntaway", "user", "itself"]
    message: int | None = None  # one that came whole with the prompt
    typed: str = ""  # what the user said with it


class DialogOpened(Event, frozen=True, tag="dialog-opened"):
    call: str


class ToolRan(Event, frozen=True, tag="tool-ran"):
    call: str
    id: str = ""


class CallDenied(Event, frozen=True, tag="call-denied"):
    """The adapter and the session itself may note one too."""

    id: str
    cause: Cause
    command: str
    folder: str
    text: str
    purpose: str


class Reran(Event, frozen=True, tag="reran"):
    command: str


class Stopped(Event, frozen=True, tag="stopped"):
    error: str = ""
    has_background_work: bool = False
    text: str = ""  # what it showed of the error


class Idled(Event, frozen=True, tag="idled"):
    """It has waited for input a while. No other hook follows an interrupted turn."""


class Ended(Event, frozen=True, tag="ended"):
    pass


AnyEvent = (
    Posted
    | Sent
    | Refused
    | Interrupted
    | HandedBack
    | Resumed
    | Worked
    | ScreenLeft
    | Obstructed
    | Cleared
    | Retried
    | Fetched
    | ToolOffered
    | Reported
    | Replied
    | Started
    | Prompted
    | DialogOpened
    | ToolRan
    | CallDenied
    | Reran
    | Stopped
    | Idled
    | Ended
)
