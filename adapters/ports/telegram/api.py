"""Calls the Bot API. Each of its URLs holds the token, and none gets out of this module."""

import logging
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self, TypeVar
from urllib.parse import quote

import anyio
import httpx2
import msgspec

from actors.ports.chat import RATE_LIMITED
from adapters.ports.telegram import wire
from adapters.ports.telegram.account import Token
from adapters.ports.telegram.errors import InDoubtError, MovedError, TelegramError, refusal
from adapters.support.decoding import decode_json

CALL_SECONDS = 20
LONGEST_PAUSE_SECONDS = 20  # a rate limit that lasts longer is for the asker to wait out
REPLY_BYTES = 16 * 1024 * 1024
LOOPBACK = ("localhost", "127.0.0.1", "[::1]")

_CHECK_THE_WAY = "check the network, and telegram.api"
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, httpx2.InvalidURL)

T = TypeVar("T")


class BotApi:
    def __init__(self, token: Token, address: Callable[[], str]) -> None:
        self.token = token
        self._address = address
        self._resumes: dict[object, float] = {}  # after a rate limit, by chat or else by method
        unproxied = {f"all://{host}": None for host in LOOPBACK}
        timeout = httpx2.Timeout(None, connect=CALL_SECONDS / 2)
        self._client = httpx2.AsyncClient(timeout=timeout, mounts=unproxied)

    async def __aenter__(self) -> Self:
        logging.getLogger("httpx2").addFilter(self._is_fit_to_log)
        return self

    async def __aexit__(self, *_: object) -> None:
        with anyio.CancelScope(shield=True):
            await self._client.aclose()
        logging.getLogger("httpx2").removeFilter(self._is_fit_to_log)

    @property
    def is_on_this_machine(self) -> bool:
        return httpx2.URL(self._address()).host in (host.strip("[]") for host in LOOPBACK)

    async def call(self, method: str, result: type[T], /, **arguments: object) -> T:
        return await self._call(method, result, arguments, shield=False)

    async def create(self, method: str, result: type[T], /, **arguments: object) -> T:
        """Once the call is out, no cancel ends it: its reply alone can tell what it has made."""
        return await self._call(method, result, arguments, shield=True)

    async def download(self, path: str, most: int) -> bytes:
        """Stops reading once it has more than `most` bytes."""
        with self._explaining("a download"):
            url = self._url("file/bot", quote(path))
            async with self._client.stream("GET", url, timeout=CALL_SECONDS) as response:
                if response.status_code != 200:
                    raise refusal("a download", response.status_code, response.reason_phrase)
                return await _read(response, most)

    async def _call(
        self, method: str, result: type[T], arguments: dict[str, object], *, shield: bool
    ) -> T:
        given = {name: value for name, value in arguments.items() if value is not None}
        limited = given.get("chat_id", method)
        deadline = anyio.current_time() + LONGEST_PAUSE_SECONDS
        while True:
            await self._await_turn(limited, deadline)
            with anyio.CancelScope(shield=shield):
                status, body = await self._exchange(method, given)
            try:
                reply = decode_json(body, wire.Reply)
                if reply.ok:
                    return decode_json(bytes(reply.result), result)
            except msgspec.DecodeError:
                kind = TelegramError if 300 <= status < 500 else InDoubtError
                cause = f"the reply to {method} (HTTP {status}) is not that of a Bot API"
                raise kind(cause, _CHECK_THE_WAY, transient=True) from None
            if moved_to := reply.parameters.migrate_to_chat_id:
                raise MovedError(moved_to)
            if status != 429:
                raise refusal(method, status, self.token.hide(reply.description))
            self._resumes[limited] = anyio.current_time() + (reply.parameters.retry_after or 1)

    async def _await_turn(self, limited: object, deadline: float) -> None:
        while (resumes := self._resumes.get(limited, -math.inf)) > anyio.current_time():
            if resumes > deadline:
                seconds = math.ceil(resumes - anyio.current_time())
                cause = f"Telegram's rate limit is reached for another {seconds} s"
                raise TelegramError(cause, code=RATE_LIMITED, transient=True)
            await anyio.sleep_until(resumes)
        self._resumes.pop(limited, None)
        await anyio.lowlevel.checkpoint()

    async def _exchange(self, method: str, arguments: dict[str, object]) -> tuple[int, bytes]:
        held = arguments.get("timeout")  # a long poll is silent for so long
        seconds = CALL_SECONDS + (held if isinstance(held, int) else 0)
        with self._explaining(method), anyio.fail_after(seconds):
            url = self._url("bot", method)
            async with self._client.stream("POST", url, json=arguments) as response:
                return response.status_code, await _read(response, REPLY_BYTES)

    @contextmanager
    def _explaining(self, what: str) -> Iterator[None]:
        """The client's own errors are left behind, since they carry the URL."""
        try:
            yield
        except _NEVER_SENT as error:
            cause = f"cannot reach {self._address()}: {self._describe(error)}"
            raise TelegramError(cause, _CHECK_THE_WAY, transient=True) from None
        except (httpx2.HTTPError, TimeoutError) as error:
            raise InDoubtError(f"Telegram did not answer {what}: {self._describe(error)}") from None

    def _describe(self, error: Exception) -> str:
        return self.token.hide(str(error)) or type(error).__name__

    def _url(self, area: str, path: str) -> str:
        return f"{self._address().rstrip('/')}/{area}{self.token.bot}:{self.token.secret}/{path}"

    def _is_fit_to_log(self, record: logging.LogRecord) -> bool:
        return self.token.secret not in record.getMessage()


async def _read(response: httpx2.Response, most: int) -> bytes:
    body = bytearray()
    with anyio.CancelScope() as reading:
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > most:
                reading.cancel()  # a `break` would leave the client's generators unfinished
    return bytes(body)
