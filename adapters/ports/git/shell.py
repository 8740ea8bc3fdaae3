"""Runs the user's set-up, verify and check commands."""

import signal
from collections.abc import Iterable, Mapping
from pathlib import Path

import anyio
import attrs

from adapters.ports.git import locks
from adapters.ports.git.guard import CANNOT_START, SIGNALLED
from adapters.support import process
from adapters.support.text import span
from runtime import SECOND

OUTPUT_BYTES = 16 * 1024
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
    commands: Iterable[str],
    folder: Path,
    env: Mapping[str, str],
    limit: int,
    stamp: Path | None = None,
) -> FailedCommand | None:
    """Stops at the first that fails. `limit` is in milliseconds, for all of them together."""
    deadline = anyio.current_time() + limit / SECOND
    for command in commands:
        ran = await run(command, folder, env, max(0, deadline - anyio.current_time()), stamp)
        if ran.code != 0:
            return failure_of(command, ran, limit)
    return None


async def run(
    command: str, folder: Path, env: Mapping[str, str], seconds: float, stamp: Path | None = None
) -> process.Ran:
    with locks.guarded(stamp) as (guard, descriptors):
        return await process.run(
            [*guard, "/bin/sh", "-c", command],
            seconds=seconds,
            cwd=folder,
            env=env,
            keep=OUTPUT_BYTES,
            merge_output=True,
            pass_fds=descriptors,
        )


def failure_of(command: str, ran: process.Ran, limit: int) -> FailedCommand:
    cause = _outside_cause(ran.code, limit)
    cut = "[earlier output is left out]" if ran.is_cut else ""
    parts = (cut, ran.text.rstrip(), f"[{cause or f'exit code {ran.code}'}]")
    return FailedCommand(command, "\n".join(filter(None, parts)), outside=bool(cause))


def _outside_cause(code: int | None, limit: int) -> str:
    if code is None:
        return f"stopped at the time limit of {span(limit)}"
    if code in (_NOT_EXECUTABLE, CANNOT_START):
        return "a program could not start"
    number = -code if code < 0 else code - SIGNALLED
    return f"ended by signal {number}" if number in signal.valid_signals() else ""
