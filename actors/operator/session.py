"""Keeps the operator's optional session up with the inbox. Nothing else waits long for it."""

import attrs

from actors.base import names
from actors.base.items import ITEMS, Choice, Question, mark_known
from actors.base.names import front_of
from actors.consult import Decided, Voice, describe
from actors.items.listing import arrival
from actors.messages.operator import ItemArrived
from actors.messages.planner import HandleFindings
from actors.messages.session import Inform, Instruct, RoundsReport, RunRounds
from actors.orchestrator.closing import tell_of_unsorted
from actors.ports.instructions import HostInbox, Notice
from actors.ports.request import request
from actors.ports.terminal import WaitIdle
from actors.session.session import ensure_session
from actors.session.tabs import TABS, Seat, session_of
from runtime import MINUTE, Actor, Context, Message, Step, Trouble, actor

ARRIVALS_KEPT = 50  # the session finds earlier ones in the inbox
LONGEST_REPLY = 10 * MINUTE  # after this, a notice no longer waits for the end of the turn
ROUNDS_WITHIN = 30 * MINUTE  # after this, the close goes on and their findings follow

_AGAIN = Choice("retry", "Start it again", "If it still runs, it is told its task once more.")
_WITHOUT = Choice("without", "Go on without it", "The inbox works as ever.")


def ensure_own_session(voice: Voice, ctx: Context) -> str:
    return ensure_session(ctx, Seat(voice.name, "operator", voice))


def open_front(voice: Voice, home: str, ctx: Context) -> None:
    """The session is the operator's own child, so it can be stopped after its front has ended."""
    if not ctx.is_alive(front_of(voice.slug)):
        ensure_own_session(voice, ctx)
        ctx.spawn(front_of(voice.slug), OperatorSession(voice, home))


class Hosting(Step, tag="front.hosting"):
    pass


class AwaitPause(Step, tag="front.await-pause"):
    pass


class Announcing(Step, tag="front.announcing"):
    items: tuple[str, ...]


class AskAboutFailure(Step, tag="front.ask-about-failure"):
    pass


class InRounds(Step, tag="front.in-rounds"):
    ask: int
    timer: int


class RoundsOverdue(Step, tag="front.rounds-overdue"):
    ask: int


class HandingOver(Step, tag="front.handing-over"):
    findings: tuple[str, ...]


@actor("front")
class OperatorSession(Actor):
    """Takes `ItemArrived`, and `RunRounds`, to which it always gives a `RoundsReport` in time."""

    voice: Voice
    home: str
    is_up: bool = False
    is_announcing: bool = False
    arrivals: list[str] = attrs.Factory(list)

    @property
    def session(self) -> str:
        return names.session_actor(self.voice.name)

    def start(self, ctx: Context) -> None:
        self.arrivals = []  # it begins with a look at the inbox
        ctx.ask(self.session, Instruct(HostInbox(self.voice.slug)), then=Hosting())

    def receive(self, message: Message, ctx: Context) -> None:
        match message:
            case ItemArrived(item):
                self.arrivals = [*self.arrivals, item][-ARRIVALS_KEPT:]
                self._await_pause(ctx)
            case RunRounds() if self.is_up:
                timer = ctx.after(ROUNDS_WITHIN, then=RoundsOverdue(ctx.asked))
                ctx.ask(self.session, message, then=InRounds(ctx.asked, timer))
            case RunRounds():
                ctx.reply(RoundsReport())
            case _:
                super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Hosting() | Announcing(), Trouble():
                self._ask_about(outcome, ctx)
            case Hosting() | Announcing(), _:
                if isinstance(step, Announcing):
                    mark_known(step.items, ctx)
                self.is_up, self.is_announcing = True, False
                self._await_pause(ctx)
            case AwaitPause(), _:
                self._announce(ctx)
            case AskAboutFailure(), Decided("retry"):
                self.start(ctx)
            case AskAboutFailure(), _:
                ctx.finish()

            case InRounds(ask, timer), _:
                report = outcome if isinstance(outcome, RoundsReport) else RoundsReport()
                if ctx.is_open(timer) and ctx.is_open(ask):
                    ctx.reply(report, to=ask)
                elif findings := report.new_findings:
                    planner = names.planner(self.voice.slug)
                    ctx.ask(planner, HandleFindings(findings), then=HandingOver(findings))
                ctx.cancel(timer)
            case RoundsOverdue(ask), _:
                ctx.rule("close.silence")
                topic = "has no report of its own session's rounds, and lets the close go on"
                self.voice.report(ctx, topic, "Findings that come later are still passed on.")
                ctx.reply(RoundsReport(), to=ask)
            case HandingOver(findings), Trouble():
                tell_of_unsorted(self.voice, findings, ctx)

    def _await_pause(self, ctx: Context) -> None:
        if self.is_up and self.arrivals and not self.is_announcing:
            self.is_announcing = True
            if listed := ctx.read(TABS).get(session_of(ctx, self.voice.name)):
                request(ctx, WaitIdle(listed.pane), then=AwaitPause(), within=LONGEST_REPLY)
            else:
                self._announce(ctx)

    def _announce(self, ctx: Context) -> None:
        kept = filter(None, map(ctx.read(ITEMS).get, self.arrivals))
        lines = {item.id: arrival(item, self.home).line for item in kept if item.is_open}
        self.arrivals, self.is_announcing = [], bool(lines)
        if lines:
            ctx.rule("item.arrival")
            notice = Notice(tuple(lines.values()))
            ctx.ask(self.session, Inform(notice), then=Announcing(tuple(lines)))

    def _ask_about(self, trouble: Trouble, ctx: Context) -> None:
        ctx.rule("failure.tell")
        self.is_up = False
        event = f"The session {self.voice.name} does not hear of the inbox: {describe(trouble)}"
        question = Question("user-only", event, (_AGAIN, _WITHOUT), "retry")
        self.voice.ask(ctx, "has lost touch with its session", question, then=AskAboutFailure())
