"""Tends one session. Its requests are served in turn, so a stop never overtakes a message."""

import attrs
from msgspec.structs import replace

from actors.base import names
from actors.board.task import TASKS
from actors.messages.session import (
    LOST,
    Ended,
    EndSession,
    HandOff,
    Inform,
    Instruct,
    RoundsReport,
    RunRounds,
)
from actors.ports.files import Configured, ReadConfig
from actors.ports.instructions import Report, Review, TakeOver
from actors.ports.repo import Workspace
from actors.session import checkout, recap
from actors.session.denial import DenialWatchSlot
from actors.session.handoff import (
    CALLED_OFF,
    HANDOVERS,
    CallOff,
    Handoff,
    HandoffOutcome,
    Replaced,
    Stayed,
    StopSurplus,
    SurplusStopped,
)
from actors.session.instruction import Lost, RunInstruction
from actors.session.notices import NoticeOutcome, NoticeQueue
from actors.session.rest import (
    MayRest,
    Renewed,
    Rested,
    RestSlot,
    Rouse,
    Woke,
    end_rest,
    pass_on_all_words,
    rest_of,
)
from actors.session.rounds import Rounds, with_findings
from actors.session.start import Relaunch, Revive, StartSession
from actors.session.state import Queued, RequestQueue, SessionState
from actors.session.stop import NotStopped, StopOrAsk, StopSession, Terms
from actors.session.tab_watch import TabWatchSlot
from actors.session.tabs import TABS, Seat, mark_tab, session_of
from actors.session.visits import talk_about
from actors.session.wear import CheckWear, WearChecked
from runtime import Abandoned, Context, Failed, Message, Procedure, Step, Trouble, actor

_AS_LOST = Terms(report_first=False, rounds=False, at_once=True, spares_blocked=True)


class Idle(Step, tag="session.idle"):
    """It has no request, or the next one waits for a notice, a rest or a surplus session's end."""

    interrupts = (
        Instruct,
        RunRounds,
        EndSession,
        HandOff,
        Inform,
        NoticeOutcome,
        SurplusStopped,
        Revive,
        Rested,
        Woke,
    )


class CheckingOut(Step, tag="session.checking-out"):
    ask: int


class RemovingCheckout(Step, tag="session.removing-checkout"):
    ended: Ended


class Starting(Step, tag="session.starting"):
    pass


class Reviving(Step, tag="session.reviving"):
    pass


class Instructing(Step, tag="session.on-errand"):
    interrupts = (Abandoned, MayRest)

    configured: Configured


class TakingOver(Instructing, tag="session.taking-over"):
    """From a file that an unfinished handoff has left."""


class AwaitNotice(Step, tag="session.await-courier"):
    """A session that is to be replaced may yet read the notice that is out."""

    interrupts = (NoticeOutcome,)

    configured: Configured
    why: str


class Replacing(Step, tag="session.replacing"):
    why: str


class GivingUp(Step, tag="session.giving-up"):
    """Its task is about to halt and free its slot, so no turn may go on."""

    interrupts = (Abandoned,)

    error: str
    may_replace: bool


class ConfigureRounds(Step, tag="session.configure-rounds"):
    pass


class InRounds(Step, tag="session.in-rounds"):
    pass


class CheckingWear(Step, tag="session.gauging"):
    pass


class HandingOff(Step, tag="session.handing-off"):
    interrupts = (EndSession, Abandoned)


class Stopping(Step, tag="session.stopping"):
    interrupts = (Abandoned,)


@actor("session")
class Session(Procedure):
    seat: Seat
    agenda: RequestQueue = attrs.Factory(RequestQueue)
    post: DenialWatchSlot = attrs.Factory(DenialWatchSlot)
    attendance: TabWatchSlot = attrs.Factory(TabWatchSlot)
    postbag: NoticeQueue = attrs.Factory(NoticeQueue)
    tenure: SessionState = attrs.Factory(SessionState)
    rest: RestSlot = attrs.Factory(RestSlot)
    replacements: int = 0
    instead: str = ""  # the kind that takes over from one at its usage limit, until it has the step
    checked_out_for: int = 0  # the request for which its checkout was last brought up to date
    has_surplus: bool = False
    is_left_to_the_user: bool = False
    may_be_cut_off: bool = False  # herdr restarted while it was busy, perhaps with no instruction

    def start(self, ctx: Context) -> None:
        if rest_of(self.seat.name, ctx):  # under an earlier actor, which knew how it stood
            self._give_up_rest(ctx)
        # A session that an earlier actor left open may have been told anything.
        self.tenure.owes_report = self.seat.name in ctx.read(TABS)
        mark_tab(ctx, self.seat.name, is_spared=False)
        self.attendance.keep(self.seat, True, ctx)
        ctx.listen(then=Idle())

    def receive(self, message: Message, ctx: Context) -> None:
        self._take(message, ctx)
        self._tend(ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        self._advance(step, outcome, ctx)
        self.attendance.keep(self.seat, not self.is_left_to_the_user, ctx)
        self._tend(ctx)

    def _tend(self, ctx: Context) -> None:
        """Of the notices, only the user's words end a rest. The others wait for its end."""
        seat, running, postbag = self.seat, self.tenure.running, self.postbag
        self.rest.keep(seat, running, bool(postbag.letters), ctx)
        if not self.rest.is_away(seat, ctx):
            postbag.dispatch(seat.name, running, ctx)
        elif postbag.has_users_words and not ctx.read(TASKS)[seat.voice.task].has_ended:
            self.rest.wake(seat, ctx, for_the_user=True)

    def _take(self, message: Message, ctx: Context) -> None:
        match message:
            case Inform():
                self.postbag.add(message, ctx)
            case NoticeOutcome():
                if notice := self.postbag.settle(self.seat.name, message, ctx):
                    self.tenure.note_reading(self.seat, notice, ctx)
                self.tenure.note_notice(self.seat)
            case SurplusStopped():
                self.has_surplus = False
            case Revive():
                self.may_be_cut_off = self._is_up(ctx)
            case Rouse():
                if ctx.is_open(ctx.asked):
                    self.rest.is_waiting, self.rest.rouse = False, ctx.asked
            case Rested():
                self.rest.child = ""
            case Woke():
                self._note_waking(message, ctx)
            case Instruct() | RunRounds() | EndSession() | HandOff():
                self.agenda.queue.append(Queued(ctx.asked, message))
            case _:
                super().receive(message, ctx)

    def _advance(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Idle(), Revive() if self._is_up(ctx):
                self._revive(ctx)
            case Reviving(), _:
                self._serve(ctx)  # if that failed, its next instruction finds it gone
            case Idle(), _:
                self._take(outcome, ctx)
                self._serve(ctx)
            case CheckingOut(ask), Workspace(folder):
                self.seat, self.checked_out_for = replace(self.seat, cwd=folder), ask
                self._serve(ctx)
            case Starting(), Configured():
                self.tenure.begin(outcome)
                self._serve(ctx)

            case TakingOver(), Report():
                self.tenure.note_take_over()
                self._serve(ctx)
            case Instructing(), Report():
                self.tenure.note_work(self.seat, ctx)
                self._answer(outcome, ctx)
            case Instructing(), MayRest():
                self.rest.is_waiting |= ctx.is_alive(ctx.sender)
            case Instructing(), Renewed():
                recap.pass_on(self.seat.name, ctx)
                self._serve(ctx)
            case Instructing() | Stopping() | GivingUp(), Abandoned(ask):
                if ask == self.agenda.queue[0].ask:
                    self.replacements = 0
                    self._serve(ctx)
            case Instructing(configured), Lost(why, instead=instead) if instead:
                self.instead = instead  # the session is not at fault, so no replacement is spent
                self._close_lost(why, configured, ctx)
            case Instructing(configured), Lost():
                self._replace(outcome, configured, ctx)
            case AwaitNotice(configured, why), _:
                self._take(outcome, ctx)
                self._close_lost(why, configured, ctx)
            case (Replacing(), Ended(closed)) | (GivingUp(may_replace=True), Ended(True as closed)):
                if self.instead and closed:
                    ctx.rule("session.fallback")
                    pass_on_all_words(self.seat, ctx)
                else:
                    self.instead = ""
                self._forget_session(ctx)
                self._serve(ctx)
            case Replacing(why), NotStopped(text=text):
                error = f"{self.seat.name} {why}, and was not replaced. {text}"
                self._give_up(GivingUp(error, may_replace=True), ctx)
            case GivingUp(error), _:
                if isinstance(outcome, Ended) and outcome.closed:
                    self._forget_session(ctx)
                self._answer(Failed(error, LOST), ctx)

            case ConfigureRounds(), Configured(config) if limit := config.limits.rounds:
                ctx.call(Rounds(self.seat, outcome, limit, stopping=False), then=InRounds())
            case ConfigureRounds(), Configured():
                self._repeat_report(ctx)
            case InRounds(), RoundsReport():
                self.tenure.last_rounds = outcome
                self._answer(outcome, ctx)
            case InRounds(), Lost(why) | Trouble(why):
                ctx.rule("failure.tell")
                self.tenure.owes_report = True
                self.seat.voice.report(ctx, "gave no report of its rounds", why)
                self._answer(Failed(f"{self.seat.name} {why}", LOST), ctx)

            case CheckingWear(), WearChecked(context, hands_off):
                self.tenure.wear.measure(context)
                if hands_off:
                    self.agenda.put_handoff_first()
                self._serve(ctx)
            case CheckingWear(), _:
                self._serve(ctx)
            case HandingOff(), EndSession() | Abandoned():
                self._take(outcome, ctx)
                if self.agenda.is_to_end(ctx):
                    ctx.send(names.handoff_of(self.seat.name), CallOff())
            case HandingOff(), HandoffOutcome():
                self._follow_handoff(outcome, ctx)
                self._end_handoff(outcome.error, ctx)
            case HandingOff(), Trouble(error):
                self.tenure.wear.put_off()
                self._end_handoff(error, ctx)

            case Stopping(), Ended(closed):
                if closed:
                    recap.close(self.seat.name, self.seat.voice.task, ctx)
                    self._forget_session(ctx)
                else:
                    mark_tab(ctx, self.seat.name, is_spared=True)
                self._answer_end(outcome, ctx)
            case RemovingCheckout(ended), _:
                checkout.tell_of_removal(self.seat, outcome, ctx)
                self._answer(ended, ctx)
            case _, Trouble():
                self._answer(outcome, ctx)

    def _answer(self, reply: Message, ctx: Context) -> None:
        ask = self.agenda.queue.pop(0).ask
        if ctx.is_open(ask) and isinstance(reply, RoundsReport | Ended):
            reply = with_findings(reply, self.seat.name, ctx)
        ctx.reply(reply, to=ask)
        self.replacements, self.instead = 0, ""
        self._serve(ctx)

    def _answer_end(self, ended: Ended, ctx: Context) -> None:
        if ended.closed and checkout.reads_the_tip(self.seat):
            checkout.remove(self.seat, ctx, then=RemovingCheckout(ended))
        else:
            self._answer(ended, ctx)

    def _serve(self, ctx: Context) -> None:
        running, postbag, queued = self.tenure.running, self.postbag, self.agenda.next(ctx)
        postbag.door = "open"
        self.rest.is_waiting = self.rest.is_renewed = False
        if queued:
            self.post.leave(ctx)
            self.is_left_to_the_user = queued.request == EndSession(leave_open=True)
        match queued.request if queued else None:
            case request if running and self.rest.is_away(self.seat, ctx):
                self._serve_at_rest(request, running, ctx)
            case None if running and self.may_be_cut_off:
                self._revive(ctx)
            case None if (
                running and not postbag.courier and self.tenure.is_gauged_when_idle(self.seat)
            ):
                self._check_wear(running, ctx)
            case None if running and self.seat.role == "operator":
                self.post.keep(self.seat, ctx)
                ctx.listen(then=Idle())
            case _ if queued is None or self._must_wait(queued):
                self.rest.is_waiting = queued is None
                ctx.listen(then=Idle())

            case Instruct() | RunRounds() if queued and self._needs_the_tip(queued):
                checkout.bring_up_to_date(self.seat, ctx, then=CheckingOut(queued.ask))
            case Instruct() if running and self.tenure.is_gauged_before_work:
                self._check_wear(running, ctx)
            case Instruct(instruction) if running:
                self._instruct(instruction, running, ctx)
            case Instruct():
                postbag.recall("held", ctx)
                ctx.call(StartSession(self.seat, kind=self.instead), then=Starting())

            case RunRounds() if self.tenure.owes_rounds(self.seat):
                self.seat.voice.ask_or_escalate(
                    ctx, ReadConfig(), "read the config", then=ConfigureRounds()
                )
            case RunRounds():
                self._repeat_report(ctx)

            case HandOff():
                self._hand_off(ctx)

            case EndSession(leave_open=True):
                postbag.recall("shut", ctx)
                postbag.dispatch(self.seat.name, running, ctx)
                recap.pass_on(self.seat.name, ctx)  # an answer may still have waited for a slot
                self._answer(Ended(closed=False), ctx)
            case EndSession(at_once, announce) if announce or self.seat.name in ctx.read(TABS):
                postbag.recall("shut", ctx)
                # One that was taken for gone may be resumed, with what it had left unread.
                has_mail = not running or self.tenure.owes_report or postbag.is_in_doubt
                # The user works in a planner's tab, so its last report proves nothing.
                report_first = has_mail or announce or self.seat.role == "planner"
                terms = Terms(report_first, self.tenure.owes_rounds(self.seat), announce, at_once)
                ctx.call(StopOrAsk(self.seat, terms), then=Stopping())
            case _:
                recap.close(self.seat.name, self.seat.voice.task, ctx)
                self._answer_end(Ended(closed=True), ctx)

    def _serve_at_rest(self, request: Message | None, running: Configured, ctx: Context) -> None:
        self.may_be_cut_off = False
        match request:
            case Instruct(instruction):
                self._instruct(instruction, running, ctx)  # which wakes it once it has a slot
            case _ if request is None or self.rest.is_changing(self.seat, ctx):
                self.rest.is_waiting = request is None
                ctx.listen(then=Idle())
            case EndSession(leave_open=True) if self.seat.role == "agent":
                self.rest.wake(self.seat, ctx, for_the_user=True)
                ctx.listen(then=Idle())
            case HandOff():
                self._give_up_rest(ctx)  # a fresh session follows, and no turn is spent on a file
                self._end_handoff("", ctx)
            case _:
                self._give_up_rest(ctx)
                self._serve(ctx)

    def _is_up(self, ctx: Context) -> bool:
        return self.tenure.running is not None and not self.rest.is_away(self.seat, ctx)

    def _note_waking(self, woke: Woke, ctx: Context) -> None:
        self.rest.note_waking(self.seat, woke, ctx)
        if not woke.is_resumed:
            self._forget_session(ctx)
        if woke.fresh:
            self.tenure.begin(woke.fresh)

    def _give_up_rest(self, ctx: Context) -> None:
        end_rest(self.seat.name, ctx)
        pass_on_all_words(self.seat, ctx)
        self._forget_session(ctx)

    def _instruct(self, instruction: Message, running: Configured, ctx: Context) -> None:
        """A new session first takes over from any file that an unfinished handoff has left."""
        seat, rests = self.seat, self.rest.is_away(self.seat, ctx)
        self.tenure.note_instruction()
        if isinstance(instruction, Review):
            instruction = replace(instruction, said=talk_about(seat.voice.task, ctx))
        left = ctx.read(HANDOVERS).get(names.role_of(seat.name))
        if left and self.tenure.is_new:
            ctx.rule("handoff.replace")
            run = RunInstruction(seat, running, TakeOver(left.text), may_rest=rests)
            ctx.call(run, then=TakingOver(running))
        else:
            missed = recap.missed_by(seat.name, ctx, follows_a_limit=bool(self.instead))
            self.instead = ""
            run = RunInstruction(seat, running, instruction, missed, may_rest=rests)
            ctx.call(run, then=Instructing(running))

    def _revive(self, ctx: Context) -> None:
        self.may_be_cut_off = self.rest.is_waiting = False
        ctx.call(Relaunch(self.seat, insists=False), then=Reviving())

    def _needs_the_tip(self, queued: Queued) -> bool:
        is_work = isinstance(queued.request, Instruct) or self.tenure.owes_rounds(self.seat)
        return checkout.reads_the_tip(self.seat) and is_work and self.checked_out_for != queued.ask

    def _must_wait(self, queued: Queued) -> bool:
        match queued.request:
            case EndSession() | HandOff() if self.has_surplus:
                return True
            case EndSession(at_once=True) | EndSession(leave_open=True):
                return False
        return self.tenure.running is not None and self.postbag.comes_before(queued.ask)

    def _repeat_report(self, ctx: Context) -> None:
        ctx.rule("rounds.repeat")
        self._answer(replace(self.tenure.last_rounds or RoundsReport(), repeated=True), ctx)

    def _replace(self, lost: Lost, configured: Configured, ctx: Context) -> None:
        ctx.rule("ticket.silent")
        if lost.exited:
            self._forget_session(ctx)
        limit = configured.config.limits.replacements
        # One fresh session tells whether an error lay in the conversation.
        if self.replacements >= (min(limit, 1) if lost.erred else limit):
            spent = f"{self.replacements} replacement{'s' * (self.replacements != 1)}"
            error = f"{self.seat.name} {lost.why}, after {spent}"
            shown = f". Its tab shows:\n{lost.screen}\n" if lost.screen else ""
            self._give_up(GivingUp(error + shown, may_replace=False), ctx)
            return
        self.replacements += 1
        if lost.exited:
            self._serve(ctx)  # its pane is a shell again, and takes the new session
        else:
            self._close_lost(lost.why, configured, ctx)

    def _close_lost(self, why: str, configured: Configured, ctx: Context) -> None:
        self.postbag.door = "held"
        if self.postbag.courier:
            ctx.listen(then=AwaitNotice(configured, why))
        else:
            ctx.call(StopSession(self.seat, configured, _AS_LOST), then=Replacing(why))

    def _give_up(self, step: GivingUp, ctx: Context) -> None:
        if self.tenure.running and (self.seat.works_on_a_ticket or self.seat.role == "worker"):
            self.postbag.door = "held"
            stop = StopOrAsk(self.seat, replace(_AS_LOST, only_in_a_turn=True))
            ctx.call(stop, then=step)
        else:
            self._answer(Failed(step.error, LOST), ctx)

    def _forget_session(self, ctx: Context) -> None:
        self.tenure.end(self.seat, ctx)
        self.postbag.is_in_doubt = False

    def _check_wear(self, running: Configured, ctx: Context) -> None:
        limits, self.tenure.wear.is_gauged = running.config.handoff, True
        if limits.context or self.tenure.wear.has_done_enough(limits):
            ctx.call(
                CheckWear(self.seat, limits, attrs.evolve(self.tenure.wear)), then=CheckingWear()
            )
        else:
            self._serve(ctx)

    def _hand_off(self, ctx: Context) -> None:
        if self.tenure.running is None:
            self._end_handoff("It does not run.", ctx)
        elif self.agenda.is_to_end(ctx):
            self._end_handoff(CALLED_OFF, ctx)
        else:
            self.postbag.door = "held"
            procedure = Handoff(self.seat, self.tenure.owes_rounds(self.seat))
            ctx.call(procedure, then=HandingOff(), name=names.handoff_of(self.seat.name))

    def _follow_handoff(self, outcome: HandoffOutcome, ctx: Context) -> None:
        match outcome:
            case Replaced(seat=seat):
                heard = recap.heard_by(seat.name, ctx)  # as it took over, so it is in no file
                self._forget_session(ctx)
                self.seat = seat
                self.tenure.note_successor(outcome, ctx)
                if heard and not outcome.error:
                    recap.keep(seat.name, heard, ctx)
            case Stayed(exited=True):
                self._forget_session(ctx)
            case Stayed():
                self.tenure.note_stay()
        if outcome.surplus:
            self.has_surplus = True
            ctx.spawn(f"{ctx.name}/retirement", StopSurplus(outcome.surplus))

    def _end_handoff(self, error: str, ctx: Context) -> None:
        self.agenda.answer_handoffs(self.seat, error, ctx)
        self._serve(ctx)


def ensure_session(ctx: Context, seat: Seat) -> str:
    """Spawns the actor for a seat unless it lives. No session starts before it is needed."""
    name = names.session_actor(seat.name)
    if not ctx.is_alive(name):
        ctx.spawn(name, Session(replace(seat, name=session_of(ctx, seat.name))))
    return name
