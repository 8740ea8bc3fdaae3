"""The stop rule: a plan is approved once its files are cleared and, if need be, by the user."""

from actors.agent.work.job import ABORT, PARK, Job
from actors.base import names
from actors.base.items import Choice, Question
from actors.board.messages import Changed, Subscribe
from actors.board.paths import covers
from actors.board.stages import Stage
from actors.board.task import TASKS, Task, Work
from actors.board.tickets.ordering import overlaps
from actors.consult import Decided
from actors.messages.orchestrator import ClaimFiles, Cleared, DropFiles
from actors.ports.files import Draft, WriteDraft
from actors.ports.request import request
from runtime import Context, Message, Step, Trouble, actor

_APPROVE = Choice("approve", "Approve it", "The agent carries the plan out.")
_CHANGE = Choice("change", "Change it", "Say how, and the agent refines the plan.")


# Tells the orchestrator which files a ticket changes: by its plan, and then by its real diff.


def files_of(task: Task) -> ClaimFiles:
    work = task.work
    if task.stage == Stage.EXECUTED:
        return ClaimFiles(task.id, work.changed_files)
    # A file that stays in the plan after the agent was asked to drop it is needed.
    settled = (*work.dropped_files, *work.changed_files)
    optional = tuple(path for path in work.optional_files if path not in settled)
    files = tuple(dict.fromkeys((*work.planned_files, *work.changed_files)))
    return ClaimFiles(task.id, files, optional)


def leave_out(work: Work, files: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    feedback = f"Other tickets change {', '.join(files)}. Leave out what this one does not need."
    return {"dropped_files": (*work.dropped_files, *files), "feedback": (feedback,)}


class AwaitOrder(Step, tag="files.await-order"):
    pass


@actor("declare-files")
class DeclareFiles(Job):
    def start(self, ctx: Context) -> None:
        ctx.rule("order.files")
        orchestrator = names.orchestrator(self.charge.voice.slug)
        ctx.ask(orchestrator, files_of(self.task(ctx)), then=AwaitOrder())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match outcome:
            case Cleared(notes):
                self.end(ctx, None, files_cleared=True, notes=notes)
            case DropFiles(files):
                self.end(ctx, "unapprove", **leave_out(self.task(ctx).work, files))
            case Trouble():
                self.halt(ctx, "tell the orchestrator of its files", outcome)


class AskOrchestrator(Step, tag="approval.ask-orchestrator"):
    pass


class SavePlan(Step, tag="approval.save-plan"):
    pass


class AskApproval(Step, tag="approval.ask-approval"):
    interrupts = (Changed,)


@actor("approval")
class Approval(Job):
    def start(self, ctx: Context) -> None:
        task, voice = self.task(ctx), self.charge.voice
        work = task.work
        unnamed = tuple(path for path in work.planned_files if not covers(task.files, path))
        if unnamed and overlaps(ctx.read(TASKS), task, unnamed, self.charge.config):
            ctx.rule("ticket.stop")
            ctx.ask(names.orchestrator(voice.slug), files_of(task), then=AskOrchestrator())
        else:
            self._seek_approval(ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        task, voice = self.task(ctx), self.charge.voice
        match step, outcome:
            case AskOrchestrator(), DropFiles(files):
                self.end(ctx, None, **leave_out(task.work, files))
            case AskOrchestrator(), Cleared():
                self._seek_approval(ctx)

            case SavePlan(), _:
                path = outcome.path if isinstance(outcome, Draft) else ""
                summary = task.work.plan.partition("\n")[0] if path else task.work.plan
                event = f"The plan for {task.id} is ready: {summary}"
                choices = (_APPROVE, _CHANGE, PARK, ABORT)
                question = Question("user-only", event, choices, "approve", on_words="change")
                topic = f"asks you to approve its plan for {task.id}"
                voice.ask(ctx, topic, question, then=AskApproval(), draft=path)
                ctx.send(names.BOARD, Subscribe((task.id,)))
            case AskApproval(), Changed() if task.owes_a_refine:
                self.end(ctx, None)  # nobody should approve a plan that is out of date
            case AskApproval(), Decided("approve"):
                self.end(ctx, "approve")
            case AskApproval(), Decided("change", [answer]):
                ctx.rule("word.relay")
                self.end(ctx, None, answers=answer.relayed)
            case AskApproval(), Decided():
                ctx.finish(outcome)
            case _, Trouble():
                self.halt(ctx, "get the plan approved", outcome)

    def _seek_approval(self, ctx: Context) -> None:
        if self.charge.config.approval.every_plan:
            ctx.rule("ticket.stop")
            task = self.task(ctx)
            draft = WriteDraft(self.charge.voice.slug, f"plan-{task.number}", task.work.plan)
            request(ctx, draft, then=SavePlan())
        else:
            self.end(ctx, "approve")
