"""Asks the daemon, from a command."""

import socket
from typing import TypeVar

import msgspec

from adapters.daemon import api, exit_reason
from adapters.daemon.layout import Layout
from adapters.daemon.lock import await_release, stuck
from adapters.project.home import Home
from adapters.support.errors import SetupError

# Longer than the daemon gives itself for a request, so that its own words come first.
REPLY_SECONDS = 150
DYING_SECONDS = 3  # in which a daemon that has cut a request off leaves its last words

R = TypeVar("R")


class NotRunningError(SetupError):
    def __init__(self, home: Home) -> None:
        super().__init__(f"the daemon is not running for {home.repository}", "`huntaway run`")
        if words := exit_reason.read(home):
            self.add_note(words)


class CutOffError(NotRunningError):
    def __init__(self, home: Home) -> None:
        super().__init__(home)
        self.add_note("It ended before it replied, so the request may have had its effect.")


def call(home: Home, request: api.Request, kind: type[R], seconds: float = REPLY_SECONDS) -> R:
    """Raises `SetupError` for whatever the daemon declines, or cannot do."""
    line = _exchange(home, _encoded(request), seconds)
    try:
        reply = msgspec.json.decode(line, type=api.Reply[kind])  # type: ignore[valid-type]
    except msgspec.DecodeError as error:
        cause = f"the daemon's reply does not fit this release: {error}"
        raise SetupError(cause, "`huntaway down`, then `huntaway run`") from error
    if reply.result is None:
        raise SetupError(reply.cause, reply.fix)
    return reply.result


def say(home: Home, request: api.Request) -> str:
    return call(home, request, api.Said).text


def _encoded(request: api.Request) -> bytes:
    try:
        line = msgspec.json.encode(request) + b"\n"
    except UnicodeEncodeError:
        raise SetupError("an argument is not UTF-8", "give it as UTF-8 text") from None
    if len(line) > api.REQUEST_BYTES:
        raise SetupError(f"the request is over {api.REQUEST_BYTES:,} bytes", "shorten it")
    return line


def _exchange(home: Home, request: bytes, seconds: float) -> bytes:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(seconds)
        try:
            connection.connect(str(Layout(home).socket))
            connection.sendall(request)
            with connection.makefile("rb") as replies:
                line = replies.readline(api.REPLY_BYTES)
        except (FileNotFoundError, ConnectionRefusedError):
            raise NotRunningError(home) from None
        except ConnectionError:
            line = b""
        except (TimeoutError, BlockingIOError):
            raise stuck(home, "the daemon does not answer") from None
    if not line.endswith(b"\n"):
        await_release(home, DYING_SECONDS)
        raise CutOffError(home)
    return line
