"""The plain runs of `huntaway simulate`, of one seed or many. Each says whether all was well."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import asdict

from adapters.cli.errors import BadInputError
from adapters.cli.output import open_console, tracing
from adapters.cli.printing import echo_json
from adapters.forecast.compare import AGENTS, read_choices
from adapters.forecast.plans import files_unnamed, summarise
from adapters.forecast.printing_plans import print_comparison, print_forecast
from adapters.plans.model import Plan, PlanError
from adapters.report.outcome import run
from adapters.report.printing import print_story, print_summary
from adapters.report.story import Story
from adapters.sim.faults import PROFILES
from adapters.sim.simulation import Simulation
from adapters.timeline.simulated import reporting

SEEDS_TO_COMPARE = 20


def run_once(
    plan: Plan, faults: str, seed: int, trace: Path | None, report: Path | None, as_json: bool
) -> bool:
    simulation = Simulation.of(plan, PROFILES[faults], seed)
    story = Story(simulation.watch)
    with reporting(simulation, report, f"seed {seed}, {faults} faults"), tracing(simulation, trace):
        outcome = run(simulation, seed)
    if as_json:
        echo_json(outcome)
    else:
        console = open_console()
        print_story(console, story.events)
        print_summary(console, outcome, plan, faults)
    return not outcome.violations


def run_seeds(plan: Plan, faults: str, seeds: range, jobs: int | None, as_json: bool) -> bool:
    (summary,) = summarise([plan], PROFILES[faults], seeds, jobs)
    if as_json:
        echo_json({"tickets_without_files": files_unnamed(plan)} | asdict(summary))
    else:
        print_forecast(open_console(), summary, plan, faults)
    return not summary.broken


def choices_of(
    plan: Plan, compare: Sequence[str], agents: int | None
) -> tuple[str, dict[str, Plan]]:
    if len(compare) > 1:
        raise BadInputError("give --compare once: it varies one setting")
    try:
        setting, plans = read_choices(compare[0], plan)
    except PlanError as error:
        raise BadInputError(str(error)) from error
    if agents and setting == AGENTS:
        raise BadInputError("give either --agents or --compare agents, not both")
    return setting, plans


def run_choices(
    setting: str, plans: dict[str, Plan], faults: str, seeds: range, jobs: int | None, as_json: bool
) -> bool:
    choices = list(plans.values())
    summaries = dict(zip(plans, summarise(choices, PROFILES[faults], seeds, jobs), strict=True))
    if as_json:
        listed = [{"value": value} | asdict(summary) for value, summary in summaries.items()]
        unnamed = files_unnamed(choices[0])
        echo_json({"tickets_without_files": unnamed, "setting": setting, "choices": listed})
    else:
        print_comparison(open_console(), setting, summaries, choices[0], faults)
    return not any(summary.broken for summary in summaries.values())
