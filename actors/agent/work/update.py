"""Moves the branch onto the base's tip. A conflict goes to the session, and then to the user."""

import re

from actors.agent.work.job import Job
from actors.board.findings import WITH_THE_AUTHOR, in_full
from actors.board.paths import shared
from actors.board.stages import FROM_WORK_REVIEW, Stage
from actors.board.task import TASKS, Task, base_of
from actors.ports.instructions import Resolution, ResolveConflict
from actors.ports.repo import Branch, Conflict, LandedFiles, ReadLanded, Update
from actors.ports.request import request
from runtime import Context, Message, Step, Trouble, actor

# The base may move again while the session resolves a conflict.
RESOLUTIONS = 3

_MAY_BE_A_PATH = re.compile(r"\.?\w[\w-]*(?:[./]+[\w-]+)*")


class Rebasing(Step, tag="update.rebasing"):
    era: int
    resolutions: int


class AwaitResolution(Step, tag="update.await-resolution"):
    conflict: Conflict
    resolutions: int


@actor("update")
class Updating(Job):
    has_resolved: bool = False

    def start(self, ctx: Context) -> None:
        self._rebase(0, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        work = self.task(ctx).work
        match step, outcome:
            case Rebasing(era), Branch():
                self._record(outcome, era, ctx)
            case Rebasing(), Conflict() if work.holds_review:
                # A resolution could move the same lines elsewhere, and the patch would not show it.
                self.end(ctx, None, reviewed="")
            case Rebasing(resolutions=resolutions), Conflict() if resolutions < RESOLUTIONS:
                ctx.rule("ticket.conflict")
                instruction = ResolveConflict(self.brief(ctx), outcome.onto, outcome.files)
                self.instruct(ctx, instruction, then=AwaitResolution(outcome, resolutions + 1))
            case Rebasing(), Conflict():
                self._give_up(outcome, "The session did not resolve it.", ctx)
            case AwaitResolution(_, resolutions), Resolution(resolved=True):
                self.has_resolved = True
                self._rebase(resolutions, ctx)
            case AwaitResolution(conflict), Resolution(note=note):
                self._give_up(conflict, note, ctx)
            case _, Trouble():
                # The branch may have moved all the same, so nothing else may come first.
                self.halt(ctx, "update the branch", outcome, stale=True)

    def _rebase(self, resolutions: int, ctx: Context) -> None:
        task = self.task(ctx)
        join = self.charge.config.landing.join
        update = Update(task.number, task.work.base, task.work.by_commit, join)
        request(ctx, update, then=Rebasing(base_of(ctx).era, resolutions))

    def _record(self, branch: Branch, era: int, ctx: Context) -> None:
        task = self.task(ctx)
        moved = branch.head != task.work.head and not _only_follows_its_parent(task, branch, ctx)
        if moved:
            ctx.rule("ticket.update")
        keeps_review = moved and task.work.holds_review and branch.patch == task.work.patch
        if keeps_review:
            ctx.rule("land.carry")
        feedback, carried = task.work.feedback, task.work.carried
        if moved and task.origin in (Stage.AWAITING_PLAN_REVIEW, Stage.APPROVED):
            feedback += ("The base has moved. Check the plan against it.",)
        elif moved and task.origin in FROM_WORK_REVIEW:
            # A verify comes first now, and perhaps a review. A pass does not settle it.
            feedback, carried = (), (*carried, *feedback)
        self.end(
            ctx,
            "moved" if moved else "unmoved",
            base=branch.base,
            head=branch.head,
            patch=branch.patch,
            # A resolution may touch any file.
            changed_files=branch.files if task.work.patch else task.work.changed_files,
            conflicts=task.work.conflicts + self.has_resolved,
            files_cleared=task.work.files_cleared and not self.has_resolved,
            parent="",
            stale=False,
            era=era,
            reviewed=branch.head if keeps_review else task.work.reviewed,
            feedback=feedback,
            carried=carried,
        )

    def _give_up(self, conflict: Conflict, why: str, ctx: Context) -> None:
        ctx.rule("ticket.conflict")
        trouble = f"The branch conflicts with the base in {', '.join(conflict.files)}. {why}"
        self.end(ctx, "fail", stale=True, trouble=trouble.rstrip())


def _only_follows_its_parent(task: Task, branch: Branch, ctx: Context) -> bool:
    """It has no change yet, and its new base is its old one under another name: the parent's."""
    parent = ctx.read(TASKS).get(task.work.parent)
    if parent is None or task.work.patch:
        return False
    its = parent.work
    return (its.head, its.base, its.merged) == (task.work.base, its.merged_onto, branch.base)


class Read(Step, tag="compare.read"):
    pass


@actor("compare")
class Comparing(Job):
    """Keeps a refine from working on the old text of a file that has landed since."""

    def start(self, ctx: Context) -> None:
        request(ctx, ReadLanded(self.task(ctx).work.base), then=Read())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        shareable = self.charge.config.overlap.shareable
        match outcome:
            case LandedFiles(files) if shared(_in_reach(self.task(ctx)), files, shareable):
                ctx.rule("work.update-first")
                self.end(ctx, "update", updated_first=True)
            case LandedFiles():
                self.end(ctx, None, compared=True)
            case Trouble():
                self.halt(ctx, "see what has landed", outcome)


def _in_reach(task: Task) -> tuple[str, ...]:
    """The files of its plan and its change, and those that the reasons for the refine name."""
    work = task.work
    to_fix = (work.failure, *work.requests, *in_full(work.findings, *WITH_THE_AUTHOR))
    reasons = "\n".join((*to_fix, *work.feedback, *work.carried, *work.answers, *task.unplanned))
    return (*work.planned_files, *work.changed_files, *_MAY_BE_A_PATH.findall(reasons))
