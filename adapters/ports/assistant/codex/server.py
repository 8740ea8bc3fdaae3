"""An app-server as a child process, and JSON-RPC with it over a WebSocket."""

import math
import subprocess
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import anyio
import msgspec
from anyio.abc import ByteStream, Process
from wsproto import ConnectionType, WSConnection, events
from wsproto.utilities import LocalProtocolError

from adapters.ports.assistant.codex import file_names
from adapters.ports.assistant.codex.overrides import as_flags
from adapters.support.errors import SetupError

Json = dict[str, Any]

START_SECONDS = 60
CALL_SECONDS = 120  # the start of a thread waits for its MCP servers
POLL_SECONDS = 0.02
LOG_CHARACTERS = 2000
# The first SIGTERM waits for the turn to end, which an open approval never does.
SECONDS_AFTER_EACH_TERM = (0.1, 3)

_UPDATE = "`huntaway doctor` checks the version of Codex"


class RefusedError(SetupError):
    """The server has answered a call with an error."""


class Server:
    """`news` has its notifications and its own requests, in order. They end when it does."""

    def __init__(self, stream: ByteStream) -> None:
        self._stream = stream
        self._socket = WSConnection(ConnectionType.CLIENT)
        self._ids = count(1)
        self._waiting: dict[int, anyio.Event] = {}
        self._replies: dict[int, Json] = {}
        self._sending = anyio.Lock()
        self._accepted = anyio.Event()
        self._parts: list[str] = []
        # A bound here could keep back the reply for which the reader of the news waits.
        self.tell, self.news = anyio.create_memory_object_stream[Any](math.inf)

    async def open(self) -> None:
        await self._send(events.Request("localhost", "/"))
        await self._accepted.wait()
        client = {"name": "huntaway", "version": "1"}
        await self.call("initialize", clientInfo=client, capabilities={"experimentalApi": True})

    async def call(self, method: str, **params: object) -> Json:
        id_ = next(self._ids)
        self._waiting[id_] = replied = anyio.Event()
        await self._send_json({"id": id_, "method": method, "params": params})
        with anyio.move_on_after(CALL_SECONDS):
            await replied.wait()
        match self._replies.pop(id_, None):
            case {"result": dict(result)}:
                return result
            case {"error": {"message": said}}:
                raise RefusedError(f"Codex refused {method}: {said}")
        raise SetupError(f"Codex's server gave no answer to {method}", _UPDATE)

    async def answer(self, request: object, **result: object) -> None:
        await self._send_json({"id": request, "result": result})

    async def listen(self) -> None:
        with self.tell, suppress(anyio.BrokenResourceError):
            async for data in self._stream:
                self._socket.receive_data(data)
                for reply in list(self._take_events()):
                    await self._send(reply)
        for replied in (self._accepted, *self._waiting.values()):
            replied.set()

    def _take_events(self) -> Iterator[events.Event]:
        """Yields what the WebSocket must send in return."""
        for event in self._socket.events():
            match event:
                case events.AcceptConnection():
                    self._accepted.set()
                case events.Ping():
                    yield event.response()
                case events.TextMessage():
                    self._parts.append(event.data)
                    if event.message_finished:
                        self._take(msgspec.json.decode("".join(self._parts)))
                        self._parts.clear()

    def _take(self, message: Json) -> None:
        if "method" in message:
            self.tell.send_nowait(message)
        elif replied := self._waiting.pop(message["id"], None):
            self._replies[message["id"]] = message
            replied.set()

    async def _send_json(self, message: Json) -> None:
        await self._send(events.TextMessage(msgspec.json.encode(message).decode()))

    async def _send(self, event: events.Event) -> None:
        try:
            async with self._sending:
                await self._stream.send(self._socket.send(event))
        except (anyio.BrokenResourceError, LocalProtocolError) as error:
            raise SetupError("Codex's server has ended") from error


@asynccontextmanager
async def serving(folder: Path, cwd: str, config: Mapping[str, object]) -> AsyncIterator[Server]:
    """The server is in the caller's process group, so whatever kills a tab kills it too."""
    socket, log = folder / file_names.SERVER, folder / file_names.SERVER_LOG
    socket.unlink(missing_ok=True)
    command = [file_names.PROGRAM, "app-server", "--listen", f"unix://{socket}", *as_flags(config)]
    with log.open("wb") as output:
        process = await anyio.open_process(
            command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
    try:
        async with (
            await _connect(process, socket, log) as stream,
            anyio.create_task_group() as tasks,
        ):
            with (server := Server(stream)).news:
                tasks.start_soon(server.listen)
                await server.open()
                yield server
            tasks.cancel_scope.cancel()
    finally:
        await end(process)


async def end(child: Process) -> None:
    with anyio.CancelScope(shield=True), suppress(ProcessLookupError):
        for seconds in SECONDS_AFTER_EACH_TERM:
            if child.returncode is None:
                child.terminate()
                with anyio.move_on_after(seconds):
                    await child.wait()
        if child.returncode is None:
            child.kill()
        await child.aclose()


async def _connect(process: Process, socket: Path, log: Path) -> ByteStream:
    with anyio.move_on_after(START_SECONDS):
        while process.returncode is None:
            with suppress(OSError):
                return await anyio.connect_unix(socket)
            await anyio.sleep(POLL_SECONDS)
    said = (await anyio.Path(log).read_text(errors="replace"))[-LOG_CHARACTERS:].strip()
    raise SetupError(f"Codex's server did not start: {said}", _UPDATE)
