"""The changes that may ease each limit, the most practical first."""

import json
from collections.abc import Iterator
from typing import NamedTuple

import attrs

from actors.base.names import ticket_id
from adapters.project.plans.model import Plan
from adapters.project.plans.simulation import UsageWindows
from adapters.sim.forecast.compare import with_setting
from adapters.sim.report.limits import Limit
from adapters.sim.twins.usage import has_windows
from adapters.views.shareable import may_be_shared

MORE_HOURS = 4


class Remedy(NamedTuple):
    words: str  # they follow "with"
    plan: Plan


def remedies(plan: Plan, limit: Limit) -> Iterator[Remedy]:
    match limit.cause:
        case "slots":
            yield _more_slots(plan, limit.on)
        case "verifies":
            verifies = 2 * plan.config.limits.verifies
            yield _setting(plan, "limits.verifies", verifies, ", if so many can run side by side")
        case "files" if plan.config.overlap.by == "files":
            yield _setting(plan, "overlap.by", "lines")
        case "conflicts" if lists := [path for path in limit.on if may_be_shared(path)]:
            paths = [*plan.config.landing.join, *lists]
            words = f"{', '.join(lists)} in landing.join, if tickets only add lines there"
            yield Remedy(words, with_setting(plan, "landing.join", paths))
        case "blockers":
            yield from _cut_chain(plan, limit.on)
        case "user":
            yield from _for_the_user(plan)
        case "usage" if has_windows(plan.simulation):
            own = {kind: _doubled(each) for kind, each in plan.simulation.usage_for.items()}
            larger = with_setting(plan, "simulation.usage", _doubled(plan.simulation.usage))
            yield Remedy("twice the usage limit", with_setting(larger, "simulation.usage_for", own))
        case "landing":
            yield from _for_the_lander(plan)


def _setting(plan: Plan, name: str, value: object, caveat: str = "") -> Remedy:
    words = f"{name} = {json.dumps(value, ensure_ascii=False)}{caveat}"
    return Remedy(words, with_setting(plan, name, value))


def _halved(plan: Plan, duration: str, words: str) -> Remedy:
    half = f"{getattr(plan.simulation.durations, duration) // 2 or 1}ms"
    return Remedy(words, with_setting(plan, f"simulation.durations.{duration}", half))


def _more_slots(plan: Plan, full: tuple[str, ...]) -> Remedy:
    limits = plan.config.limits
    if "limits.total_agents" not in full:
        return _setting(plan, "limits.agents", 2 * limits.agents)
    cap = _setting(plan, "limits.total_agents", 2 * limits.total_agents)
    if limits.agents * len(plan.milestones) > limits.total_agents:
        return cap
    both = _setting(cap.plan, "limits.agents", 2 * limits.agents)
    return Remedy(f"{cap.words} and {both.words}", both.plan)


def _doubled(usage: UsageWindows) -> dict[str, float]:
    return {key: 2 * getattr(usage, key) for key in usage.__struct_fields__}


def _cut_chain(plan: Plan, chain: tuple[str, ...]) -> Iterator[Remedy]:
    """In the middle, which leaves the two shortest halves."""
    tickets = {ticket_id(t.number): t for each in plan.milestones for t in each.tickets}
    links = [
        (tickets[key], blocker)
        for key in chain
        if key in tickets
        for blocker in tickets[key].blocked_by
        if ticket_id(blocker) in chain
    ]
    if not links:
        return
    later, blocker = links[len(links) // 2]
    freed = attrs.evolve(later, blocked_by=tuple(n for n in later.blocked_by if n != blocker))
    milestones = tuple(
        attrs.evolve(each, tickets=tuple(freed if t is later else t for t in each.tickets))
        for each in plan.milestones
    )
    words = f"#{later.number} no longer blocked by #{blocker}, if it can do without"
    yield Remedy(words, attrs.evolve(plan, milestones=milestones))


def _for_the_lander(plan: Plan) -> Iterator[Remedy]:
    """A train takes one verify however long it is. Only a pull request's update waits for CI."""
    landing, limits = plan.config.landing, plan.config.limits
    if landing.mode != "direct" and landing.update != "auto":
        yield _setting(plan, "landing.update", "auto")
    if limits.verifies == 1:
        yield _setting(plan, "limits.verifies", 2, ", if two can run side by side")
    yield _halved(plan, "verify", "a verify that takes half as long")
    yield _halved(plan, "ci", "CI that takes half as long")


def _for_the_user(plan: Plan) -> Iterator[Remedy]:
    config, user = plan.config, plan.simulation.user
    if config.approval.every_plan:
        yield _setting(plan, "approval.every_plan", False)
    if config.landing.mode == "pull-request" and config.landing.merged_by == "user":
        yield _setting(plan, "landing.merged_by", "huntaway")
    if user.hours + MORE_HOURS < 24:
        hour = (user.to_hour + MORE_HOURS) % 24
        longer = with_setting(plan, "simulation.user.to_hour", hour)
        yield Remedy(f"you answering until {hour}:00", longer)
    if user.hours < 24:
        always = with_setting(plan, "simulation.user", {"from_hour": 0, "to_hour": 24})
        yield Remedy("somebody answering at all hours", always)
    yield _halved(plan, "answer", "answers that come twice as soon")
