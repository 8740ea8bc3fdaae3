"""One campaign of the explorer on one core and on two, by the wall clock. Run it when idle."""

import argparse
import time
from functools import partial

from adapters.sim.explore.campaign import Campaign
from benchmarks.measuring import best_of, print_versions


def seconds_to_explore(seeds: int, jobs: int) -> float:
    """The start of the workers counts, and so do the runs that are repeated as a check."""
    began = time.perf_counter()
    Campaign().run(range(seeds), jobs)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    explore = partial(seconds_to_explore, options.seeds)
    best = best_of(options.rounds, {"1 core": partial(explore, 1), "2 cores": partial(explore, 2)})
    print_versions()
    for name, seconds in best.items():
        print(f"{name:8} {options.seeds / seconds:6.1f} seeds/s  {best['1 core'] / seconds:.2f}×")


if __name__ == "__main__":
    main()
