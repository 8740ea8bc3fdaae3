"""Runs the installed commands for the benchmarks that time whole processes."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from adapters.project.home import Home

HUNTAWAY = Path(sys.executable).with_name("huntaway")
HOOK = HUNTAWAY.with_name("huntaway-hook")


class Took(NamedTuple):
    """In seconds. On a loaded machine, only the CPU time means much."""

    wall: float
    cpu: float


def rounds_asked(description: str | None, default: int) -> int:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--rounds", type=int, default=default)
    rounds: int = parser.parse_args().rounds
    return rounds


@contextmanager
def scratch() -> Iterator[Path]:
    """From here on, all that a command keeps lies in this folder, and it finds no herdr."""
    with tempfile.TemporaryDirectory(prefix="hw-", dir="/tmp") as name:
        path = os.environ["PATH"]
        os.environ.clear()
        # As after an installation, no module is compiled a second time.
        os.environ.update(PATH=path, HOME=name, PYTHONPYCACHEPREFIX=f"{name}/bytecode")
        yield Path(name)


def new_home(folder: Path) -> Home:
    subprocess.run(["git", "init", "-q", folder], check=True)
    return Home.of(folder)


def run(home: Home, *command: str | Path, stdin: bytes = b"") -> Took:
    began, used = time.perf_counter(), _children_cpu()
    subprocess.run(command, cwd=home.repository, input=stdin, stdout=subprocess.DEVNULL, check=True)
    return Took(time.perf_counter() - began, _children_cpu() - used)


@contextmanager
def daemon(home: Home) -> Iterator[None]:
    """Enters once it serves."""
    command = [str(HUNTAWAY), "daemon"]
    with subprocess.Popen(command, cwd=home.repository, stderr=subprocess.PIPE) as process:
        try:
            if not process.stderr or b"daemon runs" not in (said := process.stderr.readline()):
                raise RuntimeError(f"the daemon did not start: {said!r}")
            yield
        finally:
            process.terminate()


def start_daemon(home: Home) -> Took:
    """The wall time is until it serves. The CPU time includes its stop."""
    began, used = time.perf_counter(), _children_cpu()
    with daemon(home):
        wall = time.perf_counter() - began
    return Took(wall, _children_cpu() - used)


def status(home: Home) -> Callable[[], Took]:
    return partial(run, home, HUNTAWAY, "status")


def best_of(rounds: int, sides: Mapping[str, Callable[[], Took]]) -> dict[str, Took]:
    """The sides take turns, after one round that fills the caches."""
    taken = [{name: side() for name, side in sides.items()} for _ in range(rounds + 1)][1:]
    return {
        name: Took(min(each[name].wall for each in taken), min(each[name].cpu for each in taken))
        for name in sides
    }


def print_row(name: str, took: Took, yardstick: Took, target: float | None = None) -> None:
    figures = (
        f"{own * 1000:7.1f} ms {kind} {own / other:5.2f}×"
        for own, other, kind in zip(took, yardstick, ("wall", "CPU"), strict=True)
    )
    print(f"{name:34}", *figures, f"target {target:g}×" if target else "", sep="  ")


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
