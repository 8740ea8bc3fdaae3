"""The checkout of a session that only reads: the base's tip, set up.

The user's own checkout would not do, since it may be behind the base, or hold anything.
"""

import re

from actors.consult import describe
from actors.ports.repo import CloseWorkspace, Kept, OpenWorkspace
from actors.ports.request import request
from actors.session.tabs import Seat
from runtime import Context, Message, Step, Trouble


def reads_the_tip(seat: Seat) -> bool:
    return seat.role in ("planner", "orchestrator")


def bring_up_to_date(seat: Seat, ctx: Context, *, then: Step) -> None:
    """`then` gets the `Workspace`, which is made if there is none."""
    request(ctx, OpenWorkspace(_name(seat), follows=True), then=then)


def remove(seat: Seat, ctx: Context, *, then: Step) -> None:
    request(ctx, CloseWorkspace(_name(seat)), then=then)


def tell_of_removal(seat: Seat, outcome: Message, ctx: Context) -> None:
    match outcome:
        case Kept(why):
            seat.voice.report(ctx, "keeps what was changed in its checkout", why)
        case Trouble():
            ctx.rule("failure.tell")
            text = f"{describe(outcome)} `huntaway clean` removes it later."
            seat.voice.report(ctx, "could not remove its checkout", text)


def _name(seat: Seat) -> str:
    """It names a branch too, and git refuses some dots there. No slug has a per cent sign."""
    return re.sub(r"\.(?!\d)", "%", seat.name)
