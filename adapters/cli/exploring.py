"""The bug hunts of `huntaway simulate`. Each says whether all was well."""

import math
import os
from pathlib import Path

from adapters.cli.errors import BadInputError
from adapters.cli.output import open_console, tracing
from adapters.cli.printing import echo_json
from adapters.explore.campaign import Campaign, seeds_for
from adapters.explore.failure import Failure
from adapters.explore.findings import sum_up
from adapters.explore.printing import (
    print_case,
    print_findings,
    print_sequence,
    print_walk,
    showing_progress,
)
from adapters.explore.sequence import replay
from adapters.explore.trial import Trial
from adapters.forecast.parallel import cores
from adapters.plans.model import Plan, PlanError

SEEDS = 200


def require_writable(folder: Path) -> None:
    """Before the campaign, whose findings would else be lost. It creates nothing."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if os.path.lexists(each))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise BadInputError(f"{folder}: cannot save failures: {nearest} is no folder to write in")


def run_campaign(
    plan: Plan | None, first: int, seeds: int | None, minutes: float | None, jobs: int | None
) -> Campaign:
    if minutes is None:
        seeds = seeds or SEEDS
    elif seeds:
        raise BadInputError("give either --seeds or --minutes, not both")
    elif math.isnan(minutes):
        raise BadInputError("--minutes needs a number")
    numbers = range(first, first + seeds) if seeds else seeds_for(60 * (minutes or 0), first)
    campaign, jobs = Campaign(plan), jobs or cores()
    try:
        with showing_progress(campaign, seeds) as update:
            campaign.run(numbers, min(jobs, seeds or jobs), update)
    except KeyboardInterrupt:
        if not campaign.failures:
            raise  # a campaign that was cut short must not pass
    return campaign


def report_campaign(campaign: Campaign, folder: Path, as_json: bool) -> bool:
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
    try:
        trial = Trial(Failure.load(path).case)
    except PlanError as error:
        raise BadInputError(str(error)) from error
    with tracing(trial.simulation, trace):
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


def walk_scenarios(names: tuple[str, ...], as_json: bool) -> bool:
    from adapters.explore.exhaustive import QUICK, SCENARIOS, walk_scenario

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
