"""Runs other programs with a time limit and bounded output, and leaves none of them behind."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

import anyio
import attrs
from anyio.abc import ByteReceiveStream, Process

from adapters.support.errors import SetupError
from adapters.support.secrets import without_secrets

OUTPUT_BYTES = 64 * 1024 * 1024
GRACE_SECONDS = 2


@attrs.frozen
class Ran:
    code: int | None  # None if the time ran out; negative for a signal
    stdout: bytes
    stderr: bytes
    is_cut: bool = False  # only the end of a long output is kept

    @property
    def text(self) -> str:
        return as_text(self.stdout)

    @property
    def complaint(self) -> str:
        said = as_text(self.stderr or self.stdout).strip()
        return "it ran out of time" if self.code is None else said or f"exit code {self.code}"


@attrs.frozen
class Sweeper:
    """A program that ends its descendants by itself, within `seconds` of the signal `stop`."""

    stop: signal.Signals
    seconds: float


def as_text(output: bytes) -> str:
    """Another program may print anything, and a long output is cut at any byte."""
    return output.decode(errors="replace")


async def run(
    command: Sequence[str | Path],
    *,
    seconds: float,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    keep: int = OUTPUT_BYTES,
    merge_output: bool = False,
    log: IO[bytes] | None = None,
    pass_fds: Sequence[int] = (),
    sweeper: Sweeper | None = None,
) -> Ran:
    """Raises `SetupError` if the program cannot start. A cancel ends its whole process group.

    The group of a `sweeper` always ends with it. A `log` gets the output, in place of `Ran`.
    """
    try:
        process = await anyio.open_process(
            command,
            cwd=cwd,
            env=without_secrets(os.environ if env is None else env),
            stdout=log or subprocess.PIPE,
            stderr=log or (subprocess.STDOUT if merge_output else subprocess.PIPE),
            start_new_session=True,
            pass_fds=pass_fds,
        )
    except OSError as error:
        cause = f"cannot run {command[0]}: {error.strerror} ({error.filename})"
        raise SetupError(cause, "`huntaway doctor` checks each tool") from error
    except ValueError as error:  # no program can be given a NUL, or half of a character
        raise SetupError(f"cannot run {command[0]}: {error}", "correct the command") from error
    stdout, stderr, code = _Tail(keep), _Tail(keep), None
    async with process:
        try:
            with anyio.move_on_after(seconds):
                async with anyio.create_task_group() as pipes:
                    pipes.start_soon(_feed, process, stdin)
                    pipes.start_soon(stdout.read, process.stdout)
                    pipes.start_soon(stderr.read, process.stderr)
                    code = await process.wait()
                    # What it left running may hold the pipes open for ever.
                    pipes.cancel_scope.deadline = anyio.current_time() + GRACE_SECONDS
        finally:
            if sweeper and code is None:
                await _stop(process, sweeper)
            if sweeper or code is None or not (stdout.has_ended and stderr.has_ended):
                await _end_group(process)
    return Ran(code, bytes(stdout.data), bytes(stderr.data), stdout.is_cut)


@attrs.define
class _Tail:
    keep: int
    data: bytearray = attrs.Factory(bytearray)
    is_cut: bool = False
    has_ended: bool = False

    async def read(self, stream: ByteReceiveStream | None) -> None:
        if stream is not None:
            async for chunk in stream:
                self.data += chunk
                self.is_cut |= len(self.data) > self.keep
                del self.data[: -self.keep]
        self.has_ended = True


async def _feed(process: Process, content: bytes) -> None:
    if process.stdin is not None:
        with suppress(anyio.BrokenResourceError):
            async with process.stdin:
                await process.stdin.send(content)


async def _stop(process: Process, sweeper: Sweeper) -> None:
    with anyio.move_on_after(sweeper.seconds, shield=True), suppress(ProcessLookupError):
        process.send_signal(sweeper.stop)
        await process.wait()


async def _end_group(process: Process) -> None:
    """Asks first, so that git can take its lock files away."""
    with anyio.CancelScope(shield=True), suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGTERM)
        with anyio.move_on_after(GRACE_SECONDS):
            await process.wait()
        os.killpg(process.pid, signal.SIGKILL)
