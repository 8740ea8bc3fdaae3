"""Small random plans in which tickets get in each other's way."""

import random
from typing import Literal, get_args

import attrs
from msgspec.structs import replace

from actors.base.config import (
    ApprovalSettings,
    Budget,
    CloseSettings,
    Config,
    HandoffSettings,
    Landing,
    Limits,
    Overlap,
    SessionRole,
    Sessions,
    Waits,
)
from actors.ports.forge import METHODS, Protection
from adapters.project.plans.model import Plan, PlannedMilestone, PlannedTicket, Priority
from adapters.project.plans.simulation import Chances, Durations, SimulationSettings
from adapters.sim.twins.pulls import Protect
from runtime import MINUTE, SECOND

FILES = ["a.py", "b.py", "c.py", "d.py", "src", "src/e.py", "src/*.py", "README.md"]
_UPDATES: list[Literal["auto", "always", "on-overlap"]] = ["auto", "auto", "always", "on-overlap"]
_METHODS: list[Literal["auto", "squash", "merge", "rebase"]] = ["auto", "squash", "merge", "rebase"]
_OVERLAPS: list[Literal["lines", "files"]] = ["lines", "files"]
_KIND_LISTS = [("claude",), ("codex",), ("claude", "codex"), ("codex", "claude")]
PRIORITIES: list[Priority] = ["high", "none", "none", "low"]
BUDGETS = [Budget(tokens=5_000_000), Budget(dollars=30.0)]  # a ticket or two


def random_plan(seed: int, *, holds: bool = False) -> Plan:
    draw = random.Random(seed)
    titles = draw.sample(["M1", "M2", "M3", "Docs"], draw.randint(1, 3))
    drafted = draw.choice([None, None, *titles])
    homes = [*titles, *draw.choices(titles, k=draw.randint(1, 7))]
    draw.shuffle(homes)
    tickets = []
    for number, home in enumerate(homes, 1):
        # An issue that is still to be drafted can block only its own milestone's.
        earlier = [n for n in range(1, number) if homes[n - 1] != drafted or home == drafted]
        tickets.append(
            PlannedTicket(
                number,
                f"Ticket {number}",
                files=tuple(draw.sample(FILES, draw.randint(0, 3))),
                blocked_by=tuple(
                    draw.sample(earlier, min(len(earlier), draw.choice([0, 0, 1, 1, 2])))
                ),
                on_hold=holds and draw.random() < 0.15,
                priority=draw.choice(PRIORITIES),
            )
        )
    milestones = tuple(
        PlannedMilestone(
            title,
            tuple(ticket for ticket, home in zip(tickets, homes, strict=True) if home == title),
            draft=title == drafted,
        )
        for title in titles
    )
    limits = Limits(
        agents=draw.randint(1, 4),
        total_agents=draw.choice([0, 0, 2, 3]),
        review_loops=draw.choice([1, 5]),
        rounds=draw.choice([0, 3]),
    )
    approval = ApprovalSettings(every_plan=draw.random() < 0.2)
    chances = Chances(0.3, 0.4, 0.25, 0.35, 0.3, 0.5, follow_up=draw.choice([0.0, 0.4]))
    landing = Landing(draw.choice(["direct", "pull-request"]), draw.choice(["user", "huntaway"]))
    config = Config(limits=limits, approval=approval, landing=landing)
    return Plan(milestones, config, SimulationSettings(chances=chances))


def quick_world(seed: int) -> Plan:
    """A random plan with the optional sessions. It polls seldom, or polls would be most steps."""
    plan, draw = random_plan(seed, holds=True), random.Random(f"waits {seed}")
    waits = Waits(
        landing=draw.choice([10, 60]) * MINUTE,
        poll=10 * MINUTE,
        sync=30 * MINUTE,
        turn=draw.choice([30, 120]) * MINUTE,
        rest=random.Random(f"rest {seed}").choice([5 * SECOND, MINUTE, 20 * MINUTE]),
    )
    sessions = Sessions(
        operator=draw.random() < 0.2,
        orchestrator=draw.random() < 0.3,
        instructions=draw.choice([(), ("README.md",)]),
        kinds=_kinds(random.Random(f"kinds {seed}")),
    )
    handoff = HandoffSettings(after=draw.choice([2, 4, 30, 30]))
    close = CloseSettings(tuple(each.slug for each in plan.milestones if draw.random() < 0.1))
    budget = draw.choice(BUDGETS) if draw.random() < 0.15 else Budget()
    limits = replace(
        plan.config.limits, verifies=draw.randint(1, 2), waiting=draw.choice([1, 2, 20])
    )
    config = replace(plan.config, waits=waits, sessions=sessions, handoff=handoff, close=close)
    landing = replace(config.landing, update=draw.choice(_UPDATES), method=draw.choice(_METHODS))
    landing = replace(landing, join=draw.choice([landing.join, ("README.md", "a.py")]))
    config = replace(config, budget=budget, limits=limits, landing=landing)
    approval = replace(
        config.approval,
        every_change=draw.random() < 0.15,
        guard=draw.random() < 0.9,
        guarded=draw.choice([(), (), ("b.py", "src")]),
    )
    config = replace(config, approval=approval)
    # Trains grow long only behind a slow verify.
    durations = Durations(verify=draw.choice([2, 2, 12]) * MINUTE)
    simulation = replace(plan.simulation, durations=durations)
    # Where no file sets an order, conflicts first show in a train.
    config = replace(
        config,
        overlap=Overlap(
            shareable=draw.choice([(), (), (), tuple(FILES)]),
            by=draw.choice(_OVERLAPS),
            exclusive=draw.choice([(), ("a.py", "src")]),
        ),
    )
    return attrs.evolve(plan, config=config, simulation=simulation)


def _kinds(draw: random.Random) -> dict[SessionRole, tuple[str, ...]]:
    """Half of the worlds have only the default kind."""
    roles = get_args(SessionRole) if draw.random() < 0.5 else ()
    return {role: draw.choice(_KIND_LISTS) for role in roles}


def with_protection(plan: Plan, seed: int) -> tuple[Plan, Protect | None]:
    """Some bases are protected, and the config then leaves the way of landing to that."""
    draw = random.Random(f"protection {seed}")
    if draw.random() >= 0.2:
        return plan, None
    rules = Protection(
        pull_request=True,
        methods=draw.choice([METHODS, ("merge",)]),
        reviews=draw.randint(0, 1),
        strict=draw.random() < 0.4,
        queue=draw.random() < 0.4,
    )
    if draw.random() < 0.25:
        rules = Protection(pull_request=True, from_fork=True, read_only=True)
    landing = replace(plan.config.landing, mode="auto", method="auto")
    protect = Protect(rules, approves_after=20 * MINUTE, ejections=draw.randint(0, 2))
    return attrs.evolve(plan, config=replace(plan.config, landing=landing)), protect


def without_ticket(plan: Plan, number: int) -> Plan:
    milestones = []
    for milestone in plan.milestones:
        tickets = tuple(
            attrs.evolve(ticket, blocked_by=tuple(n for n in ticket.blocked_by if n != number))
            for ticket in milestone.tickets
            if ticket.number != number
        )
        if tickets:
            milestones.append(attrs.evolve(milestone, tickets=tickets))
    return attrs.evolve(plan, milestones=tuple(milestones))
