"""What a campaign came to. `huntaway simulate --explore --json` prints this as it is."""

from pathlib import Path

from msgspec import Struct

from adapters.sim.explore.campaign import Campaign
from adapters.sim.explore.failure import FailingCase, symptom
from adapters.sim.explore.sequence import replay
from adapters.sim.explore.shrink import shrink
from adapters.sim.explore.trial import Trial

MOST_SHRUNK = 5


class BrokenPromise(Struct, frozen=True):
    seed: int
    promise: str
    detail: str
    file: str | None = None
    sequence: tuple[str, ...] = ()


class CampaignSummary(Struct, frozen=True):
    seeds: int
    steps: int
    seconds: float
    reruns: int
    unrepeatable: list[int]
    failures: list[BrokenPromise]
    rules: dict[str, int]


def sum_up(campaign: Campaign, folder: Path) -> CampaignSummary:
    """Of the failures that share a symptom, the shortest is shrunk and saved in `folder`."""
    shortest: dict[str, FailingCase] = {}
    for failure in sorted(campaign.failures, key=lambda each: each.violation.step):
        shortest.setdefault(symptom(failure.violation), failure)
    saved = {each.case.seed: _save(each, folder) for each in [*shortest.values()][:MOST_SHRUNK]}
    failures = [
        saved.get(each.case.seed)
        or BrokenPromise(each.case.seed, each.violation.promise, each.violation.detail)
        for each in campaign.failures
    ]
    return CampaignSummary(
        campaign.seeds,
        campaign.steps,
        round(campaign.seconds, 3),
        campaign.reruns,
        campaign.unrepeatable,
        failures,
        campaign.rules,
    )


def _save(failure: FailingCase, folder: Path) -> BrokenPromise:
    small = shrink(failure)
    _, sequence = replay(Trial(small.case))
    violation, path = small.violation, small.save(folder)
    return BrokenPromise(
        small.case.seed, violation.promise, violation.detail, str(path), tuple(sequence)
    )
