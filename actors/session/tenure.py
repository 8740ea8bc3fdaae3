"""What a session's actor knows of the session that holds its seat now."""

import attrs
from msgspec.structs import replace

from actors import names
from actors.ports.files import Configured
from actors.ports.instructions import Notice, Review, TakeOver
from actors.session import handoff, recap
from actors.session.errand import Errand
from actors.session.handover import HANDOVERS
from actors.session.messages import RoundsReport
from actors.session.steps import OnErrand, TakingOver
from actors.session.tabs import Seat
from actors.session.visits import has_users_words, talk_about
from actors.session.wear import Wear
from runtime import Context, Message


@attrs.define
class Tenure:
    running: Configured | None = None  # the config of the session, while one runs
    is_new: bool = False  # it has reported nothing yet
    owes_report: bool = False
    wear: Wear = attrs.Factory(Wear)
    last_rounds: RoundsReport | None = None  # None once it has worked since

    def begin(self, running: Configured) -> None:
        self.running, self.is_new = running, True

    def end(self, seat: Seat, ctx: Context) -> None:
        recap.pass_on(seat.name, ctx)
        self.running, self.wear = None, Wear()
        self.owes_report = self.is_new = False

    def instruct(self, seat: Seat, running: Configured, instruction: Message, ctx: Context) -> None:
        """A new session first takes over from any file that an unfinished handoff has left."""
        self.owes_report, self.last_rounds = True, None
        if isinstance(instruction, Review):
            instruction = replace(instruction, said=talk_about(seat.voice.task, ctx))
        left = ctx.read(HANDOVERS).get(names.role_of(seat.name))
        if left and self.is_new:
            ctx.rule("handoff.replace")
            ctx.call(Errand(seat, running, TakeOver(left.text)), then=TakingOver(running))
        else:
            missed = recap.missed_by(seat.name, ctx)
            ctx.call(Errand(seat, running, instruction, missed), then=OnErrand(running))

    def note_take_over(self) -> None:
        self.owes_report = self.is_new = False
        self.wear = Wear.of_successor()

    def note_work(self, seat: Seat, ctx: Context) -> None:
        recap.drop(seat.name, ctx)
        self.owes_report = self.is_new = False
        self.wear.count_instruction()
        if (role := names.role_of(seat.name)) in ctx.read(HANDOVERS):
            ctx.write(HANDOVERS).delete(role)  # it is out of date now

    def note_reading(self, seat: Seat, notice: Notice, ctx: Context) -> None:
        self.last_rounds = None
        if has_users_words(notice):
            recap.keep(seat.name, notice.lines, ctx)

    def note_successor(self, replaced: handoff.Replaced, ctx: Context) -> None:
        self.running, self.last_rounds = replaced.running, None
        self.is_new = self.owes_report = bool(replaced.error and replaced.running)
        if not replaced.error:
            self.wear = Wear.of_successor()
            recap.drop(replaced.seat.name, ctx)  # its file has taken that place

    def note_stay(self) -> None:
        """A handoff has failed, and may have told it anything."""
        self.owes_report = True
        self.wear.put_off()

    def owes_rounds(self, seat: Seat) -> bool:
        return self.running is not None and self.last_rounds is None and seat.looks_back

    @property
    def is_gauged_before_work(self) -> bool:
        return not (self.wear.is_gauged or self.is_new)

    def is_gauged_when_idle(self, seat: Seat) -> bool:
        """A handoff is of no use without more work, so others wait for their next instruction."""
        is_wanted = seat.role == "operator" or self.wear.instructions == 0
        return is_wanted and not self.wear.is_gauged
