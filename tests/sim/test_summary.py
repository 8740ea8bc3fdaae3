"""The summary blames what held work up, and proposes only what is safe."""

import pytest
from rich.console import Console

from adapters.sim.forecast.remedies import remedies
from adapters.sim.report import outcome
from adapters.sim.report.limits import Limit
from adapters.sim.report.printing import print_summary
from adapters.sim.simulation import Simulation
from adapters.sim.twins.faults import Faults
from adapters.views.shareable import may_be_shared
from tests.sim.forecast import shapes


def summary_of(plan):
    console = Console(width=100)
    with console.capture() as captured:
        print_summary(console, outcome.run(Simulation.of(plan, Faults(), 1), 1), plan, "none")
    return captured.get()


def test_a_long_queue_is_blamed_and_not_the_files_of_those_in_it():
    settings = {
        "limits.agents": 8,
        "landing": {"mode": "pull-request", "merged_by": "huntaway", "update": "always"},
        "simulation.durations": {"execute": "1m", "verify": "10m"},
    }
    summary = summary_of(shapes.plan_of(8, settings, files=lambda n: (f"f{n % 7}.md",)))

    assert "The lander's queue held most work up" in summary
    assert 'landing.update = "auto"' in summary
    assert "f1.md" not in summary


def test_source_code_is_named_but_never_proposed_as_shareable():
    plan = shapes.plan_of(8, shapes.CLASHING, files=lambda n: ("src/core.py",))
    summary = summary_of(plan)

    assert "src/core.py" in summary
    assert "shareable" not in summary
    assert not list(remedies(plan, Limit("conflicts", 1, ("src/core.py",))))


@pytest.mark.parametrize("path", ["CHANGELOG.md", "NEWS", "docs", "a/b.rst"])
def test_prose_and_lists_may_be_shared(path):
    assert may_be_shared(path)


@pytest.mark.parametrize(
    "path",
    ["src", "src/**", "a/__init__.py", "CLAUDE.md", "CMakeLists.txt", ".github/workflows/ci.yml"],
)
def test_nothing_else_may_be(path):
    assert not may_be_shared(path)
