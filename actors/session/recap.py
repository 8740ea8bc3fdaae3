"""What a session has heard from the user since its last report, kept for its replacement."""

from actors.base import names
from actors.ports.instructions import Notice
from runtime import Context, Data, Table

LINES_KEPT = 200

_LEAD = (
    "The session before you was lost with its step undone, and had been told what follows."
    " It holds for you too. A command that it was to try once more may have run: check that first."
)

_WRITERS = ["attendant", "errand", "session", "start-session"]


class Recap(Data, tag="recap"):
    missed: tuple[str, ...] = ()  # said to sessions that are gone
    heard: tuple[str, ...] = ()  # said to the one that runs


RECAPS = Table("recaps", Recap, writers=_WRITERS)  # by role


def keep(session: str, lines: tuple[str, ...], ctx: Context) -> None:
    role = names.role_of(session)
    recap = ctx.read(RECAPS).get(role) or Recap()
    ctx.write(RECAPS).put(role, Recap(recap.missed, (*recap.heard, *lines)[-LINES_KEPT:]))


def pass_on(session: str, ctx: Context) -> None:
    """The session is gone, so the next one has missed all of it."""
    role = names.role_of(session)
    if recap := ctx.read(RECAPS).get(role):
        ctx.write(RECAPS).put(role, Recap((*recap.missed, *recap.heard)[-LINES_KEPT:]))


def drop(session: str, ctx: Context) -> None:
    if (role := names.role_of(session)) in ctx.read(RECAPS):
        ctx.write(RECAPS).delete(role)


def missed_by(session: str, ctx: Context) -> Notice | None:
    recap = ctx.read(RECAPS).get(names.role_of(session))
    return Notice((_LEAD, *recap.missed)) if recap and recap.missed else None
