"""What a session's actor keeps: its open requests, and what it knows of its session."""

import attrs

from actors.base import names
from actors.messages.session import EndSession, HandOff, RoundsReport
from actors.ports.files import Configured
from actors.ports.inquiry import Inquiry
from actors.ports.instructions import Notice
from actors.session import recap
from actors.session.handoff import CALLED_OFF, HANDOVERS, Replaced
from actors.session.tabs import Seat
from actors.session.visits import has_users_words
from actors.session.wear import Wear
from runtime import AnyMessage, Context, Data, Done, Failed

_SUGGESTED = -1  # in place of an ask, for the handoff that the actor has suggested itself


class Queued(Data, tag="session.queued"):
    ask: int
    request: AnyMessage


@attrs.define
class RequestQueue:
    """The requests that are yet to be answered, in their order."""

    queue: list[Queued] = attrs.Factory(list)

    def next(self, ctx: Context) -> Queued | None:
        """Drops the requests that were given up."""
        self.queue = [
            each for each in self.queue if each.ask == _SUGGESTED or ctx.is_open(each.ask)
        ]
        return self.queue[0] if self.queue else None

    def put_handoff_first(self) -> None:
        self.queue.insert(0, Queued(_SUGGESTED, HandOff()))

    def is_to_end(self, ctx: Context) -> bool:
        """Whether a successor would have nothing to do but stop."""
        requests = (each.request for each in self.queue if ctx.is_open(each.ask))
        work = (each for each in requests if not isinstance(each, HandOff))
        return isinstance(next(work, None), EndSession)

    def answer_handoffs(self, seat: Seat, error: str, ctx: Context) -> None:
        """One handoff answers all who have asked for one. They tell the user if it failed."""
        name = names.role_of(seat.name)
        asks = [each.ask for each in self.queue if isinstance(each.request, HandOff)]
        self.queue = [each for each in self.queue if not isinstance(each.request, HandOff)]
        for ask in asks:
            ctx.reply(Failed(error) if error else Done(), to=ask)
        if error and error != CALLED_OFF and not any(map(ctx.is_open, asks)):
            ctx.rule("failure.tell")
            retry = f"`huntaway hand-off {name}` tries again."
            seat.voice.report(ctx, f"could not hand off {name}", f"{error} {retry}")


@attrs.define
class SessionState:
    """Of the session that holds the seat now."""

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

    def note_instruction(self) -> None:
        self.owes_report, self.last_rounds = True, None

    def note_take_over(self) -> None:
        self.owes_report = self.is_new = False
        self.wear = Wear.of_successor()

    def note_work(self, seat: Seat, ctx: Context) -> None:
        if seat.works_on_a_ticket:
            recap.shelve(seat.name, ctx)
        else:
            recap.drop(seat.name, ctx)
        self.owes_report = self.is_new = False
        self.wear.count_instruction()
        if (role := names.role_of(seat.name)) in ctx.read(HANDOVERS):
            ctx.write(HANDOVERS).delete(role)  # it is out of date now

    def note_reading(self, seat: Seat, notice: Notice, ctx: Context) -> None:
        self.last_rounds = None
        if has_users_words(notice) and not isinstance(notice, Inquiry):  # that binds no successor
            recap.keep(seat.name, notice.lines, ctx)

    def note_successor(self, replaced: Replaced, ctx: Context) -> None:
        self.running, self.last_rounds = replaced.running, None
        self.is_new = self.owes_report = bool(replaced.error and replaced.running)
        if not replaced.error:
            self.wear = Wear.of_successor()
            recap.drop(replaced.seat.name, ctx)  # its file has taken that place

    def note_stay(self) -> None:
        """A handoff has failed, and may have told it anything."""
        self.owes_report = True
        self.wear.put_off()

    def note_notice(self, seat: Seat) -> None:
        if seat.role == "operator":  # it gets no instructions to be gauged by
            self.wear.is_gauged = False

    def owes_rounds(self, seat: Seat) -> bool:
        return self.running is not None and self.last_rounds is None and seat.looks_back

    @property
    def is_gauged_before_work(self) -> bool:
        return not (self.wear.is_gauged or self.is_new)

    def is_gauged_when_idle(self, seat: Seat) -> bool:
        """A handoff is of no use without more work, so others wait for their next instruction."""
        is_wanted = seat.role == "operator" or self.wear.instructions == 0
        return is_wanted and not self.wear.is_gauged
