"""`huntaway simulate`. Each way to simulate says whether all was well.

Each imports what only it needs, since a plain run is over in a second or two.
"""

import math
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource
from msgspec.structs import asdict

from adapters.project.plans.model import Plan
from adapters.sim.report.outcome import run
from adapters.sim.report.printing import print_story, print_summary
from adapters.sim.report.trace import Trace
from adapters.sim.simulation import Simulation
from adapters.sim.twins.faults import PROFILES
from adapters.support.reading.place import InputError
from adapters.ui.cli.errors import BadInputError
from adapters.ui.cli.plan_input import PlanInput
from adapters.ui.cli.printing import echo_json
from adapters.ui.cli.rich_output import open_console
from adapters.views.story import Story

if TYPE_CHECKING:
    from adapters.sim.explore.campaign import Campaign

_PATH = click.Path(path_type=Path, readable=False)

_INPUTS = {"source", "from_git", "github", "seed", "agents"}
# What each way to simulate takes, besides --json.
_OPTIONS = {
    "explore": _INPUTS | {"seeds", "minutes", "jobs", "failures", "fail_fast"},
    "failure": {"trace"},
    "exhaustive": {"scenarios"},
    "compare": _INPUTS | {"faults", "seeds", "jobs"},
    "seeds": _INPUTS | {"faults", "jobs"},
    "": _INPUTS | {"faults", "trace", "report"},
}
_NEEDS = {"scenarios": "--exhaustive", "jobs": "--seeds, --compare or --explore"}

SEEDS_TO_COMPARE = 20
SEEDS_TO_EXPLORE = 200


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
    f"[default: {SEEDS_TO_COMPARE} to compare, {SEEDS_TO_EXPLORE} to explore]",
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
@click.option("--fail-fast", is_flag=True, help="Stop exploring at the first failure.")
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
    fail_fast: bool,
    failure: Path | None,
    exhaustive: bool,
    scenarios: tuple[str, ...],
) -> None:
    """Run a plan or a task list in simulated time, and tell what happened.

    PLAN is a task list, a plan file or issues saved from gh. This repository's huntaway.toml
    applies to it. With none, a bundled example runs. The exit code is 0 if every promise held, 1 if
    one broke, and 2 for bad input.
    """
    _refuse_stray_options(click.get_current_context())
    given = PlanInput(source, from_git, github, agents)
    if exhaustive:
        held = _walk_scenarios(scenarios, as_json)
    elif failure:
        _keep_apart(failure=failure, trace=trace)
        held = replay_failure(failure, trace, as_json)
    elif explore:
        from adapters.sim.explore.campaign import Campaign

        if agents and not given.is_given:
            raise BadInputError("--agents needs a plan: with none, each seed draws its own limits")
        plan = given.read() if given.is_given else None
        _require_writable(failures)
        campaign = Campaign(plan, stops_at_a_failure=fail_fast)
        _run_campaign(campaign, seed, seeds, minutes, jobs)
        held = _report_campaign(campaign, failures, as_json)
    elif compare:
        setting, plans = _choices_of(given.read(), compare, agents)
        numbers = range(seed, seed + (seeds or SEEDS_TO_COMPARE))
        held = _run_choices(setting, plans, faults, numbers, jobs, as_json)
    elif seeds:
        held = _run_seeds(given.read(), faults, range(seed, seed + seeds), jobs, as_json)
    else:
        plan = given.read()
        _keep_apart(plan=source, trace=trace, report=report)
        held = _run_once(plan, faults, seed, trace, report, as_json)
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


def _run_once(
    plan: Plan, faults: str, seed: int, trace: Path | None, report: Path | None, as_json: bool
) -> bool:
    simulation = Simulation.of(plan, PROFILES[faults], seed)
    story = Story(simulation.watch)
    with ExitStack() as outputs:
        if report:
            from adapters.sim.report.timeline import reporting

            outputs.enter_context(reporting(simulation, report, f"seed {seed}, {faults} faults"))
        outputs.enter_context(_tracing(simulation, trace))
        outcome = run(simulation, seed)
    if as_json:
        echo_json(outcome)
    else:
        console = open_console()
        print_story(console, story.events)
        print_summary(console, outcome, plan, faults)
    return not outcome.violations


def _run_seeds(plan: Plan, faults: str, seeds: range, jobs: int | None, as_json: bool) -> bool:
    from adapters.sim.forecast.plans import files_unnamed, summarise
    from adapters.sim.forecast.printing_plans import print_forecast

    (summary,) = summarise([plan], PROFILES[faults], seeds, jobs)
    if as_json:
        echo_json({"tickets_without_files": files_unnamed(plan)} | asdict(summary))
    else:
        print_forecast(open_console(), summary, plan, faults)
    return not summary.broken


def _choices_of(
    plan: Plan, compare: Sequence[str], agents: int | None
) -> tuple[str, dict[str, Plan]]:
    from adapters.sim.forecast.compare import AGENTS, read_choices

    if len(compare) > 1:
        raise BadInputError("give --compare once: it varies one setting")
    try:
        setting, plans = read_choices(compare[0], plan)
    except InputError as error:
        raise BadInputError(str(error)) from error
    if agents and setting == AGENTS:
        raise BadInputError("give either --agents or --compare agents, not both")
    return setting, plans


def _run_choices(
    setting: str, plans: dict[str, Plan], faults: str, seeds: range, jobs: int | None, as_json: bool
) -> bool:
    from adapters.sim.forecast.plans import files_unnamed, summarise
    from adapters.sim.forecast.printing_plans import print_comparison

    choices = list(plans.values())
    summaries = dict(zip(plans, summarise(choices, PROFILES[faults], seeds, jobs), strict=True))
    if as_json:
        listed = [{"value": value} | asdict(summary) for value, summary in summaries.items()]
        unnamed = files_unnamed(choices[0])
        echo_json({"tickets_without_files": unnamed, "setting": setting, "choices": listed})
    else:
        print_comparison(open_console(), setting, summaries, choices[0], faults)
    return not any(summary.broken for summary in summaries.values())


def _require_writable(folder: Path) -> None:
    """Before the campaign, whose findings would else be lost. It creates nothing."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if os.path.lexists(each))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise BadInputError(f"{folder}: cannot save failures: {nearest} is no folder to write in")


def _run_campaign(
    campaign: "Campaign", first: int, seeds: int | None, minutes: float | None, jobs: int | None
) -> None:
    from adapters.sim.explore.campaign import seeds_for
    from adapters.sim.explore.printing import showing_progress
    from adapters.support.parallel import cores

    if minutes is None:
        seeds = seeds or SEEDS_TO_EXPLORE
    elif seeds:
        raise BadInputError("give either --seeds or --minutes, not both")
    elif math.isnan(minutes):
        raise BadInputError("--minutes needs a number")
    numbers = range(first, first + seeds) if seeds else seeds_for(60 * (minutes or 0), first)
    jobs = jobs or cores()
    try:
        with showing_progress(campaign, seeds) as update:
            campaign.run(numbers, min(jobs, seeds or jobs), update)
    except KeyboardInterrupt:
        if not campaign.failures:
            raise  # a campaign that was cut short must not pass


def _report_campaign(campaign: "Campaign", folder: Path, as_json: bool) -> bool:
    from adapters.sim.explore.findings import sum_up
    from adapters.sim.explore.printing import print_findings

    try:
        findings = sum_up(campaign, folder)
    except OSError as error:
        seed = campaign.failures[0].case.seed
        raise BadInputError(
            f"{folder}: cannot save the failure of seed {seed}: {error.strerror}"
        ) from error
    if as_json:
        echo_json(findings)
    else:
        print_findings(open_console(), findings)
    return not (findings.failures or findings.unrepeatable)


def replay_failure(path: Path, trace: Path | None, as_json: bool) -> bool:
    from adapters.sim.explore.failure import FailingCase
    from adapters.sim.explore.printing import print_case, print_sequence
    from adapters.sim.explore.sequence import replay
    from adapters.sim.explore.trial import Trial

    try:
        trial = Trial(FailingCase.load(path).case)
    except InputError as error:
        raise BadInputError(str(error)) from error
    with _tracing(trial.simulation, trace):
        violation, sequence = replay(trial)
    if as_json:
        broken = [{"promise": violation.promise, "detail": violation.detail}] if violation else []
        echo_json({"steps": trial.steps, "violations": broken, "sequence": sequence})
        return violation is None
    console = open_console()
    print_case(console, trial.case)
    if violation:
        print_sequence(console, sequence, violation.promise, violation.detail)
    else:
        console.print(f"Every promise held for {trial.steps:,} steps.", style="green")
    return violation is None


def _walk_scenarios(names: tuple[str, ...], as_json: bool) -> bool:
    from adapters.sim.explore.exhaustive import QUICK, SCENARIOS, walk_scenario
    from adapters.sim.explore.printing import print_walk

    if unknown := [name for name in names if name not in (*SCENARIOS, "all")]:
        raise BadInputError(f"there is no scenario {unknown[0]!r}: give {', '.join(SCENARIOS)}")
    walks = []
    for name in SCENARIOS if "all" in names else names or QUICK:
        walks.append(walk_scenario(name))
        if not as_json:
            print_walk(open_console(), walks[-1])
    if as_json:
        echo_json({"scenarios": walks})
    return all(walk.finished and not walk.failures for walk in walks)


@contextmanager
def _tracing(simulation: Simulation, path: Path | None) -> Iterator[None]:
    if path is None:
        yield
        return
    try:
        with path.open("wb") as file:
            simulation.simulator.observers.append(Trace(file))
            yield
    except OSError as error:
        raise BadInputError(f"{path}: cannot write the trace: {error.strerror}") from error
