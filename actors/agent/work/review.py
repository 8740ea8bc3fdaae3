"""A fresh session reviews the change, and the author weighs what it found."""

from msgspec.structs import replace

from actors.agent.work.job import ABORT, PARK, Job
from actors.base import names
from actors.base.items import Choice, Question
from actors.board.task import Reviewed
from actors.consult import Decided
from actors.messages.session import EndSession, Instruct
from actors.ports.instructions import Dismissals, Findings, Review, WeighFindings
from runtime import Context, Message, Step, Trouble, actor

_ANOTHER = Choice("refine", "One more loop", "The agent refines, and a new review follows.")
_WAIVE = Choice("waive", "Land it as it is", "The findings are dismissed on your word.")


class AwaitFindings(Step, tag="review.await-findings"):
    session: str


class StopReviewer(Step, tag="review.stop-reviewer"):
    findings: tuple[str, ...]


class AwaitDismissals(Step, tag="review.await-dismissals"):
    pass


class AskAboutLoops(Step, tag="review.ask-about-loops"):
    findings: tuple[str, ...]
    dismissed: tuple[str, ...]


@actor("review")
class Reviewing(Job):
    def start(self, ctx: Context) -> None:
        task = self.task(ctx)
        session = names.session_actor(self.charge.reviewer(task).name)
        work, last = task.work, task.work.last_review
        review = Review(
            self.brief(ctx),
            work.head,
            work.dismissed,
            by_commit=work.by_commit,
            decisions=work.decisions,
        )
        if last and last.head != work.head:
            ctx.rule("land.carry")
            review = replace(review, earlier_base=last.base, earlier_head=last.head)
        ctx.ask(session, Instruct(review), then=AwaitFindings(session))

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case AwaitFindings(session), Findings(findings):
                ctx.ask(session, EndSession(), then=StopReviewer(findings))
            case AwaitFindings(), Trouble():
                self.halt(ctx, "get a review", outcome)
            case StopReviewer(findings), _:
                ctx.rule("ticket.review")
                work = self.task(ctx).work
                repeats = work.updated_first and bool(work.reviewed_patch)
                self.end(
                    ctx,
                    "findings" if findings else "done",
                    findings=findings,
                    found=tuple(dict.fromkeys((*work.found, *findings))),
                    reviewed="" if findings else work.head,
                    reviewed_patch=work.patch,
                    last_review=Reviewed(work.base, work.head),
                    reviews=work.reviews + 1,
                    loops=work.loops + (work.patch != work.reviewed_patch and not repeats),
                )


@actor("weigh-findings")
class Weighing(Job):
    def start(self, ctx: Context) -> None:
        instruction = WeighFindings(self.brief(ctx), self.task(ctx).work.findings)
        self.instruct(ctx, instruction, then=AwaitDismissals())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case AwaitDismissals(), Dismissals(dismissals):
                ctx.rule("ticket.review")
                work = self.task(ctx).work
                reasons = {each.finding: each.reason for each in dismissals if each.reason.strip()}
                numbered = list(enumerate(work.findings, 1))
                standing = tuple(finding for n, finding in numbered if n not in reasons)
                new = (f"{finding} ({reasons[n]})" for n, finding in numbered if n in reasons)
                self._go_on(standing, (*work.dismissed, *new), ctx)
            case AskAboutLoops(findings, dismissed), Decided("refine", [answer]):
                ctx.rule("word.relay")
                self._refine((*findings, *answer.relayed), dismissed, ctx)
            case AskAboutLoops(findings, dismissed), Decided("waive"):
                waived = (f"{finding} (waived by the user)" for finding in findings)
                self._go_on((), (*dismissed, *waived), ctx)
            case AskAboutLoops(), Decided():
                ctx.finish(outcome)
            case _, Trouble():
                self.halt(ctx, "weigh the findings", outcome)

    def _go_on(self, findings: tuple[str, ...], dismissed: tuple[str, ...], ctx: Context) -> None:
        task = self.task(ctx)
        work = task.work
        if not findings:
            self.end(ctx, "dismiss", findings=(), dismissed=dismissed, reviewed=work.head)
        elif work.carried or work.loops < self.charge.config.limits.review_loops:
            self._refine(findings, dismissed, ctx)
        else:
            event = (
                f"After {work.loops} review loops, {task.id} has findings: {'; '.join(findings)}"
            )
            choices = (_ANOTHER, _WAIVE, PARK, ABORT)
            question = Question("review-loops", event, choices, "refine", on_words="refine")
            topic = f"has used up the review loops of {task.id}"
            self.charge.voice.ask(ctx, topic, question, then=AskAboutLoops(findings, dismissed))

    def _refine(self, feedback: tuple[str, ...], dismissed: tuple[str, ...], ctx: Context) -> None:
        self.end(ctx, None, feedback=feedback, dismissed=dismissed)
