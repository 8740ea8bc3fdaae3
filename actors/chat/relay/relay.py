"""Brings the inbox to a chat, and the controllers' answers back. No work ever waits for it."""

import attrs

from actors.base import names, words
from actors.base.items import ITEMS, ItemChanged, is_pending
from actors.base.words import Declined, Heard
from actors.chat.relay import outbox
from actors.chat.relay.letters import (
    BY_STAMP,
    DRAFT,
    POSTBAG,
    RelayCommand,
    RelayPress,
    RelayReply,
    read_button,
)
from actors.chat.relay.sender import RelaySender
from actors.chat.relay.views import inbox_text, milestones_text
from actors.consult import describe
from actors.ports.chat import Said
from runtime import Actor, Context, Message, Step, Trouble, actor


class Answering(Step, tag="relay.answering"):
    ask: int
    question: str
    said: Said


class Listing(Step, tag="relay.listing"):
    ask: int
    person: str


@actor("relay")
class Relay(Actor):
    courier: RelaySender = attrs.Factory(RelaySender)
    last_lists: dict[str, list[str]] = attrs.Factory(dict)  # the questions, by controller

    def start(self, ctx: Context) -> None:
        self.courier.read_config(ctx)

    def receive(self, message: Message, ctx: Context) -> None:
        match message:
            case ItemChanged(item_id):
                if (item := ctx.read(ITEMS).get(item_id)) and item.sender != names.RELAY:
                    self.courier.left_out += outbox.take_in([item], ctx)
                    self.courier.go_on(ctx)
            case RelayPress(pressed):
                _press(*read_button(pressed.data), ctx)
            case RelayReply(about=""):
                ctx.reply(Declined("That message needs no answer."))
            case RelayReply(question, said):
                _answer(question, said.text, said, ctx)

            case RelayCommand("inbox", _, said):
                ctx.ask(names.INBOX, words.ReadInbox(), then=Listing(ctx.asked, said.sender.id))
                self.courier.read_config(ctx)
            case RelayCommand("answer", typed, said):
                self._answer_by_name(typed, said, ctx)
            case RelayCommand("draft", item_id) if item_id.strip():
                ctx.forward(names.INBOX, words.ShowDraft(item_id.strip()))
            case RelayCommand("draft"):
                ctx.reply(Declined("Write /draft ITEM, with an item's id from /inbox."))
            case RelayCommand("milestones"):
                ctx.reply(Heard(milestones_text(ctx)))
            case _:
                super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        items = ctx.read(ITEMS)
        match step, outcome:
            case Answering(ask) | Listing(ask), Trouble():
                ctx.reply(Declined(describe(outcome)), to=ask)
            case Answering(ask, question, said), Heard(text) if is_pending(items, question):
                # It asks something back, so a reply to it must count for the question too.
                outbox.add_note(text, ctx, question, said)
                self.courier.go_on(ctx)
                ctx.reply(Heard(""), to=ask)
            case Answering(ask), _:
                ctx.reply(outcome, to=ask)
            case Listing(ask, person), words.Listing():
                self.last_lists[person] = [question.id for question in outcome.questions]
                ctx.reply(Heard(inbox_text(outcome)), to=ask)
            case _:
                self.courier.on(step, outcome, ctx)

    def _answer_by_name(self, typed: str, said: Said, ctx: Context) -> None:
        listed = self.last_lists.get(said.sender.id, [])
        numbered = {str(number): question for number, question in enumerate(listed, 1)}
        match typed.split(maxsplit=1):
            case [number, answer] if number in numbered:
                ctx.rule("item.renumber")
                _answer(numbered[number], answer, said, ctx)
            case [number, _] if number.isdecimal():
                ctx.reply(Declined(f"Your last /inbox had no question {number}."))
            case [question, answer]:
                _answer(question, answer, said, ctx)
            case _:
                ctx.reply(Declined("Write /answer NUMBER WORDS, with a number or id from /inbox."))


def _press(stamp: str, pick: str, ctx: Context) -> None:
    letter = ctx.read(POSTBAG).first(BY_STAMP, stamp)
    if letter is None or all(read_button(each.data)[1] != pick for each in letter.buttons):
        ctx.reply(Declined("That button no longer counts. /inbox lists what is open."))
    elif pick == DRAFT:
        ctx.forward(names.INBOX, words.ShowDraft(letter.item))
    elif letter.outcome:
        ctx.reply(
            Declined(f"That press does not count, as {letter.id} is closed. {letter.outcome}")
        )
    else:
        # A letter alone could be another choice's label, or be read as yes or no.
        ctx.forward(names.INBOX, words.Say(letter.question, f"option {pick}"))


def _answer(question: str, answer: str, said: Said, ctx: Context) -> None:
    if said.attachments:
        ctx.reply(Declined("An answer takes words alone, so nothing was passed on."))
    else:
        ctx.rule("word.relay")
        ctx.ask(names.INBOX, words.Say(question, answer), then=Answering(ctx.asked, question, said))
