"""What the reception hands to the relay, and what the relay has to say in chat."""

from typing import Literal

from actors.base.items import LETTERS, Item, Posed, question_id
from actors.ports.chat import Button, Place, Pressed, Said
from runtime import Data, Message, Table

RELAY_BUTTON = "r:"  # starts the data of each of the relay's buttons
RELAY_COMMANDS = ("inbox", "answer", "draft", "milestones")

DRAFT = "draft"  # in a button's data, where the others have a choice's letter
UNSETTLED, WAITING, KEPT = "unsettled", "waiting", "kept"


# What the reception hands to the relay. All of it comes from a controller, once and in order.
#
# The relay replies `Heard` or `Declined`, and the reception posts those words, if there are any.


class Relayed(Data, tag="relay.relayed"):
    """A message of the relay's, under its `message_key`."""

    key: str
    about: str  # whatever the relay wants to know when somebody replies
    at: int


RELAYED = Table("relayed", Relayed, writers=["relay"])


class RelayReply(Message, tag="relay.reply"):
    about: str
    said: Said


class RelayPress(Message, tag="relay.press"):
    pressed: Pressed


class RelayCommand(Message, tag="relay.command"):
    name: str
    words: str
    said: Said


# What the relay has to say in chat, or has said, and how it reads there.


class Letter(Data, tag="relay.letter"):
    """One message: a question, a report, or a note on words that left a question open."""

    id: str  # of its question or report, if it is one
    order: int
    at: int
    text: str
    item: str = ""
    question: str = ""  # what a reply to it answers
    buttons: tuple[Button, ...] = ()
    outcome: str = ""  # of its question, once that has closed
    state: Literal["unposted", "posted", "outdated"] = "unposted"
    place: Place | None = None  # a note has its own from the start
    reply_to: str = ""
    asked_in: str = ""  # a chat that gets the same question from the desk
    message: str = ""
    replyable: tuple[str, ...] = ()  # its keys in `RELAYED`

    @property
    def stamp(self) -> str:
        return _stamp(self.order, self.at)

    @property
    def is_open_question(self) -> bool:
        return self.question == self.id and not self.outcome

    @property
    def shown(self) -> tuple[str, tuple[Button, ...]]:
        """The outcome comes first, since an edit cuts a long text."""
        return (f"{self.outcome}\n\n{self.text}", ()) if self.outcome else (self.text, self.buttons)


def _shelves(letter: Letter) -> tuple[str, ...]:
    is_due = letter.state != "posted"
    if letter.is_open_question:
        return (UNSETTLED, WAITING) if is_due else (UNSETTLED,)
    return (WAITING,) if is_due else (KEPT,)


POSTBAG = Table("relay-letters", Letter, writers=["relay"])
SHELF = POSTBAG.index(_shelves, lambda letter: letter.order)
BY_STAMP = POSTBAG.index(lambda letter: (letter.stamp,) if letter.buttons else ())


def report_letter(item: Item, order: int, now: int) -> Letter:
    text = _paragraphs(f"{item.first_line}\n{item.id}", item.text)
    return Letter(item.id, order, now, text, item.id, "", _draft_button(item, _stamp(order, now)))


def question_letter(item: Item, number: int, order: int, now: int) -> Letter:
    question, name = item.posed[number - 1].question, question_id(item.id, number)
    stamp, lines, buttons = _stamp(order, now), [], []
    for letter, choice in zip(LETTERS, question.choices, strict=False):
        advice = " (recommended)" if choice.key == question.recommended else ""
        lines.append(f"{letter}) {choice.label}{advice}: {choice.effect}".removesuffix(": "))
        label = f"{'★ ' if advice else ''}{letter}) {choice.label}"
        buttons.append(Button(label, f"{RELAY_BUTTON}{stamp}:{letter}"))
    text = _paragraphs(
        f"{item.first_line}\n{name}",
        item.text if number == item.numbers("open")[0] else "",
        question.event,
        "\n".join(lines) or "Reply to this message with your answer.",
    )
    buttons += _draft_button(item, stamp)
    return Letter(name, order, now, text, item.id, name, tuple(buttons))


def read_button(data: str) -> tuple[str, str]:
    """The stamp of its letter, and what it picks."""
    stamp, _, pick = data.removeprefix(RELAY_BUTTON).partition(":")
    return stamp, pick


def outcome_of(item: Item, posed: Posed) -> str:
    """Empty while the question is open."""
    answer = posed.answer
    if posed.state == "open":
        return ""
    if posed.state == "withdrawn" or answer is None:
        return f"Withdrawn: {item.sender} no longer waits for the answer."
    if answer.by == "sender":
        return f"Answered: {item.sender} decides."
    choice = posed.question.choice(answer.choice)
    said = choice.label if choice else "".join(answer.words[-1:])
    return f"Answered{' on the board' if answer.by == 'board' else ''}: {said}".removesuffix(": ")


def _stamp(order: int, at: int) -> str:
    """With the time in it, so that no button from an earlier store can fit."""
    return f"{order}.{at}"


def _draft_button(item: Item, stamp: str) -> tuple[Button, ...]:
    return (Button("Show the draft", f"{RELAY_BUTTON}{stamp}:{DRAFT}"),) if item.draft else ()


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
