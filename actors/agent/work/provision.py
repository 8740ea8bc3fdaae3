"""Gives a ticket its worktree."""

from actors.agent.work.job import Job
from actors.board.task import base_of
from actors.ports.repo import Branch, CreateWorktree
from actors.ports.request import request
from runtime import Context, Message, Step, Trouble, actor


class Creating(Step, tag="provision.creating"):
    era: int


@actor("provision")
class Provision(Job):
    def start(self, ctx: Context) -> None:
        task = self.task(ctx)
        era = task.work.era if task.work.parent else base_of(ctx).era
        request(ctx, CreateWorktree(task.number, task.work.base), then=Creating(era))

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Creating(era), Branch(worktree, base, head):
                self.end(ctx, "done", worktree=worktree, base=base, head=head, era=era)
            case Creating(), Trouble():
                self.halt(ctx, "create the worktree", outcome)
