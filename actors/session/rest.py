"""Closes a ticket's session that only waits, and brings it back when it is needed.

A session that rests keeps its row in the tab list, and its actor goes on taking its mail.
"""

import attrs
from msgspec.structs import replace

from actors.base import names
from actors.board.messages import Changed, Subscribe
from actors.board.task import TASKS, Task
from actors.ports.assistant import CheckIdle, Deliver, Idle, InUse, TabState, Troubled
from actors.ports.files import Configured
from actors.ports.instructions import Notice
from actors.ports.request import request
from actors.ports.terminal import NOT_FOUND, ClosePane, FindRows, Row, Rows
from actors.session import recap
from actors.session.resume_cost import is_worth_resuming
from actors.session.start import StartSession
from actors.session.tabs import TABS, Rest, Seat
from actors.session.troubles import SitOutTrouble
from actors.session.usage import is_metered, pass_on_reading, read_meter
from actors.session.visits import await_scene, talk_about
from runtime import Context, Cue, Done, Elapsed, Failed, Message, Procedure, Step, actor

TRIES = 3  # after which a session stays open until it has been needed again


class MayRest(Cue, tag="rest.may-rest"):
    """From an instruction to its session's actor: it waits for an answer, or for a slot."""


class Rouse(Message, tag="rest.rouse"):
    """That wait is over. Gives `Done` once the session can be reached, or `Renewed`."""


class Renewed(Message, tag="rest.renewed"):
    """The conversation is gone, so an instruction that was under way has to be given anew."""


class Rested(Cue, tag="rest.rested"):
    pass


class Woke(Cue, tag="rest.woke"):
    is_resumed: bool
    fresh: Configured | None = None  # of the session that took its place, if one started


def rest_of(session: str, ctx: Context) -> Rest | None:
    listed = ctx.read(TABS).get(session)
    return listed.rest if listed else None


def end_rest(session: str, ctx: Context) -> None:
    """A tab that may still be open stays listed."""
    listed = ctx.read(TABS).get(session)
    if listed and not listed.is_open:
        ctx.write(TABS).delete(session)
    elif listed and listed.rest:
        ctx.write(TABS).put(session, replace(listed, rest=None))


class Waiting(Step, tag="rest.waiting"):
    pass


class WatchTicket(Step, tag="rest.watch-ticket"):
    interrupts = (Changed,)


class WatchTab(Step, tag="rest.watch-tab"):
    pass


class FindPane(Step, tag="rest.find-pane"):
    pass


class LastLook(Step, tag="rest.last-look"):
    pane: str


class Closing(Step, tag="rest.closing"):
    pass


class LastReading(Step, tag="rest.last-reading"):
    pass


class StayingOpen(Step, tag="rest.staying-open"):
    pass


@actor("put-to-rest")
class PutToRest(Procedure):
    """It only looks until the tab list shows the rest, and so may be stopped until then."""

    seat: Seat
    configured: Configured
    since: int
    tries: int = 0

    def start(self, ctx: Context) -> None:
        ctx.after(self.configured.config.waits.rest, then=Waiting())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        name, ticket = self.seat.name, ctx.read(TASKS)[self.seat.voice.task]
        match step, outcome:
            case Closing(), Done():
                self._closed(ctx)
            case Closing(), Failed(code=code) if code == NOT_FOUND:
                self._closed(ctx)
            case LastReading(), _:
                pass_on_reading(self.seat, outcome, ctx)
                self._finish(ctx)
            case Closing(), _:
                self._finish(ctx)  # whoever needs the session looks in its tab first

            case WatchTicket(), _ if _keeps_its_sessions(ticket):
                ctx.listen(then=WatchTicket())
            case _ if _keeps_its_sessions(ticket):
                ctx.ask(names.BOARD, Subscribe((ticket.id,)), then=WatchTicket())
            case (WatchTicket(), _) | (WatchTab(), TabState()):
                self.start(ctx)

            case Waiting(), Elapsed():
                request(ctx, FindRows(name), then=FindPane())
            case FindPane(), Rows([row]) if self._is_ours(row, ctx):
                request(ctx, CheckIdle(name), then=LastLook(row.pane))
            case LastLook(pane), Idle(context, can_resume):
                rest = Rest(self.since, context, can_resume)
                ctx.write(TABS).put(name, replace(ctx.read(TABS)[name], rest=rest))
                request(ctx, ClosePane(pane), then=Closing())
            case LastLook(), InUse(scene) if scene.prompt or scene.is_with_user:
                await_scene(name, scene, ctx, then=WatchTab())
            case _:
                self._put_off(ctx)

    def _is_ours(self, row: Row, ctx: Context) -> bool:
        listed = ctx.read(TABS).get(self.seat.name)
        return listed is not None and listed.holds(row)

    def _put_off(self, ctx: Context) -> None:
        """A session that stays open only costs memory, so the user is not asked."""
        self.tries += 1
        if self.tries < TRIES:
            self.start(ctx)
        else:
            ctx.listen(then=StayingOpen())

    def _closed(self, ctx: Context) -> None:
        ctx.rule("flow.rest")
        name = self.seat.name
        ctx.write(TABS).put(name, replace(ctx.read(TABS)[name], tab="", pane=""))
        if is_metered(self.seat, self.configured.config, ctx):
            read_meter(self.seat, ctx, then=LastReading())
        else:
            self._finish(ctx)

    def _finish(self, ctx: Context) -> None:
        ctx.send(names.session_actor(self.seat.name), Rested())
        ctx.finish()


def _keeps_its_sessions(ticket: Task) -> bool:
    return ticket.has_slot or ticket.taken or ticket.has_ended


class Resuming(Step, tag="wake.resuming"):
    pass


class StartingAfresh(Step, tag="wake.starting-afresh"):
    pass


class Briefing(Step, tag="wake.briefing"):
    configured: Configured
    notes: Deliver


class Hindered(Step, tag="wake.hindered"):
    briefing: Briefing


@actor("wake")
class WakeUp(Procedure):
    """Resumes a session, or else starts a fresh one. A start that fails is for others to tell."""

    seat: Seat
    rest: Rest
    is_for_the_user: bool  # so no instruction follows, which would tell a fresh one of its ticket

    def start(self, ctx: Context) -> None:
        rest = self.rest
        if rest.can_resume and is_worth_resuming(rest.context, ctx.now - rest.since):
            ctx.call(StartSession(self.seat, resumes=True), then=Resuming())
        else:
            self._start_afresh(ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Resuming(), Configured():
                self._finish(Woke(is_resumed=True), ctx)
            case Resuming(), _:
                self._start_afresh(ctx)
            case StartingAfresh(), Configured() if self.is_for_the_user:
                notes = Deliver(self.seat.name, ctx.next_id(), self._notes(ctx), outcome.prompts)
                self._brief(Briefing(outcome, notes), ctx)
            case Briefing(_, notes), Troubled():  # the user's words must not overtake the notes
                wait = SitOutTrouble(self.seat.name, self.seat.voice, outcome, notes.id)
                ctx.call(wait, then=Hindered(step))
            case Hindered(briefing), Done():
                self._brief(briefing, ctx)
            case (StartingAfresh(), Configured() as fresh) | (
                Briefing(fresh) | Hindered(Briefing(fresh)),
                _,
            ):
                self._finish(Woke(is_resumed=False, fresh=fresh), ctx)
            case _:
                self._finish(Woke(is_resumed=False), ctx)

    def _brief(self, step: Briefing, ctx: Context) -> None:
        request(ctx, step.notes, then=step, within=step.configured.config.waits.receipt)

    def _start_afresh(self, ctx: Context) -> None:
        pass_on_all_words(self.seat, ctx)
        ctx.call(StartSession(self.seat), then=StartingAfresh())

    def _notes(self, ctx: Context) -> Notice:
        ticket = ctx.read(TASKS)[self.seat.voice.task]
        work, missed = ticket.work, recap.missed_by(self.seat.name, ctx)
        notes = {
            "The issue": (ticket.title, ticket.body),
            "Added or settled since": (*ticket.added, *work.settled),
            "The plan": (work.plan,),
            "The author's decisions": work.decisions,
        }
        lines = [
            f"You take over {ticket.id} from a session that was closed while it waited."
            " The user wants to talk with you. Change nothing until you are told to."
        ]
        for heading, texts in notes.items():
            if any(texts):
                lines += f"{heading}:", *filter(None, texts)
        return Notice((*lines, *(missed.lines if missed else ())))

    def _finish(self, woke: Woke, ctx: Context) -> None:
        ctx.send(names.session_actor(self.seat.name), woke)
        ctx.finish()


def pass_on_all_words(seat: Seat, ctx: Context) -> None:
    """For the session that follows one whose conversation is given up."""
    recap.pass_on_all(seat.name, talk_about(seat.voice.task, ctx), ctx)


@attrs.define
class RestSlot:
    """The part of a session's actor that puts it to rest and wakes it."""

    is_waiting: bool = False  # with nothing to do, or in mid-step
    child: str = ""  # a `PutToRest` or a `WakeUp`
    is_waking: bool = False
    rouse: int = 0  # the ask of an instruction that is ready to go on
    is_renewed: bool = False  # since the latest instruction began

    def is_away(self, seat: Seat, ctx: Context) -> bool:
        return self.is_waking or rest_of(seat.name, ctx) is not None

    def is_changing(self, seat: Seat, ctx: Context) -> bool:
        """Its pane is being closed or opened, which nothing may cut short."""
        return bool(self.child) and self.is_away(seat, ctx)

    def keep(self, seat: Seat, running: Configured | None, has_mail: bool, ctx: Context) -> None:
        """After each step of the session's actor."""
        if self.is_away(seat, ctx):
            if ctx.is_open(self.rouse):
                self.wake(seat, ctx, for_the_user=False)
            return
        if self.rouse:
            ctx.reply(Renewed() if self.is_renewed else Done(), to=self.rouse)
            self.rouse = 0
        if running and seat.works_on_a_ticket and self.is_waiting and not has_mail:
            if not self.child:
                self._spawn(PutToRest(seat, running, ctx.now), ctx)
        elif self.child:
            ctx.stop(self.child)
            self.child = ""

    def wake(self, seat: Seat, ctx: Context, *, for_the_user: bool) -> None:
        rest = rest_of(seat.name, ctx)
        if rest and not self.child:
            self.is_waking = True
            self._spawn(WakeUp(seat, rest, for_the_user), ctx)

    def note_waking(self, seat: Seat, woke: Woke, ctx: Context) -> None:
        end_rest(seat.name, ctx)
        self.child, self.is_waking = "", False
        self.is_renewed |= not woke.is_resumed

    def _spawn(self, child: PutToRest | WakeUp, ctx: Context) -> None:
        self.child = f"{ctx.name}/{child.tag}-{ctx.next_id()}"
        ctx.spawn(self.child, child)
