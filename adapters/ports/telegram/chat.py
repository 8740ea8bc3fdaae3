"""The port `chat`."""

import logging
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TypeVar

import anyio
import attrs

from actors.ports import chat as port
from adapters.ports.outgoing import scrubbed
from adapters.ports.telegram import attachments, ids
from adapters.ports.telegram.account import Token, is_wanted
from adapters.ports.telegram.api import BotApi
from adapters.ports.telegram.errors import TelegramError
from adapters.ports.telegram.polling import Poller
from adapters.ports.telegram.posting import Poster
from adapters.ports.telegram.records import Records
from adapters.project.home import Home
from adapters.project.settings import Settings
from adapters.support.errors import SetupError
from runtime import Failed, Message
from runtime.live import Port

LOOK_AGAIN_SECONDS = 2  # at the config, while it does not want Telegram

R = TypeVar("R", bound=port.ChatRequest)

logger = logging.getLogger(__name__)


@asynccontextmanager
async def open_chat(
    home: Home, settings: Callable[[], Settings], records: Path, env: Mapping[str, str]
) -> AsyncIterator[Port]:
    """`records` belongs with the store, since another store would use the same keys again."""
    token: Token | TelegramError
    try:
        token = Token.read(env)
    except TelegramError as error:
        token = error
    if isinstance(token, TelegramError):
        yield _WithoutToken(settings, token)
        return
    async with BotApi(token, lambda: settings().setup.telegram.api) as api:
        kept = Records(records)
        poller = Poller(api, kept, lambda: settings().config.desk.inbox_chat)
        yield _Bot(home, settings, env, api, poller, Poster(api, kept))


@attrs.define
class _WithoutToken:
    settings: Callable[[], Settings]
    error: TelegramError
    has_said_so: bool = False

    async def __call__(self, request: Message) -> Message:
        if isinstance(request, port.Connect | port.Poll):
            if self.has_said_so:
                await anyio.sleep_forever()  # only a restart can bring a token
            await _until_wanted(self.settings)
            self.has_said_so = True
            logger.warning("%s", self.error.cause)
        return self.error.outcome


@attrs.frozen
class _Bot:
    home: Home
    settings: Callable[[], Settings]
    env: Mapping[str, str] = attrs.field(repr=False)
    api: BotApi
    poller: Poller
    poster: Poster

    async def __call__(self, request: Message) -> Message:
        try:
            return await self._serve(request)
        except TelegramError as error:
            return error.outcome
        except SetupError as error:
            return Failed(str(error), transient=True)
        except OSError as error:
            # A local server keeps its files in a folder that is named after the token.
            return Failed(self.api.token.hide(f"cannot use {error.filename}: {error.strerror}"))

    async def _serve(self, request: Message) -> Message:
        match request:
            case port.Connect():
                await _until_wanted(self.settings)
                return port.Connected(ids.SERVICE)
            case port.Poll(offset):
                return await self._poll(offset)
            case port.ChatRequest() if not is_wanted(self.settings()):
                return Failed("the config does not turn Telegram on", port.FORBIDDEN)
            case port.Post():
                return await self.poster.post(await self._public(request))
            case port.Edit():
                return await self.poster.edit(await self._public(request))
            case port.OpenThread():
                return await self.poster.open_thread(await self._public(request))
            case port.Download(attachment):
                megabytes = self.settings().setup.telegram.attachment_megabytes
                return await attachments.download(self.api, attachment, self.home, megabytes)
        return Failed(f"the chat port does not take {type(request).__name__}")

    async def _public(self, request: R) -> R:
        return await scrubbed(request, self.home, self.settings(), self.env)

    async def _poll(self, offset: int) -> port.Updates:
        while True:
            await _until_wanted(self.settings)
            updates = await self.poller.poll(offset)
            if updates.updates:
                return updates
            offset = updates.offset


async def _until_wanted(settings: Callable[[], Settings]) -> None:
    while True:
        with suppress(SetupError):  # whoever else reads the config tells the user of it
            if is_wanted(settings()):
                return
        await anyio.sleep(LOOK_AGAIN_SECONDS)
