"""Which function serves each request about tickets."""

from actors.base.names import GENERAL, ticket_id
from actors.board import messages as m
from actors.board.ledger import Ledger
from actors.board.tickets import (
    added,
    base,
    landing,
    moves,
    ordering,
    slots,
    strangers,
    takeover,
    vetting,
)
from actors.board.tickets.sync import HasTab, sync
from runtime import Message, UnhandledError


def serve(request: m.TicketRequest, ledger: Ledger, has_tab: HasTab) -> Message | None:
    """Gives the reply, for which None is `Done`."""
    match request:
        case m.Move():
            moves.move(ledger, request)
        case m.OrchestratorEnded():
            ledger.changed[m.PICKING] = None
        case m.Claim():
            moves.claim(ledger, request)
        case m.Release(task):
            moves.release(ledger, ledger[task])
        case m.GiveUpSlot(task):
            slots.give_up(ledger, ledger[task])
        case m.TakeSlot(task, limits):
            slots.ask_for(ledger, ledger[task], limits)
        case m.SetFiles():
            moves.set_files(ledger, request)
        case m.Amend():
            added.amend(ledger, request)
        case m.BeginCorrection(task):
            added.begin(ledger, task)
        case m.AddDoubt():
            added.add_doubt(ledger, request)
        case m.MarkUnvetted():
            vetting.mark(ledger, request)
        case m.BeginMerge():
            landing.begin_merge(ledger, request)
        case m.Settle(verdicts):
            landing.settle(ledger, verdicts)
        case m.FileUndo(issue, reverts):
            sync(ledger, m.Sync(GENERAL, (issue,)), has_tab)
            landing.mark_undo(ledger, ticket_id(issue.number), reverts)
        case m.IssueClosed(task):
            ledger.change(ledger[task].id, closed=True)
        case m.Sync():
            return sync(ledger, request, has_tab)
        case m.RuleOnText():
            strangers.rule_on(ledger, request)
        case m.Swap():
            ordering.swap(ledger, request)
        case m.Park(task):
            moves.park(ledger, ledger[task])
        case m.Revive(task):
            moves.revive(ledger, ledger[task])
        case m.Take(task):
            takeover.take(ledger, ledger[task])
        case m.HandOver():
            takeover.hand_over(ledger, request)
        case m.GiveBack():
            takeover.give_back(ledger, request)
        case m.MarkBroken():
            base.mark_broken(ledger, request)
        case m.FileRepair(slug, issue) if issue:
            sync(ledger, m.Sync(slug, (issue,)), has_tab)
            base.assign_repair(ledger, ticket_id(issue.number), request.evidence)
        case m.FileRepair():
            base.end_break(ledger)
        case m.EnterLimit():
            moves.enter_limit(ledger, request)
        case m.LeaveLimit(task):
            moves.leave_limit(ledger, ledger[task])
        case m.HoldStarts(on):
            base.change(ledger, limited=on)
        case m.HoldReviews(on):
            base.change(ledger, reviews_limited=on)
        case m.KeepReserve(on):
            base.change(ledger, reserved=on)
        case m.SetPaused(on):
            ledger.ctx.rule("word.pause")
            base.change(ledger, paused=on)
        case _:
            raise UnhandledError(f"the board takes no {type(request).__name__}")
    return None
