"""The scenarios of which every interleaving is walked."""

from adapters.sim.explore.scenarios.handoff import handoff_in_flight, operator_handoff_in_flight
from adapters.sim.explore.scenarios.item import item_in_flight
from adapters.sim.explore.scenarios.stop import stop_in_flight
from adapters.sim.explore.scenarios.swap import relayed_swap
from runtime.walk import MAX_SECONDS, MAX_STATES, Scenario, Walked, walk
from runtime.walk_moves import Budget

_BUILDERS = {
    "stop": stop_in_flight,
    "item": item_in_flight,
    "handoff": handoff_in_flight,
    "swap": relayed_swap,
}
_TROUBLES = {"timer": Budget(timers=1), "fault": Budget(faults=1), "crash": Budget(crashes=1)}
_WALKS = {
    **{name: (build, Budget()) for name, build in _BUILDERS.items()},
    **{
        f"{name}-{trouble}": (build, budget)
        for name, build in _BUILDERS.items()
        for trouble, budget in _TROUBLES.items()
        if (name, trouble) != ("swap", "timer")  # it does not end within the limits of a walk
    },
    "operator-handoff": (operator_handoff_in_flight, Budget()),
}
QUICK = tuple(_BUILDERS)
SCENARIOS = tuple(_WALKS)


def scenario(name: str) -> Scenario:
    build, budget = _WALKS[name]
    return build(name, budget)


def walk_scenario(
    name: str, *, max_states: int = MAX_STATES, max_seconds: float = MAX_SECONDS
) -> Walked:
    return walk(scenario(name), max_states=max_states, max_seconds=max_seconds)
