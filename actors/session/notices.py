"""Notices for a session. They go one at a time, beside whatever else the session is doing."""

from typing import Literal

import attrs

from actors.base import names
from actors.messages.session import Inform
from actors.ports.assistant import Deliver, Exited, Lift, Receipt, Troubled, WithUser
from actors.ports.files import Configured
from actors.ports.inquiry import Inquiry
from actors.ports.instructions import Notice
from actors.ports.request import request
from actors.session.tabs import TABS
from actors.session.troubles import SitOutTrouble
from actors.session.visits import StandBy, has_users_words
from runtime import (
    AnyMessage,
    Context,
    Cue,
    Data,
    Done,
    Failed,
    Message,
    Procedure,
    Step,
    Trouble,
    actor,
)

MAX_WAITING = 1000

# What becomes of a notice now: it is delivered, kept for the session to come, or refused.
Door = Literal["open", "held", "shut"]


class QueuedNotice(Data, tag="notices.letter"):
    ask: int
    notice: Notice | Inquiry
    lift: Lift | None


class NoticeOutcome(Cue, tag="notices.carried"):
    outcome: AnyMessage


class AwaitReceipt(Step, tag="notices.await-receipt"):
    message: Deliver


class StandingBy(Step, tag="notices.standing-by"):
    message: Deliver


class Hindered(Step, tag="notices.hindered"):
    message: Deliver


@actor("courier")
class DeliverNotice(Procedure):
    """Delivers one notice, and tells the session's actor how that went."""

    session: str
    configured: Configured
    notice: Notice | Inquiry
    lift: Lift | None

    def start(self, ctx: Context) -> None:
        prompts, is_theirs = self.configured.prompts, has_users_words(self.notice)
        message = Deliver(self.session, ctx.next_id(), self.notice, prompts, self.lift, is_theirs)
        self._send(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case AwaitReceipt(message), WithUser():
                ctx.call(StandBy(self.session), then=StandingBy(message))
            case AwaitReceipt(message), Troubled():
                self._sit_out(message, outcome, ctx)
            case (StandingBy(message), _) | (Hindered(message), Done()):
                self._send(message, ctx)
            case _:
                self._finish(outcome, ctx)

    def _sit_out(self, message: Deliver, trouble: Troubled, ctx: Context) -> None:
        if listed := ctx.read(TABS).get(self.session):
            wait = SitOutTrouble(self.session, listed.seat.voice, trouble, message.id)
            ctx.call(wait, then=Hindered(message))
        else:
            self._finish(Exited(), ctx)

    def _finish(self, outcome: Message, ctx: Context) -> None:
        ctx.send(names.session_actor(self.session), NoticeOutcome(outcome))
        ctx.finish()

    def _send(self, message: Deliver, ctx: Context) -> None:
        within = self.configured.config.waits.receipt
        request(ctx, message, then=AwaitReceipt(message), within=within)


@attrs.define
class NoticeQueue:
    """The part of a session's actor that holds its unread notices, oldest first."""

    letters: list[QueuedNotice] = attrs.Factory(list)
    door: Door = "open"
    courier: str = ""  # the actor that is delivering the first
    is_in_doubt: bool = False  # whether a notice that was given up may still lie unread

    def add(self, inform: Inform, ctx: Context) -> None:
        if len(self.letters) < MAX_WAITING:
            self.letters.append(QueuedNotice(ctx.asked, inform.notice, inform.lift))
        else:
            ctx.reply(Failed(f"{MAX_WAITING} notices wait to be read already"))

    @property
    def has_users_words(self) -> bool:
        return any(has_users_words(letter.notice) for letter in self.letters)

    def comes_before(self, ask: int) -> bool:
        return bool(self.courier) or any(letter.ask < ask for letter in self.letters)

    def dispatch(self, session: str, running: Configured | None, ctx: Context) -> None:
        if not self.letters or self.courier or self.door == "held":
            return
        if running and self.door == "open":
            self.courier = f"{ctx.name}/courier-{ctx.next_id()}"
            first = self.letters[0]
            ctx.spawn(self.courier, DeliverNotice(session, running, first.notice, first.lift))
            return
        refusal = Failed(f"{session} is being stopped" if running else f"{session} does not run")
        for letter in self.letters:
            ctx.reply(refusal, to=letter.ask)
        self.letters.clear()

    def settle(self, session: str, carried: NoticeOutcome, ctx: Context) -> Notice | None:
        """Gives the notice if the session has read it."""
        if ctx.sender != self.courier:
            return None  # it was recalled
        self.courier = ""
        if self.door == "held" and not isinstance(carried.outcome, Receipt):
            return None  # the next session gets it
        letter = self.letters.pop(0)
        match carried.outcome:
            case Receipt():
                ctx.reply(Done(), to=letter.ask)
                return letter.notice
            case Exited():
                self.is_in_doubt = True  # a session that is resumed still has it in its inbox
                ctx.reply(Failed(f"{session} does not run"), to=letter.ask)
            case Trouble(error):
                self.is_in_doubt = True
                ctx.reply(Failed(f"{session} was not seen to read it ({error})"), to=letter.ask)
        return None

    def recall(self, door: Door, ctx: Context) -> None:
        """Takes back the notice that is out, if one is, for a session that will not read it."""
        if self.courier:
            ctx.stop(self.courier)
            self.is_in_doubt = True
        self.courier, self.door = "", door
