"""Takes the relay's letters to chat one at a time, in order, however long the chat is down."""

import attrs
from msgspec.structs import replace

from actors.base import names
from actors.base.items import Choice, Question
from actors.chat.relay import outbox
from actors.chat.relay.letters import POSTBAG, SHELF, WAITING, Letter
from actors.consult import RETRY, Decided, Voice, describe
from actors.items.keeper import ensure_keeper
from actors.ports import chat
from actors.ports.chat import Place
from actors.ports.files import Configured, ReadConfig
from actors.ports.request import request
from runtime import MINUTE, Context, Failed, Message, Step, Trouble, Unknown

PAUSE = MINUTE  # between rounds of tries

_LEAVE_OUT = Choice("leave-out", "Leave it out", "It stays in the inbox, and chat gets the next.")


class Addressing(Step, tag="courier.addressing"):
    pass


class Posting(Step, tag="courier.posting"):
    letter: str
    place: Place


class Editing(Step, tag="courier.editing"):
    letter: str
    outcome: str


class Pausing(Step, tag="courier.pausing"):
    pass


class Complaining(Step, tag="courier.complaining"):
    letter: str


@attrs.define
class RelaySender:
    inbox_chat: str = ""  # as the config last had it
    is_out: bool = False  # an ask or a pause is open
    complaint: int = 0  # the question about a letter that the chat refuses
    left_out: int = 0  # reports for which there was no room

    def go_on(self, ctx: Context) -> None:
        if self.left_out or ctx.read(POSTBAG).count(SHELF, WAITING):
            self.read_config(ctx)

    def read_config(self, ctx: Context) -> None:
        if not self.is_out:
            self.is_out = True
            request(ctx, ReadConfig(), then=Addressing())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        letters = ctx.read(POSTBAG)
        match step, outcome:
            case Addressing(), _:
                if isinstance(outcome, Configured):
                    self._move_to(outcome.config.desk.inbox_chat, ctx)
                self._send_next(ctx)
            case Posting() | Editing(), Unknown() | Failed(transient=True):
                ctx.after(PAUSE, then=Pausing())

            case Posting(name, place), chat.Posted() if name in letters:
                outbox.mark_posted(letters[name], place, outcome, ctx)
                self._drop_complaint(ctx)
                self._return(ctx)
            case Posting(name, place), Failed(code=chat.THREAD_GONE) if (
                place.thread and name in letters
            ):
                _post(letters[name], Place(place.chat), ctx)
            case Posting(name, place), Trouble() if name in letters and letters[name].item:
                self.is_out = False  # each new letter is the occasion for another try
                self._complain(name, place, outcome, ctx)
            case Posting(name), Trouble() if name in letters:
                outbox.discard(letters[name], ctx)
                self._return(ctx)

            case Editing(name, shown), _ if name in letters and letters[name].outcome == shown:
                # If it was refused the buttons stay, and a press is told why it does not count.
                outbox.put(replace(letters[name], state="posted"), ctx)
                self._return(ctx)
            case Complaining(name), _:
                leaves_out = isinstance(outcome, Decided) and outcome.choice == _LEAVE_OUT.key
                if leaves_out and name in letters:
                    outbox.discard(letters[name], ctx)
                self.go_on(ctx)
            case _:
                self._return(ctx)

    def _return(self, ctx: Context) -> None:
        self.is_out = False
        self.go_on(ctx)

    def _move_to(self, inbox_chat: str, ctx: Context) -> None:
        if inbox_chat != self.inbox_chat:
            self.inbox_chat = inbox_chat
            self._drop_complaint(ctx)
            if inbox_chat:
                self.left_out += outbox.start_afresh(ctx)

    def _send_next(self, ctx: Context) -> None:
        letters, inbox = ctx.read(POSTBAG), Place.of(self.inbox_chat)
        if self.left_out and not letters.count(SHELF, WAITING):
            text = f"Reports that found no room here, and are in the inbox: {self.left_out}."
            outbox.add_note(text, ctx)
            self.left_out = 0
        while letter := letters.first(SHELF, WAITING):
            if letter.place and letter.state == "outdated":
                edit = chat.Edit(letter.place, letter.message, *letter.shown)
                request(ctx, edit, then=Editing(letter.id, letter.outcome))
                return
            if letter.place or inbox.chat not in ("", letter.asked_in):
                _post(letter, letter.place or inbox, ctx)
                return
            outbox.discard(letter, ctx)
        self._return(ctx)

    def _complain(self, letter: str, place: Place, trouble: Trouble, ctx: Context) -> None:
        if ctx.is_open(self.complaint):
            return
        ctx.rule("failure.tell")
        ensure_keeper(names.GENERAL, ctx)
        event = f"Could not post {letter} to {place.key}, and later items wait: {describe(trouble)}"
        question = Question("user-only", event, (RETRY, _LEAVE_OUT), RETRY.key)
        self.complaint = Voice(names.GENERAL, names.RELAY).ask(
            ctx, "could not post to the inbox's chat", question, then=Complaining(letter)
        )

    def _drop_complaint(self, ctx: Context) -> None:
        if ctx.is_open(self.complaint):
            ctx.cancel(self.complaint)


def _post(letter: Letter, place: Place, ctx: Context) -> None:
    key = f"{names.RELAY}/{letter.stamp}/{place.chat}"
    post = chat.Post(key, place, *letter.shown, letter.reply_to)
    request(ctx, post, then=Posting(letter.id, place))
