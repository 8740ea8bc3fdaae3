"""Makes a keyed write happen once, wherever the daemon is killed."""

import hashlib
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TypeVar

import anyio
import attrs
import msgspec

from adapters.ports.github.shared.api import Api
from adapters.ports.github.shared.errors import GitHubError
from adapters.project.home import Home
from adapters.support.durable import load_json, save_json
from adapters.support.file_lock import try_lock

T = TypeVar("T")

_LOCK_POLL_SECONDS = 0.05


class Note(msgspec.Struct):
    """What is on disk before a write leaves."""

    sent: float | None = None  # when an attempt left that may have had its effect
    newest_issue: int | None = None  # before the first attempt; the search for it stops there
    attempts: dict[int, int] | None = None  # of each workflow run that is to be run again
    is_done: bool = False


@attrs.define
class Write:
    api: Api
    mark: str  # hidden in the text that is written
    note: Note
    _path: Path

    def save(self) -> None:
        save_json(self._path, self.note)

    async def once(
        self, look: Callable[[], Awaitable[T | None]], act: Callable[[], Awaitable[T]]
    ) -> T:
        api, earlier = self.api, self.note.sent
        api.may_have_written |= earlier is not None
        settle = api.connection.throttle.pace.settle
        unsettled = 0 if earlier is None else min(earlier + settle - time.time(), settle)
        found = await look()
        if found is None and unsettled > 0:
            await anyio.sleep(unsettled)
            found = await look()
        if found is not None:
            return found
        api.may_have_written = False
        await api.connection.throttle.wait(api.deadline, to_write=True)
        self.note.sent = time.time()
        self.save()
        try:
            return await act()
        except GitHubError:
            self.note.sent = time.time() if api.may_have_written else None
            self.save()
            raise


class Writes:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._queue = anyio.Lock()

    @asynccontextmanager
    async def turn(self, api: Api) -> AsyncIterator[None]:
        """One writer at a time. A gh that outlives its daemon holds the lock until it has ended."""
        async with self._queue:
            with (self._home.folder("github") / "lock").open("a") as lock:
                while not try_lock(lock.fileno()):  # noqa: ASYNC110 - a file lock has no event
                    await anyio.sleep(_LOCK_POLL_SECONDS)
                api.write_lock = (lock.fileno(),)
                yield

    def keyed(self, api: Api, key: str) -> Write:
        mark = hashlib.sha256(f"{self._salt()} {key}".encode()).hexdigest()[:32]
        path = self._home.folder("github/writes") / f"{mark}.json"
        return Write(api, mark, load_json(path, Note, Note()), path)

    def _salt(self) -> str:
        """Another clone, or a new state folder, uses the same keys for other writes."""
        path = self._home.folder("github") / "salt.json"
        if not (salt := load_json(path, str, "")):
            save_json(path, salt := secrets.token_hex(16))
        return salt
