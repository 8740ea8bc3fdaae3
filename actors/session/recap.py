"""What a session has heard from the user, kept for its replacement."""

from msgspec.structs import replace

from actors.base import names
from actors.board.task import TASKS
from actors.ports.instructions import Notice
from runtime import Context, Data, Table

LINES_KEPT = 200

_LEAD = (
    "What follows was said about this work before your turn, and holds for you."
    " A command that was to be tried once more may have run: check that first."
)
_AFTER_A_LIMIT = (
    "Your next step was begun by another assistant, which met its usage limit. Whatever it did is"
    " still in this folder, and may be half done or not committed. When the step comes, look at"
    " that first, and keep what is right."
)

_WRITERS = ["attendant", "errand", "session", "sit-out-limit", "start-session", "wake"]


class Recap(Data, tag="recap"):
    missed: tuple[str, ...] = ()  # said to sessions that are gone
    heard: tuple[str, ...] = ()  # said to the one that runs
    earlier: tuple[str, ...] = ()  # said to a ticket's session before its last report


RECAPS = Table("recaps", Recap, writers=_WRITERS)  # by role


def keep(session: str, lines: tuple[str, ...], ctx: Context) -> None:
    role = names.role_of(session)
    recap = ctx.read(RECAPS).get(role) or Recap()
    ctx.write(RECAPS).put(role, replace(recap, heard=(*recap.heard, *lines)[-LINES_KEPT:]))


def heard_by(session: str, ctx: Context) -> tuple[str, ...]:
    return (ctx.read(RECAPS).get(names.role_of(session)) or Recap()).heard


def pass_on(session: str, ctx: Context) -> None:
    """The session is gone, so the next one has missed all of it."""
    role = names.role_of(session)
    if recap := ctx.read(RECAPS).get(role):
        missed = (*recap.missed, *recap.heard)[-LINES_KEPT:]
        ctx.write(RECAPS).put(role, Recap(missed, earlier=recap.earlier))


def pass_on_all(session: str, typed: tuple[str, ...], ctx: Context) -> None:
    """Also what it was told in earlier steps, and what else was `typed` in its ticket's tabs."""
    told = _all_told(session, ctx)
    if missed := (*(line for line in typed if line not in told), *told):
        ctx.write(RECAPS).put(names.role_of(session), Recap(missed[-LINES_KEPT:]))


def shelve(session: str, ctx: Context) -> None:
    """Its step is done, so the words are only for a session that follows it after a rest."""
    if told := _all_told(session, ctx):
        ctx.write(RECAPS).put(names.role_of(session), Recap(earlier=told[-LINES_KEPT:]))


def close(session: str, task: str, ctx: Context) -> None:
    """A ticket that is only set aside goes on some day, and may not have read its last answer."""
    ticket = ctx.read(TASKS).get(task)
    if ticket and ticket.is_aside and not ticket.has_ended:
        pass_on(session, ctx)
    else:
        drop(session, ctx)


def drop(session: str, ctx: Context) -> None:
    if (role := names.role_of(session)) in ctx.read(RECAPS):
        ctx.write(RECAPS).delete(role)


def missed_by(session: str, ctx: Context, *, follows_a_limit: bool = False) -> Notice | None:
    recap = ctx.read(RECAPS).get(names.role_of(session))
    lines = (_LEAD, *recap.missed) if recap and recap.missed else ()
    if follows_a_limit:
        lines = (_AFTER_A_LIMIT, *lines)
    return Notice(lines) if lines else None


def _all_told(session: str, ctx: Context) -> tuple[str, ...]:
    recap = ctx.read(RECAPS).get(names.role_of(session)) or Recap()
    return (*recap.earlier, *recap.missed, *recap.heard)
