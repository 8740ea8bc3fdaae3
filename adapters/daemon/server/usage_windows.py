"""Tells the quota actor of the usage windows, whenever the sessions show other figures."""

from collections.abc import Awaitable, Callable

import anyio

from actors.base import names
from actors.session.quota import Window, WindowsShown
from adapters.ports.assistant.core.spending import last_shown_at, latest_windows
from adapters.project.home import Home
from runtime import Message

EVERY_SECONDS = 3


async def watch_windows(home: Home, ask: Callable[[str, Message], Awaitable[Message]]) -> None:
    told: dict[str, tuple[Window, ...]] = {}
    read_at = 0
    while True:
        if (shown_at := last_shown_at(home)) != read_at:
            read_at, shown = shown_at, await anyio.to_thread.run_sync(latest_windows, home)
            for kind, windows in shown.items():
                if windows != told.get(kind):
                    await ask(names.QUOTA, WindowsShown(kind, windows))
                    told[kind] = windows
        await anyio.sleep(EVERY_SECONDS)
