"""The ticket's reviewer reads the change, and has the say on what its author disputes."""

from itertools import count

from msgspec.structs import replace

from actors.agent.work.job import Job
from actors.agent.work.publication import publication_of
from actors.base import names
from actors.board.findings import ANSWERABLE, DISMISSED, Finding, in_full, moved, those
from actors.board.paths import covers
from actors.board.task import Reviewed
from actors.messages.session import Instruct
from actors.ports.instructions import Findings, Review
from runtime import Context, Message, Step, Trouble, actor

_SAME_AGAIN = "It still holds."


class AwaitFindings(Step, tag="review.await-findings"):
    voices: tuple[str, ...] = ()


@actor("review")
class Reviewing(Job):
    def start(self, ctx: Context) -> None:
        task = self.task(ctx)
        work, last = task.work, task.work.last_review
        review = Review(
            self.brief(ctx),
            work.head,
            in_full(work.findings, *DISMISSED),
            by_commit=work.by_commit,
            decisions=work.decisions,
            untested=work.untested,
            fixed=tuple(
                each.in_full for each in those(work.findings, "fixed") if not each.is_checked
            ),
            unplanned=tuple(
                path
                for path in work.changed_files
                if work.planned_files and not covers(work.planned_files, path)
            ),
            publication=publication_of(work, self.charge.config.landing),
        )
        if last:
            review = replace(review, earlier_base=last.base, earlier_head=last.head)
        if last and last.head != work.head:
            ctx.rule("land.carry")
        session = names.session_actor(self.charge.reviewer(task).name)
        ctx.ask(session, Instruct(review), then=AwaitFindings(task.voices))

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case AwaitFindings(voices), Findings():
                self._record(outcome, voices, ctx)
            case _, Trouble():
                self.halt(ctx, "get a review", outcome)

    def _record(self, report: Findings, voices: tuple[str, ...], ctx: Context) -> None:
        ctx.rule("ticket.review")
        work = self.task(ctx).work
        if heard_a_dispute := bool(those(work.findings, "disputed")):
            ctx.rule("review.dispute")
        repeats = work.updated_first and bool(work.reviewed_patch)
        loops = work.loops + (
            heard_a_dispute or (work.patch != work.reviewed_patch and not repeats)
        )
        findings = _after(report, work.findings)
        objects = bool(those(findings, *ANSWERABLE))
        if loops >= self.charge.config.limits.review_loops and not work.carried:
            findings = moved(findings, ANSWERABLE, to="contested")
        self.end(
            ctx,
            "findings" if objects else "done",
            findings=findings,
            reviewed="" if objects else work.head,
            reviewed_patch=work.patch,
            last_review=Reviewed(work.base, work.head),
            reviewed_voices=voices,
            reviews=work.reviews + 1,
            loops=loops,
        )


def _after(report: Findings, earlier: tuple[Finding, ...]) -> tuple[Finding, ...]:
    """A disputed finding that the reviewer neither upholds nor repeats is withdrawn."""
    replies = {each.finding: each.reason for each in report.upheld}
    new = list(report.findings)
    numbers = count(1)
    findings = []
    for finding in earlier:
        reply = replies.pop(next(numbers), "") if finding.state in DISMISSED else ""
        if finding.state == "disputed" and finding.text in new:
            new.remove(finding.text)
            reply = reply or _SAME_AGAIN
        if reply and finding.state != "waived":
            findings.append(replace(finding, state="upheld", reply=reply))
        elif finding.state == "disputed":
            findings.append(replace(finding, state="withdrawn"))
        else:
            findings.append(replace(finding, is_checked=finding.state == "fixed"))
    # An objection under a wrong number is an objection still.
    return (*findings, *map(Finding, (*new, *replies.values())))
