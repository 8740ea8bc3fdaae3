"""The daemon's end of its socket. No client can hold it up, or bring it down."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

import anyio
import msgspec
from anyio.abc import SocketStream
from anyio.streams.buffered import BufferedByteReceiveStream

from actors.base.words import UserWord
from adapters.daemon import api
from adapters.support.decoding import decode_json
from adapters.support.errors import SetupError, explain_os_error

CLIENTS_AT_ONCE = 64
TRANSFER_SECONDS = 10
HANDLE_SECONDS = 120

AnyRequest = api.AnyRequest[UserWord]
Handler = Callable[[AnyRequest], Awaitable[object]]

_RESTART = "if huntaway was upgraded, `huntaway down` and then `huntaway run`"

logger = logging.getLogger(__name__)


@asynccontextmanager
async def listening(path: Path, handle: Handler) -> AsyncIterator[None]:
    """Only for the holder of the lock, since it takes any socket at `path` for a stale one."""
    await anyio.Path(path).unlink(missing_ok=True)
    try:
        async with (
            await anyio.create_unix_listener(path, mode=0o600) as listener,
            anyio.create_task_group() as tasks,
        ):
            clients = anyio.Semaphore(CLIENTS_AT_ONCE)
            tasks.start_soon(listener.serve, partial(_serve, handle, clients))
            yield
            tasks.cancel_scope.cancel()
    finally:
        with anyio.CancelScope(shield=True):
            await anyio.Path(path).unlink(missing_ok=True)


async def _serve(handle: Handler, clients: anyio.Semaphore, stream: SocketStream) -> None:
    with suppress(anyio.BrokenResourceError, anyio.IncompleteRead, OSError):
        async with stream, clients:
            reply = await _reply(handle, stream)
            with anyio.move_on_after(TRANSFER_SECONDS):
                await stream.send(_line(reply))


async def _reply(handle: Handler, stream: SocketStream) -> api.Reply[object]:
    try:
        with anyio.fail_after(TRANSFER_SECONDS):
            line = await BufferedByteReceiveStream(stream).receive_until(b"\n", api.REQUEST_BYTES)
        request: AnyRequest = decode_json(line, AnyRequest)
    except anyio.DelimiterNotFound:
        return api.Reply(cause=f"the request is over {api.REQUEST_BYTES:,} bytes")
    except msgspec.DecodeError as error:
        return api.Reply(cause=f"the daemon cannot read the request: {error}", fix=_RESTART)
    return await _handled(handle, request)


async def _handled(handle: Handler, request: AnyRequest) -> api.Reply[object]:
    try:
        with anyio.move_on_after(HANDLE_SECONDS):
            return api.Reply(await handle(request))
    except SetupError as error:
        return api.Reply(cause=error.cause, fix=error.fix)
    except OSError as error:
        explained = explain_os_error(error)
        return api.Reply(cause=explained.cause, fix=explained.fix)
    except Exception as error:
        logger.exception("the request %s failed", type(request).__name__)  # it may hold a token
        return api.Reply(cause=f"a bug in huntaway: {error!r}", fix="report it, with daemon.log")
    cause = f"no outcome within {HANDLE_SECONDS} s; the request may still have its effect"
    return api.Reply(cause=cause, fix="look at `huntaway status` before you repeat it")


def _line(reply: api.Reply[object]) -> bytes:
    try:
        line = msgspec.json.encode(reply)
    except UnicodeEncodeError:
        line = msgspec.json.encode(api.Reply(cause="the reply holds a name that is not UTF-8"))
    if len(line) >= api.REPLY_BYTES:
        line = msgspec.json.encode(api.Reply(cause=f"the reply is over {api.REPLY_BYTES:,} bytes"))
    return line + b"\n"
