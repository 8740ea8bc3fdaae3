"""The stop rule: a plan is approved once its files are cleared and, if need be, by the user."""

from msgspec.structs import replace

from actors.agent.work.job import ABORT, PARK, Job
from actors.base import names
from actors.base.config import Config
from actors.base.items import Choice, Question
from actors.board.graph import path as path_between
from actors.board.messages import Changed, Subscribe
from actors.board.paths import covers, shared
from actors.board.stages import Stage
from actors.board.task import TASKS, Task, Tasks, Work
from actors.board.tickets.ordering import overlaps, rivals
from actors.consult import Decided
from actors.messages.orchestrator import ClaimFiles, Cleared, DropFiles
from actors.ports.files import Draft, WriteDraft
from actors.ports.repo import Clash, Clashes, ReviewedChange, TrialMerge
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


def _change_of(task: Task) -> ReviewedChange:
    return ReviewedChange(task.number, task.work.base, task.work.head, message="")


def _may_clash(tasks: Tasks, task: Task, config: Config) -> list[Task]:
    """The built changes that share a file with its own. One that is built later tries it itself."""
    return [
        other
        for other in rivals(tasks, task)
        if other.work.patch
        if shared(task.work.changed_files, other.work.changed_files, config.overlap.shareable)
        if not (_builds_on(tasks, task, other) or _builds_on(tasks, other, task))
    ]


def _builds_on(tasks: Tasks, task: Task, other: Task) -> bool:
    return bool(path_between(tasks, task.id, other.id, orders=False))


class TryMerging(Step, tag="files.try-merging"):
    pass


class AwaitOrder(Step, tag="files.await-order"):
    is_behind: bool = False


@actor("declare-files")
class DeclareFiles(Job):
    def start(self, ctx: Context) -> None:
        task, config = self.task(ctx), self.charge.config
        if task.stage == Stage.EXECUTED and config.overlap.by == "lines" and not task.repair:
            others = tuple(map(_change_of, _may_clash(ctx.read(TASKS), task, config)))
            trial = TrialMerge(_change_of(task), others, config.landing.join)
            request(ctx, trial, then=TryMerging())
        else:
            self._claim((), ctx)

    def _claim(self, clashes: tuple[Clash, ...], ctx: Context) -> None:
        ctx.rule("order.files")
        task, shareable = self.task(ctx), self.charge.config.overlap.shareable
        others = tuple(
            names.ticket_id(each.ticket)
            for each in clashes
            if each.ticket and shared(each.files, each.files, shareable)
        )
        # It had better resolve that before a verify and a review than have both twice.
        is_behind = any(not each.ticket for each in clashes) and not task.work.parent
        claim = replace(files_of(task), clashes=others)
        ctx.ask(names.orchestrator(self.charge.voice.slug), claim, then=AwaitOrder(is_behind))

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        work = self.task(ctx).work
        match step, outcome:
            case TryMerging(), Clashes():
                self._claim(outcome.clashes, ctx)
            case TryMerging(), _:
                self._claim((), ctx)  # a train finds the conflict all the same
            case AwaitOrder(is_behind), Cleared(notes):
                stale = work.stale or is_behind
                self.end(ctx, None, files_cleared=True, notes=notes, stale=stale)
            case _, DropFiles(files):
                self.end(ctx, "unapprove", **leave_out(work, files))
            case _, Trouble():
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
