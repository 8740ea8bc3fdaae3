"""Stops a role, or closes a tab that is left over, on the user's word."""

from actors.base import names
from actors.base.items import Choice, Question
from actors.base.words import Declined, Heard
from actors.board.task import TASKS
from actors.consult import Decided, Voice
from actors.messages.orchestrator import Retire
from actors.messages.planner import Leave
from actors.messages.session import Ended, EndSession
from actors.operator.close_on_tracker import open_items_of_planner
from actors.operator.stops import StopInTurn, new_stop
from actors.ports.files import Configured
from actors.session.session import ensure_session
from actors.session.stop import NotStopped, StopSession, Terms
from actors.session.tabs import TABS, Seat, session_of
from runtime import Context, Message, Procedure, Step, Trouble, actor

_KEEP = Choice("keep", "Keep it", "The planner runs on.")
_STOP = Choice("stop", "Stop it all the same", "It reports, and its tab closes.")


class AskAgain(Step, tag="dismissal.ask-again"):
    pass


class ReadSettings(Step, tag="dismissal.read-settings"):
    pass


class Stopping(Step, tag="dismissal.stopping"):
    pass


def dismissal_of(slug: str, name: str) -> str:
    return f"{names.operator(slug)}/dismissal-of-{name}"


def dismiss(
    voice: Voice, name: str, ctx: Context, *, is_closed: bool, then: Step
) -> Heard | Declined:
    """`is_closed` says whether the milestone is, on the tracker. `then` follows a role's stop."""
    planner, orchestrator = names.planner(voice.slug), names.orchestrator(voice.slug)
    listed, dismissal = ctx.read(TABS).get(name), dismissal_of(voice.slug, name)
    if name in (planner, orchestrator) and ctx.is_alive(name):
        objection = _objection(voice.slug, ctx, is_closed=is_closed) if name == planner else ""
        ctx.call(DismissRole(voice, name, objection), then=then, name=dismissal)
        if objection:
            return Heard(f"{objection} The inbox asks you again.")
    elif listed is None or listed.seat.voice.slug != voice.slug:
        return Declined(f"{name} does not run, and has no tab in the list of {voice.name}.")
    elif listed.seat.role == "operator":
        if why := _use_of(listed.seat, ctx):
            return Declined(why)
        ctx.spawn(dismissal, SurplusTab(listed.seat))
    elif (ticket := ctx.read(TASKS).get(listed.seat.voice.task)) and ticket.is_with_the_user:
        return Declined(f"You have taken {ticket.id} over with {name}: give that back first.")
    elif ctx.is_alive(listed.seat.voice.name):
        return Declined(f"{name} works on {listed.seat.voice.task}: park or abort that.")
    else:
        ctx.spawn(dismissal, LeftOverTab(listed.seat))
    return Heard(f"Stopping {name}.")


def _objection(slug: str, ctx: Context, *, is_closed: bool) -> str:
    if open_items := open_items_of_planner(slug, ctx):
        return f"{names.planner(slug)} has open items: {', '.join(open_items)}."
    return "" if is_closed else "The milestone is not closed on the tracker yet."


def _use_of(seat: Seat, ctx: Context) -> str:
    """Why one of the operator's sessions is not to spare. Empty if it is."""
    role = names.role_of(seat.name)
    if ctx.is_alive(names.handoff_of(role)):
        return f"The handoff of {role} is under way."
    return f"{seat.name} has taken over." if seat.name == session_of(ctx, role) else ""


@actor("dismissal")
class DismissRole(Procedure):
    voice: Voice
    role: str
    objection: str = ""  # with one, the stop takes a second word

    def start(self, ctx: Context) -> None:
        if self.objection:
            ctx.rule("close.planner")
            question = Question("user-only", self.objection, (_KEEP, _STOP), "keep")
            self.voice.ask(ctx, f"asks whether to stop {self.role}", question, then=AskAgain())
        else:
            self._stop(ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case AskAgain(), Decided("stop"):
                self._stop(ctx)
                return
            case (AskAgain(), _) | (Stopping(), Ended(closed=False)):
                pass
            case Stopping(), Trouble(error):
                self.voice.report(ctx, f"could not stop {self.role}", error)
            case Stopping(), _:
                self.voice.report(ctx, f"has stopped {self.role}")
        ctx.finish()

    def _stop(self, ctx: Context) -> None:
        ctx.rule("stop.request")
        is_planner = self.role == names.planner(self.voice.slug)
        request = Leave() if is_planner else Retire(drain=True)
        ctx.call(StopInTurn(self.voice.slug, self.role, request), then=Stopping())


@actor("left-over-tab")
class LeftOverTab(Procedure):
    seat: Seat

    def start(self, ctx: Context) -> None:
        session = ensure_session(ctx, self.seat)
        stop = StopInTurn(self.seat.voice.slug, session, EndSession(at_once=True))
        ctx.call(stop, then=Stopping())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        ctx.finish()


@actor("surplus-tab")
class SurplusTab(Procedure):
    """Closes a tab that the operator's handoff has left, past the actor of the incumbent."""

    seat: Seat

    def start(self, ctx: Context) -> None:
        self.seat.voice.read_config(ctx, then=ReadSettings())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        seat = self.seat
        match step, outcome:
            case ReadSettings(), Configured() if why := _use_of(seat, ctx):
                seat.voice.report(ctx, f"could not stop {seat.name}", why)
            case ReadSettings(), Configured():
                terms = Terms(report_first=False, rounds=False, at_once=True)
                stop = StopSession(seat, outcome, terms)
                ctx.call(stop, then=Stopping(), name=new_stop(seat.voice.slug, ctx))
                return
            case _, NotStopped(text=why) | Trouble(why):
                seat.voice.report(ctx, f"could not stop {seat.name}", why)
        ctx.finish()
