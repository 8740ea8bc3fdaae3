"""Has the session carry out the plan, and checks its claim against the branch."""

from typing import Any

from msgspec.structs import replace

from actors.agent.work.job import Job
from actors.agent.work.publication import publication_of
from actors.board.findings import WITH_THE_AUTHOR, moved
from actors.board.task import Baseline, Task, Work
from actors.ports.instructions import Implement, Implemented
from actors.ports.repo import Branch
from runtime import Context, Message, Step, Trouble, actor

_EMPTY = (
    "The branch holds no change. Commit your work, or say in `decisions` why the ticket needs none."
)
_UNCHANGED = (
    "The plan holds added work, but the branch has not changed. Build it and commit it, "
    "or say in `decisions` why it needs no change."
)


class LookFirst(Step, tag="execute.look-first"):
    pass


class AwaitWork(Step, tag="execute.await-work"):
    again: bool


class CheckClaim(Step, tag="execute.check-claim"):
    report: Implemented
    again: bool


@actor("execute")
class Execute(Job):
    before: str = ""  # the patch that added work is to change
    title: str = ""  # this and the next outlast a report that is sent back
    description: str = ""

    def start(self, ctx: Context) -> None:
        task = self.task(ctx)
        baseline = _baseline(task.work)
        if baseline and baseline.base == task.work.base:
            self.before = baseline.patch
            self._implement(task.work.notes, ctx, again=False)
        elif task.work.added_built < task.work.added_planned:
            self.inspect(ctx, then=LookFirst())
        else:
            self._implement(task.work.notes, ctx, again=False)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        task = self.task(ctx)
        work = task.work
        match step, outcome:
            case LookFirst(), Branch(patch=patch) if not _baseline(work):
                # On the board first: after a halt, the branch may hold the added work already.
                self.end(ctx, None, baseline=Baseline(work.added_planned, work.base, patch))
            case LookFirst(), Branch(patch=patch):
                self.before = patch  # an update may have changed it, which builds nothing
                self._implement(work.notes, ctx, again=False)
            case AwaitWork(again), Implemented():
                self.title = outcome.title or self.title
                self.description = outcome.description or self.description
                report = replace(outcome, title=self.title, description=self.description)
                self.inspect(ctx, then=CheckClaim(report, again))
            case CheckClaim(again=again), Branch() if problem := problem_of(outcome, ctx):
                if again:
                    trouble = f"The session twice said that it was done. {problem}"
                    self.end(ctx, "fail", trouble=trouble)
                else:
                    self._implement((f"{problem} Commit your work.",), ctx, again=True)
            case CheckClaim(again=False), Branch(patch=""):
                self._implement((_EMPTY,), ctx, again=True)
            case CheckClaim(again=False), Branch(patch=self.before):
                self._implement((_UNCHANGED,), ctx, again=True)
            case CheckClaim(report), Branch(patch=patch):
                if patch and (baseline := _baseline(work)) and patch == baseline.patch:
                    topic = f"finds that the work added to {task.id} needs no change"
                    self.charge.voice.report(ctx, topic, report.decisions)
                self.end(
                    ctx,
                    "done",
                    **as_built(task, outcome, report),
                    findings=moved(work.findings, WITH_THE_AUTHOR, to="fixed"),
                    # Even if nothing changed, a refine is followed by a review that counts.
                    reviewed="",
                    reviewed_patch="",
                    added_built=work.added_planned,
                    baseline=None,
                )
            case _, Trouble():
                self.halt(ctx, "carry out the plan", outcome)

    def _implement(self, notes: tuple[str, ...], ctx: Context, *, again: bool) -> None:
        work = self.task(ctx).work
        implement = Implement(
            self.brief(ctx),
            notes,
            decisions=work.decisions,
            untested=work.untested,
            publication=publication_of(work, self.charge.config.landing),
        )
        self.instruct(ctx, implement, then=AwaitWork(again))


def _baseline(work: Work) -> Baseline | None:
    baseline = work.baseline
    return baseline if baseline and baseline.added == work.added_planned else None


def problem_of(branch: Branch, ctx: Context) -> str:
    """Why a session's claim that it is done does not hold."""
    if branch.uncommitted:
        return f"These changes are not committed: {', '.join(branch.uncommitted)}."
    if branch.flaws:
        ctx.rule("land.own")
    return " ".join(branch.flaws)


def account_after(work: Work, report: Implemented) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The author's decisions, and what it has left untested."""
    earlier = () if report.replaces else work.decisions
    decisions = tuple(dict.fromkeys(filter(None, (*earlier, report.decisions))))
    return decisions, work.untested if report.untested is None else report.untested


def rewords(work: Work, report: Implemented) -> bool:
    return report.title not in ("", work.title) or report.description not in ("", work.description)


def as_built(task: Task, branch: Branch, report: Implemented) -> dict[str, Any]:
    """The fields of its work once a session has built or mended the change."""
    work = task.work
    decisions, untested = account_after(work, report)
    is_reworded = rewords(work, report)
    return {
        "base": branch.base,  # the session may have taken in a newer one
        "head": branch.head,
        "patch": branch.patch,
        "changed_files": branch.files,
        "ignored": branch.ignored,
        "files_cleared": work.files_cleared and branch.patch == work.patch,
        "failure": "",
        "requests": (),
        "compared": False,
        "updated_first": False,
        # New words alone are no reason for an update, with its new commit and its verify.
        "updated_to_push": work.updated_to_push and branch.head == work.published and is_reworded,
        "title": report.title or work.title,
        "description": report.description or work.description,
        "decisions": decisions,
        "untested": untested,
        "follow_ups": (*work.follow_ups, *report.follow_ups),
    }
