import attrs
import pytest

from actors.ports.forge import Protection
from adapters.project.plans.model import Plan, PlannedMilestone
from adapters.sim.forecast import advice
from adapters.sim.forecast.advice import advise
from adapters.sim.forecast.trials import run_trial
from adapters.sim.report.limits import Limit, on_average
from adapters.sim.report.outcome import run
from adapters.sim.simulation import Simulation
from adapters.sim.twins.faults import PROFILES, Faults
from adapters.ui.cli.preview import print_outlook
from tests.sim.forecast import shapes


@pytest.mark.parametrize(
    ("plan", "cause", "on", "change"),
    [
        (shapes.FEW_SLOTS, "slots", ("limits.agents",), "limits.agents = 2"),
        (shapes.CAPPED, "slots", ("limits.total_agents",), "limits.total_agents = 2"),
        (shapes.BUSY_SLOT, "slots", ("limits.agents",), "limits.agents = 2"),
        (shapes.CHAIN, "blockers", ("#1", "#2", "#3", "#4"), "#3 no longer blocked by #2"),
        (shapes.HOT_FILE, "files", ("NEWS.md",), 'overlap.by = "lines"'),
        (shapes.CONFLICTS, "conflicts", ("guide.md",), "guide.md in landing.join"),
        (shapes.FEW_VERIFIES, "verifies", ("limits.verifies",), "limits.verifies = 2"),
        (shapes.SHORT_DAY, "user", (), "approval.every_plan = false"),
        (shapes.MERGED_BY_HAND, "user", (), 'landing.merged_by = "huntaway"'),
        (shapes.SMALL_WINDOW, "usage", (), "twice the usage limit"),
        (shapes.SLOW_LANDING, "landing", (), 'landing.update = "auto"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_built_in_limit_is_found_and_easing_it_helps(monkeypatch, plan, cause, on, change):
    monkeypatch.setattr(advice, "MOST_SEEDS", 1)
    limits = run_trial(Simulation.of(plan, Faults(), 1), 1).limits
    advised = advise(plan)

    assert (limits[0].cause, limits[0].on) == (cause, on)
    assert sum(limit.share for limit in limits) == pytest.approx(1, abs=0.005)
    assert (advised.limit.cause, advised.change[: len(change)]) == (cause, change)
    assert advised.seconds_after < 0.8 * advised.seconds


def test_one_agent_leaves_all_but_the_last_ticket_to_the_slots():
    """The last one also has its landing and its CI, for which none holds a slot."""
    assert advise(shapes.FEW_SLOTS).limit.share == pytest.approx(3 / 4, abs=0.01)


def test_faults_and_restarts_do_not_hide_the_limit():
    simulation = Simulation.of(shapes.HOT_FILE, PROFILES["heavy"], 0)
    shares = {limit.cause: limit.share for limit in run_trial(simulation, 0).limits}

    assert shares["files"] > shares.get("slots", 0) + shares.get("blockers", 0) + shares["work"]


def test_a_change_that_does_not_help_is_not_advised():
    """Neither a second agent nor sharing the file frees anything alone."""
    settings = {"limits.agents": 1, "simulation.durations": {"verify": "1s", "ci": "1s"}}
    plan = shapes.plan_of(3, settings | shapes.BY_FILES, files=lambda _: ("NEWS.md",))
    advised = advise(plan)

    assert (advised.limit.cause, advised.change) == ("files", "")


def test_with_one_agent_a_hot_file_does_not_hide_the_slots():
    plan = shapes.plan_of(5, {"limits.agents": 1}, files=lambda n: ("NEWS.md" if n > 1 else "a",))
    limits = run_trial(Simulation.of(plan, Faults(), 1), 1).limits

    assert [limit.cause for limit in limits] == ["slots", "work"]


def test_a_share_is_averaged_over_all_runs_and_rare_names_are_dropped():
    usual, rare = Limit("files", 0.8, ("a",)), Limit("files", 0.4, ("a", "b"))

    assert on_average([[usual], [usual], [rare], [Limit("user", 1)]]) == (
        Limit("files", 0.5, ("a",)),
        Limit("user", 0.25),
    )


def outlook(plan, capsys):
    print_outlook(plan, Protection())
    return " ".join(capsys.readouterr().out.split())


def test_the_preview_names_the_bottleneck_and_a_change(capsys):
    said = outlook(shapes.HOT_FILE, capsys)

    assert "Bottleneck: a hot file (NEWS.md), for 75% of that time" in said
    assert 'min with overlap.by = "lines"' in said


def test_the_preview_takes_loose_tickets_with_blockers_elsewhere(capsys, monkeypatch):
    monkeypatch.setattr(advice, "MOST_TICKETS", 2)
    plan = shapes.plan_of(3, files=lambda _: (), blocked_by=lambda _: (99,))
    loose = attrs.evolve(plan.milestones[0], title="general")
    said = outlook(attrs.evolve(plan, milestones=(loose,)), capsys)

    assert "for the first 2 tickets" in said
    assert "No files are named in 3 of 3 tickets" in said


def test_the_preview_says_nothing_when_it_cannot_tell(capsys, monkeypatch):
    assert outlook(Plan((PlannedMilestone("M1", (), draft=True),)), capsys) == ""
    monkeypatch.setattr(advice, "MOST_STEPS", 100)
    assert outlook(shapes.HOT_FILE, capsys) == ""


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        (shapes.FEW_SLOTS, "slots"),
        (shapes.CHAIN, "blockers"),
        (shapes.HOT_FILE, "files"),
        (shapes.FEW_VERIFIES, "verifies"),
    ],
)
def test_no_run_ends_before_its_lower_bound_which_names_the_limit(plan, cause):
    outcome = run(Simulation.of(plan, Faults(), 1), 1)

    assert outcome.lower_bound.cause == cause
    assert 0.5 < outcome.lower_bound.seconds / outcome.milestones[0].seconds <= 1
