"""Leads one milestone through its life, and takes the user's words about it."""

import attrs

from actors.base import names, words
from actors.base.config import Config
from actors.base.items import FROM_THE_USER
from actors.base.words import Declined, Heard
from actors.board.messages import PICKING, Changed, Subscribe
from actors.board.runs.messages import BeginRun
from actors.board.task import IN_FLIGHT, STARTABLE, TASKS
from actors.consult import Decided, describe
from actors.items.keeper import SenderBack
from actors.messages.operator import HoldEnded
from actors.messages.orchestrator import TicketsChanged
from actors.messages.planner import Leave, PlanMilestone, PlanningDone, PlanningEnds
from actors.messages.session import EndSession
from actors.operator import steps as s
from actors.operator.close import Close, EndedAlone, close_of, is_closing
from actors.operator.close_on_tracker import CloseOnTrackerWord, tell_of_no_planner, tell_of_tickets
from actors.operator.opening import Opened, Opening, titled
from actors.operator.operator import Operator
from actors.operator.picking import Picking
from actors.operator.session import open_front
from actors.operator.steps import Life
from actors.operator.stops import StopInTurn
from actors.planner.planner import Planner
from actors.ports.files import Configured
from actors.ports.issues import ListMilestones, Milestone, Milestones
from actors.ports.request import request
from runtime import Context, Done, Message, Step, Trouble, actor

_AFTER_THE_CLOSE = ("done", "closed")
_AT_REST = ("idle", *_AFTER_THE_CLOSE)


@actor("operator")
class MilestoneOperator(Operator):
    has_new_tickets: bool = False
    has_release: bool = False  # a hold has ended, and no orchestrator could start yet
    closes_alone: bool = False  # with no orchestrator, and only the user's word starts one
    picking: Picking = attrs.Factory(Picking)
    finale: CloseOnTrackerWord = attrs.Factory(CloseOnTrackerWord)
    next_begin: words.Begin | None = None  # of the milestone that follows this one's close

    @property
    def planner(self) -> str:
        return names.planner(self.slug)

    def receive(self, message: Message, ctx: Context) -> None:
        match message:
            case words.Begin() if self.life in _AT_REST:
                self._open(message, ctx)
                ctx.reply(Heard(f"{ctx.name} looks for its milestone."))
            case words.Begin() if self.life == "running" and self.closes_alone:
                ctx.reply(Declined(f"The close of {self.slug} is under way. Begin it afterwards."))
            case words.Begin(title=title) if self.life == "running" and self._may_be_next(title):
                request(ctx, ListMilestones(), then=s.FindNext(message, ctx.asked))
            case words.Begin() if self.life == "running":
                self._look_for_tickets(ctx.asked, ctx)
            case words.Begin():
                ctx.reply(Declined(f"{self.slug} is already {self.life}."))
            case words.EndPlanning(words=said) if self.life == "planning":
                ctx.rule("word.relay")
                ctx.ask(self.planner, PlanningEnds(FROM_THE_USER + said), then=s.Relay(ctx.asked))
            case words.EndPlanning():
                ctx.reply(Declined(f"{self.slug} is not in its initial planning."))
            case words.BeginClose():
                ctx.reply(self._begin_close(ctx))
            case words.CloseOnTracker(if_complete=True):
                ctx.reply(self.finale.foresee(self.life, ctx, has_next=self.next_begin is not None))
            case words.CloseOnTracker():
                ctx.reply(self._take_close_word(ctx))
            case words.Dismiss(name=name) if name == self.planner and self.life == "planning":
                ctx.reply(Declined("End the planning first."))
            case words.RetryTicket(task) if self.life in ("idle", "opening") or self.closes_alone:
                ctx.reply(Declined(f"The milestone of {task} does not run. Begin it first."))
            case HoldEnded():
                ctx.reply(Heard(self._take_release(message, ctx)))
            case TicketsChanged():
                self.has_new_tickets = True
                if self.closes_alone and self.life in _AFTER_THE_CLOSE:
                    tell_of_tickets(self.voice, ctx)
                self._run_again_if_needed(ctx)
            case Changed():
                self._run_again_if_needed(ctx)
            case _:
                super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case s.Configure(), Configured(config):
                self._configured(step, config, ctx)
            case s.AwaitOpening(before), Opened():
                self._opened(outcome, before, ctx)
            case s.StopOldPlanner(before, milestone), _ if not ctx.is_alive(self.planner):
                self._opened(Opened(milestone, needs_planning=False), before, ctx)
            case s.StopOldPlanner(before, milestone), _:
                topic = f"does not begin “{milestone.title}” while the last one's planner runs"
                self.voice.report(ctx, topic)
                self._not_opened(before, ctx)
            case s.Configure(before) | s.AwaitOpening(before), _:
                self._not_opened(before, ctx)
            case s.AwaitPlanning(), PlanningDone():
                ctx.rule("planning.end")
                stop = StopInTurn(self.slug, self.planner, EndSession(announce=True))
                ctx.call(stop, then=s.StopInitialPlanner())
            case s.StopInitialPlanner(), _:
                ctx.rule("planning.next")
                if ctx.is_alive(self.orchestrator):  # a long-running one, which knows no new issue
                    ctx.ask(self.orchestrator, TicketsChanged(), then=s.Moving())
                self._run(ctx)

            case s.FindNext(begin), Milestones(milestones):
                self._found_next(titled(begin, milestones), step, ctx)
            case s.AwaitTickets(), Done():
                close = Close(self.voice, keeps_orchestrator=self.picking.is_long_running)
                ctx.call(close, then=s.AwaitClose(), name=close_of(self.slug))
            case s.AwaitClose(), Done() | EndedAlone():
                self.closes_alone = isinstance(outcome, EndedAlone)
                self._end_close(ctx)
            case s.AskAboutTracker(), Decided("close"):
                self._follow_close_word(ctx)
            case s.AskAboutTracker(), _:
                self._begin_next(ctx)
            case s.CloseOnTracker(), Trouble():
                self.voice.report(ctx, "did not close the milestone", describe(outcome))
                self._begin_next(ctx)
            case s.CloseOnTracker(), _:
                if self.life == "done":
                    self._enter("closed", ctx)
                self.voice.report(ctx, "says that the milestone is closed on the tracker")
                self._begin_next(ctx)

            case s.AwaitTickets() | s.AwaitClose(), Trouble() if self.has_release:
                self._run(ctx)
            case s.AwaitPlanning() | s.AwaitTickets() | s.AwaitClose(), Trouble(error):
                self.picking.moves_on, self.next_begin = False, None
                self.finale.foresees_next = False
                self._enter("idle", ctx)
                topic = f"waits for your word to begin {self.slug} again, or to begin its close"
                self.voice.report(ctx, topic, error)
            case s.Dismissing(), _ if not ctx.is_alive(self.planner):
                self.finale.withdraw_question(ctx)  # nobody is left to act on its answer
                self._begin_next(ctx)
            case s.Relay(ask), Trouble(error) if self.life == "planning":
                ctx.rule("planning.end")
                ctx.reply(Declined(f"{error}. Say it in the tab of {self.planner}."), to=ask)
            case s.Relay(ask) | s.LookForTickets(ask) | s.FindNext(ask=ask), Trouble():
                ctx.reply(Declined(f"Your word was not passed on: {describe(outcome)}"), to=ask)
            case s.Relay(ask), _:
                ctx.reply(Heard("Your word is passed on."), to=ask)
            case s.LookForTickets(ask), _:
                news = f"{self.slug} is already running, and looks for new tickets."
                ctx.reply(Heard(news), to=ask)
            case _:
                super().on(step, outcome, ctx)

    def _enter(self, life: Life, ctx: Context) -> None:
        if self.life == "done":
            self.finale.withdraw_question(ctx)
        if (life in _AFTER_THE_CLOSE) != (self.life in _AFTER_THE_CLOSE):
            # Once the orchestrator is gone, a ticket that is taken up again needs a new one.
            ctx.send(names.BOARD, Subscribe((PICKING,) if life in _AFTER_THE_CLOSE else ()))
        self.life = life

    # The beginning

    def _open(self, cause: words.Begin | HoldEnded, ctx: Context) -> None:
        self.voice.read_config(ctx, then=s.Configure(self.life, cause))
        self.next_begin = None
        self._enter("opening", ctx)

    def _configured(self, step: s.Configure, config: Config, ctx: Context) -> None:
        self.picking.is_long_running = self.slug in config.close.long_running
        if config.sessions.operator:
            open_front(self.voice, self.home, ctx)
        if isinstance(step.cause, HoldEnded):
            self.milestone = step.cause.milestone
            self.finale.foreseen = self.finale.foresees_next = False
            self._run(ctx)
        else:
            ctx.call(Opening(self.voice, step.cause), then=s.AwaitOpening(step.before))

    def _opened(self, opened: Opened, before: Life, ctx: Context) -> None:
        milestone, needs_planning = opened.milestone, opened.needs_planning
        if self._is_another(milestone) and not needs_planning and ctx.is_alive(self.planner):
            # It would go on posting to the milestone that it knows.
            stop = StopInTurn(self.slug, self.planner, Leave())
            ctx.call(stop, then=s.StopOldPlanner(before, milestone))
            return
        self.milestone = milestone
        ctx.send(names.BOARD, BeginRun(self.slug, milestone.number, milestone.title))
        self.finale.turn_to(milestone, self.voice, ctx)
        self._start_planner(ctx)
        if needs_planning:
            self._enter("planning", ctx)
            ctx.ask(self.planner, PlanMilestone(milestone, opened.outline), then=s.AwaitPlanning())
        else:
            self._run(ctx)

    def _not_opened(self, before: Life, ctx: Context) -> None:
        self.has_release = self.finale.foresees_next = False
        if before == "done":
            self._end_close(ctx)
        else:
            self._enter(before, ctx)
            self._run_again_if_needed(ctx)

    def _is_another(self, milestone: Milestone) -> bool:
        return self.milestone is not None and self.milestone.number != milestone.number

    def _start_planner(self, ctx: Context) -> None:
        if self.milestone and not ctx.is_alive(self.planner):
            ctx.spawn(self.planner, Planner(self.slug, self.milestone))
            ctx.send(names.keeper(self.slug), SenderBack(self.planner))

    # The work

    def _run(self, ctx: Context) -> None:
        if self.milestone:
            self.picking.run(self.slug, self.milestone.number, ctx)
        self.has_new_tickets = self.has_release = self.closes_alone = False
        self._enter("running", ctx)

    def _look_for_tickets(self, ask: int, ctx: Context) -> None:
        self._start_planner(ctx)
        ctx.ask(self.orchestrator, TicketsChanged(), then=s.LookForTickets(ask))

    def _has_work(self, ctx: Context) -> bool:
        tasks = ctx.read(TASKS)
        picked = self.picking.is_long_running and tasks.count(IN_FLIGHT, self.slug) > 0
        return self.has_new_tickets or picked or tasks.count(STARTABLE, self.slug) > 0

    def _run_again_if_needed(self, ctx: Context) -> None:
        if self.life in _AFTER_THE_CLOSE and not self.closes_alone and self._has_work(ctx):
            ctx.rule("close.again")
            self.picking.moves_on |= self.next_begin is not None
            self._run(ctx)

    def _take_release(self, release: HoldEnded, ctx: Context) -> str:
        if self.milestone and self._is_another(release.milestone):
            return f"Nothing starts for it, since {self.slug} is at “{self.milestone.title}”."
        ctx.rule("hold.release")
        if ctx.is_alive(self.orchestrator):  # the board's news came first
            return f"{self.orchestrator} starts for it."
        if self.life in _AT_REST:
            self._open(release, ctx)
            return f"{self.orchestrator} starts for it."
        self.has_release = True
        return f"It runs after the {'close' if self.life == 'running' else self.life}."

    # A long-running orchestrator's next milestone

    def _may_be_next(self, title: str) -> bool:
        current = self.milestone.title if self.milestone else ""
        return self.picking.is_long_running and title not in ("", current)

    def _found_next(self, found: Milestone | None, step: s.FindNext, ctx: Context) -> None:
        if found is None:
            why = f"{self.slug} has no open milestone “{step.begin.title}”. Create it first."
            ctx.reply(Declined(why), to=step.ask)
        elif self.life != "running" or self.closes_alone:
            ctx.reply(Declined(f"{self.slug} has moved on meanwhile. Say it again."), to=step.ask)
        elif self._is_another(found):
            self.next_begin = step.begin
            next_up = f"“{found.title}” begins after it."
            ctx.reply(Heard(f"{self.picking.move_on(self.slug, ctx)} {next_up}"), to=step.ask)
        else:
            self._look_for_tickets(step.ask, ctx)

    def _begin_next(self, ctx: Context) -> None:
        if self.next_begin and self.life in _AFTER_THE_CLOSE:
            self._open(self.next_begin, ctx)

    # The close

    def _begin_close(self, ctx: Context) -> Message:
        if self.life in _AFTER_THE_CLOSE:
            return Declined(f"The close of {self.slug} has ended.")
        if is_closing(self.slug, ctx):
            return Declined(f"The close of {self.slug} is under way.")
        if self.life == "running" and self.picking.is_long_running:
            return Heard(self.picking.move_on(self.slug, ctx))
        if self.life == "running":
            return Declined(
                f"{self.orchestrator} runs, and begins the close after its last ticket."
            )
        if self.life != "idle" or self.milestone is None or ctx.is_alive(self.orchestrator):
            return Declined(f"The work on {self.slug} has not begun.")
        self.closes_alone = True
        self._enter("running", ctx)
        ctx.call(Close(self.voice, on_word=True), then=s.AwaitClose(), name=close_of(self.slug))
        return Heard(f"The close of {self.slug} begins.")

    def _end_close(self, ctx: Context) -> None:
        self._enter("done", ctx)
        has_work = self._has_work(ctx)
        self.closes_alone &= not self.has_release
        if has_work and not self.closes_alone:
            self._run_again_if_needed(ctx)
            return
        self.picking.moves_on = self.has_release = False
        if has_work:
            tell_of_tickets(self.voice, ctx)
        if self.finale.is_due(self.slug, ctx, has_work=has_work):
            self._follow_close_word(ctx)
        elif self.milestone and ctx.is_alive(self.planner):
            title = self.next_begin.title if self.next_begin else ""
            self.finale.ask(self.voice, self.milestone, ctx, has_work=has_work, next_title=title)
        else:
            tell_of_no_planner(self.voice, ctx)
            self._begin_next(ctx)

    def _follow_close_word(self, ctx: Context) -> None:
        """For a word whose speaker waits for no reply."""
        if isinstance(reply := self._take_close_word(ctx), Declined):
            self.voice.report(ctx, "did not close the milestone", reply.reason)
            self._begin_next(ctx)

    def _take_close_word(self, ctx: Context) -> Message:
        reply = self.finale.take_word(self.slug, self.milestone, self.life, ctx)
        if isinstance(reply, Heard) and self.finale.word_for:
            return Heard(reply.text + self._who_begins_it())
        return reply

    def _who_begins_it(self) -> str:
        if self.life == "idle":
            return " No orchestrator runs, so begin that yourself."
        if self.picking.needs_a_word and not self.closes_alone:
            return " Its orchestrator is long-running, so begin that yourself."
        return ""
