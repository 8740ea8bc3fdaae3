"""What the sessions have cost: by role, in all, and since any time."""

from collections import defaultdict
from collections.abc import Mapping
from typing import get_args

from actors.base.config import SessionRole
from actors.session.tabs import TABS
from adapters.views import shapes
from adapters.views.snapshot import RunSnapshot
from adapters.views.tallies import Tally, UsageOf

_ROLES: tuple[SessionRole, ...] = get_args(SessionRole)


def whole_cost(
    snapshot: RunSnapshot, tallies: Mapping[str, Tally], usage: UsageOf
) -> shapes.Cost | None:
    """None if no session has shown a cost. It takes no longer as sessions come and go."""
    by_role = defaultdict[str, float](float)
    for role in _ROLES:
        by_role[role] = _cost_in(tallies.get(role))
    for session, tab in snapshot.read(TABS).items():
        if (shown := usage(session)) and shown.cost_usd:
            by_role[tab.seat.role] += max(shown.cost_usd - _cost_in(tallies.get(session)), 0)
    return _summed(by_role)


def cost_since(tallies: Mapping[str, Tally], since: int) -> shapes.Cost | None:
    """What a turn cost counts at its end."""
    by_role = defaultdict[str, float](float)
    for tally in tallies.values():
        if tally.role:
            before = max((usd for at, usd in tally.readings if at < since), default=0)
            by_role[tally.role] += _cost_in(tally) - before
    return _summed(by_role)


def _cost_in(tally: Tally | None) -> float:
    return (tally and tally.cost_usd) or 0


def _summed(by_role: Mapping[str, float]) -> shapes.Cost | None:
    dearest_first = sorted(by_role.items(), key=lambda entry: -entry[1])
    shares = {role: round(usd, 6) for role, usd in dearest_first if usd > 0}
    return shapes.Cost(round(sum(shares.values()), 6), shares) if shares else None
