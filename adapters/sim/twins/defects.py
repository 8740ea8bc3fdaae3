"""What goes wrong with the changes that simulated sessions commit, and what cures it."""

from msgspec.structs import replace

from adapters.sim.twins.faults import Faults
from adapters.sim.twins.history import (
    BY_TICKET,
    CLASHES,
    OF_TICKET,
    TRUNK,
    WORKTREES,
    Clash,
    Defect,
    Worktree,
)
from runtime import Context, Data, Table

IGNORED_FILE = "lib/util.sh"
STRAY_FILE = "notes.log"
NEIGHBOURS = (-2, -1, 1, 2)


class Fate(Data, tag="sim.fate"):
    """What is in store for a ticket's work."""

    defects: tuple[Defect, ...] = ()  # each once for each coming commit that will have it
    is_done_already: bool = False  # its sessions find nothing to change
    strays: tuple[str, ...] = ()  # ignored files that they leave in the worktree


FATES = Table("sim-fates", Fate, writers=["sim-repo", "sim-assistant"])


def fate_of(ticket: int, ctx: Context) -> Fate:
    return ctx.read(FATES).get(str(ticket)) or Fate()


def change_fate(ticket: int, ctx: Context, **changes: object) -> None:
    ctx.write(FATES).put(str(ticket), replace(fate_of(ticket, ctx), **changes))


def add_clash(one: int, other: int, ctx: Context) -> None:
    clash = Clash((min(one, other), max(one, other)))
    ctx.write(CLASHES).put(str(clash.tickets), clash)


def draw_fate(ticket: int, faults: Faults, ctx: Context) -> None:
    """Once for each ticket, as its worktree is made."""
    chance = ctx.chooser.chance
    if chance(faults.done_already):
        change_fate(ticket, ctx, is_done_already=True)
    if chance(faults.stray_file):
        change_fate(ticket, ctx, strays=(STRAY_FILE,))
    if chance(faults.clash):
        near = (ticket + step for step in NEIGHBOURS)
        if under_way := [other for other in near if str(other) in ctx.read(WORKTREES)]:
            add_clash(ticket, ctx.chooser.pick(under_way), ctx)


def with_defects(work: Worktree, defects: tuple[Defect, ...]) -> Worktree:
    needed = (IGNORED_FILE,) if "needs-ignored-file" in defects else ()
    return replace(work, defects=defects, ignored=needed)


def reworked(work: Worktree, faults: Faults, ctx: Context) -> Worktree:
    """A session's commit cures what was wrong, and may bring defects of its own."""
    for clash in ctx.read(CLASHES).find(OF_TICKET, work.ticket):
        if ctx.read(TRUNK).count(BY_TICKET, clash.other_than(work.ticket)):
            ctx.write(CLASHES).delete(str(clash.tickets))
    odds: dict[Defect, float] = {
        "needs-ignored-file": faults.ignored_file,
        "refused": faults.refused_push,
        "flawed": faults.flawed_change,
    }
    coming = list(fate_of(work.ticket, ctx).defects)
    defects = tuple(each for each in odds if each in coming or ctx.chooser.chance(odds[each]))
    if coming:
        for defect in set(coming):
            coming.remove(defect)
        change_fate(work.ticket, ctx, defects=tuple(coming))
    return with_defects(work, defects)
