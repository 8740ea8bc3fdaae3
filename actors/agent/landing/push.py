"""Pushes the accepted head, and opens its pull request."""

import re

from actors.agent.landing.policy import may_skip_update
from actors.agent.landing.pull import is_ours
from actors.agent.work.job import Job
from actors.base import names
from actors.board.messages import LeaveQueue
from actors.board.task import Work
from actors.ports.forge import OpenPull, Protection, Pull, ReadPull
from actors.ports.repo import Publish, Published
from actors.ports.request import read_once, request
from runtime import Context, Message, Step, Trouble, actor

# GitHub closes an issue that such a word points at, as soon as the pull request is merged.
_CLOSING_KEYWORD = re.compile(
    r"\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?=[\w./-]*#[0-9]|https?://)", re.IGNORECASE
)


class Look(Step, tag="push.look"):
    pass


class Publishing(Step, tag="push.publishing"):
    pass


class Opening(Step, tag="push.opening"):
    pass


@actor("push")
class Pushing(Job):
    def start(self, ctx: Context) -> None:
        ctx.rule("ticket.pull-request")
        task = self.task(ctx)
        if not self._needs_a_still_base(task.work):
            ctx.send(names.BOARD, LeaveQueue(task.id))
        if task.work.pull:
            read_once(ctx, ReadPull(task.work.pull), then=Look())
        else:
            self._publish(ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        work = self.task(ctx).work
        heads = tuple(dict.fromkeys((*work.own_heads, work.head)))
        match step, outcome:
            case Look(), Pull() if is_ours(outcome, work):
                self._publish(ctx)
            case Look(), Pull():
                self.end(ctx, "done")  # the peer review deals with what somebody did to it
            case Look(), Trouble():
                self.halt(ctx, "read the pull request", outcome)
            case Publishing(), Published(branch, base_branch):
                where = {"branch": branch, "base_branch": base_branch}
                self.end(ctx, "done", published=work.head, own_heads=heads, **where)
            case Publishing(), Trouble():
                self.halt(ctx, "push the branch", outcome, own_heads=heads)

    def _needs_a_still_base(self, work: Work) -> bool:
        """Whether other tickets must wait while the checks of this one run."""
        config, protection = self.charge.config, work.protection or Protection()
        if protection.queue or work.awaits_a_merge_by_the_user(config.landing):
            return False
        # One that was overtaken all the same is not overtaken twice.
        return bool(work.lost_races) or not may_skip_update(config, protection)

    def _publish(self, ctx: Context) -> None:
        task = self.task(ctx)
        request(ctx, Publish(task.number, task.work.head, task.work.own_heads), then=Publishing())


@actor("open-pull")
class OpeningPull(Job):
    def start(self, ctx: Context) -> None:
        task = self.task(ctx)
        work = task.work
        if work.pull:
            self.end(ctx, "done")
        else:
            pull = OpenPull(work.branch, work.base_branch, task.title, _description(work))
            request(ctx, pull, then=Opening())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match outcome:
            case Pull(number, url):
                self.end(ctx, "done", pull=number, pull_url=url)
            case Trouble():
                self.halt(ctx, "open the pull request", outcome)


def _description(work: Work) -> str:
    """It has no closing keyword: the issue closes only after the checks of the base."""
    dismissed = (f"Dismissed in review: {finding}" for finding in work.dismissed)
    text = "\n\n".join((work.plan, *work.decisions, *dismissed))
    return _CLOSING_KEYWORD.sub(r"\1 issue ", text)
