"""Waits for the checks of a commit: a pull request's head, or what has landed."""

from actors.agent.landing.finish import dropped
from actors.agent.work.job import Job
from actors.base import names
from actors.base.config import Config
from actors.base.items import Choice, Question
from actors.consult import Decided
from actors.messages.orchestrator import BaseBroken
from actors.ports.forge import Checks, ReadChecks, RerunChecks
from actors.ports.repo import FindLanded, NotOnBase
from actors.ports.request import request
from runtime import Context, Data, Done, Elapsed, Message, Procedure, Step, Trouble, actor

WAIT_AGAIN = Choice("wait", "Wait again", "The checks get their full time once more.")
_FINISH = Choice("finish", "Finish without CI", "The issue closes with no green checks.")


# Watches the checks of one commit: they have a time to appear, one to finish, and one rerun.


class NoVerdict(Message, tag="checks.no-verdict"):
    problem: str  # completes "its checks …"


class ChecksToWatch(Data, tag="ci.watch"):
    since: int
    rerun: bool = False
    appeared: bool = False


class Read(Step, tag="ci.read"):
    watch: ChecksToWatch


class Pause(Step, tag="ci.pause"):
    watch: ChecksToWatch


class Rerun(Step, tag="ci.rerun"):
    detail: str


@actor("watch-checks")
class WatchChecks(Procedure):
    """Finishes with `Checks` that passed or failed twice, or with `NoVerdict`."""

    commit: str
    config: Config

    def start(self, ctx: Context) -> None:
        if self.config.ci.enabled:
            self._read(ChecksToWatch(ctx.awake), ctx)
        else:
            self._end(Checks("passed"), ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Read(ChecksToWatch(rerun=False)), Checks("failed", detail):
                ctx.rule("ticket.ci")
                # The tickets of one train watch one commit, and share its one rerun.
                rerun = RerunChecks(f"rerun {self.commit}", self.commit)
                request(ctx, rerun, then=Rerun(detail))
            case Read(), Checks("passed" | "failed"):
                self._end(outcome, ctx)
            case Read(watch), Checks("pending"):
                self._wait(ChecksToWatch(watch.since, watch.rerun, appeared=True), "", ctx)
            case Read(watch), Checks():
                self._wait(watch, "", ctx)
            case Read(watch), Trouble(error):
                self._wait(watch, f" The last read failed: {error}", ctx)
            case Pause(watch), Elapsed():
                self._read(watch, ctx)

            case Rerun(), Done():
                self._wait(ChecksToWatch(ctx.awake, rerun=True, appeared=True), "", ctx)
            case Rerun(detail), Trouble(error):
                self._end(NoVerdict(f"failed ({detail}), and could not be run again: {error}"), ctx)

    def _read(self, watch: ChecksToWatch, ctx: Context) -> None:
        request(ctx, ReadChecks(self.commit), then=Read(watch))

    def _wait(self, watch: ChecksToWatch, remark: str, ctx: Context) -> None:
        ci = self.config.ci
        limit, awaited = (ci.finish, "finish") if watch.appeared else (ci.appear, "appear")
        if ctx.awake < watch.since + limit:
            ctx.poll(self.config.waits.poll, then=Pause(watch))
        else:
            self._end(NoVerdict(f"did not {awaited} in time.{remark}"), ctx)

    def _end(self, verdict: Message, ctx: Context) -> None:
        ctx.rule("ticket.ci")
        ctx.finish(verdict)


class Watching(Step, tag="ci.watching"):
    pass


class LookAtBase(Step, tag="ci.look-at-base"):
    verdict: Checks | NoVerdict


class TellOrchestrator(Step, tag="ci.tell-orchestrator"):
    pass


class AskUser(Step, tag="ci.ask-user"):
    pass


@actor("await-ci")
class AwaitCi(Job):
    """Waits for the checks of the landed commit. The ticket stays `landed` meanwhile."""

    def start(self, ctx: Context) -> None:
        work = self.task(ctx).work
        ctx.call(WatchChecks(work.checks_on or work.merged, self.charge.config), then=Watching())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Watching(), Checks("failed") | NoVerdict():
                # A commit that was forced away gets no checks, and breaks nothing.
                task = self.task(ctx)
                request(ctx, FindLanded(task.number, task.work.merged), then=LookAtBase(outcome))
            case LookAtBase(), NotOnBase():
                ctx.finish(dropped(self.task(ctx), ctx))
            case LookAtBase(Checks(detail=detail)), _:
                self._broken(detail, ctx)
            case LookAtBase(NoVerdict(problem)), _:
                self._ask(problem, ctx)
            case (Watching(), Checks()) | (TellOrchestrator(), _) | (AskUser(), Decided("finish")):
                self.end(ctx, "finish")
            case AskUser(), Decided():
                self.start(ctx)
            case _, Trouble():
                ctx.finish(outcome)

    def _broken(self, detail: str, ctx: Context) -> None:
        task = self.task(ctx)
        if task.repair:
            self._ask(f"still fail after this repair: {detail}", ctx)
        else:
            evidence = f"The checks failed twice after {task.id} landed: {detail}"
            broken = BaseBroken(task.work.checks_on or task.work.merged, task.work.era, evidence)
            ctx.ask(names.orchestrator(task.slug), broken, then=TellOrchestrator())

    def _ask(self, problem: str, ctx: Context) -> None:
        ctx.rule("ticket.ci")
        task = self.task(ctx)
        event = f"{task.id} has landed, but its checks {problem}"
        question = Question("user-only", event, (WAIT_AGAIN, _FINISH), "wait")
        self.charge.voice.ask(ctx, f"has no green checks for {task.id}", question, then=AskUser())
