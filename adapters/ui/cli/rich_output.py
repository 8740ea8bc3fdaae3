"""The terminal for Rich's tables. It stands apart because quick commands must not import Rich."""

import io
import os
import sys

from rich.console import Console


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """The reader has left, as `head` does. Rich's own exit code would mean a broken promise."""
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def open_console() -> Console:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    return _Console(markup=False, highlight=False, emoji=False)
