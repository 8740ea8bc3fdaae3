"""The repo's twin goes by real changes where it knows them, and by chance elsewhere."""

import pytest

from actors.base import names
from actors.ports.repo import BuildTrain, CreateWorktree, Inspect, ReviewedChange
from adapters.project.plans.model import Plan
from adapters.project.plans.real_changes import FileEdit, Hunk, real_changes
from adapters.sim.twins.repo import CommitsByHand
from tests.standins.twins import Twins

ADDS, REWRITES, FAR_AWAY = Hunk(2, 0, 1), Hunk(2, 1, 1), Hunk(20, 1, 1)


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
@pytest.mark.parametrize(
    ("second", "join", "strays", "chance", "conflicts"),
    [
        (FAR_AWAY, (), (), 1, False),
        (ADDS, (), (), 0, True),
        (ADDS, ("f",), (), 1, False),
        (REWRITES, ("f",), (), 0, True),
        (FAR_AWAY, (), ("other",), 1, True),
        (FAR_AWAY, (), ("other",), 0, False),
    ],
)
async def test_a_train_leaves_out_what_conflicts(order, second, join, strays, chance, conflicts):
    known = real_changes([FileEdit("lines", "f", "f", (hunk,))] for hunk in (ADDS, second))
    ask, changes = Twins(Plan((), real_changes=tuple(known)), conflict=chance), []
    for ticket in order:
        made = await ask(CreateWorktree(ticket))
        await ask(CommitsByHand(ticket, ("f", *strays)), names.REPO)
        branch = await ask(Inspect(ticket, made.base))
        changes.append(ReviewedChange(ticket, branch.base, branch.head, "Change"))

    train = await ask(BuildTrain(tuple(changes), join))
    assert [each.ticket for each in train.left_out] == ([order[1]] if conflicts else [])
