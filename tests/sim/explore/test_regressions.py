"""Each file once broke a promise."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from adapters.sim.explore.failure import FailingCase
from adapters.sim.explore.sequence import replay
from adapters.sim.explore.trial import Trial

FILES = sorted(Path(__file__).with_name("regressions").glob("*.json"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_saved_failure_no_longer_happens(path):
    recorded = FailingCase.load(path).case
    # Recorded choices drift as the protocol changes, so its world also runs with fresh ones.
    fresh = (replace(recorded, seed=seed, choices=None) for seed in range(3))

    for case in (recorded, *fresh):
        violation, sequence = replay(Trial(case))
        assert violation is None, "\n".join(sequence)
