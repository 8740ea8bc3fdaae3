"""Items for the user: what a sender raises, what comes back, and how they are kept."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec.structs import replace

from actors.base import names
from runtime import Context, Cue, Data, Message, Table, View

FROM_THE_USER = "From the user: "
THE_USER_CHOSE = "The user chose: "
USERS_MARKS = (FROM_THE_USER, THE_USER_CHOSE)

Kind = Literal[
    "plan", "design", "routine", "security", "scope", "landing-order", "review-loops", "dispute",
    "change", "user-only",
]  # fmt: skip
# The kinds that recommendation mode may settle.
RECOMMENDABLE: tuple[Kind, ...] = ("plan", "design", "routine")

LETTERS = "abcdefghijklmnopqrstuvwxyz"
_BARE_PICK = re.compile(
    r"(option |choice )?\(?([a-z]|[0-9]{1,2})\)?"
    r"|yes|yep|ok(ay)?|sure|no(pe)?|as (you )?recommend(ed)?"
)


class Choice(Data, tag="choice"):
    key: str
    label: str
    effect: str

    def is_all_of(self, words: str) -> bool:
        """Whether words that picked this choice say nothing more."""
        plain = " ".join(words.casefold().split()).rstrip(".! ")
        return plain in (self.key, self.label.casefold()) or bool(_BARE_PICK.fullmatch(plain))


class Question(Data, tag="question"):
    kind: Kind
    event: str
    choices: tuple[Choice, ...] = ()  # with none, any words answer it
    recommended: str = ""
    on_words: str = ""  # the choice that a sender makes of free words, when left to decide

    @property
    def reads_words(self) -> bool:
        """Whether its sender may decide after free words, which its advice could contradict."""
        return self.kind != "user-only" or bool(self.on_words) or not self.choices

    def choice(self, key: str) -> Choice | None:
        return next((choice for choice in self.choices if choice.key == key), None)


class Answer(Data, tag="answer"):
    number: int
    choice: str
    words: tuple[str, ...]  # all that the user said to this question, oldest first
    by: Literal["user", "sender", "recommendation", "board"] = "user"  # "board": by an op
    picked: str = ""  # the choice's label, if the last words say no more than that

    @property
    def own_words(self) -> tuple[str, ...]:
        return self.words[:-1] if self.picked else self.words

    @property
    def relayed(self) -> tuple[str, ...]:
        """A bare letter would mean nothing to a session, which never saw the list."""
        said = tuple(FROM_THE_USER + words for words in self.own_words)
        return (*said, THE_USER_CHOSE + self.picked) if self.picked else said


def users_words(notes: Iterable[str]) -> tuple[str, ...]:
    """Those that relay what the user typed."""
    return tuple(note for note in notes if note.startswith(FROM_THE_USER))


class Raise(Message, tag="items.raise"):
    """An item; with no questions, a report. If it is asked, giving up the ask withdraws it."""

    abandonable = True

    sender: str
    topic: str
    text: str = ""
    questions: tuple[Question, ...] = ()
    draft: str = ""  # a path
    task: str = ""  # the task that waits on it
    blocks: bool = False
    ref: str = ""  # comes back with each answer


class ItemWritten(Message, tag="items.written"):
    """For its keeper: an item that the board has written, in one step with what waits on it."""

    item: str


class Answered(Message, tag="items.answered"):
    """Asked of whoever raised the item, which replies `Done`."""

    item: str
    ref: str
    answer: Answer
    still_open: tuple[int, ...]


class Posed(Data, tag="posed"):
    """A question, and how far it has come."""

    question: Question
    state: Literal["open", "answered", "sent", "withdrawn"] = "open"
    said: tuple[str, ...] = ()
    answer: Answer | None = None


class Item(Data, tag="item"):
    id: str
    order: int
    slug: str
    sender: str
    first_line: str
    text: str
    posed: tuple[Posed, ...]
    draft: str
    task: str
    ref: str
    reply_to: str
    ask: int
    arrival: Literal["held", "due", "shown"]
    known_since: int | None = None  # when it was first announced, listed or shown
    is_given_up: bool = False  # by the role that was to act on its answers

    @property
    def is_report(self) -> bool:
        return not self.posed

    @property
    def is_open(self) -> bool:
        if self.is_report:
            return self.arrival != "shown"
        return any(posed.state in ("open", "answered") for posed in self.posed)

    def numbers(self, state: str) -> tuple[int, ...]:
        return tuple(n for n, posed in enumerate(self.posed, 1) if posed.state == state)


def _shelves(item: Item) -> tuple[str | tuple[str, str], ...]:
    if not item.is_open:
        return (CLOSED,)
    shelves = (OPEN, (OPEN, item.slug))
    return (*shelves, DUE) if item.arrival == "due" else shelves


OPEN, CLOSED, DUE = "open", "closed", "due"
ITEMS = Table("items", Item, writers=["keeper", "inbox", "front", "board"])
SHELF = ITEMS.index(_shelves, lambda item: item.order)
BY_REPLY_TO = ITEMS.index(lambda item: (item.reply_to,) if item.reply_to else ())
BY_ASK = ITEMS.index(lambda item: (item.ask,) if item.ask else ())
# Those with questions, also under "" for every task.
BY_TASK = ITEMS.index(lambda item: (item.task, "") if item.task and item.posed else ())


class Count(Data, tag="items.count"):
    items: int


# By sender: how many items it has raised, which numbers its next one.
COUNTS = Table("item-counts", Count, writers=["keeper", "board"])


def next_item_id(sender: str, ctx: Context) -> str:
    """Uses the id up."""
    number = (ctx.read(COUNTS).get(sender) or Count(0)).items + 1
    ctx.write(COUNTS).put(sender, Count(number))
    return f"{sender}-{number}"


def mark_known(ids: Iterable[str], ctx: Context) -> None:
    """From now on, what the user types can be meant for these items."""
    for item in filter(None, map(ctx.read(ITEMS).get, ids)):
        if item.posed and item.arrival != "held" and item.known_since is None:
            ctx.write(ITEMS).put(item.id, replace(item, known_since=ctx.now))


def question_id(item: str, number: int) -> str:
    return f"{item}.{number}"


class Found(NamedTuple):
    """A question, by its place in its item."""

    item: Item
    number: int

    @property
    def posed(self) -> Posed:
        return self.item.posed[self.number - 1]


def find_question(items: View[Item], question: str) -> Found | None:
    item_id, _, digits = question.rpartition(".")
    item = items.get(item_id)
    if item and digits in map(str, range(1, len(item.posed) + 1)):
        return Found(item, int(digits))
    return None


def is_pending(items: View[Item], question: str) -> bool:
    found = find_question(items, question)
    return found is not None and found.posed.state == "open"


class ItemChanged(Cue, tag="relay.item-changed"):
    item: str


def cue_relay(item: str, ctx: Context) -> None:
    """For an item that has been announced, or one of whose questions has moved on."""
    if ctx.is_alive(names.RELAY):
        ctx.send(names.RELAY, ItemChanged(item))


def file_item(raised: Raise, slug: str, ctx: Context, *, reply_to: str = "", ask: int = 0) -> Item:
    """It is held back from the user until its keeper announces it."""
    sentence = " ".join(f"{raised.sender} {raised.topic}.".split())
    item = Item(
        id=next_item_id(raised.sender, ctx),
        order=ctx.next_id(),
        slug=slug,
        sender=raised.sender,
        first_line=sentence if raised.questions else f"Report: {sentence}",
        text=raised.text,
        posed=tuple(Posed(question) for question in raised.questions),
        draft=raised.draft,
        task=raised.task,
        ref=raised.ref,
        reply_to=reply_to,
        ask=ask,
        arrival="held",
    )
    ctx.write(ITEMS).put(item.id, item)
    return item


def change_question(item: Item, number: int, ctx: Context, **fields: object) -> Item:
    """The fields are those of `Posed`."""
    posed = list(item.posed)
    posed[number - 1] = replace(posed[number - 1], **fields)
    item = replace(item, posed=tuple(posed))
    ctx.write(ITEMS).put(item.id, item)
    cue_relay(item.id, ctx)
    return item
