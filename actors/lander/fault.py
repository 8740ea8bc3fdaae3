"""Finds out whose fault it is that one ticket, alone on the base's tip, fails its verify."""

from actors.agent.work.clean_verify import VerifyTwice, about_ignored, told_of, verify_clean
from actors.base import names
from actors.base.config import Config
from actors.board.task import TASKS, Task
from actors.consult import Voice
from actors.ports.repo import (
    STRAYED,
    Broke,
    BuildTrain,
    BuiltTrain,
    Car,
    LandedCommits,
    ListLanded,
    Passed,
    ReviewedChange,
    VerifyCommit,
)
from actors.ports.request import request
from runtime import Context, Data, Failed, Message, Procedure, Step, Trouble, actor


def tell_of_flake(tickets: tuple[str, ...], failure: Broke, ctx: Context) -> None:
    ctx.rule("land.split")
    voice = Voice(ctx.read(TASKS)[tickets[0]].slug, names.LANDER)
    topic = f"saw a verify of {', '.join(tickets)} fail, and then pass"
    voice.report(ctx, topic, f"Nobody is blamed. A test may be flaky.\n{told_of(failure)}")


class TipIsRed(Message, tag="fault.tip-is-red"):
    failure: Broke


class Culprit(Message, tag="fault.culprit"):
    fault: str  # for its agent
    needs_update: bool  # to see the failure in its own worktree


class Search(Data, tag="fault.search"):
    """The change's own base and what has landed since. It fails on the last of them."""

    failure: Broke
    commits: tuple[str, ...]
    passes_on: int = -1  # a place among them; -1 until it is known to pass on its own base

    @property
    def next(self) -> int:
        return 0 if self.passes_on < 0 else (self.passes_on + len(self.commits) - 1) // 2


class SecondRun(Step, tag="fault.second-run"):
    pass


class OnTheTip(Step, tag="fault.on-the-tip"):
    failure: Broke


class ThirdRun(Step, tag="fault.third-run"):
    pass


class ReadSince(Step, tag="fault.read-since"):
    failure: Broke


class Build(Step, tag="fault.build"):
    search: Search


class Probe(Step, tag="fault.probe"):
    search: Search


@actor("find-fault")
class FindFault(Procedure):
    """Finishes with `Passed`, `TipIsRed`, `Culprit`, or a `Broke` whose cause is outside.

    It takes three red runs to blame a ticket, the last of them after a green one of the bare tip.
    """

    change: ReviewedChange
    car: Car
    config: Config

    def start(self, ctx: Context) -> None:
        ctx.rule("land.split")
        self._verify(self.car.commit, SecondRun(), ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case SecondRun(), Broke() if not self._ticket(ctx).repair:
                tip = VerifyTwice(VerifyCommit(self.car.onto, self.config.verify))
                ctx.call(tip, then=OnTheTip(outcome))
            case OnTheTip(), Broke():
                ctx.finish(TipIsRed(outcome))
            case OnTheTip(Broke(outside=True) as failure), Passed():
                ctx.finish(failure)
            case SecondRun() | ThirdRun(), Broke(outside=True):
                ctx.finish(outcome)
            case (OnTheTip(), Passed()) | (SecondRun(), Broke()):
                self._verify(self.car.commit, ThirdRun(), ctx)
            case ThirdRun(), Broke():
                request(ctx, ListLanded(self.change.base, self.car.onto), then=ReadSince(outcome))

            case ReadSince(failure), LandedCommits(commits):
                self._search(Search(failure, (self.change.base, *commits)), ctx)
            case Build(search), BuiltTrain(cars=[car]):
                self._verify(car.commit, Probe(search), ctx)
            case Probe(Search(failure, commits) as search), Passed():
                self._search(Search(failure, commits, search.next), ctx)
            case Probe(Search(failure, commits, passes_on) as search), Broke():
                self._search(Search(failure, commits[: search.next + 1], passes_on), ctx)
            case Build(), Failed(code=code) if code == STRAYED:
                ctx.finish(outcome)
            case ReadSince(failure) | Build(Search(failure)) | Probe(Search(failure)), _:
                self._blame("It fails on the base's tip.", failure, ctx, needs_update=True)

            case _, Passed() | Trouble():
                ctx.finish(outcome)

    def _search(self, search: Search, ctx: Context) -> None:
        if len(search.commits) == 1:
            lack = about_ignored(self._ticket(ctx).work.ignored)
            self._blame(f"It fails in a clean checkout. {lack}", search.failure, ctx)
        elif search.passes_on == len(search.commits) - 2:
            other = _author_of(search.commits[-1], ctx)
            why = f"It passes alone, and fails beside {other}, which has landed."
            self._blame(why, search.failure, ctx, needs_update=True)
        else:
            onto = search.commits[search.next]
            build = BuildTrain((self.change,), self.config.landing.join, onto)
            request(ctx, build, then=Build(search))

    def _verify(self, commit: str, then: Step, ctx: Context) -> None:
        verify_clean(ctx, VerifyCommit(commit, self.config.verify), then=then)

    def _blame(self, why: str, failure: Broke, ctx: Context, *, needs_update: bool = False) -> None:
        ctx.finish(Culprit(f"The change did not land. {why}\n{told_of(failure)}", needs_update))

    def _ticket(self, ctx: Context) -> Task:
        return ctx.read(TASKS)[names.ticket_id(self.change.ticket)]


def _author_of(commit: str, ctx: Context) -> str:
    tickets = (task for _, task in ctx.read(TASKS).items() if task.work.merged == commit)
    return next((f"{task.id} ({commit})" for task in tickets), f"the commit {commit}")
