"""One train: replay its tickets on the base's tip, verify the result, and move the base there."""

from itertools import takewhile
from typing import Any

import attrs

from actors.agent.landing.change import change_of
from actors.agent.landing.policy import merge_method
from actors.agent.work.clean_verify import VerifyTwice, told_of, verify_clean
from actors.agent.work.verify_queue import VERIFY_QUEUE, GoAhead, JoinVerifies
from actors.base import names
from actors.base.config import Config
from actors.board.messages import BeginMerge, Changed, Merged, Refused, Returned, Settle, Subscribe
from actors.board.task import TASKS, base_of
from actors.consult import Voice, describe
from actors.lander.fault import Culprit, FindFault, TipIsRed, tell_of_flake
from actors.lander.last_look import LastLook, Looked
from actors.lander.pulls import ChoosePulls, Chosen, MergePulls, PullsMerged
from actors.lander.queue import CURRENT, TRAINS, Doing, TrainUnderWay, is_ready, ready_tickets
from actors.messages.orchestrator import BaseBroken
from actors.ports.files import Configured
from actors.ports.join import is_joined
from actors.ports.repo import (
    STRAYED,
    BaseMoved,
    Broke,
    BuildTrain,
    BuiltTrain,
    Car,
    Landed,
    Merge,
    Passed,
    PushRefused,
    ReviewedChange,
    VerifyBase,
    VerifyCommit,
)
from actors.ports.request import request
from runtime import (
    AnyMessage,
    Context,
    Done,
    Failed,
    Message,
    Procedure,
    Step,
    Trouble,
    Unknown,
    actor,
)

RACES = 5  # in a row. Only a push or a merge from outside can move the base under a train
# The board's refusals of a train whose tickets were ready a moment before.
_OVERTAKEN = (
    *("version_conflict", "blocked", "resource_unavailable"),
    *("dependency_unmet", "base_broken", "work_added"),
)

Verdict = Merged | Returned


class Split(Message, tag="train.split"):
    """Its tickets failed together, or their push was refused."""

    tickets: tuple[str, ...]
    failure: Broke | None


class Raced(Message, tag="train.raced"):
    pass


class BuildAgain(Message, tag="train.build-again"):
    """A ticket has left, so what was verified is not what would land."""


class BaseStrayed(BuildAgain, tag="train.base-strayed"):
    """A session has moved the base, and no train goes until that is settled."""

    slug: str


class SentToUpdate(Message, tag="train.sent-to-update"):
    task: str


class ForMergeQueue(Message, tag="train.for-merge-queue"):
    after: dict[str, str]  # by ticket, its last ejection
    config: Config


class Configure(Step, tag="train.configure"):
    pass


class InQueue(Step, tag="train.in-queue"):
    interrupts = (GoAhead,)


class LookAtPulls(Step, tag="train.look-at-pulls"):
    pass


class Choose(Step, tag="train.choose"):
    pass


class Build(Step, tag="train.build"):
    must_update: bool = False


class Verify(Step, tag="train.verify"):
    interrupts = (Changed,)


class Investigate(Step, tag="train.investigate"):
    interrupts = (Changed,)

    failure: Broke


class TellOfBreak(Step, tag="train.tell-of-break"):
    evidence: str


class LookAgain(Step, tag="train.look-again"):
    pass


class Depart(Step, tag="train.depart"):
    looked: Looked


class MoveBase(Step, tag="train.move-base"):
    pass


class VerifyAfter(Step, tag="train.verify-after"):
    slug: str


class Settling(Step, tag="train.settling"):
    result: AnyMessage


@actor("train")
class Train(Procedure):
    """Finishes once the board has its verdicts: with `Done`, or one of the messages above.

    It keeps its place in the verify queue to its end.
    """

    number: int
    part: tuple[str, ...]  # of a red train. With none, it takes all that wait
    races: int
    config: Config = attrs.Factory(Config)
    era: int = 0
    by_pull: bool = False
    changes: dict[str, ReviewedChange] = attrs.Factory(dict)  # of the tickets on board
    cars: tuple[Car, ...] = ()

    def start(self, ctx: Context) -> None:
        if waiting := ready_tickets(ctx):  # one question about a bad config, for all of them
            Voice(waiting[0].slug, names.LANDER).read_config(ctx, then=Configure())
        else:
            ctx.finish()

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Configure(), Configured(config):
                self.config = config
                join = JoinVerifies(names.LANDER, config.limits.verifies)
                ctx.ask(VERIFY_QUEUE, join, then=InQueue())
            case InQueue(), GoAhead():
                self._take_tickets(ctx)  # only now, so that those who came meanwhile ride along
            case LookAtPulls(), Looked():
                self._choose_pulls(outcome, ctx)
            case Choose(), Chosen(tip, tickets, must_update):
                self._keep(tickets)
                self._build(Build(must_update), tip, ctx)
            case Build(must_update), BuiltTrain():
                self._verify(outcome, must_update, ctx)

            case Verify() | Investigate(), Changed():
                # The verify may hang, and the user may have stopped a ticket for just that.
                if not all(ctx.read(TASKS)[task].is_active for task in self.changes):
                    self._end(BuildAgain(), ctx)
            case Verify(), Broke() if len(self.cars) > 1:
                self._end(Split(tuple(self.changes), outcome), ctx)
            case Verify(), Broke():
                self._show("finding-fault", ctx)
                [change] = self.changes.values()
                ctx.call(FindFault(change, self.cars[0], self.config), then=Investigate(outcome))
            case Investigate(), Culprit():
                self._blame(outcome, ctx)
            case Investigate(), Broke():
                why = f"The base alone can be verified, but not with {self._first} on it."
                trouble = f"{why} {told_of(outcome)}"
                self._end(Done(), ctx, self._back(self._first, feedback=trouble, trouble=trouble))
            case Investigate(), TipIsRed(Broke(outside=True) as failure):
                self._halt(f"The base could not be verified. {told_of(failure)}", ctx)
            case Investigate(), TipIsRed(failure):
                self._tell_of_break(failure, ctx.read(TASKS)[self._first].slug, ctx)
            case TellOfBreak(evidence), Refused() | Trouble():
                self._halt(
                    f"The base fails its verify, and no repair is under way. {evidence}", ctx
                )
            case TellOfBreak(), _:
                self._end(Done(), ctx)

            case Verify() | Investigate(), Passed():
                if isinstance(step, Investigate):
                    tell_of_flake(tuple(self.changes), step.failure, ctx)
                self._look(LookAgain(), ctx)
            case LookAgain(), Looked():
                self._depart(outcome, ctx)
            case Depart(looked), Done():
                self._move_base(looked, ctx)
            case Depart(), Refused(code) if code in _OVERTAKEN:
                self._end(BuildAgain(), ctx)
            case Depart(), Refused(reason=why):
                self._halt(f"The board does not let it land: {why}.", ctx)

            case MoveBase(), Landed(tip):
                self._end(Done(), ctx, *(_merged(car, tip) for car in self.cars))
            case MoveBase(), BaseMoved():
                self._lose_race(self._all_back(), ctx)
            case MoveBase(), PushRefused(text):
                self._refused(text, ctx)
            case MoveBase(), Failed(code="uncommitted") if len(self.cars) > 1:
                # The user's own edits are in the way, but perhaps only of one ticket.
                self._end(Split(tuple(self.changes), None), ctx, *self._all_back())
            case MoveBase(), PullsMerged():
                self._after_pulls(outcome, ctx)
            case VerifyAfter(slug), Broke(outside=False):
                self._tell_of_break(outcome, slug, ctx)
            case VerifyAfter(), _:
                self._end(Done(), ctx)

            case Build() | Investigate() | MoveBase(), Failed(code=code) if code == STRAYED:
                strayed = BaseStrayed(ctx.read(TASKS)[self._first].slug)
                self._end(strayed, ctx, *(self._all_back() if isinstance(step, MoveBase) else ()))

            case Settling(result), _:
                ctx.finish(result)
            case Configure() | InQueue(), Trouble():
                ctx.finish(outcome)  # it has no tickets yet, so the lander halts those that wait
            case _, Trouble():
                ctx.rule("failure.unknown" if isinstance(outcome, Unknown) else "failure.tell")
                doing = "merge" if isinstance(step, MoveBase) else "land it"
                self._halt(f"Could not {doing}: {describe(outcome)}", ctx)

    def _take_tickets(self, ctx: Context) -> None:
        ready = [each for each in ready_tickets(ctx) if not self.part or each.id in self.part]
        if not ready:
            ctx.finish()
            return
        self.era, self.by_pull = base_of(ctx).era, bool(ready[0].work.pull)
        self.changes = {t.id: change_of(t) for t in ready if bool(t.work.pull) == self.by_pull}
        self._show("building", ctx)
        if self.by_pull:
            self._look(LookAtPulls(), ctx)
        else:
            self._build(Build(), "", ctx)

    def _choose_pulls(self, looked: Looked, ctx: Context) -> None:
        self._put_off(looked.verdicts, ctx)
        if not self.changes:
            self._end(Done(), ctx)
        elif looked.protection.queue:  # which proves the combination itself
            self._begin_merge(looked, ctx)
        else:
            choose = ChoosePulls(tuple(self.changes), self.config.landing, looked.protection)
            ctx.call(choose, then=Choose())

    def _build(self, then: Build, onto: str, ctx: Context) -> None:
        ctx.rule("land.train")
        # The forge would take a join for a conflict, so a pull request gets it by an update.
        join = () if self.by_pull else self.config.landing.join
        tickets = (ctx.read(TASKS)[task] for task in self.changes)
        if any(is_joined(join, path) for ticket in tickets for path in ticket.work.changed_files):
            ctx.rule("land.join")
        request(ctx, BuildTrain(tuple(self.changes.values()), join, onto), then=then)

    def _verify(self, built: BuiltTrain, must_update: bool, ctx: Context) -> None:
        aboard = [names.ticket_id(car.ticket) for car in built.cars]
        # One behind a car may clash only with that car, so the next train tries it again.
        ahead = list(takewhile(lambda task: task not in aboard, self.changes))
        left_out = (names.ticket_id(each.ticket) for each in built.left_out)
        verdicts: list[Verdict] = [
            self._back(task, stale=True) for task in left_out if task in ahead
        ]
        verdicts += (_merged(car, built.tip) for car in built.landed)
        self._put_off(tuple(verdicts), ctx)
        self._keep(tuple(aboard))
        self.cars = built.cars
        if not self.cars:
            self._end(Done(), ctx)
        elif must_update:
            ctx.rule("ticket.update")
            self._end(SentToUpdate(self._first), ctx, self._back(self._first, stale=True))
        else:
            ctx.rule("land.clean")
            self._show("verifying", ctx)
            ctx.send(names.BOARD, Subscribe(tuple(self.changes)))
            verify = VerifyCommit(self.cars[-1].commit, self.config.verify)
            verify_clean(ctx, verify, then=Verify())

    def _blame(self, culprit: Culprit, ctx: Context) -> None:
        task, fault = self._first, culprit.fault
        if ctx.read(TASKS)[task].work.returns < self.config.limits.review_loops:
            self._end(Done(), ctx, self._back(task, feedback=fault, stale=culprit.needs_update))
        else:
            trouble = f"The agent has had its tries. {fault}"
            self._end(Done(), ctx, self._back(task, feedback=fault, trouble=trouble))

    def _tell_of_break(self, failure: Broke, slug: str, ctx: Context) -> None:
        broken = BaseBroken(failure.commit, self.era, told_of(failure))
        ctx.ask(names.orchestrator(slug), broken, then=TellOfBreak(broken.evidence))

    def _look(self, then: Step, ctx: Context) -> None:
        ctx.call(LastLook(list(self.changes), self.config.landing), then=then)

    def _depart(self, looked: Looked, ctx: Context) -> None:
        protection = looked.protection
        is_behind = len(self.cars) > 1 or self.changes[self._first].base != self.cars[0].onto
        has_new_rules = self.by_pull and (protection.queue or (protection.strict and is_behind))
        if looked.verdicts or has_new_rules:
            self._end(BuildAgain(), ctx, *looked.verdicts)
        else:
            self._begin_merge(looked, ctx)

    def _begin_merge(self, looked: Looked, ctx: Context) -> None:
        tasks = ctx.read(TASKS)
        if all(
            is_ready(task, ctx) and tasks[task].work.head == change.head
            for task, change in self.changes.items()
        ):
            revisions = {task: tasks[task].revision for task in self.changes}
            ctx.ask(names.BOARD, BeginMerge(revisions), then=Depart(looked))
        else:
            self._end(BuildAgain(), ctx)

    def _move_base(self, looked: Looked, ctx: Context) -> None:
        self._show("merging", ctx)
        if not self.by_pull:
            last = self.cars[-1]
            request(ctx, Merge(last.ticket, last.commit, self.cars[0].onto), then=MoveBase())
        elif looked.protection.queue:
            after = {task: looked.ejections.get(task, "") for task in self.changes}
            ctx.finish(ForMergeQueue(after, self.config))
        else:
            method = merge_method(self.config.landing, looked.protection)
            ctx.call(MergePulls(self.cars, method), then=MoveBase())

    def _refused(self, text: str, ctx: Context) -> None:
        ctx.rule("land.refused")
        if len(self.cars) > 1:
            self._end(Split(tuple(self.changes), None), ctx, *self._all_back())
        else:
            refusal = f"The push of {self._first} was refused: {text}"
            self._end(Done(), ctx, self._back(self._first, feedback=refusal, trouble=refusal))

    def _after_pulls(self, merged: PullsMerged, ctx: Context) -> None:
        if merged.is_unproved:
            slug = ctx.read(TASKS)[self._first].slug
            topic = "says that the merges left the base with another tree than it verified"
            Voice(slug, names.LANDER).report(ctx, topic, "It verifies the base now.")
            ctx.send(names.BOARD, Settle(merged.verdicts))
            self._keep(())
            ctx.call(VerifyTwice(VerifyBase(self.config.verify)), then=VerifyAfter(slug))
        elif merged.has_raced:
            self._lose_race(merged.verdicts, ctx)
        else:
            self._end(Done(), ctx, *merged.verdicts)

    def _lose_race(self, verdicts: tuple[Verdict, ...], ctx: Context) -> None:
        if self.races + 1 < RACES:
            self._end(Raced(), ctx, *verdicts)
        else:
            self._halt(f"The base moved just before the merge, {RACES} times.", ctx)

    def _halt(self, trouble: str, ctx: Context) -> None:
        self._end(Done(), ctx, *(self._back(task, trouble=trouble) for task in self.changes))

    def _end(self, result: Message, ctx: Context, *verdicts: Verdict) -> None:
        """Also with no verdict: the reply shows that the board has those that went before."""
        ctx.ask(names.BOARD, Settle(verdicts), then=Settling(result))

    def _put_off(self, verdicts: tuple[Verdict, ...], ctx: Context) -> None:
        if verdicts:
            ctx.send(names.BOARD, Settle(verdicts))
        for verdict in verdicts:
            del self.changes[verdict.task]

    def _keep(self, tickets: tuple[str, ...]) -> None:
        self.changes = {task: self.changes[task] for task in tickets}

    def _back(self, task: str, **why: Any) -> Returned:
        return Returned(task, self.changes[task].head, **why)

    def _all_back(self) -> tuple[Returned, ...]:
        return tuple(map(self._back, self.changes))

    def _show(self, doing: Doing, ctx: Context) -> None:
        row = TrainUnderWay(self.number, tuple(self.changes), doing, is_split=bool(self.part))
        ctx.write(TRAINS).put(CURRENT, row)

    @property
    def _first(self) -> str:
        return next(iter(self.changes))


def _merged(car: Car, tip: str) -> Merged:
    return Merged(names.ticket_id(car.ticket), car.commit, car.onto, checks_on=tip)
