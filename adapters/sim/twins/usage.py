"""What a simulated session uses up: context, tokens, money and its kind's usage windows."""

from actors.base import names
from actors.board.runs.rows import MICRODOLLARS
from actors.ports.assistant import Usage
from actors.session import resume_cost
from actors.session.quota import Window, WindowsShown
from adapters.project.plans.simulation import SimulationSettings
from adapters.sim.twins.account import UsesUp
from adapters.sim.twins.twin import World
from runtime import DAY, HOUR, Context, Data, Table

CONTEXT_WINDOW = 1_000_000
UNCACHED = 3  # what a token that the cache has to take in costs, in tokens at the blended price
LENGTHS = {"five-hour": 5 * HOUR, "weekly": 7 * DAY}


class Used(Data, tag="sim.used"):
    """One usage window. It opens with the first work after a reset."""

    name: str
    microdollars: int
    resets_at: int


WINDOWS = Table("sim-windows", Used, writers=["sim-assistant"])


def after_instruction(usage: Usage, kind: str, world: World, ctx: Context) -> Usage:
    context = usage.context + (1 if world.exact else ctx.chooser.between(1, 6))
    if ctx.chooser.chance(world.faults.full_context):
        context = max(context, ctx.chooser.between(80, 98))
    context = min(context, 100)
    tokens = world.settings.cost.requests_per_instruction * tokens_in(context)
    return _spend(usage, kind, context, tokens, world, ctx)


def after_resume(usage: Usage, kind: str, idle_for: int, world: World, ctx: Context) -> Usage:
    """Once the cache has lapsed, it takes the whole conversation in again."""
    if idle_for < resume_cost.CACHE_LASTS:
        return usage
    return _spend(usage, kind, usage.context, 0, world, ctx, uncached=tokens_in(usage.context))


def after_catching_up(usage: Usage, kind: str, world: World, ctx: Context) -> Usage:
    """A fresh session that follows a rest reads the ticket's notes, and the code again."""
    context = max(usage.context, 100 * resume_cost.FRESH_CONTEXT // CONTEXT_WINDOW)
    tokens = resume_cost.TOKENS_TO_CATCH_UP
    return _spend(usage, kind, context, tokens, world, ctx, uncached=resume_cost.FRESH_CONTEXT)


def tokens_in(percent: int) -> int:
    return CONTEXT_WINDOW * percent // 100


def _spend(
    usage: Usage,
    kind: str,
    context: int,
    tokens: int,
    world: World,
    ctx: Context,
    uncached: int = 0,
) -> Usage:
    price = round((tokens + UNCACHED * uncached) * world.settings.cost.dollars_per_million_tokens)
    charge(price, kind, world.settings, ctx)
    return Usage(context, usage.tokens + tokens + uncached, usage.microdollars + price)


def has_windows(settings: SimulationSettings) -> bool:
    return any(capacities(settings, kind) for kind in ("", *settings.usage_for))


def capacities(settings: SimulationSettings, kind: str) -> dict[str, int]:
    """In microdollars, of the windows that have a limit."""
    usage = settings.usage_for.get(kind, settings.usage)
    dollars = {"five-hour": usage.five_hour_dollars, "weekly": usage.weekly_dollars}
    return {name: max(round(each * MICRODOLLARS), 1) for name, each in dollars.items() if each}


def charge(price: int, kind: str, settings: SimulationSettings, ctx: Context) -> None:
    """Counts so many microdollars against each window, and tells of how full they are."""
    shown, limited_until = [], 0
    for name, capacity in capacities(settings, kind).items():
        used = _current(kind, name, capacity, ctx)
        spent = used.microdollars + price
        ctx.write(WINDOWS).put(key_of(kind, name), Used(name, spent, used.resets_at))
        shown.append(Window(name, min(100 * spent // capacity, 100), used.resets_at))
        if full := spent // capacity:
            limited_until = max(limited_until, used.resets_at + (full - 1) * LENGTHS[name])
    if shown:
        ctx.send(names.QUOTA, WindowsShown(kind, tuple(shown)))
    if limited_until:
        ctx.send(names.ASSISTANT, UsesUp(limited_until, kind=kind))


def key_of(kind: str, name: str) -> str:
    return f"{kind}/{name}"


def _current(kind: str, name: str, capacity: int, ctx: Context) -> Used:
    """Work that did not fit a window is done after its reset, so it counts against the next."""
    used = ctx.read(WINDOWS).get(key_of(kind, name)) or Used(name, 0, ctx.now)
    length = LENGTHS[name]
    if ctx.now < used.resets_at:
        return used
    resets = (ctx.now - used.resets_at) // length + 1
    left_over = used.microdollars - resets * capacity
    if left_over > 0:
        return Used(name, left_over, used.resets_at + resets * length)
    return Used(name, 0, ctx.now + length)
