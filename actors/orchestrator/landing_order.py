"""Sees a later ticket through to its turn: start state, hold or wait, and what follows a wait."""

from typing import Literal

from actors.agent.work.verify_queue import clock_of
from actors.base import names
from actors.base.config import Config
from actors.base.items import Choice, Question
from actors.board.graph import comes_first, is_blocked_by
from actors.board.messages import Changed, Park, Refused, Subscribe, Swap
from actors.board.stages import HALTED, LIMITED, Stage
from actors.board.task import TASKS, Task
from actors.board.tickets.moves import can_yield
from actors.board.tickets.ordering import why_no_swap
from actors.consult import Decided, Voice
from actors.messages.orchestrator import (
    AwaitTurn,
    Confirmed,
    ConfirmSwap,
    Rejected,
    ReportOn,
    StageReport,
    TurnOver,
)
from actors.orchestrator.issue_poller import WatchIssue
from actors.orchestrator.swap_confirmation import SwapConfirmation
from runtime import MINUTE, Context, Done, Elapsed, Message, Procedure, Step, Trouble, actor

_NEWS = (Changed, StageReport)

Reason = Literal["over", "landed", "limit", "stopped", "fell-back"]


class ReadStartState(Step, tag="turn.read-start-state"):
    deadline: int


class Wait(Step, tag="turn.wait"):
    start_state: Stage | None  # None when it could not be read
    deadline: int


class Hold(Step, tag="turn.hold"):
    interrupts = _NEWS

    asked: bool  # about the halt that the earlier ticket is in


class AskAboutHalt(Step, tag="turn.ask-about-halt"):
    interrupts = _NEWS


class AskAboutStuck(Step, tag="turn.ask-about-stuck"):
    interrupts = _NEWS


class AwaitConfirmation(Step, tag="turn.await-confirmation"):
    interrupts = _NEWS

    was_held: bool


class Reorder(Step, tag="turn.reorder"):
    news: str


@actor("turn")
class FollowLandingOrder(Procedure):
    """Finishes with `TurnOver`."""

    voice: Voice
    request: AwaitTurn
    config: Config
    told_far: bool = False
    asked_for_reports: bool = False

    def start(self, ctx: Context) -> None:
        ctx.rule("wait.before-accept")
        self._read_start_state(self.request.deadline, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        tasks = ctx.read(TASKS)
        later, earlier = tasks[self.request.later], tasks[self.request.earlier]
        if isinstance(step, Reorder) and isinstance(outcome, Done):
            self.voice.report(ctx, step.news)
        if not comes_first(tasks, earlier.id, later.id):
            self._end(step, 0, ctx)
            return
        if earlier.has_landed and not self.request.for_close:
            ctx.rule("wait.landed")
            self._end(step, step.deadline if isinstance(step, Wait) else 0, ctx)
            return
        match step, outcome:
            case ReadStartState(deadline), Done():
                self._look(later, earlier, ctx, deadline)
            case ReadStartState(deadline), _:
                ctx.rule("order.start-state")
                self._wait(later, earlier, None, ctx, deadline)

            case Wait(start_state), StoppedWaiting("limit" | "stopped" as reason):
                ctx.rule("wait.limit")
                if later.slug == earlier.slug:
                    self._decide_alone(later, earlier, reason, ctx)
                else:
                    self._ask_if_stuck(later, earlier, start_state, reason, ctx)

            case Hold() | AskAboutHalt(), Changed() | StageReport():
                self._reconsider_hold(step, later, earlier, ctx)
            case AskAboutStuck() | AwaitConfirmation(), Changed() | StageReport():
                pass  # the question stands for as long as the wait would

            case _, Decided("swap"):
                ctx.rule("order.user-swap")
                confirming = AwaitConfirmation(was_held=isinstance(step, AskAboutHalt))
                relay = ConfirmSwap(later.id, earlier.id)
                ctx.ask(names.orchestrator(earlier.slug), relay, then=confirming)
            case AwaitConfirmation(), Trouble():
                # A relay that fails is no confirmation, so it is asked for here.
                ctx.rule("failure.tell")
                why = f"You chose a swap, but no orchestrator of {earlier.id} runs to confirm it."
                ctx.call(SwapConfirmation(self.voice, later.id, earlier.id, why), then=step)
            case AwaitConfirmation(), Confirmed():
                news = f"lets {later.id} land before {earlier.id}, on your word"
                ctx.ask(names.BOARD, Swap(later.id, earlier.id, None), then=Reorder(news))
            case _, Decided("postpone"):
                ctx.rule("order.postpone")
                news = f"has parked {earlier.id}, so {later.id} goes on"
                ctx.ask(names.BOARD, Park(earlier.id), then=Reorder(news))
            case (AskAboutHalt(), Decided()) | (AwaitConfirmation(was_held=True), Rejected()):
                ctx.listen(then=Hold(asked=True))
                self._reconsider_hold(Hold(asked=True), later, earlier, ctx)
            case (AskAboutStuck(), Decided()) | (AwaitConfirmation(), Rejected()):
                ctx.rule("wait.again")
                self._read_start_state(0, ctx)
            case Reorder() | AwaitConfirmation(), Refused(reason=why):
                self.voice.report(ctx, f"keeps {earlier.id} before {later.id}: {why}")
                self._look(later, earlier, ctx)
            case _:
                self._look(later, earlier, ctx)

    def _read_start_state(self, deadline: int, ctx: Context) -> None:
        topics = (self.request.later, self.request.earlier)
        ctx.ask(names.BOARD, Subscribe(topics), then=ReadStartState(deadline))

    def _look(self, later: Task, earlier: Task, ctx: Context, deadline: int = 0) -> None:
        ctx.rule("order.start-state")
        far = not earlier.is_near_landing
        own = later.slug == earlier.slug
        if own and has_stopped(earlier):
            self._decide_alone(later, earlier, "stopped", ctx)
            return
        if far and not self.told_far:
            self.told_far = True
            self.voice.report(
                ctx, f"has {later.id} wait for {earlier.id}, which is {earlier.stage}"
            )
        if far and not own:
            self._hold(later, earlier, ctx)
        else:
            self._wait(later, earlier, earlier.stage, ctx, deadline)

    def _wait(
        self, later: Task, earlier: Task, state: Stage | None, ctx: Context, deadline: int = 0
    ) -> None:
        waits = self.config.waits
        deadline = deadline or clock_of(ctx, earlier.id) + waits.landing
        wait = LandingWait(
            later.id,
            earlier.id,
            deadline,
            waits.poll,
            for_close=self.request.for_close,
            may_fall_back=state is not None and later.slug != earlier.slug,
            was_stopped=has_stopped(earlier),
        )
        ctx.call(wait, then=Wait(state, deadline))

    def _decide_alone(self, later: Task, earlier: Task, reason: str, ctx: Context) -> None:
        swap = Swap(later.id, earlier.id, self.config.limits.overtakes)
        stopped = reason == "stopped"
        why = self._why(earlier, reason)
        worth_it = stopped or not earlier.is_near_landing
        if worth_it and why_no_swap(ctx.read(TASKS), swap) is None:
            ctx.rule("order.swap-at-once" if stopped else "wait.limit")
            news = f"lets {later.id} land before {earlier.id}, which {why}"
            ctx.ask(names.BOARD, swap, then=Reorder(news))
        elif has_stopped(earlier):
            # The user has its question. A clock would only repeat the news every hour.
            ctx.listen(then=Hold(asked=True))
        else:
            ctx.rule("wait.again")
            self.voice.report(ctx, f"has {later.id} wait again for {earlier.id}, which {why}")
            self._wait(later, earlier, earlier.stage, ctx)

    def _ask_if_stuck(
        self, later: Task, earlier: Task, start_state: Stage | None, reason: str, ctx: Context
    ) -> None:
        ctx.rule("stuck.ask")
        why = self._why(earlier, reason)
        if start_state in (None, earlier.stage):
            again = Choice("wait", "Wait again", f"{later.id} waits as long once more.")
            event = f"{later.id} stopped waiting for {earlier.id}, which {why}."
            self._ask(later, earlier, event, again, AskAboutStuck(), ctx)
        else:
            ctx.rule("wait.again")
            news = f"keeps {later.id} behind {earlier.id}, which {why} but is now {earlier.stage}"
            self.voice.report(ctx, news)
            self._look(later, earlier, ctx)

    def _hold(self, later: Task, earlier: Task, ctx: Context) -> None:
        ctx.rule("hold.start")
        if not self.asked_for_reports:
            self.asked_for_reports = True
            ctx.send(names.orchestrator(earlier.slug), ReportOn(earlier.id))
        ctx.listen(then=Hold(asked=False))
        self._reconsider_hold(Hold(asked=False), later, earlier, ctx)

    def _reconsider_hold(self, step: Step, later: Task, earlier: Task, ctx: Context) -> None:
        halted = earlier.stage in HALTED and has_stopped(earlier)
        if later.slug == earlier.slug:
            if not has_stopped(earlier):
                self._look(later, earlier, ctx)
        elif earlier.is_near_landing:
            ctx.rule("hold.end")
            self._look(later, earlier, ctx)
        elif halted and step == Hold(asked=False):
            ctx.rule("hold.halted")
            keep = Choice("hold", "Keep holding", f"{later.id} waits until {earlier.id} recovers.")
            event = f"{later.id} is held for {earlier.id}, which is {earlier.stage}."
            self._ask(later, earlier, event, keep, AskAboutHalt(), ctx)
        elif not halted and step != Hold(asked=False):
            ctx.listen(then=Hold(asked=False))

    def _ask(
        self, later: Task, earlier: Task, event: str, stay: Choice, then: Step, ctx: Context
    ) -> None:
        choices = []
        if why_no_swap(ctx.read(TASKS), Swap(later.id, earlier.id, None)) is None:
            effect = f"{later.id} lands first, once you confirm it for {earlier.slug} too."
            choices.append(Choice("swap", "Swap them", effect))
        if can_yield(earlier) and not is_blocked_by(later, earlier.id):
            choices.append(Choice("postpone", f"Postpone {earlier.id}", "It is parked."))
        recommended = "swap" if choices and choices[0].key == "swap" else stay.key
        question = Question("landing-order", event, (*choices, stay), recommended)
        self.voice.ask(ctx, f"asks whether {later.id} waits for {earlier.id}", question, then=then)

    def _why(self, earlier: Task, reason: str) -> str:
        if reason == "stopped":
            return "met the usage limit" if earlier.stage in LIMITED else "waits on you"
        minutes = self.config.waits.landing / MINUTE
        return f"did not {'close' if earlier.has_landed else 'land'} in {minutes:g} minutes"

    def _end(self, step: Step, deadline: int, ctx: Context) -> None:
        if isinstance(step, Hold | AskAboutHalt):
            ctx.rule("hold.end")
        ctx.finish(TurnOver(deadline))


class StoppedWaiting(Message, tag="wait.stopped-waiting"):
    reason: Reason


class Subscribing(Step, tag="wait.subscribing"):
    pass


class Waiting(Step, tag="wait.waiting"):
    interrupts = (Changed,)


def has_stopped(task: Task) -> bool:
    """Its agent goes no further without the user, or before the usage limit resets."""
    halted = task.stage in LIMITED or (task.stage in HALTED and bool(task.work.trouble))
    return halted or task.block is not None


@actor("landing-wait")
class LandingWait(Procedure):
    """One wait for an earlier ticket, with its clock."""

    later: str
    earlier: str
    deadline: int
    poll: int
    for_close: bool  # the earlier ticket had landed already, so only its issue matters
    may_fall_back: bool
    was_stopped: bool

    def start(self, ctx: Context) -> None:
        ctx.rule("wait.poll")
        ctx.send(names.LOOKOUT, WatchIssue(self.earlier, self.poll))
        ctx.ask(names.BOARD, Subscribe((self.later, self.earlier)), then=Subscribing())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        left = self.deadline - clock_of(ctx, self.earlier)
        if reason := self._reason(ctx, at_limit=isinstance(outcome, Elapsed) and left <= 0):
            ctx.finish(StoppedWaiting(reason))
        elif isinstance(step, Subscribing):
            ctx.after(left, then=Waiting())
        elif isinstance(outcome, Elapsed):  # the earlier ticket has queued for a verify
            ctx.after(max(left, self.poll), then=Waiting())

    def _reason(self, ctx: Context, *, at_limit: bool) -> Reason | None:
        tasks = ctx.read(TASKS)
        earlier = tasks[self.earlier]
        if not comes_first(tasks, self.earlier, self.later):
            return "over"
        if earlier.has_landed and not self.for_close:
            return "landed"
        if self.may_fall_back and not earlier.is_near_landing:
            return "fell-back"
        if has_stopped(earlier) and not self.was_stopped:
            return "stopped"
        self.was_stopped = has_stopped(earlier)
        return "limit" if at_limit else None
