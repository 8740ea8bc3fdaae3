"""Has the session write the plan, or refine it."""

from actors.agent.work.job import Job
from actors.board.findings import WITH_THE_AUTHOR, in_full
from actors.board.task import Mandate, Task
from actors.ports.instructions import Plan, WritePlan
from runtime import Context, Message, Step, Trouble, actor


class AwaitPlan(Step, tag="plan.await-plan"):
    briefed: Mandate
    added: int  # whatever is added from now on waits for the next refine


@actor("plan")
class Planning(Job):
    def start(self, ctx: Context) -> None:
        task = self.task(ctx)
        work = task.work
        files = work.planned_files or task.files
        owed = (
            work.failure,
            *in_full(work.findings, *WITH_THE_AUTHOR),
            *work.requests,
        )
        feedback = tuple(dict.fromkeys(filter(None, (*work.carried, *owed, *work.feedback))))
        if news := (*_edits(task), *task.unplanned, *work.answers):
            ctx.rule("work.state-first")
            feedback += (*news, f"The ticket is at the stage {task.origin}.")
        doubts = () if work.plans else task.doubts
        instruction = WritePlan(self.brief(ctx), files, feedback, work.dropped_files, doubts)
        briefed = Mandate(task.title, task.body, task.milestone)
        self.instruct(ctx, instruction, then=AwaitPlan(briefed, len(task.added)))

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case AwaitPlan(briefed, added), Plan(text, files, optional, questions):
                work = self.task(ctx).work
                self.end(
                    ctx,
                    "done",
                    mandate=work.mandate or briefed,
                    briefed=briefed,
                    added_planned=added,
                    plan=text,
                    plans=work.plans + 1,
                    planned_files=files,
                    optional_files=optional,
                    questions=questions,
                    files_cleared=False,
                    compared=False,
                    feedback=(),
                    carried=(),
                    answers=(),
                    failure="",
                    requests=(),
                )
            case _, Trouble():
                self.halt(ctx, "get a plan", outcome)


def _edits(task: Task) -> tuple[str, ...]:
    known = task.work.briefed
    if known is None or (known.title, known.body) == (task.title, task.body):
        return ()
    return ("The issue has been edited since the last plan. Read it again.",)
