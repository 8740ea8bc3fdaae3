"""Proves the accepted head in a clean checkout, pushes it, and opens its pull request."""

from actors.agent.landing.change import change_of, wording_of
from actors.agent.landing.pull import is_ours
from actors.agent.landing.wording import as_edited, as_opened, edit_due
from actors.agent.work.clean_verify import VerifyTwice, about_ignored, told_of
from actors.agent.work.job import Job
from actors.agent.work.verify_queue import VERIFY_QUEUE, GoAhead, JoinVerifies
from actors.ports.forge import Edited, OpenPull, Pull, ReadPull
from actors.ports.repo import (
    Broke,
    Pack,
    Packed,
    Passed,
    Publish,
    Published,
    PushRefused,
    VerifyCommit,
)
from actors.ports.request import read_once, request
from runtime import SECOND, Context, Elapsed, Message, Step, Trouble, actor

_CHECKS_REGISTER = 30 * SECOND


class InQueue(Step, tag="prove.in-queue"):
    interrupts = (GoAhead,)


class AwaitVerdict(Step, tag="prove.await-verdict"):
    pass


@actor("prove")
class Proving(Job):
    """Anybody may merge a pull request, so no train can be counted on to verify it first."""

    def start(self, ctx: Context) -> None:
        join = JoinVerifies(self.charge.task, self.charge.config.limits.verifies)
        ctx.ask(VERIFY_QUEUE, join, then=InQueue())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        work, config = self.task(ctx).work, self.charge.config
        match outcome:
            case GoAhead():
                ctx.rule("land.clean")
                ctx.call(VerifyTwice(VerifyCommit(work.head, config.verify)), then=AwaitVerdict())
            case Passed():
                self.end(ctx, None, proved=work.head)
            case Broke(outside=True):
                self.end(ctx, "fail", trouble=told_of(outcome))
            case Broke():
                fault = f"It fails in a clean checkout. {about_ignored(work.ignored)}"
                fault = f"{fault}\n{told_of(outcome)}"
                if work.returns < config.limits.review_loops:
                    self.end(ctx, None, failure=fault, returns=work.returns + 1)
                else:
                    self.end(ctx, "fail", failure=fault, trouble=fault)
            case Trouble():
                self.halt(ctx, "verify it in a clean checkout", outcome)


class Look(Step, tag="push.look"):
    pass


class Packing(Step, tag="push.packing"):
    pass


class Publishing(Step, tag="push.publishing"):
    commit: str


class Opening(Step, tag="push.opening"):
    pass


class Editing(Step, tag="push.editing"):
    pass


class AwaitNewChecks(Step, tag="push.await-new-checks"):
    """Until the edit has set the checks off again, they would give their old verdict."""

    edited: Edited


@actor("push")
class Pushing(Job):
    def start(self, ctx: Context) -> None:
        ctx.rule("ticket.pull-request")
        if pull := self.task(ctx).work.pull:
            read_once(ctx, ReadPull(pull), then=Look())
        else:
            self._pack(ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        task = self.task(ctx)
        work = task.work
        match step, outcome:
            case Look(), Pull() if is_ours(outcome, work):
                self._pack(ctx)
            case Look(), Pull():
                self.end(ctx, "done")  # the peer review deals with what somebody did to it
            case Look(), Trouble():
                self.halt(ctx, "read the pull request", outcome)
            case Packing(), Packed(commit):
                publish = Publish(task.number, commit, work.own_heads)
                request(ctx, publish, then=Publishing(commit))
            case Packing(), Trouble():
                self.halt(ctx, "make the commit for the pull request", outcome)
            case Publishing(commit), Published(branch, base_branch):
                self.end(
                    ctx,
                    "done",
                    published=work.head,
                    pull_base=work.base,
                    pull_head=commit,
                    own_heads=_with(commit, work.own_heads),
                    branch=branch,
                    base_branch=base_branch,
                )
            case Publishing(), PushRefused(text):
                ctx.rule("land.refused")
                refusal = f"The push of {task.id} was refused: {text}"
                self.end(ctx, "fail", failure=refusal, trouble=refusal)
            case Publishing(commit), Trouble():
                self.halt(ctx, "push the branch", outcome, own_heads=_with(commit, work.own_heads))

    def _pack(self, ctx: Context) -> None:
        ctx.rule("land.own")
        task = self.task(ctx)
        request(ctx, Pack(change_of(task), task.work.pull_head), then=Packing())


def _with(commit: str, heads: tuple[str, ...]) -> tuple[str, ...]:
    return heads if commit in heads else (*heads, commit)


@actor("open-pull")
class OpeningPull(Job):
    def start(self, ctx: Context) -> None:
        task = self.task(ctx)
        work = task.work
        if not work.pull:
            words = wording_of(task)
            pull = OpenPull(work.branch, work.base_branch, words.title, words.body, task.number)
            request(ctx, pull, then=Opening())
        elif edit := edit_due(task):
            ctx.rule("forge.wording")
            request(ctx, edit, then=Editing())
        else:
            self.end(ctx, "done")

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        task = self.task(ctx)
        match step, outcome:
            case Opening(), Pull(number, url):
                self.end(ctx, "done", pull=number, pull_url=url, **as_opened(task, outcome))
            case Opening(), Trouble():
                self.halt(ctx, "open the pull request", outcome)
            case Editing(), Edited():
                ctx.after(_CHECKS_REGISTER, then=AwaitNewChecks(outcome))
            case Editing(), Trouble():
                self.halt(ctx, "edit the pull request", outcome)
            case AwaitNewChecks(edited), Elapsed():
                self.end(ctx, "done", checked="", **as_edited(task, edited))
