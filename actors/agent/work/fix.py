"""One instruction, with no new plan, mends a failure and fixes or disputes the findings."""

from itertools import count

from msgspec.structs import replace

from actors.agent.work.execute import as_built, problem_of
from actors.agent.work.job import Job
from actors.board.findings import ANSWERABLE, WITH_THE_AUTHOR, Findings, in_full, moved, those
from actors.board.stages import Event
from actors.board.task import Work
from actors.ports.instructions import Dismissals, Implement, Implemented, WeighFindings
from actors.ports.repo import Branch
from runtime import Context, Message, Step, Trouble, actor

_UNCHANGED = "The branch has not changed, and this finding stands. Fix it: "
_NO_REASON = "It changed nothing, and gave no reason."


class AwaitFix(Step, tag="fix.await-fix"):
    again: bool


class CheckClaim(Step, tag="fix.check-claim"):
    again: bool


@actor("fix")
class Fixing(Job):
    findings: Findings = ()
    report: Implemented = Implemented("")  # of both instructions, if it takes two

    def start(self, ctx: Context) -> None:
        work = self.task(ctx).work
        self.findings = work.findings
        notes = (*filter(None, [work.failure]), *in_full(work.findings, "ordered"), *work.requests)
        if findings := in_full(work.findings, *ANSWERABLE):
            weigh = WeighFindings(self.brief(ctx), findings, notes, work.untested)
            self.instruct(ctx, weigh, then=AwaitFix(again=False))
        else:
            self._mend(notes, ctx, again=False)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        work = self.task(ctx).work
        match step, outcome:
            case AwaitFix(again), Implemented() | Dismissals():
                self._take(outcome, ctx)
                self.inspect(ctx, then=CheckClaim(again))
            case CheckClaim(again), Branch() if problem := problem_of(outcome, ctx):
                if again:
                    trouble = f"The session twice said that it was done. {problem}"
                    self.end(ctx, "fail", trouble=trouble)
                else:
                    self._mend((f"{problem} Commit your work.",), ctx, again=True)
            case CheckClaim(again=False), Branch(patch=work.reviewed_patch) if standing := in_full(
                self.findings, *WITH_THE_AUTHOR
            ):
                notes = (*(_UNCHANGED + each for each in standing), *work.requests)
                self._mend(notes, ctx, again=True)
            case CheckClaim(), Branch():
                self._record(outcome, work, ctx)
            case _, Trouble():
                self.halt(ctx, "mend the change", outcome)

    def _mend(self, notes: tuple[str, ...], ctx: Context, *, again: bool) -> None:
        untested = self.report.untested or self.task(ctx).work.untested
        mend = Implement(self.brief(ctx), notes, mends=True, untested=untested)
        self.instruct(ctx, mend, then=AwaitFix(again))

    def _take(self, report: Implemented | Dismissals, ctx: Context) -> None:
        if isinstance(report, Dismissals):
            ctx.rule("ticket.review")
            reasons = {each.finding: each.reason.strip() for each in report.dismissals}
            self.findings = _disputed(self.findings, reasons)
        self.report = Implemented(
            "\n\n".join(filter(None, (self.report.decisions, report.decisions))),
            (*self.report.follow_ups, *report.follow_ups),
            self.report.untested if report.untested is None else report.untested,
        )

    def _record(self, branch: Branch, work: Work, ctx: Context) -> None:
        if branch.patch == work.reviewed_patch:
            findings = _refused(self.findings, self.report.decisions or _NO_REASON)
        else:
            findings = moved(self.findings, WITH_THE_AUTHOR, to="fixed")
        keeps_review = work.holds_review and branch.patch == work.patch
        is_verified = branch.head == work.head == work.verified and not work.failure
        event: Event = "dispute" if is_verified else "done"
        self.end(
            ctx,
            event,
            **as_built(self.task(ctx), branch, self.report),
            findings=findings,
            reviewed=branch.head if keeps_review else "",
        )


def _disputed(findings: Findings, reasons: dict[int, str]) -> Findings:
    """The reasons go by the numbers of the instruction. A second dispute is for the user."""
    numbers = count(1)
    return tuple(
        replace(each, state="contested" if each.reply else "disputed", reason=reason)
        if each.state in ANSWERABLE and (reason := reasons.get(next(numbers)))
        else each
        for each in findings
    )


def _refused(findings: Findings, reason: str) -> Findings:
    """To leave a finding unfixed is to dispute it."""
    standing = those(findings, *WITH_THE_AUTHOR)
    return tuple(
        replace(each, state="disputed" if each.state == "open" else "contested", reason=reason)
        if each in standing
        else each
        for each in findings
    )
