"""Plans that are built so that one known thing limits them."""

from adapters.project.plans.model import Plan, PlannedMilestone, PlannedTicket
from adapters.sim.forecast.compare import with_setting

_CALM = dict.fromkeys(("question", "extra_file", "failed_verify", "finding", "conflict"), 0)


def plan_of(count, settings=(), *, files=lambda n: (f"f{n}.py",), blocked_by=lambda n: ()):
    tickets = tuple(
        PlannedTicket(n, f"T{n}", files=files(n), blocked_by=blocked_by(n))
        for n in range(1, count + 1)
    )
    plan = with_setting(Plan((PlannedMilestone("M1", tickets),)), "simulation.chances", _CALM)
    for name, value in dict(settings).items():
        plan = with_setting(plan, name, value)
    return plan


_ROOMY = {"limits.agents": 8}
BY_FILES = {"overlap.by": "files"}

FEW_SLOTS = plan_of(5, {"limits.agents": 1})
CAPPED = plan_of(5, _ROOMY | {"limits.total_agents": 1})
CHAIN = plan_of(4, _ROOMY, blocked_by=lambda n: (n - 1,) if n > 1 else ())
HOT_FILE = plan_of(4, _ROOMY | BY_FILES, files=lambda n: ("NEWS.md", f"f{n}.py"))
CLASHING = {"simulation.chances.conflict": 1, "simulation.durations.fix": "30m"}
CONFLICTS = plan_of(7, _ROOMY | CLASHING, files=lambda n: ("guide.md", f"f{n}.py"))
FEW_VERIFIES = plan_of(8, _ROOMY | {"limits.verifies": 1, "simulation.durations.verify": "20m"})
SHORT_DAY = plan_of(
    2,
    {
        "approval.every_plan": True,
        "simulation.user": {"from_hour": 9, "to_hour": 17, "start_hour": 5},
    },
)
MERGED_BY_HAND = plan_of(2, {"landing.mode": "pull-request", "simulation.durations.answer": "2h"})
SMALL_WINDOW = plan_of(5, {"limits.agents": 1, "simulation.usage.five_hour_dollars": 4})
_ONE_BY_ONE = {"landing": {"mode": "pull-request", "merged_by": "huntaway", "update": "always"}}
SLOW_LANDING = plan_of(
    6,
    _ROOMY
    | _ONE_BY_ONE
    | {"limits.verifies": 8, "simulation.durations": {"execute": "1m", "verify": "10m"}},
)
# Each ticket shares a file with the one before it, yet another is always ready for the slot.
BUSY_SLOT = plan_of(
    6, {"limits.agents": 1} | BY_FILES, files=lambda n: (f"f{n}.py", f"f{n + 1}.py")
)
LONE = plan_of(1)
