"""Replaces a session by a fresh one: rounds, file, stop, start, take-over.

An operator's session is the user's way in, so its successor starts before it is stopped.
"""

from msgspec.structs import replace

from actors import names
from actors.consult import describe
from actors.ports.files import Configured, ReadConfig
from actors.ports.instructions import Ready, TakeOver
from actors.ports.request import request
from actors.session.errand import Errand, Lost
from actors.session.handover import HANDOVERS, LeaveFile
from actors.session.messages import Ended, RoundsReport
from actors.session.rounds import Rounds
from actors.session.start import StartSession
from actors.session.stop import NotStopped, StopSession, Terms
from actors.session.tabs import INCUMBENTS, Incumbent, Seat
from runtime import Context, Cue, Data, Done, Message, Procedure, Step, Trouble, actor

CALLED_OFF = "It is being stopped."


class CallOff(Cue, tag="handoff.call-off"):
    """Ends the handoff at the first step that can safely be left."""


class Surplus(Data, tag="handoff.surplus"):
    """Of an operator's two sessions, the one that has to go."""

    seat: Seat
    terms: Terms


class Outcome(Message):
    error: str  # empty if the successor has taken over
    surplus: Surplus | None


class Stayed(Outcome, tag="handoff.stayed"):
    """The old session keeps the role."""

    exited: bool


class Replaced(Outcome, tag="handoff.replaced"):
    """The old session is gone, or about to go."""

    seat: Seat
    running: Configured | None


class Configure(Step, tag="handoff.configure"):
    interrupts = (CallOff,)


class InRounds(Step, tag="handoff.in-rounds"):
    interrupts = (CallOff,)

    configured: Configured


class LeavingFile(Step, tag="handoff.leaving-file"):
    interrupts = (CallOff,)

    configured: Configured


class Stopping(Step, tag="handoff.stopping"):
    pass


class Starting(Step, tag="handoff.starting"):
    pass


class TakingOver(Step, tag="handoff.taking-over"):
    interrupts = (CallOff,)

    running: Configured


@actor("handoff")
class Handoff(Procedure):
    """Finishes with `Stayed` or `Replaced`. It asks nothing itself, so work soon goes on."""

    seat: Seat
    owes_rounds: bool
    is_called_off: bool = False

    @property
    def _overlaps(self) -> bool:
        return self.seat.role == "operator"

    @property
    def _successor(self) -> Seat:
        seat = self.seat
        return replace(seat, name=names.successor(seat.name)) if self._overlaps else seat

    def start(self, ctx: Context) -> None:
        request(ctx, ReadConfig(), then=Configure())

    def receive(self, message: Message, ctx: Context) -> None:
        if isinstance(message, CallOff):
            self.is_called_off = True
        else:
            super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        seat = self.seat
        match step, outcome:
            case Configure(), Configured(config) if self.owes_rounds and config.limits.rounds:
                rounds = Rounds(seat, outcome, config.limits.rounds, stopping=False)
                ctx.call(rounds, then=InRounds(outcome))
            case Configure(), Configured():
                ctx.call(LeaveFile(seat, outcome), then=LeavingFile(outcome))
            case Configure(), Trouble():
                self._stay(f"Could not read the config: {describe(outcome)}", ctx)
            case InRounds(configured), RoundsReport():
                ctx.call(LeaveFile(seat, configured), then=LeavingFile(configured))

            case LeavingFile(), Done() if self._overlaps:
                ctx.rule("handoff.operator")
                ctx.call(StartSession(self._successor, focus=True), then=Starting())
            case LeavingFile(configured), Done():
                ctx.rule("handoff.replace")
                terms = Terms(report_first=seat.looks_back, rounds=False, any_tab=True)
                stop = StopSession(seat, configured, terms)
                ctx.call(stop, then=Stopping(), name=names.stop_of(seat.name))

            case Stopping(), Ended(closed=True):
                if self.is_called_off:
                    self._lose_successor(CALLED_OFF, ctx)
                else:
                    ctx.call(StartSession(seat), then=Starting())
            case Stopping(), Ended():
                self._stay("You ended its stop.", ctx)
            case Stopping(), NotStopped(_, text):
                self._stay(text, ctx)

            case Starting(), Configured() if self.is_called_off:
                self._lose_successor(CALLED_OFF, ctx, outcome)
            case Starting(), Configured():
                take_over = TakeOver(ctx.read(HANDOVERS)[names.role_of(seat.name)].text)
                ctx.call(Errand(self._successor, outcome, take_over), then=TakingOver(outcome))
            case Starting(), Trouble(error):
                self._lose_successor(error, ctx)

            case TakingOver(running), Ready():
                self._succeed(running, ctx)
            case TakingOver(running), Lost(why, exited):
                left = None if exited else running
                self._lose_successor(f"Its successor {why}.", ctx, left, is_silent=True)
            case TakingOver(running), _:
                self._lose_successor(_why(outcome), ctx, running)

            case _, Lost(why, exited):
                self._stay(f"It {why}.", ctx, exited=exited)
            case _:
                self._stay(_why(outcome), ctx)

    def _succeed(self, running: Configured, ctx: Context) -> None:
        role, surplus = names.role_of(self.seat.name), None
        if self._overlaps:
            ctx.write(HANDOVERS).delete(role)  # its work begins now, with no instruction
            ctx.write(INCUMBENTS).put(role, Incumbent(self._successor.name))
            surplus = Surplus(self.seat, Terms(report_first=False, rounds=False, any_tab=True))
        ctx.finish(Replaced("", surplus, self._successor, running))

    def _stay(self, error: str, ctx: Context, *, exited: bool = False) -> None:
        ctx.finish(Stayed(error, None, exited))

    def _lose_successor(
        self, error: str, ctx: Context, running: Configured | None = None, is_silent: bool = False
    ) -> None:
        """The file stays in `HANDOVERS`, for whichever session comes next."""
        if self._overlaps:
            terms = Terms(report_first=True, rounds=False, at_once=is_silent, spares_blocked=True)
            surplus = Surplus(self._successor, terms) if running else None
            ctx.finish(Stayed(error, surplus, exited=False))
        else:
            ctx.finish(Replaced(error, None, self.seat, running))


def _why(outcome: Message) -> str:
    return describe(outcome) if isinstance(outcome, Trouble) else CALLED_OFF
