"""Corrections that are on their way to a ticket. They go one at a time, and its accept waits."""

from actors.board.added import awaits_a_correction
from actors.board.ledger import Ledger
from actors.board.refusals import RefusalError
from actors.board.task import CORRECTIONS, Correction, Corrections
from actors.endings import await_end
from runtime import Done, Step

MAX_UNDER_WAY = 20


class Correcting(Step, tag="board.correcting"):
    task: str
    correction: Correction


def begin(ledger: Ledger, task: str) -> None:
    ctx, earlier = ledger.ctx, _queue(ledger, task)
    if len(earlier) >= MAX_UNDER_WAY:
        raise RefusalError("too_large", f"{task} has {MAX_UNDER_WAY} corrections under way")
    correction = Correction(ctx.sender, ctx.asked)
    # The board watches for the sender's end, so no failure of the sender can leave the mark.
    await_end(ctx, ctx.sender, then=Correcting(task, correction))
    _store(ledger, task, (*earlier, correction))
    if not earlier:
        ctx.reply(Done())


def end(ledger: Ledger, ended: Correcting) -> None:
    queue = _queue(ledger, ended.task)
    rest = tuple(each for each in queue if each != ended.correction)
    _store(ledger, ended.task, rest)
    if rest and rest[0] != queue[0]:
        ledger.ctx.reply(Done(), to=rest[0].ask)


def _queue(ledger: Ledger, task: str) -> tuple[Correction, ...]:
    corrections = ledger.ctx.read(CORRECTIONS).get(task)
    return corrections.queue if corrections else ()


def _store(ledger: Ledger, task: str, queue: tuple[Correction, ...]) -> None:
    if queue:
        ledger.ctx.write(CORRECTIONS).put(task, Corrections(queue))
    else:
        ledger.ctx.write(CORRECTIONS).delete(task)
    if task in ledger.tasks:  # or else its claim marks it
        ticket = ledger.change(task, being_corrected=bool(queue))
        if awaits_a_correction(ticket):
            ledger.change(task, turn=0)
