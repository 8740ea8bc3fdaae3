"""What the procedures of one ticket have in common."""

from typing import Any

from msgspec.structs import replace

from actors.base import names
from actors.base.config import Config
from actors.base.items import Answer, Choice
from actors.board.stages import RUNNING, Event
from actors.board.task import TASKS, Task, Work
from actors.consult import Voice, describe
from actors.messages.session import LOST, Instruct
from actors.ports.instructions import Brief, Instruction
from actors.ports.issues import IssueComment
from actors.ports.repo import Inspect
from actors.ports.request import request
from actors.session.tabs import Seat
from runtime import Context, Data, Failed, Message, Procedure, Step, Trouble, Unknown, actor

PARK = Choice("park", "Park it", "Its work is kept, and its slot and files go to other tickets.")
ABORT = Choice("abort", "Abort it", "The ticket is cancelled. Its worktree is kept.")

_SINCE = "## Added or settled since the issue was written"


class Charge(Data, tag="agent.charge"):
    """The ticket in an agent's charge, and the config that it keeps to its end."""

    task: str
    voice: Voice
    config: Config

    def author(self, task: Task) -> Seat:
        return Seat(self.voice.name, "agent", self.voice, task.work.worktree)

    def reviewer(self, task: Task) -> Seat:
        name = names.reviewer(self.voice.slug, task.number, task.work.reviewer)
        return Seat(name, "reviewer", self.voice, task.work.worktree)


class Result(Message, tag="agent.result"):
    """How a job ended: the work to record and, if the stage moves, its event."""

    event: Event | None
    work: Work


@actor("job")
class Job(Procedure):
    """One command or one gate of a ticket. It finishes with `Result`, and the agent records it."""

    charge: Charge

    def task(self, ctx: Context) -> Task:
        return ctx.read(TASKS)[self.charge.task]

    def brief(self, ctx: Context) -> Brief:
        task = self.task(ctx)
        work = task.work
        if task.comments or task.stranger:
            ctx.rule("forge.voices")
        # A reviewer holds the change to these too.
        since = (*map(retold, task.comments), *task.added[: work.added_planned], *work.settled)
        issue = f"{task.body}\n\n{task.listing.context}".strip() if task.listing else task.body
        body = "\n\n".join((issue, _SINCE, *since)).lstrip() if since else issue
        return Brief(
            task.number, task.title, body, work.plan, work.base, issue, since, task.stranger
        )

    def instruct(self, ctx: Context, instruction: Instruction, *, then: Step) -> None:
        ctx.ask(names.session_actor(self.charge.voice.name), Instruct(instruction), then=then)

    def inspect(self, ctx: Context, *, then: Step) -> None:
        task = self.task(ctx)
        request(ctx, Inspect(task.number, task.work.base, task.work.by_commit), then=then)

    def end(self, ctx: Context, event: Event | None, **work: Any) -> None:
        ctx.finish(Result(event, replace(self.task(ctx).work, **work)))

    def halt(self, ctx: Context, doing: str, trouble: Trouble, **work: Any) -> None:
        ctx.rule("failure.unknown" if isinstance(trouble, Unknown) else "failure.tell")
        lost = isinstance(trouble, Failed) and trouble.code == LOST
        event: Event = "interrupt" if lost and self.task(ctx).stage in RUNNING else "fail"
        self.end(ctx, event, trouble=f"Could not {doing}: {describe(trouble)}", **work)


def retold(comment: IssueComment) -> str:
    """Its text begins on the second line, where a prompt quotes it."""
    return f"@{comment.author}, who has write access, commented on the issue:\n{comment.text}"


def sent_back(work: Work, answer: Answer, *reasons: str) -> dict[str, Any]:
    """The user wants the change mended. Their words are a requirement, which a review checks."""
    asked = {"requests": (*work.requests, *reasons, *answer.relayed)}
    if not answer.own_words:
        return asked
    settled = (*work.settled, "On sending the change back:", *answer.relayed)
    return asked | {"settled": settled, "reviewed": "", "reviewed_patch": ""}
