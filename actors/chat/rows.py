"""What the reception remembers. Each table forgets its oldest rows past a limit."""

from typing import Literal, TypeVar

from actors.chat.acts import Option
from actors.ports.chat import Place, Said, message_key, precedes
from runtime import AnyMessage, Context, Data, Index, Table

UPDATES_KEPT = 5_000
MARKS_KEPT = 20_000
DOUBTS_KEPT = 500

ALL = ""


class Aging(Data):
    key: str
    order: int


class SeenUpdate(Aging, tag="reception.heard"):
    """An update that has been taken in."""


class ChatJob(Aging, tag="reception.job"):
    """Waits for the jobs before it in its lane."""

    lane: str
    message: AnyMessage
    ask: int = 0


class About(Data, tag="reception.about"):
    """What a message showed, which is what a reply to it can mean."""

    task: str = ""
    asks: Literal["", "consent", "result", "stall", "doubt"] = ""
    revision: int = 0
    generation: int = 0
    options: tuple[str, ...] = ()
    doubt: str = ""


class Mark(Aging, tag="reception.mark"):
    place: Place
    message: str
    about: About


class Doubt(Aging, tag="reception.doubt"):
    """A message that waits for its sender to say what it meant."""

    said: Said
    question: str
    options: tuple[Option, ...]


class Card(Data, tag="reception.card"):
    place: Place
    message: str
    text: str


HEARD = Table("chat-heard", SeenUpdate, writers=["reception"])
JOBS = Table("chat-jobs", ChatJob, writers=["reception"])
MARKS = Table("chat-marks", Mark, writers=["chat-posting", "chat-intake"])
DOUBTS = Table("chat-doubts", Doubt, writers=["chat-turn", "chat-performing"])
CARDS = Table("chat-cards", Card, writers=["chat-intake", "chat-card"])

HEARD_BY_AGE = HEARD.index(lambda _: (ALL,), lambda row: row.order)
MARKS_BY_AGE = MARKS.index(lambda _: (ALL,), lambda row: row.order)
DOUBTS_BY_AGE = DOUBTS.index(lambda _: (ALL,), lambda row: row.order)
LANE = JOBS.index(lambda job: (job.lane,), lambda job: job.order)
# By chat and task, and by place; the latest first.
QUESTIONS = MARKS.index(
    lambda mark: ((mark.place.chat, mark.about.task), mark.place.key) if mark.about.asks else (),
    lambda mark: -mark.order,
)

Row = TypeVar("Row", bound=Aging)


def keep(ctx: Context, table: Table[Row], by_age: Index[Row], row: Row, limit: int) -> None:
    rows = ctx.read(table)
    ctx.write(table).put(row.key, row)
    while len(rows) > limit:
        ctx.write(table).delete(next(rows.scan(by_age, ALL)).key)


def mark(ctx: Context, place: Place, message: str, about: About) -> None:
    row = Mark(message_key(place, message), ctx.next_id(), place, message, about)
    keep(ctx, MARKS, MARKS_BY_AGE, row, MARKS_KEPT)


def replied_to(said: Said, ctx: Context) -> About | None:
    found = ctx.read(MARKS).get(message_key(said.place, said.reply_to))
    return found.about if found else None


def last_question(said: Said, ctx: Context, task: str = "") -> About | None:
    """The last one, of this task or else in this place, that its sender can have seen."""
    marks = ctx.read(MARKS).scan(QUESTIONS, (said.place.chat, task) if task else said.place.key)
    return next((each.about for each in marks if precedes(each.message, said.message)), None)
