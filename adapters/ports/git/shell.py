"""Runs the user's set-up, verify and check commands, and ends whatever they start."""

import os
import signal
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import attrs

from adapters.ports.git import guard, locks
from adapters.support import process
from adapters.support.text import span, uncoloured
from runtime import SECOND

OUTPUT_BYTES = 8 * 1024 * 1024  # of a set-up or a verify
CHECK_BYTES = 16 * 1024
_NOT_EXECUTABLE = 126
_MINIMAL = (
    "HOME",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "LOGNAME",
    "PATH",
    "SHELL",
    "TMPDIR",
    "TZ",
    "USER",
)


@attrs.frozen
class FailedCommand:
    command: str
    output: str
    outside: bool


def minimal_env(env: Mapping[str, str], names: Iterable[str]) -> dict[str, str]:
    return {name: env[name] for name in (*_MINIMAL, *names) if name in env}


async def run_in_order(
    commands: Sequence[str],
    folder: Path,
    env: Mapping[str, str],
    limit: int,
    stamp: Path | None = None,
) -> FailedCommand | None:
    """Stops at the first that fails. `limit` is in milliseconds, for all of them together.

    A server that one of them starts is there for the next.
    """
    if not commands:
        return None
    last, ran, _ = await _run(commands, folder, env, limit / SECOND, stamp, OUTPUT_BYTES)
    return None if ran.code == 0 else failure_of(last, ran, limit)


async def outputs_of(
    commands: Sequence[str], folder: Path, env: Mapping[str, str], limit: int
) -> list[str] | FailedCommand:
    """As `run_in_order`, but where all pass, it gives what is kept of the output of each."""
    last, ran, earlier = await _run(commands, folder, env, limit / SECOND, None, OUTPUT_BYTES)
    if ran.code != 0:
        return failure_of(last, ran, limit)
    parts = [b""] * len(commands) + [*earlier.split(guard.DIVIDER), ran.stdout]
    return [uncoloured(each.decode(errors="replace")) for each in parts[-len(commands) :]]


async def run(command: str, folder: Path, env: Mapping[str, str], seconds: float) -> process.Ran:
    _, ran, _ = await _run([command], folder, env, seconds, None, CHECK_BYTES)
    return ran


async def _run(
    commands: Sequence[str],
    folder: Path,
    env: Mapping[str, str],
    seconds: float,
    stamp: Path | None,
    keep: int,
) -> tuple[str, process.Ran, bytes]:
    """Gives the last command that began, its output alone, and that of those before it."""
    with locks.guarded(stamp) as (prefix, descriptors), tempfile.TemporaryFile() as progress:
        ran = await process.run(
            [*prefix, guard.SWEEP, str(progress.fileno()), *commands],
            seconds=seconds,
            cwd=folder,
            env=env,
            keep=keep,
            merge_output=True,
            pass_fds=(*descriptors, progress.fileno()),
            sweeper=process.Sweeper(guard.STOP, 3 * guard.GRACE_SECONDS),
        )
        begun = os.fstat(progress.fileno()).st_size
    earlier, divider, output = ran.stdout.rpartition(guard.DIVIDER)
    ran = attrs.evolve(ran, stdout=output, is_cut=ran.is_cut and not divider)
    return commands[max(0, begun - 1)], ran, earlier


def failure_of(command: str, ran: process.Ran, limit: int) -> FailedCommand:
    cause = _outside_cause(ran.code, limit)
    cut = "[earlier output is left out]" if ran.is_cut else ""
    parts = (cut, uncoloured(ran.text).rstrip(), f"[{cause or f'exit code {ran.code}'}]")
    return FailedCommand(command, "\n".join(filter(None, parts)), outside=bool(cause))


def _outside_cause(code: int | None, limit: int) -> str:
    if code is None:
        return f"stopped at the time limit of {span(limit)}"
    if code in (_NOT_EXECUTABLE, guard.CANNOT_START):
        return "a program could not start"
    number = -code if code < 0 else code - guard.SIGNALLED
    return f"ended by signal {number}" if number in signal.valid_signals() else ""
