"""Keeps the console's picture of the run up to date, and takes its requests there."""

import time
from collections.abc import Callable

import anyio
from textual.content import Content

from adapters.daemon import api
from adapters.support.errors import SetupError
from adapters.ui.console import styled
from adapters.ui.console.backend import Backend, Finish, Request
from adapters.ui.console.board_text import has_ended
from adapters.views import shapes

# A forecast is made anew after so many rests, even if the board has stood still.
STALE_AFTER_RESTS = 10
REST_TO_WORK = 3  # so that forecasts of a big board leave most of a core to the agents
FORECASTING = "forecasting…"

_NO_STATUS = shapes.Status(False, False, "", 0, (), (), (), (), (), False)
_NO_INBOX = shapes.Inbox((), (), (), (), ())


class RunClient:
    """While the run is away, `status` and `inbox` are the last that were seen."""

    def __init__(
        self, backend: Backend, on_news: Callable[[], None], say: Callable[[Content], None]
    ) -> None:
        self.backend = backend
        self.say = say
        self.status = _NO_STATUS
        self.inbox = _NO_INBOX
        self.away: SetupError | None = None
        self.finish: Finish | str = FORECASTING
        self._on_news = on_news
        self._looking = anyio.Lock()  # so that an older picture never follows a newer one

    @property
    def is_known(self) -> bool:
        return self.status is not _NO_STATUS

    @property
    def has_work_left(self) -> bool:
        return not all(map(has_ended, self.status.tickets))

    async def watch(self) -> None:
        while True:
            await self.look()
            await anyio.sleep(self.backend.look_seconds)

    async def look(self) -> None:
        async with self._looking:
            try:
                status = await self.backend.call(api.ReadStatus(), shapes.Status)
                inbox = await self.backend.call(api.PeekInbox(), shapes.Inbox)
            except SetupError as error:
                if not self.away:
                    self.say(styled.NOTHING)
                self.away = error
            else:
                if self.away:
                    again = " again" if self.is_known else ""
                    self.say(styled.line(f"The daemon answers{again}.", styled.GOOD))
                self.status, self.inbox, self.away = status, inbox, None
            self._on_news()

    async def send(self, request: Request) -> bool:
        """Whether the run took it. Nothing is sent again, since it may have had its effect."""
        try:
            said = await self.backend.call(request, api.Said)
        except SetupError as error:
            self.say(styled.line(explained(error), styled.BAD))
            return False
        if said.text:
            self.say(styled.line(said.text))
        await self.look()
        return True

    async def keep_forecasting(self) -> None:
        basis, stale_at = None, 0.0
        while True:
            board = [(each.number, each.stage, each.parked) for each in self.status.tickets]
            is_due = (board, self.status.paused) != basis or time.monotonic() > stale_at
            if self.away or not (self.has_work_left and is_due):
                await anyio.sleep(self.backend.look_seconds)
                continue
            basis, began = (board, self.status.paused), time.monotonic()
            try:
                self.finish = await self.backend.forecast() or "no end in sight"
            except SetupError as error:
                self.finish = f"no forecast: {error.cause}"
            self._on_news()
            rest = max(self.backend.forecast_seconds, REST_TO_WORK * (time.monotonic() - began))
            stale_at = time.monotonic() + STALE_AFTER_RESTS * rest
            await anyio.sleep(rest)


def explained(error: SetupError) -> str:
    cause = f"{error.cause[:1].upper()}{error.cause[1:].rstrip('.')}."
    return " ".join((cause, error.fix and f"Fix: {error.fix}.", *getattr(error, "__notes__", ())))
