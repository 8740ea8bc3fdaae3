"""A ticket that cannot go on by itself is a question for the user."""

from actors.agent.work.job import ABORT, PARK, Job, sent_back
from actors.base.items import Choice, Question
from actors.board.stages import FROM_ACCEPT, Stage
from actors.consult import RETRY, Decided
from runtime import Context, Message, Step, actor

_REFINE = Choice("refine", "Refine it", "The agent sets about a fix, with whatever you say here.")
_LEAVE = Choice("leave", "Finish as it is", "What is left stays for you to clean up.")


class AskUser(Step, tag="halt.ask-user"):
    pass


@actor("halt")
class Halt(Job):
    def start(self, ctx: Context) -> None:
        task = self.task(ctx)
        work = task.work
        # After its accept, only what somebody has refused: any other push may have got through.
        is_open = task.origin not in FROM_ACCEPT or work.failure
        can_refine = work.plan and not work.stale and is_open
        choices: tuple[Choice, ...]
        if task.stage == Stage.CLEANUP_FAILED:
            choices = (RETRY, _LEAVE)
        elif task.stage != Stage.FAILED or not can_refine:
            choices = (RETRY, PARK, ABORT)
        elif work.failure and task.origin in (Stage.EXECUTED, *FROM_ACCEPT):
            choices = (_REFINE, RETRY, PARK, ABORT)
        else:
            choices = (RETRY, _REFINE, PARK, ABORT)
        on_words = "refine" if _REFINE in choices else ""
        question = Question("user-only", work.trouble, choices, choices[0].key, on_words)
        self.charge.voice.ask(ctx, f"has halted on {task.id}", question, then=AskUser())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        task = self.task(ctx)
        work = task.work
        match outcome:
            case Decided("retry") if (task.stage, task.origin) == (Stage.FAILED, Stage.EXECUTED):
                # A failed verify only runs again, on the newest base, which may hold the cure.
                self.end(ctx, None, trouble="", failure="", stale=work.stale or not work.parent)
            case Decided("retry") if task.origin in FROM_ACCEPT:
                self.end(ctx, None, trouble="", failure="")
            case Decided("retry"):
                self.end(ctx, None, trouble="")
            case Decided("refine", [answer]) if work.failure:
                ctx.rule("word.relay")
                self.end(ctx, None, trouble="", **sent_back(work, answer))
            case Decided("refine", [answer]):
                ctx.rule("word.relay")
                feedback = (*(work.feedback or (work.trouble,)), *answer.relayed)
                self.end(ctx, "refine", trouble="", feedback=feedback)
            case Decided("leave"):
                if work.follow_ups:
                    topic = f"leaves the findings of {task.id} to you"
                    self.charge.voice.report(ctx, topic, "\n".join(work.follow_ups))
                self.end(ctx, "done", trouble="", follow_ups=())
            case _:
                ctx.finish(outcome)
