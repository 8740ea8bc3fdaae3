"""What the desk shows, and the news that it gives a front. Its verbs are the board's to judge."""

from typing import Literal

from actors.assignments.rows import Assignment, HistoryEntry, Speaker
from runtime import Cue, Data, Message


class DeskRead(Message):
    """Shows only what the speaker may see, and changes nothing."""

    by: Speaker


class ListAssignments(DeskRead, tag="desk.list"):
    """Gives `Listed`: the open ones, oldest first, and then any closed ones, latest first."""

    conversation: str = ""
    requester: str = ""
    with_closed: bool = False
    limit: int = 20


class ShowAssignment(DeskRead, tag="desk.show"):
    """Gives `Shown` or `Refused`."""

    task: str


class ReadStandup(DeskRead, tag="desk.read-standup"):
    """Gives `Standup`."""

    days: int = 7


class Line(Data, tag="desk.line"):
    task: str
    handle: str
    title: str
    labels: tuple[str, ...]
    due: int
    worker: str


class Listed(Message, tag="desk.listed"):
    lines: tuple[Line, ...]
    omitted: int


class Shown(Message, tag="desk.shown"):
    assignment: Assignment
    labels: tuple[str, ...]
    entries: tuple[HistoryEntry, ...]  # the latest, oldest first


class Person(Data, tag="desk.person"):
    """Each list goes by due date."""

    id: str
    name: str
    promised: tuple[Line, ...]  # what they asked for, and is not late
    late: tuple[Line, ...]
    waiting: tuple[Line, ...]  # on them


class Standup(Message, tag="desk.standup"):
    people: tuple[Person, ...]
    closed: dict[str, tuple[Line, ...]]  # by check, confirmed or cancelled


class Announce(Message, tag="desk.announce"):
    """Asked of the reception: `Done` once the text is in the task's conversation, else `Failed`.

    A result comes before its record, under the revision and the generation that it will have.
    `consent`, `result` and `stall` may be answered with `Decide`.
    """

    task: str
    kind: Literal["consent", "result", "stall", "closed", "notice"]
    text: str  # plain, whole, and of any length
    revision: int
    generation: int = 0
    options: tuple[str, ...] = ()  # each is a `reply` that `Decide` takes


class Moved(Cue, tag="desk.moved"):
    """An assignment's row has changed. The reception gets it, for the card, if it is in a chat."""

    task: str
