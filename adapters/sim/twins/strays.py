"""Refs that simulated sessions move though they are not their own."""

from actors.ports import repo as port
from adapters.sim.twins import history
from runtime import Context, Data, Done, Failed, Message, Table

BASE = f"refs/heads/{history.BASE_BRANCH}"
REFS = (BASE, "refs/heads/feature", "refs/tags/v1")


class Strayed(Data, tag="sim.strayed"):
    move: port.StrayMove


STRAYS = Table("sim-strays", Strayed, writers=["sim-repo", "sim-assistant"])  # by `after`


def stray(session: str, ref: str, ctx: Context) -> None:
    """As with git, huntaway goes on from the tip that the base had before."""
    after = history.new_commit(ctx)
    move = port.StrayMove(session, ref, history.tip(ctx).id, after, "update-ref", ref == BASE, True)
    ctx.write(STRAYS).put(after, Strayed(move))


def find(ctx: Context) -> port.StrayMoves:
    return port.StrayMoves(tuple(row.move for _, row in ctx.read(STRAYS).items()))


def settle(request: port.SettleMoves, ctx: Context) -> Message:
    for move in (each for each in request.moves if each.after in ctx.read(STRAYS)):
        ctx.write(STRAYS).delete(move.after)
        if move.is_base and not request.put_back:
            history.push_to_base(ctx)
    return Done()


def refusal(ctx: Context) -> Failed | None:
    is_moved = any(move.is_base for move in find(ctx).moves)
    return Failed("a session has moved the base", port.STRAYED) if is_moved else None
