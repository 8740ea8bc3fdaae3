"""One instruction, with no new plan, mends a failure and fixes or disputes the findings."""

from itertools import count

from msgspec.structs import replace

from actors.agent.work.execute import account_after, as_built, problem_of, rewords
from actors.agent.work.job import Job
from actors.agent.work.publication import publication_of
from actors.board.findings import ANSWERABLE, WITH_THE_AUTHOR, Finding, Findings, in_full, moved
from actors.board.stages import Event
from actors.board.task import Work
from actors.ports.instructions import Dismissals, Implement, Implemented, WeighFindings
from actors.ports.repo import Branch
from runtime import Context, Message, Step, Trouble, actor

_UNCHANGED = "You have neither fixed nor disputed this finding:\n"
_DISOBEYS = "(It has changed nothing, though the user wanted this fixed.)"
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
        ordered = (f"A finding to fix:\n{each}" for each in in_full(work.findings, "ordered"))
        notes = (*filter(None, [work.failure]), *ordered, *work.requests)
        if findings := in_full(work.findings, *ANSWERABLE):
            publication = publication_of(work, self.charge.config.landing)
            weigh = WeighFindings(
                self.brief(ctx), findings, notes, work.decisions, work.untested, publication
            )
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
            case CheckClaim(again=False), Branch() if self._is_unchanged(outcome, work) and (
                standing := in_full(self.findings, *WITH_THE_AUTHOR)
            ):
                notes = (*(_UNCHANGED + each for each in standing), *work.requests)
                self._mend(notes, ctx, again=True)
            case CheckClaim(), Branch():
                self._record(outcome, work, ctx)
            case _, Trouble():
                self.halt(ctx, "mend the change", outcome)

    def _mend(self, notes: tuple[str, ...], ctx: Context, *, again: bool) -> None:
        work, report = self.task(ctx).work, self.report
        decisions, untested = account_after(work, report)
        publication = replace(
            publication_of(work, self.charge.config.landing),
            title=report.title or work.title,
            description=report.description or work.description,
        )
        mend = Implement(self.brief(ctx), notes, True, decisions, untested, publication)
        self.instruct(ctx, mend, then=AwaitFix(again))

    def _take(self, report: Implemented | Dismissals, ctx: Context) -> None:
        if isinstance(report, Dismissals):
            ctx.rule("ticket.review")
            reasons = {each.finding: each.reason.strip() for each in report.dismissals}
            self.findings = _disputed(self.findings, reasons)
        said = "" if report.replaces else self.report.decisions
        self.report = Implemented(
            "\n\n".join(filter(None, (said, report.decisions))),
            (*self.report.follow_ups, *report.follow_ups),
            self.report.untested if report.untested is None else report.untested,
            self.report.replaces or report.replaces,
            report.title or self.report.title,
            report.description or self.report.description,
        )

    def _is_unchanged(self, branch: Branch, work: Work) -> bool:
        """A finding may be about what the author has said of the change."""
        return self._is_as_reviewed(branch, work) and not rewords(work, self.report)

    def _is_as_reviewed(self, branch: Branch, work: Work) -> bool:
        is_retold = self.report.replaces and (self.report.decisions,) != work.decisions
        return branch.patch == work.patch and not is_retold

    def _record(self, branch: Branch, work: Work, ctx: Context) -> None:
        if is_unchanged := self._is_unchanged(branch, work):
            findings = _refused(self.findings, self.report.decisions or _NO_REASON)
        else:
            findings = moved(self.findings, WITH_THE_AUTHOR, to="fixed")
        # Words that a check or a person on the pull request asked for need no reviewer.
        keeps_review = work.holds_review and self._is_as_reviewed(branch, work)
        is_verified = branch.head == work.head == work.verified and not work.failure
        event: Event = "dispute" if is_verified else "done"
        self.end(
            ctx,
            event,
            **as_built(self.task(ctx), branch, self.report),
            findings=findings,
            reviewed=branch.head if keeps_review else "",
            reviewed_patch=work.reviewed_patch if is_unchanged or keeps_review else "",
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
    return tuple(_refusal(each, reason) for each in findings)


def _refusal(finding: Finding, reason: str) -> Finding:
    match finding.state:
        case "open":
            return replace(finding, state="disputed", reason=reason)
        case "upheld":
            return replace(finding, state="contested")
        case "ordered":
            reason = f"{finding.reason or reason} {_DISOBEYS}"
            return replace(finding, state="contested", reason=reason)
    return finding
