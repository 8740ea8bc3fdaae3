"""Settles the files of a plan with every other ticket in flight."""

from actors.base import names
from actors.base.config import Config
from actors.board.graph import comes_first
from actors.board.messages import SetFiles
from actors.board.task import TASKS, Task, Tasks
from actors.board.tickets.ordering import overlaps
from actors.messages.orchestrator import ClaimFiles, Cleared, DropFiles
from runtime import Context, Done, Message, Procedure, Step, actor


class AwaitOrders(Step, tag="overlap.await-orders"):
    pass


@actor("settle-files")
class SettleFiles(Procedure):
    claim: ClaimFiles
    config: Config

    def start(self, ctx: Context) -> None:
        claim, tasks = self.claim, ctx.read(TASKS)
        needless = overlaps(tasks, tasks[claim.task], claim.optional, self.config)
        if files := tuple(dict.fromkeys(path for _, paths in needless for path in paths)):
            ctx.rule("order.files")
            ctx.finish(DropFiles(files))
        else:
            ctx.ask(
                names.BOARD,
                SetFiles(claim.task, claim.files, self.config, claim.clashes),
                then=AwaitOrders(),
            )

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        if not isinstance(outcome, Done):
            ctx.finish(outcome)
            return
        tasks = ctx.read(TASKS)
        task = tasks[self.claim.task]
        shared = overlaps(tasks, task, task.files, self.config)
        ctx.finish(Cleared(tuple(_note(tasks, task, other, files) for other, files in shared)))


def _note(tasks: Tasks, task: Task, other: Task, files: tuple[str, ...]) -> str:
    if comes_first(tasks, task.id, other.id):
        order = "This ticket lands first."
    elif comes_first(tasks, other.id, task.id):
        order = f"{other.id} lands first."
    else:
        order = "There is no landing order: whichever lands second updates."
    return f"{other.id} also changes {', '.join(files)}. {order}"
