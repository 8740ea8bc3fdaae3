"""Waits for the checks of what has landed. The tickets that wait for one commit share the wait."""

import attrs

from actors.agent.landing.finish import dropped
from actors.agent.landing.verdict import NoVerdict, WatchChecks
from actors.agent.work.job import Job
from actors.base import names
from actors.base.items import Choice, Question
from actors.board.task import ALL, IN_FLIGHT, TASKS
from actors.consult import Decided
from actors.messages.orchestrator import BaseBroken
from actors.ports.forge import Checks, Occasion
from actors.ports.repo import FindLanded, NotOnBase
from actors.ports.request import request
from runtime import Context, Data, Failed, Message, Step, Table, Trouble, actor

WAIT_AGAIN = Choice("wait", "Wait again", "The checks get their full time once more.")
_FINISH = Choice("finish", "Finish without CI", "The issue closes with no green checks.")

MAX_CANCELLED = 20  # runs in a row; on a base as busy as that, the user decides

_GIVEN_UP = Failed("the wait for this commit was given up")


class Watcher(Data, tag="ci.watcher"):
    job: str


WATCHERS = Table("ci-watchers", Watcher, writers=["await-ci"])  # by commit


class ShareVerdict(Message, tag="ci.share-verdict"):
    """Asked of a commit's watcher. Gives `Checks`, which count as passed on the user's word too."""

    task: str
    commit: str


class Watching(Step, tag="ci.watching"):
    pass


class Sharing(Step, tag="ci.sharing"):
    pass


class LookAtBase(Step, tag="ci.look-at-base"):
    verdict: Checks | NoVerdict


class TellOrchestrator(Step, tag="ci.tell-orchestrator"):
    pass


class AskUser(Step, tag="ci.ask-user"):
    pass


@actor("await-ci")
class AwaitCi(Job):
    """The ticket stays `landed` meanwhile.

    The first to wait for a commit is its watcher: it alone reads the checks, and asks the user
    if they give no verdict. If it goes away, one of the others takes its place.
    """

    instead: list[str] = attrs.Factory(list)  # the commits whose runs cancelled its own
    cancelled: int = 0
    sharers: dict[str, int] = attrs.Factory(dict)  # the open ask of each ticket

    def start(self, ctx: Context) -> None:
        commit = self._commit(ctx)
        watcher = ctx.read(WATCHERS).get(commit)
        if watcher and watcher.job != ctx.name and ctx.is_alive(watcher.job):
            ctx.ask(watcher.job, ShareVerdict(self.charge.task, commit), then=Sharing())
        else:
            ctx.write(WATCHERS).put(commit, Watcher(ctx.name))
            occasion = Occasion(_paths_pushed_with(commit, ctx))
            ctx.call(WatchChecks(commit, self.charge.config, occasion), then=Watching())

    def receive(self, message: Message, ctx: Context) -> None:
        match message:
            case ShareVerdict(task, commit) if self._watches(commit, ctx):
                self.sharers[task] = ctx.asked
            case ShareVerdict():
                ctx.reply(_GIVEN_UP)
            case _:
                super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Watching() | Sharing(), Checks("cancelled") if self.cancelled < MAX_CANCELLED:
                self._follow(outcome, ctx)
            case Watching() | Sharing(), Checks("cancelled"):
                self.cancelled = 0
                self._ask("are cancelled by newer commits again and again.", ctx)
            case Watching() | Sharing(), Checks("failed") | NoVerdict():
                # A commit that was forced away gets no checks, and breaks nothing.
                task = self.task(ctx)
                request(ctx, FindLanded(task.number, task.work.merged), then=LookAtBase(outcome))
            case (Watching() | Sharing(), Checks()) | (AskUser(), Decided("finish")):
                self._pass(ctx)
            case (Sharing(), Trouble()) | (AskUser(), Decided()):
                self.start(ctx)

            case LookAtBase(), NotOnBase():
                self._hand_out(_GIVEN_UP, ctx)
                ctx.finish(dropped(self.task(ctx), ctx))
            case LookAtBase(Checks() as red), _:
                self._broken(red, ctx)
            case LookAtBase(NoVerdict(problem)), _:
                self._ask(problem, ctx)
            case TellOrchestrator(), _:
                self.end(ctx, "finish")
            case _, Trouble():
                self._hand_out(_GIVEN_UP, ctx)
                ctx.finish(outcome)

    def _commit(self, ctx: Context) -> str:
        return self.instead[0] if self.instead else self.task(ctx).work.checked_commit

    def _watches(self, commit: str, ctx: Context) -> bool:
        return ctx.read(WATCHERS).get(commit) == Watcher(ctx.name)

    def _hand_out(self, outcome: Message, ctx: Context) -> None:
        if self._watches(commit := self._commit(ctx), ctx):
            ctx.write(WATCHERS).delete(commit)
        for task in sorted(self.sharers):
            ctx.reply(outcome, to=self.sharers.pop(task))

    def _follow(self, cancelled: Checks, ctx: Context) -> None:
        ctx.rule("forge.verdict")
        self._hand_out(cancelled, ctx)
        self.cancelled += 1
        self.instead = list(dict.fromkeys((*cancelled.newer, *self.instead[1:])))
        self.start(ctx)

    def _pass(self, ctx: Context) -> None:
        self._hand_out(Checks("passed"), ctx)
        self.instead = self.instead[1:]
        if self.instead:
            self.start(ctx)
        else:
            self.end(ctx, "finish")

    def _broken(self, red: Checks, ctx: Context) -> None:
        self._hand_out(red, ctx)
        task = self.task(ctx)
        if task.repair:
            self._ask(f"still fail after this repair: {red.detail}", ctx)
        else:
            evidence = f"The checks failed twice after {task.id} landed: {red.detail}"
            broken = BaseBroken(self._commit(ctx), task.work.era, evidence)
            ctx.ask(names.orchestrator(task.slug), broken, then=TellOrchestrator())

    def _ask(self, problem: str, ctx: Context) -> None:
        ctx.rule("ticket.ci")
        task = self.task(ctx)
        event = f"{task.id} has landed, but its checks {problem}"
        if self.sharers:
            event += f"\nYour answer holds for {', '.join(sorted(self.sharers))} too."
        question = Question("user-only", event, (WAIT_AGAIN, _FINISH), "wait")
        self.charge.voice.ask(ctx, f"has no green checks for {task.id}", question, then=AskUser())


def _paths_pushed_with(commit: str, ctx: Context) -> tuple[str, ...]:
    """One push brings a whole train."""
    works = (task.work for task in ctx.read(TASKS).scan(IN_FLIGHT, ALL))
    paths = {path for work in works if work.checked_commit == commit for path in work.changed_files}
    return tuple(sorted(paths))
