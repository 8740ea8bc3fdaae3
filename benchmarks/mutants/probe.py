"""Runs the explorer's seeds inside a copy of the project. It reads and prints JSON."""

import gc
import json
import resource
import signal
import sys
from typing import NoReturn

SECONDS_FOR_A_SEED = 30  # of CPU; the longest healthy one takes a tenth of that
MOST_MEMORY = 4 * 2**30


def baseline(seeds: list[int]) -> dict[int, str]:
    """The digest of each seed. `.coverage` says which lines it executed."""
    import coverage

    measuring = coverage.Coverage(include="actors/*", config_file=False)
    measuring.start()
    from adapters.sim.explore.campaign import try_seed

    digests = {}
    for seed in seeds:
        measuring.switch_context(str(seed))
        result = try_seed(seed)
        if result.violation:
            sys.exit(f"seed {seed} breaks a promise with no mutant: {result.violation.detail}")
        digests[seed] = result.digest
    measuring.stop()
    measuring.save()
    return digests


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
    given = json.load(sys.stdin)
    json.dump(baseline(given) if sys.argv[1] == "baseline" else explore(given), sys.stdout)
