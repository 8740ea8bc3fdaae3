"""Lands the verified head, in the way that the protection of the base branch allows just now."""

from msgspec.structs import replace

from actors.agent.landing.merge_queue import Ejected, FollowQueue
from actors.agent.landing.policy import by_pull_request, forbidden, may_skip_update, merge_method
from actors.agent.landing.pull import needs_a_look
from actors.agent.work.job import Job
from actors.board.paths import shared
from actors.board.task import base_of
from actors.ports.forge import (
    Checks,
    Ejection,
    MergePull,
    Protection,
    Pull,
    ReadChecks,
    ReadProtection,
    ReadPull,
    ReadStanding,
    Standing,
)
from actors.ports.repo import (
    BaseMoved,
    BaseTip,
    Branch,
    Inspect,
    Landed,
    LandedFiles,
    Merge,
    ReadBase,
    ReadLanded,
)
from actors.ports.request import read_once, request
from runtime import Context, Done, Message, Step, Trouble, actor

# Only a push or a merge from outside can move the base under its holder.
RACES = 5


class BeforeDirectMerge(Step, tag="merge.before-direct-merge"):
    pass


class FindTip(Step, tag="merge.find-tip"):
    pass


class LookAtPull(Step, tag="merge.look-at-pull"):
    tip: str


class LookAtProtection(Step, tag="merge.look-at-protection"):
    tip: str


class LookAtStanding(Step, tag="merge.look-at-standing"):
    tip: str
    protection: Protection


class WeighUpdate(Step, tag="merge.weigh-update"):
    tip: str
    protection: Protection


class AwaitMerge(Step, tag="merge.await-merge"):
    pass


@actor("merge")
class Merging(Job):
    """GitHub lets an admin's login past the rules unasked, so they are read and kept here."""

    def start(self, ctx: Context) -> None:
        if self.task(ctx).work.pull:
            # The tip first: if it moved by this very pull request, the next read shows that.
            request(ctx, ReadBase(), then=FindTip())
        else:
            request(ctx, ReadProtection(), then=BeforeDirectMerge())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        work = self.task(ctx).work
        match step, outcome:
            case BeforeDirectMerge(), Protection():
                self._merge_directly(outcome, ctx)
            case FindTip(), BaseTip(commit):
                read_once(ctx, ReadPull(work.pull), then=LookAtPull(commit))
            case _, (Pull(state="merged") as pull) | Standing(Pull(state="merged") as pull):
                self.end(ctx, "done", merged=pull.merged_as, merged_head=pull.head)
            case _, (Pull() as pull) | Standing(pull) if needs_a_look(pull, work):
                self.end(ctx, "moved", checked="")
            case LookAtPull(tip), Pull():
                request(ctx, ReadProtection(), then=LookAtProtection(tip))
            case LookAtProtection(tip), Protection():
                self._heed(outcome, tip, ctx)
            case LookAtStanding(_, protection), Standing(lacks=lacks) if lacks:
                self.end(ctx, "moved", checked="", protection=protection)
            case LookAtStanding(_, Protection(queue=True)), Standing(ejection_id=after):
                follow = FollowQueue(self.charge.task, self.charge.config.waits, after)
                ctx.call(follow, then=AwaitMerge())
            case LookAtStanding(tip, protection), Standing():
                self._merge_if_current(protection, tip, ctx)
            case WeighUpdate(tip, protection), Done():
                self._merge_pull(protection, tip, ctx)

            case _, Landed(commit):
                self.end(ctx, "done", merged=commit)
            case _, Ejected(ejection):
                self._ejected(ejection, ctx)
            case _, BaseMoved() | Pull() | MustUpdate():
                self._lose_race(ctx)
            case _, Trouble():
                self.halt(ctx, "merge", outcome)

    def _merge_directly(self, protection: Protection, ctx: Context) -> None:
        task, landing = self.task(ctx), self.charge.config.landing
        if trouble := forbidden(landing, protection):
            self.end(ctx, "fail", trouble=trouble)
        elif by_pull_request(landing, protection):
            ctx.rule("week.protected")
            self.end(ctx, "moved", protection=protection)
        else:
            request(ctx, Merge(task.number, task.work.head, task.work.base), then=AwaitMerge())

    def _heed(self, protection: Protection, tip: str, ctx: Context) -> None:
        landing = replace(self.charge.config.landing, mode="pull-request")
        if trouble := forbidden(landing, protection):
            self.end(ctx, "fail", trouble=trouble)
        elif protection.guards_merges:
            standing = ReadStanding(self.task(ctx).work.pull)
            read_once(ctx, standing, then=LookAtStanding(tip, protection))
        else:
            self._merge_if_current(protection, tip, ctx)

    def _merge_if_current(self, protection: Protection, tip: str, ctx: Context) -> None:
        if tip == self.task(ctx).work.base:
            self._merge_pull(protection, tip, ctx)
        elif may_skip_update(self.charge.config, protection):
            ctx.call(SkipUpdate(self.charge), then=WeighUpdate(tip, protection))
        else:
            self._lose_race(ctx)

    def _merge_pull(self, protection: Protection, tip: str, ctx: Context) -> None:
        ctx.rule("ticket.pull-request")
        work, method = self.task(ctx).work, merge_method(self.charge.config.landing, protection)
        request(ctx, MergePull(work.pull, work.head, method, tip), then=AwaitMerge())

    def _ejected(self, ejection: Ejection, ctx: Context) -> None:
        ctx.rule("week.protected")
        task = self.task(ctx)
        work, mark = task.work, f"ejected {task.work.patch}"
        news = f"The merge queue put the pull request out: {ejection.detail}"
        if ejection.cause == "other":  # perhaps on somebody's word, which stands
            self.end(ctx, "fail", trouble=f"{news}\n{work.pull_url}")
        elif ejection.cause == "conflict" or (base_of(ctx).broken and not task.repair):
            self._lose_race(ctx)
        elif mark not in work.heard:
            # A verify on the newest base shows a clash, and another try shows a flaky check.
            self.end(ctx, "moved", stale=True, heard=(*work.heard, mark))
        elif work.returns < self.charge.config.limits.review_loops:
            self.end(ctx, "moved", feedback=(news,), returns=work.returns + 1)
        else:
            self.end(ctx, "fail", trouble=f"{news}\nThe agent has had its tries: {work.pull_url}")

    def _lose_race(self, ctx: Context) -> None:
        lost_races = self.task(ctx).work.lost_races + 1
        if lost_races < RACES:
            ctx.rule("ticket.update")
            self.end(ctx, "moved", stale=True, lost_races=lost_races)
        else:
            trouble = f"The base moved just before the merge, {RACES} times."
            self.end(ctx, "fail", stale=True, lost_races=0, trouble=trouble)


# Whether a pull request may merge although the base has moved since it was verified.


class MustUpdate(Message, tag="skip-update.must-update"):
    pass


class ReadGreen(Step, tag="skip-update.read-green"):
    pass


class ReadOurs(Step, tag="skip-update.read-ours"):
    pass


class ReadTheirs(Step, tag="skip-update.read-theirs"):
    ours: tuple[str, ...]


@actor("skip-update")
class SkipUpdate(Job):
    """Finishes with `Done` if it may. Checks that the user waived are not green."""

    def start(self, ctx: Context) -> None:
        read_once(ctx, ReadChecks(self.task(ctx).work.head), then=ReadGreen())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        task = self.task(ctx)
        match step, outcome:
            case ReadGreen(), Checks("passed"):
                request(ctx, Inspect(task.number, task.work.base), then=ReadOurs())
            case ReadOurs(), Branch(head=head, files=files) if head == task.work.head:
                request(ctx, ReadLanded(task.work.base), then=ReadTheirs(files))
            # Shareable files count too: no verify would see how two changes of a lock file mix.
            case ReadTheirs(ours), LandedFiles(theirs) if not shared(ours, theirs, ()):
                ctx.rule("week.protected")
                ctx.finish()
            case _, Trouble():
                ctx.finish(outcome)
            case _:
                ctx.finish(MustUpdate())
