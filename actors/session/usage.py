"""What a session uses: readings for the board's budget, and the wait at a usage limit."""

from actors.base import names
from actors.base.config import Budget, Config
from actors.board.messages import EnterLimit, LeaveLimit
from actors.board.runs.messages import Spent
from actors.board.runs.rows import RUNS, RUNS_BY_SLUG, Spend
from actors.consult import Voice
from actors.ports.assistant import Limited, ReadUsage, Usage
from actors.ports.request import read_once
from actors.session.quota import AwaitQuota
from actors.session.tabs import TABS, Seat
from runtime import Context, Message, Procedure, Step, actor


def is_metered(seat: Seat, config: Config, ctx: Context) -> bool:
    """Where there is no budget, nothing is read.

    The run may have a budget that is newer than the session's config, or the other way round.
    """
    listed, run = ctx.read(TABS).get(seat.name), ctx.read(RUNS).first(RUNS_BY_SLUG, seat.voice.slug)
    if not (listed and listed.launch and run):
        return False
    return config.budget != Budget() or run.budget.spend != Spend()


def read_meter(seat: Seat, ctx: Context, *, then: Step) -> None:
    read_once(ctx, ReadUsage(seat.name), then=then)


def pass_on_reading(seat: Seat, reading: Message, ctx: Context) -> None:
    """Each reading is a running total, so the next one makes up for one that failed."""
    listed, voice = ctx.read(TABS).get(seat.name), seat.voice
    if listed and isinstance(reading, Usage):
        total = Spend(reading.tokens, reading.microdollars)
        ctx.send(names.BOARD, Spent(voice.slug, voice.task, seat.name, listed.launch, total))


class AwaitTurn(Step, tag="limit.await-turn"):
    pass


class RestoreStage(Step, tag="limit.restore-stage"):
    pass


@actor("sit-out-limit")
class SitOutLimit(Procedure):
    """Waits for the end of a usage limit. The session's ticket shows that meanwhile."""

    voice: Voice
    limit: Limited

    def start(self, ctx: Context) -> None:
        if self.voice.task:
            ctx.send(names.BOARD, EnterLimit(self.voice.task, self.limit.needs_credits))
        ctx.ask(names.QUOTA, AwaitQuota(self.voice.slug, self.limit), then=AwaitTurn())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        if isinstance(step, AwaitTurn) and self.voice.task:
            ctx.ask(names.BOARD, LeaveLimit(self.voice.task), then=RestoreStage())
        else:
            ctx.finish()
