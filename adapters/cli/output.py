"""Where a simulation's results go: the terminal, or a trace."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console

from adapters.cli.errors import BadInputError
from adapters.report.trace import Trace
from adapters.sim.simulation import Simulation


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """The reader has left, as `head` does. Rich's own exit code would mean a broken promise."""
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def open_console() -> Console:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    return _Console(markup=False, highlight=False, emoji=False)


@contextmanager
def tracing(simulation: Simulation, path: Path | None) -> Iterator[None]:
    if path is None:
        yield
        return
    try:
        with path.open("wb") as file:
            simulation.simulator.observers.append(Trace(file))
            yield
    except OSError as error:
        raise BadInputError(f"{path}: cannot write the trace: {error.strerror}") from error
