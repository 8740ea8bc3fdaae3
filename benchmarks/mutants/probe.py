"""Runs the explorer's seeds, or the protocol tests, in a copy of the project. It speaks JSON."""

import gc
import json
import resource
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from types import ModuleType
from typing import NoReturn

SECONDS_FOR_A_SEED = 30  # of CPU; the longest healthy one takes a tenth of that
MOST_MEMORY = 4 * 2**30


@contextmanager
def _tracing(file: str) -> Iterator[Callable[[str], object]]:
    """Gives the call that names whatever executes from then on."""
    import coverage

    measuring = coverage.Coverage(file, include="actors/*", config_file=False)
    with measuring.collect():
        yield measuring.switch_context
    measuring.save()


def trace_seeds(file: str, seeds: int) -> dict[int, str]:
    """Gives the digest of each seed."""
    digests = {}
    with _tracing(file) as begin:
        from adapters.sim.explore.campaign import try_seed

        for seed in range(seeds):
            begin(str(seed))
            result = try_seed(seed)
            if result.violation:
                sys.exit(f"seed {seed} breaks a promise with no mutant: {result.violation.detail}")
            digests[seed] = result.digest
    return digests


def trace_tests(file: str) -> None:
    import pytest

    with _tracing(file) as begin, redirect_stdout(sys.stderr):
        naming = ModuleType("naming")
        vars(naming)["pytest_runtest_setup"] = lambda item: begin(item.nodeid)
        if pytest.main(["--quiet", "tests/protocol"], plugins=[naming]):
            sys.exit("The protocol tests fail with no mutant.")


def explore(digests: dict[str, str]) -> tuple[str, str]:
    """The verdict on the mutant that is in place, and its evidence."""
    try:
        from adapters.sim.explore.campaign import try_seed
    except Exception as error:
        return "unloadable", repr(error)
    resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    signal.signal(signal.SIGPROF, _time_out)
    changed = 0
    for seed, digest in digests.items():
        signal.setitimer(signal.ITIMER_PROF, SECONDS_FOR_A_SEED)
        try:
            result = try_seed(int(seed))
        except Exception as error:
            return "explorer", f"seed {seed}: {error!r}"
        if broken := result.violation:
            return "explorer", f"seed {seed}: {broken.promise}: {broken.detail[:200]}"
        changed += result.digest != digest
    return "missed" if changed else "same", f"{changed} of {len(digests)} seeds changed"


def _time_out(*_: object) -> NoReturn:
    raise TimeoutError("a handler never returns")


if __name__ == "__main__":
    gc.set_threshold(50_000)
    jobs: dict[str, Callable[..., object]] = {
        "trace-seeds": trace_seeds,
        "trace-tests": trace_tests,
        "explore": explore,
    }
    json.dump(jobs[sys.argv[1]](*json.load(sys.stdin)), sys.stdout)
