"""Picks a milestone's tickets whenever the board changes, and serves their agents."""

import attrs

from actors.agent.agent import Agent
from actors.agent.work.job import Charge
from actors.base import names
from actors.base.config import Config
from actors.board.messages import (
    PICKING,
    Amend,
    Changed,
    Claim,
    OrchestratorEnded,
    Release,
    Subscribe,
)
from actors.board.runs.messages import EndRun
from actors.board.stages import Stage
from actors.board.task import IN_FLIGHT, STARTABLE, TAKEN, TASKS, Task, base_of
from actors.board.tickets.loose import runs_loose
from actors.board.tickets.readiness import obstacle
from actors.consult import Voice
from actors.messages import orchestrator as m
from actors.messages.endings import await_end
from actors.messages.orchestrator import open_to_advice
from actors.orchestrator.advice import Advice
from actors.orchestrator.after_landing import Digested, FollowUpLanding, has_aftermath
from actors.orchestrator.closing import FinalReport, StopOwnSession
from actors.orchestrator.landing_order import FollowLandingOrder
from actors.orchestrator.notices import (
    Informing,
    Watcher,
    tell_of_instructions,
    tell_of_swap,
    tell_of_unread,
    tell_watchers,
)
from actors.orchestrator.overlap import SettleFiles
from actors.orchestrator.picking import may_pick, next_ticket
from actors.orchestrator.recover import Recover
from actors.orchestrator.refresh import (
    CatchUp,
    Refresh,
    Refreshed,
    Reread,
    is_cut_short,
    reread_of,
    tell_budget,
)
from actors.orchestrator.repair import Repair
from actors.orchestrator.stranded import Asking, OpenQuestion, ask_about_stranded
from actors.orchestrator.swap_confirmation import SwapConfirmation
from actors.ports.files import Configured, ReadConfig
from actors.ports.request import request
from actors.session.session import ensure_session
from actors.session.tabs import Seat
from runtime import Abandoned, Actor, Context, Done, Message, Step, Trouble, actor


class Refreshing(Step, tag="orchestrator.refreshing"):
    pass


class Rereading(Step, tag="orchestrator.rereading"):
    pass


class CatchingUp(Step, tag="orchestrator.catching-up"):
    pass


class Configuring(Step, tag="orchestrator.configuring"):
    task: str


class Claiming(Step, tag="orchestrator.claiming"):
    task: str
    config: Config


class AgentAtWork(Step, tag="orchestrator.agent-at-work"):
    task: str


class Recovering(Step, tag="orchestrator.recovering"):
    task: str


class AfterLanding(Step, tag="orchestrator.after-landing"):
    task: str


class Releasing(Step, tag="orchestrator.releasing"):
    pass


class Serving(Step, tag="orchestrator.serving"):
    ask: int


class AwaitHandoff(Step, tag="orchestrator.await-handoff"):
    pass


class Parting(Step, tag="orchestrator.parting"):
    pass


@actor("orchestrator")
class Orchestrator(Actor):
    slug: str
    milestone: int
    config: Config = attrs.Factory(Config)
    picking: bool = False  # a refresh or a claim is under way, or its session's handoff or stop
    out_of_date: bool = True
    reread: int = 0  # the call that reads the milestone now and then
    given_up: bool = False  # on a refresh, so it ends once its agents have
    serving: dict[int, int] = attrs.Factory(dict)  # from an ask to the call that answers it
    stranded: dict[str, OpenQuestion] = attrs.Factory(dict)
    watchers: list[Watcher] = attrs.Factory(list)
    closer: int = 0  # the ask that waits for the last ticket
    retirer: int = 0  # the ask that waits for the agents to end
    drains: bool = False  # it retires even if tickets are left

    @property
    def voice(self) -> Voice:
        return Voice(self.slug, names.orchestrator(self.slug))

    def voice_for(self, task: str) -> Voice:
        return Voice(self.slug, names.orchestrator(self.slug), task)

    def start(self, ctx: Context) -> None:
        ctx.send(names.BOARD, Subscribe((PICKING,)))
        self._pick(ctx)

    def receive(self, message: Message, ctx: Context) -> None:
        match message:
            case Changed():
                self._pick(ctx)
            case m.ClaimFiles():
                self._serve(SettleFiles(message, self.config), ctx)
            case m.AwaitTurn(later):
                turn = FollowLandingOrder(self.voice_for(later), message, self.config)
                self._serve(turn, ctx)
            case m.ConfirmSwap(later, earlier):
                why = f"{ctx.sender.partition('/')[0]} says that you chose a swap."
                self._serve(SwapConfirmation(self.voice_for(later), later, earlier, why), ctx)
            case m.Swapped():
                tell_of_swap(message, ctx)
            case m.BaseBroken():
                self._serve(Repair(self.voice, self.milestone, message), ctx)
            case m.AskAdvice(questions=questions) if fit := open_to_advice(questions, self.config):
                ensure_session(ctx, Seat(ctx.name, "orchestrator", self.voice))
                self._serve(Advice(self.voice, message, fit), ctx)
            case m.AskAdvice(questions=questions):
                ctx.reply(m.Advised((), questions))
            case m.AddWork(task, lines):
                ctx.forward(names.BOARD, Amend(task, lines))
            case Abandoned(ask) if ask in self.serving:
                ctx.cancel(self.serving.pop(ask))
                self._pick(ctx)
            case m.ReportOn(task):
                self.watchers.append(Watcher(ctx.sender, task))
                self.watchers = tell_watchers(self.watchers, ctx)
            case m.TicketsChanged():
                ctx.reply(Done())
                self.out_of_date, self.given_up = True, False
                self._pick(ctx)
            case m.MoveTo(milestone):
                self.milestone = milestone
                self.receive(m.TicketsChanged(), ctx)

            case m.AwaitLastTicket():
                self.closer = ctx.asked
                self._pick(ctx)
            case m.ReportDone():
                self._serve(FinalReport(self.voice), ctx)
            case m.Retire(drain=False) if not self._is_done(ctx):
                ctx.reply(m.Busy())
            case m.Retire(drain):
                self.retirer, self.drains = ctx.asked, drain
                self._pick(ctx)
            case _:
                super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Refreshing(), Refreshed(config):
                self.config, self.picking = config, False
                reread = Reread(self.voice, self.milestone, outcome)
                self.reread = ctx.call(reread, then=Rereading(), name=reread_of(self.slug))
                self._stay_for_new_tickets(ctx)
                self._pick(ctx, is_refreshed=True)
                return
            case Refreshing(), _:
                self.picking, self.given_up = False, not self.out_of_date
            case CatchingUp(), _:
                self.picking = False
                self._pick(ctx, is_caught_up=True)
                return
            case Configuring(task), Configured() if ctx.read(TASKS)[task].slug != self.slug:
                self.picking = False  # its own milestone has begun meanwhile
            case Configuring(task), Configured(config):
                ctx.rule("procedure.fixed")
                self.config = config
                tell_budget(self.slug, self.milestone, config, ctx)
                self._claim(ctx.read(TASKS)[task], ctx)
            case Configuring(), _:
                self.picking, self.out_of_date = False, True  # the refresh brings it to the user
            case Claiming(task, config), Done():
                self.picking = False
                self._start_agent(ctx.read(TASKS)[task], config, ctx)
            case Claiming() | AwaitHandoff(), _:
                self.picking = False
            case Recovering(task), _ if ctx.read(TASKS)[task].is_active:
                # Back in the queue, it could wait for the files of a ticket that waits for it.
                self._start_agent(ctx.read(TASKS)[task], self.config, ctx)
            case (AgentAtWork(task), Done()) | (Recovering(task), _):
                self._see_off(ctx.read(TASKS)[task], ctx)
            case AfterLanding(task), _:
                if isinstance(outcome, Digested):
                    self._pass_on(outcome, ctx.read(TASKS)[task], ctx)
                ctx.ask(names.BOARD, Release(task), then=Releasing())
            case Informing(), Trouble():
                tell_of_unread(self.voice, step, outcome, ctx)
            case AgentAtWork(task), _:
                voice = Voice(self.slug, ctx.name, task, blocks=True)
                ctx.call(Recover(voice, outcome), then=Recovering(task))
            case Serving(ask), _:
                self.serving.pop(ask, None)
                ctx.reply(outcome, to=ask)
            case Asking(task), _:
                del self.stranded[task]
                self.out_of_date = True
            case Parting(), _:
                self.picking = False
                self._stay_for_new_tickets(ctx)
        self._pick(ctx)

    def _stay_for_new_tickets(self, ctx: Context) -> None:
        if self.retirer and not (self.drains or self._is_done(ctx)):
            ctx.reply(m.Busy(), to=self.retirer)
            self.retirer = 0

    def _serve(self, procedure: Actor, ctx: Context) -> None:
        self.serving[ctx.asked] = ctx.call(procedure, then=Serving(ctx.asked))

    def _pick(
        self, ctx: Context, *, is_caught_up: bool = False, is_refreshed: bool = False
    ) -> None:
        self.watchers = tell_watchers(self.watchers, ctx)
        if self.picking or not may_pick(self.slug, ctx):
            return
        idle = not (self.serving or ctx.read(TASKS).count(IN_FLIGHT, self.slug))
        # Nothing ends on an old reading of the tracker. Loose tickets never come from there.
        may_end = is_refreshed or self.slug == names.GENERAL
        if self.retirer or self.given_up or (is_cut_short(self.slug, ctx) and not self.out_of_date):
            self._drain(ctx, idle=idle, may_end=may_end)
        elif self.out_of_date:
            self._refresh(ctx)
        elif ticket := next_ticket(self.slug, self.config, ctx):
            self.picking = True
            if is_caught_up:
                request(ctx, ReadConfig(), then=Configuring(ticket.id))
            else:  # the user may just have made another ticket urgent
                ctx.ask(reread_of(self.slug), CatchUp(), then=CatchingUp())
        else:
            ask_about_stranded(self.voice, self.stranded, ctx, at_rest=idle)
            if self.closer and self._is_done(ctx):
                if may_end:
                    self._begin_close(ctx)
                else:
                    self._refresh(ctx)

    def _refresh(self, ctx: Context) -> None:
        refresh = Refresh(self.voice, self.milestone, is_last_look=not self.out_of_date)
        self.picking, self.out_of_date = True, False
        ctx.cancel(self.reread)  # or an older list could reach the board after this one
        ctx.call(refresh, then=Refreshing())

    def _begin_close(self, ctx: Context) -> None:
        if self.slug != names.GENERAL:
            ctx.rule("close.begin")
            self.voice.report(ctx, "says that the close has begun")
        ctx.send(names.BOARD, EndRun(self.slug))
        ctx.reply(Done(), to=self.closer)
        self.closer = 0

    def _drain(self, ctx: Context, *, idle: bool, may_end: bool) -> None:
        tasks = ctx.read(TASKS)
        ticket = tasks.first(STARTABLE, self.slug)
        if ticket and ticket.repair:  # no agent ends while the base is broken
            if not obstacle(tasks, ticket, base_of(ctx), self.config):
                self._claim(ticket, ctx)
        elif idle and ctx.is_alive(names.session_actor(ctx.name)):
            self.picking = True
            ctx.call(StopOwnSession(self.voice), then=Parting())
        elif idle and self.retirer and not (may_end or self.drains or self.given_up):
            self._refresh(ctx)
        elif idle:
            ctx.send(names.BOARD, OrchestratorEnded())
            ctx.reply(Done(), to=self.retirer)
            ctx.finish()

    def _claim(self, ticket: Task, ctx: Context) -> None:
        config, self.picking = self.config, True
        if ctx.is_alive(handoff := names.handoff_of(ctx.name)):
            await_end(ctx, handoff, then=AwaitHandoff())
            return
        claim = Claim(ticket.id, ticket.revision, names.agent(self.slug, ticket.number), config)
        ctx.ask(names.BOARD, claim, then=Claiming(ticket.id, config))

    def _start_agent(self, ticket: Task, config: Config, ctx: Context) -> None:
        voice = Voice(self.slug, ticket.agent, ticket.id, blocks=True)
        agent = Agent(Charge(ticket.id, voice, config))
        ctx.call(agent, then=AgentAtWork(ticket.id), name=ticket.agent)

    def _see_off(self, ticket: Task, ctx: Context) -> None:
        if ticket.stage == Stage.FINISHED:
            ctx.rule("landed.order")  # its timers have gone with its agent
            if has_aftermath(ticket, self.config):
                aftermath = FollowUpLanding(self.voice, ticket.id, self.config)
                ctx.call(aftermath, then=AfterLanding(ticket.id))
                return
        ctx.ask(names.BOARD, Release(ticket.id), then=Releasing())

    def _pass_on(self, digested: Digested, ticket: Task, ctx: Context) -> None:
        if digested.configured:
            self.config = digested.configured.config
        if digested.instructions:
            tell_of_instructions(ticket, digested.instructions, ctx)

    def _is_done(self, ctx: Context) -> bool:
        tasks = ctx.read(TASKS)
        busy = self.picking or self.out_of_date or self.serving
        if self.slug != names.GENERAL and runs_loose(self.milestone, ctx):
            return False
        left = (tasks.count(index, self.slug) for index in (IN_FLIGHT, STARTABLE, TAKEN))
        return not (busy or any(left))
