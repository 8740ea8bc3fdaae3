"""Getting a ticket's slot back, under the limits as they are now."""

from actors.base import names
from actors.base.config import Limits
from actors.board.messages import TakeSlot
from actors.ports.files import Configured, ReadConfig
from actors.ports.request import request
from runtime import Context, Message, Procedure, Step, actor


class ReadLimits(Step, tag="slot.read-limits"):
    pass


class AwaitSlot(Step, tag="slot.await-slot"):
    pass


@actor("regain-slot")
class RegainSlot(Procedure):
    """Finishes with the board's reply. `limits` serve if the config cannot be read."""

    task: str
    limits: Limits

    def start(self, ctx: Context) -> None:
        request(ctx, ReadConfig(), then=ReadLimits())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step:
            case ReadLimits():
                limits = outcome.config.limits if isinstance(outcome, Configured) else self.limits
                ctx.ask(names.BOARD, TakeSlot(self.task, limits), then=AwaitSlot())
            case _:
                ctx.finish(outcome)
