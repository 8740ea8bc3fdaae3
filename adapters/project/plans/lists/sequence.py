"""Makes blockers of a list whose order says what comes first."""

import graphlib
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence

import attrs

from adapters.project.plans.lists.model import ListedTask
from adapters.support.reading.place import Place

MAX_LINKS = 1_000_000

Waits = Mapping[int, Collection[int]]  # by position in the list


def in_steps(tasks: Iterable[tuple[int, set[Hashable]]]) -> list[list[int]]:
    """Each task comes with the batches that it may run in. Neighbours that share one are a step."""
    steps: list[list[int]] = []
    shared: set[Hashable] = set()
    for position, batches in tasks:
        if shared := shared & batches:
            steps[-1].append(position)
        else:
            steps.append([position])
            shared = batches
    return steps


def one_by_one(steps: Iterable[list[int]], first_after: Collection[int] = ()) -> Waits:
    waits: dict[int, Collection[int]] = {}
    for step in steps:
        waits |= dict.fromkeys(step, first_after)
        first_after = step
    return waits


def needed_first(count: int, stated: Waits) -> dict[int, int]:
    """The order of the work: a task that an earlier one says it needs moves up before that one.

    Each position gives that of the task in whose place it now stands.
    """
    order: dict[int, int] = {}
    for position in range(count):
        due, seen = [position], {position}
        while due:
            needed = (each for each in sorted(stated.get(due[-1], ())) if each not in order)
            if (other := next((each for each in needed if each not in seen), None)) is None:
                order.setdefault(due.pop(), position)
            else:
                seen.add(other)
                due.append(other)
    return order


def with_blockers(
    tasks: Sequence[ListedTask], all_waits: Sequence[Waits], awaited: Sequence[bool], place: Place
) -> tuple[ListedTask, ...]:
    """Each task waits for the nearest ones before it that are `awaited`, across all others."""
    if sum(len(others) for waits in all_waits for others in waits.values()) > MAX_LINKS:
        raise place.error(f"its order makes more blockers than the limit of {MAX_LINKS:,}")
    graph = {
        position: {other for waits in all_waits for other in waits.get(position, ())} - {position}
        for position in range(len(tasks))
    }
    try:
        order = list(graphlib.TopologicalSorter(graph).static_order())
    except graphlib.CycleError:
        nearest = graph  # `check_list` refuses it, and names the tasks
    else:
        nearest = _nearest(order, graph, awaited)
    return tuple(
        attrs.evolve(task, after=(*task.after, *sorted(nearest[position])))
        for position, task in enumerate(tasks)
    )


def _nearest(order: list[int], graph: Waits, awaited: Sequence[bool]) -> dict[int, set[int]]:
    nearest: dict[int, set[int]] = {}
    behind: dict[int, int] = {}  # all that each waits for, as a set of bits
    for position in order:
        direct: set[int] = set()
        for other in graph[position]:
            direct |= {other} if awaited[other] else nearest[other]
        implied = 0
        for other in direct:
            implied |= behind[other]
        nearest[position] = {other for other in direct if not implied >> other & 1}
        behind[position] = implied | sum(1 << other for other in nearest[position])
    return nearest
