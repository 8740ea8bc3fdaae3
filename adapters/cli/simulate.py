"""`huntaway simulate`."""

import os
import sys
from itertools import combinations
from pathlib import Path

import click
from click.core import ParameterSource

from adapters.cli.errors import BadInputError
from adapters.cli.exploring import (
    SEEDS,
    replay_failure,
    report_campaign,
    require_writable,
    run_campaign,
    walk_scenarios,
)
from adapters.cli.plan_input import PlanInput
from adapters.cli.simulating import SEEDS_TO_COMPARE, choices_of, run_choices, run_once, run_seeds
from adapters.sim.faults import PROFILES

_PATH = click.Path(path_type=Path, readable=False)

_INPUTS = {"source", "from_git", "github", "seed", "agents"}
# What each way to simulate takes, besides --json.
_OPTIONS = {
    "explore": _INPUTS | {"seeds", "minutes", "jobs", "failures"},
    "failure": {"trace"},
    "exhaustive": {"scenarios"},
    "compare": _INPUTS | {"faults", "seeds", "jobs"},
    "seeds": _INPUTS | {"faults", "jobs"},
    "": _INPUTS | {"faults", "trace", "report"},
}
_NEEDS = {"scenarios": "--exhaustive", "jobs": "--seeds, --compare or --explore"}


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("source", metavar="[PLAN]", type=_PATH, required=False)
@click.option(
    "--from-git",
    type=(_PATH, str),
    metavar="REPO RANGE",
    help="Make a ticket of each first-parent commit that changes files.",
)
@click.option(
    "--github",
    type=(str, str),
    metavar="OWNER/REPO SLUG",
    help="Read the open issues of a milestone through gh. Nothing is written.",
)
@click.option(
    "--seed",
    type=click.IntRange(-(2**63), 2**63 - 1),
    metavar="N",
    default=0,
    help="The same seed gives the same run.  [default: 0]",
)
@click.option(
    "--agents",
    type=click.IntRange(1, 10_000),
    metavar="N",
    help="The limit for each milestone, in place of the plan's.",
)
@click.option(
    "--faults",
    type=click.Choice(list(PROFILES), case_sensitive=False),
    default="default",
    show_default=True,
    help="How much goes wrong.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, and no story.")
@click.option("--trace", type=_PATH, metavar="FILE", help="Write one JSON line for each step.")
@click.option("--report", type=_PATH, metavar="FILE", help="Write the timeline as one HTML page.")
@click.option(
    "--seeds",
    type=click.IntRange(1, 2**31),
    metavar="N",
    help="Run this many seeds, from --seed upwards, and sum them up.  "
    f"[default: {SEEDS_TO_COMPARE} to compare, {SEEDS} to explore]",
)
@click.option(
    "--compare",
    multiple=True,
    metavar="SETTING=A,B",
    help="Run the same seeds with each value, such as agents=1,2,3.",
)
@click.option("--explore", is_flag=True, help="Hunt for broken promises, from --seed upwards.")
@click.option(
    "--minutes",
    type=click.FloatRange(0, min_open=True),
    metavar="M",
    help="Explore for this long, in place of --seeds.",
)
@click.option(
    "--jobs",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="How many processes run the seeds.  [default: one for each core]",
)
@click.option(
    "--failures",
    type=_PATH,
    metavar="FOLDER",
    default="failures",
    show_default=True,
    help="Where shrunk failures are saved.",
)
@click.option("--replay", "failure", type=_PATH, metavar="FAILURE", help="Run a saved failure.")
@click.option("--exhaustive", is_flag=True, help="Walk every interleaving of small scenarios.")
@click.option(
    "--scenario", "scenarios", multiple=True, metavar="NAME", help="Walk this one, or `all`."
)
def simulate(
    source: Path | None,
    from_git: tuple[Path, str] | None,
    github: tuple[str, str] | None,
    seed: int,
    agents: int | None,
    faults: str,
    as_json: bool,
    trace: Path | None,
    report: Path | None,
    explore: bool,
    seeds: int | None,
    compare: tuple[str, ...],
    minutes: float | None,
    jobs: int | None,
    failures: Path,
    failure: Path | None,
    exhaustive: bool,
    scenarios: tuple[str, ...],
) -> None:
    """Run a plan in simulated time, and tell what happened.

    PLAN is a plan file or issues saved from gh. With none, a bundled example runs. The exit code
    is 0 if every promise held, 1 if one broke, and 2 for bad input.
    """
    _refuse_stray_options(click.get_current_context())
    given = PlanInput(source, from_git, github, agents)
    if exhaustive:
        held = walk_scenarios(scenarios, as_json)
    elif failure:
        _keep_apart(failure=failure, trace=trace)
        held = replay_failure(failure, trace, as_json)
    elif explore:
        if agents and not given.is_given:
            raise BadInputError("--agents needs a plan: with none, each seed draws its own limits")
        plan = given.read() if given.is_given else None
        require_writable(failures)
        campaign = run_campaign(plan, seed, seeds, minutes, jobs)
        held = report_campaign(campaign, failures, as_json)
    elif compare:
        setting, plans = choices_of(given.read(), compare, agents)
        numbers = range(seed, seed + (seeds or SEEDS_TO_COMPARE))
        held = run_choices(setting, plans, faults, numbers, jobs, as_json)
    elif seeds:
        held = run_seeds(given.read(), faults, range(seed, seed + seeds), jobs, as_json)
    else:
        plan = given.read()
        _keep_apart(plan=source, trace=trace, report=report)
        held = run_once(plan, faults, seed, trace, report, as_json)
    sys.exit(0 if held else 1)


def _refuse_stray_options(context: click.Context) -> None:
    spelling = {
        str(option.name): option.opts[0] if isinstance(option, click.Option) else "PLAN"
        for option in context.command.params
        if context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE
    }
    mode = next((name for name in _OPTIONS if name in spelling), "")
    for name, option in spelling.items():
        if name not in {mode, "as_json", *_OPTIONS[mode]}:
            needed = _NEEDS.get(name, "--explore")
            problem = f"does not go with {spelling[mode]}" if mode else f"needs {needed}"
            raise BadInputError(f"{option} {problem}")


def _keep_apart(**paths: Path | None) -> None:
    """Each after the first is written to, so it must be none of those before it."""
    given = [(what, path) for what, path in paths.items() if path]
    for (first, one), (second, other) in combinations(given, 2):
        both_exist = one.exists() and other.exists()
        if one.samefile(other) if both_exist else os.path.realpath(one) == os.path.realpath(other):
            raise BadInputError(f"{other}: the {second} would overwrite the {first}")
