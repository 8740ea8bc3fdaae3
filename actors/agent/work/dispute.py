"""Findings that author and reviewer have not settled are put to the user, with both sides."""

from actors.agent.work.job import ABORT, PARK, Job
from actors.base.items import THE_USER_CHOSE, Answer, Choice, Question
from actors.base.wording import bullets
from actors.board.findings import UNSETTLED, in_full, moved, those
from actors.board.task import Task, Work
from actors.consult import Decided
from runtime import Context, Message, Step, Trouble, actor

_FIX = Choice("refine", "Have it fixed", "The agent fixes it, with whatever you say here.")
_OVERRULE = Choice("waive", "Side with the author", "The finding no longer holds the change up.")
_ANOTHER = Choice("refine", "One more loop", "The agent fixes them, and a new review follows.")
_WAIVE = Choice("waive", "Land it as it is", "The findings are dismissed on your word.")
_RULINGS = {each.key: each.label for each in (_FIX, _OVERRULE)}


class AskUser(Step, tag="dispute.ask-user"):
    pass


@actor("dispute")
class AskAboutFindings(Job):
    def start(self, ctx: Context) -> None:
        task = self.task(ctx)
        if all(each.reply for each in those(task.work.findings, "contested")):
            ctx.rule("review.dispute")
            topic, question = f"disagrees with the review of {task.id}", _on_a_dispute(task)
        else:
            ctx.rule("ticket.review")
            topic, question = f"has used up the review loops of {task.id}", _at_the_limit(task)
        self.charge.voice.ask(ctx, topic, question, then=AskUser())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        work = self.task(ctx).work
        match outcome:
            case Decided("refine", [answer]):
                ctx.rule("word.relay")
                self.end(
                    ctx,
                    None,
                    findings=moved(work.findings, ("contested",), to="ordered"),
                    requests=(*work.requests, *answer.relayed),
                    settled=_with_the_ruling(work, answer),
                )
            case Decided("waive", [answer]):
                findings = moved(work.findings, ("contested",), to="waived")
                is_clear = work.patch == work.reviewed_patch and not those(findings, *UNSETTLED)
                self.end(
                    ctx,
                    "dismiss",
                    findings=findings,
                    settled=_with_the_ruling(work, answer),
                    reviewed=work.head if is_clear else "",
                )
            case Decided():
                ctx.finish(outcome)
            case Trouble():
                self.halt(ctx, "ask about the findings", outcome)


def _with_the_ruling(work: Work, answer: Answer) -> tuple[str, ...]:
    """So that no later session, author or reviewer, decides it otherwise."""
    findings = (f"On the finding: {each.text}" for each in those(work.findings, "contested"))
    chosen = () if answer.picked else (THE_USER_CHOSE + _RULINGS[answer.choice],)
    return (*work.settled, *findings, *chosen, *answer.relayed)


def _on_a_dispute(task: Task) -> Question:
    event = _listing(f"The author and the reviewer of {task.id} disagree.", task)
    return Question("dispute", event, (_FIX, _OVERRULE, PARK, ABORT), "refine", "refine")


def _at_the_limit(task: Task) -> Question:
    loops = f"{task.work.loops} review loop{'s' * (task.work.loops != 1)}"
    event = _listing(f"After {loops}, {task.id} has findings.", task)
    return Question("review-loops", event, (_ANOTHER, _WAIVE, PARK, ABORT), "refine", "refine")


def _listing(lead: str, task: Task) -> str:
    contested = in_full(task.work.findings, "contested")
    return f"{lead}\n{bullets(contested, limit=len(contested))}"  # none is waived unseen
