"""Writes a caption for each of our sessions into herdr's sidebar."""

from collections.abc import Mapping

import anyio

from adapters.ports.herdr.client import HerdrError
from adapters.ports.herdr.server import Server
from adapters.ports.herdr.tabs import OwnPane
from adapters.support.text import one_line
from runtime import SECOND

SOURCE = "huntaway"
CHARACTERS = 80  # herdr keeps no more
# A caption lapses unless it is renewed, so a daemon that has ended leaves no stale stage behind.
LIFE_SECONDS = 60


class Sidebar:
    def __init__(self) -> None:
        self._renew_at: dict[str, float] = {}  # by terminal

    async def show(self, server: Server, ours: list[OwnPane], texts: Mapping[str, str]) -> None:
        """`texts` go by session. What herdr shows is read each time, since a restart forgets it."""
        now = anyio.current_time()
        self._renew_at = {key: due for key, due in self._renew_at.items() if due > now}
        for own in ours:
            pane, text = own.pane, one_line(texts.get(own.claim.session, ""))[:CHARACTERS].strip()
            is_current = pane.display_agent == text and pane.terminal_id in self._renew_at
            if not text or own.row is None or is_current:
                continue
            try:
                await server.call(
                    "pane.report_metadata",
                    pane_id=pane.pane_id,
                    source=SOURCE,
                    display_agent=text,
                    ttl_ms=LIFE_SECONDS * SECOND,
                )
            except HerdrError as error:
                if error.code != "pane_not_found":
                    raise
            self._renew_at[pane.terminal_id] = now + LIFE_SECONDS / 2
