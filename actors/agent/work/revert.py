"""Makes the change of a ticket that undoes another. Only a conflict needs a session."""

from actors.agent.work.job import Job
from actors.board.task import TASKS, Mandate
from actors.ports.repo import Branch, Conflict, Revert
from actors.ports.request import request
from runtime import Context, Failed, Message, Step, Trouble, actor


class AwaitRevert(Step, tag="revert.await-revert"):
    pass


@actor("revert")
class Reverting(Job):
    def start(self, ctx: Context) -> None:
        ctx.rule("land.undo")
        task = self.task(ctx)
        undone = ctx.read(TASKS)[task.reverts].work
        join = self.charge.config.landing.join
        if undone.merged_onto:
            revert = Revert(task.number, undone.merged_onto, undone.merged, join)
        elif undone.pull_base:  # the forge may have made one commit of it, or several
            revert = Revert(task.number, undone.pull_base, undone.published, join)
        else:
            revert = Revert(task.number, undone.base, undone.head, join)
        request(ctx, revert, then=AwaitRevert())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        task = self.task(ctx)
        match outcome:
            case Branch(base=base, head=head, patch=patch, files=files):
                mandate = Mandate(task.title, task.body, task.milestone)
                self.end(
                    ctx,
                    "revert",
                    mandate=mandate,
                    briefed=mandate,
                    plan=f"Revert the change of {task.reverts}.",
                    plans=1,
                    base=base,
                    head=head,
                    patch=patch,
                    changed_files=files,
                    reviewed=head,
                    reviewed_patch=patch,
                )
            case Conflict(files=files):
                why = f"A plain revert conflicts with other changes in {', '.join(files)}."
                self.end(ctx, "plan", feedback=(why,))
            case Failed(error, code="not_found"):
                self.end(ctx, "plan", feedback=(f"git could not revert it: {error}",))
            case Trouble():
                self.halt(ctx, f"revert {task.reverts}", outcome)
