import json
import os
import random
import subprocess
import sys

import pytest
from msgspec.structs import replace

from adapters.project.plans.examples import EXAMPLE
from adapters.project.plans.read import read_plan
from adapters.sim.explore.worlds import random_plan
from adapters.sim.simulation import Simulation
from adapters.sim.twins.faults import PROFILES
from runtime import snapshot
from runtime.chooser import Repeater
from tests.checkout import ROOT

SCRIPT = ROOT / "simulate.py"
HEAVY_WITHOUT_CRASHES = replace(PROFILES["heavy"], steps_between_crashes=0)


def digest_in_a_process(seed, hash_seed):
    command = [sys.executable, SCRIPT, "--json", "--faults", "heavy", "--seed", str(seed)]
    env = os.environ | {"PYTHONHASHSEED": str(hash_seed)}
    done = subprocess.run(command, env=env, capture_output=True, check=True)
    return json.loads(done.stdout)["digest"]


def test_one_seed_gives_one_digest_across_processes_and_hash_seeds():
    assert len({digest_in_a_process(7, hash_seed) for hash_seed in (0, 1, 12345)}) == 1


def test_other_seeds_give_other_digests():
    digests = set()
    for seed in (-1, 0, 1, 2):
        simulation = Simulation.of(read_plan(EXAMPLE), PROFILES["none"], seed)
        simulation.run()
        digests.add(simulation.simulator.digest)
    assert len(digests) == 4


@pytest.mark.parametrize("seed", range(6))
def test_saving_and_loading_at_random_steps_changes_nothing(seed):
    straight = Simulation.of(random_plan(seed), HEAVY_WITHOUT_CRASHES, seed)
    straight.run()

    reloaded = Simulation.of(random_plan(seed), HEAVY_WITHOUT_CRASHES, seed)
    draw, reloads = random.Random(seed), 0
    while reloaded.simulator.run(steps=draw.randint(1, 60)):
        reloaded.simulator.reload()
        reloads += 1

    assert reloads > 10
    assert reloaded.simulator.digest == straight.simulator.digest
    assert snapshot.save(reloaded.simulator.state) == snapshot.save(straight.simulator.state)


def test_recorded_choices_repeat_a_run():
    first = Simulation.of(read_plan(EXAMPLE), PROFILES["heavy"], 3)
    first.run()
    again = Simulation(first.plan, first.world, Repeater(first.simulator.chooser.choices))
    again.run()
    assert again.simulator.digest == first.simulator.digest
