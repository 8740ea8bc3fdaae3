"""The board's actor. It checks and changes in one step, so no two roles can race.

It stands above all packages, since each kind of task brings its own rules.
"""

import attrs

from actors.assignments.board import dispatch
from actors.assignments.requests import DeskRequest
from actors.assignments.verbs import Verb
from actors.base.items import ITEMS, Answered, ItemWritten
from actors.board import leases
from actors.board import messages as m
from actors.board.ledger import Ledger
from actors.board.refusals import RefusalError
from actors.board.runs import milestones
from actors.board.runs.messages import RunRequest
from actors.board.task import base_of
from actors.board.tasks import transitions
from actors.board.tasks.ops import Write
from actors.board.tasks.writes import batch, decisions
from actors.board.tickets import added, base, moves, requests, slots
from actors.items.keeper import ensure_keeper
from actors.session.tabs import TABS
from runtime import Actor, Context, Cue, Done, Message, Step, UnhandledError, actor

_ANSWERED_IN_TURN = (m.BeginCorrection, m.TakeSlot)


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
        slots.hand_out(ledger)
        if type(message) not in _ANSWERED_IN_TURN:
            ctx.reply(reply or Done())
        self._tell_subscribers(ledger)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        ledger = Ledger(ctx)
        match step:
            case added.Correcting():
                added.end(ledger, step)
            case batch.Expiry():
                batch.drop_expired(ledger)
            case _:
                super().on(step, outcome, ctx)
        self._tell_subscribers(ledger)

    def _serve(self, message: Message, ledger: Ledger) -> Message | None:
        """Gives the reply, for which None is `Done`."""
        ctx = ledger.ctx
        match message:
            case m.TicketRequest():
                return requests.serve(message, ledger, lambda name: name in ctx.read(TABS))
            case m.Trigger(task) if ledger[task].number:
                return moves.trigger(ledger, message)
            case m.Subscribe(topics):
                self.subscribers[ctx.sender] = topics
                if topics and not ctx.asked:
                    ctx.send(ctx.sender, m.Changed())  # it may have missed one
            case RunRequest():
                milestones.serve(message, ledger)
            case Verb() | DeskRequest():
                return dispatch.serve(message, ledger)
            case _:
                return _serve_generic(message, ledger)
        return None

    def _tell_subscribers(self, ledger: Ledger) -> None:
        ctx, changed = ledger.ctx, ledger.changed.keys()
        if not changed:
            return
        if base_of(ctx).reserved:
            ledger.changed[m.BASE_HEALTH] = None  # any ticket may be the nearest now
        for name, topics in list(self.subscribers.items()):
            if not ctx.is_alive(name):
                del self.subscribers[name]
            elif not changed.isdisjoint(topics) and not (name == ctx.sender and ctx.asked):
                ctx.send(name, m.Changed())  # whoever asked looks again on the reply


def _serve_generic(message: Message, ledger: Ledger) -> Message | None:
    """The board behind MCP and `huntaway task`."""
    match message:
        case Write():
            return batch.write(message, ledger)
        case m.Trigger():
            return transitions.apply(ledger, message)
        case m.ClearLease(key):
            leases.clear(ledger, key)
        case ItemWritten(name):
            # A step of its own, since one batch may raise many and a keeper is spawned only once.
            if item := ledger.read(ITEMS).get(name):
                ledger.ctx.send(ensure_keeper(item.slug, ledger.ctx), message)
        case Answered():
            decisions.take_from_the_inbox(message, ledger)
        case _ if not isinstance(message, Cue):
            raise UnhandledError(f"the board takes no {type(message).__name__}")
    return None
