"""`advance`."""

from typing import Annotated

from msgspec import Meta

from actors.base.phases import BlockReason, TriggerName
from actors.board import limits
from actors.board.tasks import ops
from adapters.daemon.board_tools.arguments import (
    Arguments,
    Count,
    Dollars,
    ItemId,
    Operation,
    Version,
)
from adapters.daemon.board_tools.ids import IdMaker
from adapters.daemon.board_tools.items import Selection
from runtime import SECOND

Ttl = Annotated[int, Meta(ge=limits.MIN_TTL // SECOND, le=limits.MAX_TTL // SECOND)]


class Transition(Operation, frozen=True, kw_only=True):
    """Sends a trigger. Only block and hold take a reason; awaiting_decision needs a decisionId."""

    item_id: ItemId
    trigger: TriggerName
    summary: str = ""
    reason: BlockReason | None = None
    decision_id: str = ""
    expected_version: Version | None = None

    def op(self, mint: IdMaker) -> ops.Op:
        return ops.Advance(
            self.item_id,
            self.trigger,
            self.summary,
            self.reason,
            self.decision_id,
            self.expected_version,
        )


class Claim(Operation, frozen=True, kw_only=True):
    """Keeps an item for you: this itemId, or the first that select finds. It ends your last."""

    item_id: str = ""
    select: Selection | None = None
    ttl_seconds: Ttl = limits.CLAIM_TTL // SECOND

    def op(self, mint: IdMaker) -> ops.Op:
        selection = self.select.selection() if self.select else None
        return ops.ClaimTask(self.item_id, selection, self.ttl_seconds * SECOND)


class Release(Operation, frozen=True, kw_only=True):
    """Gives up your claim."""

    item_id: str = ""

    def op(self, mint: IdMaker) -> ops.Op:
        return ops.ReleaseClaim(self.item_id)


class Usage(Arguments, frozen=True, kw_only=True):
    """All that your seat has used so far."""

    tokens: Count = 0
    cost_usd: Dollars = 0.0

    def usage(self) -> ops.Usage:
        return ops.Usage(self.tokens, self.cost_usd)


class Heartbeat(Operation, frozen=True, kw_only=True):
    """Renews your claim, and tells your run that your seat is alive."""

    item_id: str = ""
    usage: Usage | None = None

    def op(self, mint: IdMaker) -> ops.Op:
        return ops.Heartbeat(self.item_id, self.usage.usage() if self.usage else None)


OPS: dict[str, type[Operation]] = {
    "transition": Transition,
    "claim": Claim,
    "release": Release,
    "heartbeat": Heartbeat,
}
