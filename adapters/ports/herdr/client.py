"""herdr's socket API: one JSON line each way, on a connection of its own."""

import os
import socket as sockets
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio
import msgspec

from adapters.support.decoding import decode_json

OLDEST_PROTOCOL = 20
CALL_SECONDS = 10.0
REPLY_BYTES = 16 * 1024 * 1024
CHUNK_BYTES = 64 * 1024
QUEUE_POLL_SECONDS = 0.05

# Codes of our own, beside herdr's.
UNREACHABLE = "server_not_running"  # nothing was sent
NO_REPLY = "no_reply"  # the request may have had its effect
TOO_OLD = "protocol_too_old"

OUTAGES = (UNREACHABLE, NO_REPLY, "server_unavailable")


class HerdrError(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class _Refusal(msgspec.Struct):
    code: str
    message: str = ""


class _Reply(msgspec.Struct):
    result: dict[str, Any] = {}
    error: _Refusal | None = None


def config_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "herdr"


def socket_path(configured: str) -> Path:
    """The configured socket, or else the one that the `herdr` command would use."""
    if chosen := configured or os.environ.get("HERDR_SOCKET_PATH"):
        return Path(chosen).expanduser()
    folder = config_folder()
    if (session := os.environ.get("HERDR_SESSION")) and session != "default":
        folder = folder / "sessions" / session
    return folder / "herdr.sock"


async def call(
    socket: Path, method: str, params: Mapping[str, object], *, seconds: float = CALL_SECONDS
) -> dict[str, Any]:
    """Gives the result, or raises `HerdrError`."""
    line = msgspec.json.encode({"id": "huntaway", "method": method, "params": params}) + b"\n"
    await anyio.lowlevel.checkpoint()
    with sockets.socket(sockets.AF_UNIX) as connection:
        try:
            with anyio.fail_after(seconds):
                await _connect(connection, socket)
        except OSError as error:
            cause = f"herdr does not answer at {socket}: {error.strerror or error}"
            fix = "start herdr, or set tools.herdr_socket in huntaway.toml"
            raise HerdrError(UNREACHABLE, f"{cause}\nFix: {fix}") from error
        try:
            with anyio.fail_after(seconds):
                reply = decode_json(await _exchange(connection, line), _Reply)
        except (OSError, anyio.DelimiterNotFound, msgspec.DecodeError) as error:
            cause = f"herdr at {socket} gave no usable reply to {method}{_flaw(error)}"
            raise HerdrError(NO_REPLY, f"{cause}\nFix: if this lasts, restart herdr") from error
    if reply.error:
        raise HerdrError(reply.error.code, f"herdr refused {method}: {reply.error.message}")
    return reply.result


def _flaw(error: Exception) -> str:
    if isinstance(error, anyio.DelimiterNotFound):
        return f": it is over {REPLY_BYTES:,} bytes"
    return f": {error}" if isinstance(error, msgspec.DecodeError) else ""


async def _connect(connection: sockets.socket, path: Path) -> None:
    """It yields only if it must: herdr sleeps for 100 ms on a connection that it finds empty."""
    connection.setblocking(False)
    while True:
        with suppress(BlockingIOError):  # its queue is full
            return connection.connect(os.fspath(path))
        await anyio.sleep(QUEUE_POLL_SECONDS)


async def _exchange(connection: sockets.socket, line: bytes) -> bytes:
    while line := line[connection.send(line) :]:
        await anyio.wait_writable(connection)
    answer = bytearray()
    while len(answer) <= REPLY_BYTES:
        await anyio.wait_readable(connection)
        if not (chunk := connection.recv(CHUNK_BYTES)):
            raise ConnectionResetError
        last, end, _ = chunk.partition(b"\n")
        answer += last
        if end:
            return bytes(answer)
    raise anyio.DelimiterNotFound(REPLY_BYTES)


async def check_version(socket: Path) -> str:
    """Gives the server's version, or raises `HerdrError` if it is too old."""
    pong = await call(socket, "ping", {})
    version, protocol = str(pong.get("version")), pong.get("protocol", 0)
    if not isinstance(protocol, int) or protocol < OLDEST_PROTOCOL:
        cause = f"herdr {version} speaks protocol {protocol}, and huntaway needs {OLDEST_PROTOCOL}"
        fix = "update herdr to 0.8.2 or later, and restart its server"
        raise HerdrError(TOO_OLD, f"{cause}\nFix: {fix}")
    return version
