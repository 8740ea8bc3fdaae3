"""The board checks and changes in one step, so no two roles can race."""

import attrs

from actors.board import (
    added,
    base,
    corrections,
    handlers,  # noqa: F401
    leases,
    ordering,
    queries,
    takeover,
    tickets,
    triggers,
)
from actors.board import messages as m
from actors.board.ledger import Ledger
from actors.board.refusals import RefusalError
from actors.board.registry import follow_up, serve
from actors.board.sync import sync
from actors.board.task import base_of
from actors.names import ticket_id
from runtime import Actor, Context, Done, Message, Step, actor


@actor("board")
class Board(Actor):
    subscribers: dict[str, tuple[str, ...]] = attrs.Factory(dict)

    def receive(self, message: Message, ctx: Context) -> None:
        ledger = Ledger(ctx)
        try:
            with ctx.attempt():
                reply = self._serve(message, ledger)
        except RefusalError as refusal:
            ctx.reply(refusal.refused)
            return
        base.end_break_if_repair_ended(ledger)
        if not isinstance(message, m.BeginCorrection):  # which has its reply when its turn comes
            ctx.reply(reply or Done())
        self._tell_subscribers(ledger)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        ledger = Ledger(ctx)
        if isinstance(step, corrections.Correcting):
            corrections.end(ledger, step)
        else:
            follow_up(step, outcome, ledger)
        self._tell_subscribers(ledger)

    def _serve(self, message: Message, ledger: Ledger) -> Message | None:
        match message:
            case m.Move():
                tickets.move(ledger, message)
            case m.Subscribe(topics):
                self.subscribers[ledger.ctx.sender] = topics
                if topics and not ledger.ctx.asked:
                    ledger.ctx.send(ledger.ctx.sender, m.Changed())  # it may have missed one
            case m.OrchestratorEnded():
                ledger.changed[m.PICKING] = None
            case m.Claim():
                tickets.claim(ledger, message)
            case m.Release(task):
                tickets.release(ledger, ledger[task])
            case m.SetFiles():
                tickets.set_files(ledger, message)
            case m.Amend():
                added.amend(ledger, message)
            case m.BeginCorrection(task):
                corrections.begin(ledger, task)
            case m.AddDoubt():
                added.add_doubt(ledger, message)
            case m.JoinQueue(task):
                base.join_queue(ledger, ledger[task])
            case m.LeaveQueue(task):
                ledger.change(ledger[task].id, turn=0)
            case m.IssueClosed(task):
                ledger.change(ledger[task].id, closed=True)
            case m.Sync():
                return sync(ledger, message)
            case m.Swap():
                ordering.swap(ledger, message)
            case m.Park(task):
                tickets.park(ledger, ledger[task])
            case m.Revive(task):
                tickets.revive(ledger, ledger[task])
            case m.Take(task):
                takeover.take(ledger, ledger[task])
            case m.HandOver():
                takeover.hand_over(ledger, message)
            case m.GiveBack():
                takeover.give_back(ledger, message)
            case m.MarkBroken():
                base.mark_broken(ledger, message)
            case m.FileRepair(slug, issue) if issue:
                sync(ledger, m.Sync(slug, (issue,)))
                base.assign_repair(ledger, ticket_id(issue.number))
            case m.FileRepair():
                base.end_break(ledger)
            case m.EnterLimit():
                tickets.enter_limit(ledger, message)
            case m.LeaveLimit(task):
                tickets.leave_limit(ledger, ledger[task])
            case m.HoldStarts(on):
                base.change(ledger, limited=on)
            case m.KeepReserve(on):
                base.change(ledger, reserved=on)
            case m.SetPaused(on):
                ledger.ctx.rule("word.pause")
                base.change(ledger, paused=on)
            case m.Trigger():
                return triggers.apply(ledger, message)
            case m.ClearLease(key):
                leases.clear(ledger, key)
            case m.ReadFrontier(slug):
                ledger.ctx.rule("board.next")
                return queries.frontier(ledger.tasks, slug)
            case _:
                return serve(message, ledger)
        return None

    def _tell_subscribers(self, ledger: Ledger) -> None:
        ctx, changed = ledger.ctx, ledger.changed.keys()
        if changed and base_of(ctx).reserved:
            ledger.changed[m.BASE_HEALTH] = None  # any ticket may be the nearest now
        for name, topics in list(self.subscribers.items()):
            if not ctx.is_alive(name):
                del self.subscribers[name]
            elif not changed.isdisjoint(topics) and not (name == ctx.sender and ctx.asked):
                ctx.send(name, m.Changed())  # whoever asked looks again on the reply
