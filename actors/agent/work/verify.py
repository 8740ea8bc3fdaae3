"""Runs the verify commands, and finds out whose fault a failure is."""

from actors.agent.work.clean_verify import VerifyTwice, told_of, verify_clean
from actors.agent.work.job import Job
from actors.agent.work.verify_queue import VERIFY_QUEUE, GoAhead, JoinVerifies
from actors.base import names
from actors.board.task import base_of
from actors.messages.orchestrator import BaseBroken
from actors.ports.repo import (
    Branch,
    Broke,
    Flawed,
    Outdated,
    Passed,
    SetUpAgain,
    VerifyBase,
    VerifyCommit,
    VerifyHead,
)
from actors.ports.request import request
from runtime import MINUTE, Context, Done, Failed, Message, Step, Trouble, actor

REFINES = 1
RETRIES = 1


class InQueue(Step, tag="verify.in-queue"):
    interrupts = (GoAhead,)


class RunOnHead(Step, tag="verify.run-on-head"):
    is_just_set_up: bool = False


class RunClean(Step, tag="verify.run-clean"):
    pass


class ReadNewHead(Step, tag="verify.read-new-head"):
    verified: str


class SettingUp(Step, tag="verify.setting-up"):
    pass


class RunOnBase(Step, tag="verify.run-on-base"):
    failure: Broke


class TellOrchestrator(Step, tag="verify.tell-orchestrator"):
    failure: Broke


@actor("verify")
class Verify(Job):
    place: int = 0  # the queue's ask, which stays open while commands may run

    def start(self, ctx: Context) -> None:
        join = JoinVerifies(self.charge.task, self.charge.config.limits.verifies)
        ctx.ask(VERIFY_QUEUE, join, then=InQueue())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        task, base = self.task(ctx), base_of(ctx)
        work = task.work
        match step, outcome:
            case InQueue(), GoAhead():
                self.place = ctx.asked
                if work.updated_to_push and work.holds_review:
                    # It must pass in a clean checkout before its push, and one run does for both.
                    clean = VerifyCommit(work.head, self.charge.config.verify)
                    verify_clean(ctx, clean, then=RunClean())
                else:
                    self._run(RunOnHead(), ctx)
            case RunClean(), Passed():
                self._pass(work.head, ctx, proved=work.head)
            case RunClean(), _:
                self._run(RunOnHead(), ctx)
            case RunOnHead(is_just_set_up=False), Outdated():
                ctx.rule("week.worktree")
                request(ctx, SetUpAgain(task.number), then=SettingUp())
            case RunOnHead(), Outdated():
                moved = Failed("a lock file changed again during the set-up")
                self.halt(ctx, "run the verify commands", moved)
            case SettingUp(), Done():
                self._run(RunOnHead(is_just_set_up=True), ctx)
            case SettingUp(), Trouble():
                self.halt(ctx, "set the worktree up again", outcome)

            case RunOnHead(), Flawed(flaws):
                ctx.rule("land.own")
                self._blame_the_code("\n".join(flaws), ctx)
            case RunOnHead(), Passed(work.head):
                self._pass(work.head, ctx)
            case RunOnHead(), Passed(commit):
                # Someone has committed since. The review then follows this head too.
                self.inspect(ctx, then=ReadNewHead(commit))
            case ReadNewHead(commit), Branch(_, start, head, patch, files) if head == commit:
                self._pass(head, ctx, base=start, patch=patch, changed_files=files)
            case ReadNewHead(), Branch():
                self.halt(ctx, "run the verify commands", Failed("the branch keeps moving"))
            case RunOnHead() | SettingUp(), Broke() if not task.repair and (
                base.broken or work.era < base.era
            ):
                self._wait_for_repair(ctx)
            case RunOnHead() | SettingUp(), Broke(outside=True):
                ctx.rule("ticket.verify")
                trouble = told_of(outcome) if work.outside_faults >= RETRIES else ""
                self.end(ctx, "fail", outside_faults=work.outside_faults + 1, trouble=trouble)
            case RunOnHead() | SettingUp(), Broke() if task.repair:
                self._blame_the_code(told_of(outcome), ctx)
            case RunOnHead() | SettingUp(), Broke():
                twice = VerifyTwice(VerifyBase(self.charge.config.verify))
                ctx.call(twice, then=RunOnBase(outcome))
            case InQueue() | RunOnHead() | ReadNewHead(), Trouble():
                self.halt(ctx, "run the verify commands", outcome)

            case RunOnBase(failure), Broke(commit, outside=False):
                ctx.reply(Done(), to=self.place)
                broken = BaseBroken(commit, work.era, told_of(outcome))
                ctx.ask(names.orchestrator(task.slug), broken, then=TellOrchestrator(failure))
            case TellOrchestrator(), Done():
                self._wait_for_repair(ctx)
            case RunOnBase(failure) | TellOrchestrator(failure), _:
                self._blame_the_code(told_of(failure), ctx)

    def _run(self, step: RunOnHead, ctx: Context) -> None:
        task, settings = self.task(ctx), self.charge.config.verify
        verify = VerifyHead(task.number, settings, task.work.by_commit)
        request(ctx, verify, then=step, within=settings.timeout + MINUTE)

    def _pass(self, head: str, ctx: Context, **branch: object) -> None:
        settled = {"code_faults": 0, "outside_faults": 0, "failure": ""}
        self.end(ctx, "done", head=head, verified=head, **settled, **branch)

    def _wait_for_repair(self, ctx: Context) -> None:
        ctx.rule("ticket.broken-base")
        self.end(ctx, "fail", stale=True)

    def _blame_the_code(self, fault: str, ctx: Context) -> None:
        ctx.rule("ticket.verify")
        faults = self.task(ctx).work.code_faults
        trouble = fault if faults >= REFINES else ""
        self.end(ctx, "fail", code_faults=faults + 1, failure=fault, trouble=trouble)
