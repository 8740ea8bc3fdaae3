"""Waits for updates. Only the offset of the next poll lets Telegram forget those of this one."""

import logging
from collections.abc import Callable
from contextlib import suppress

import anyio
import attrs
import msgspec

from actors.ports import chat as port
from adapters.ports.telegram import ids, wire
from adapters.ports.telegram.api import BotApi
from adapters.ports.telegram.errors import TelegramError
from adapters.ports.telegram.reading import UpdateReader
from adapters.ports.telegram.records import Records
from adapters.support.decoding import decode_json

POLL_SECONDS = 30
ACKNOWLEDGE_SECONDS = 2
LEAST_SECONDS = 1  # between polls that bring nothing, should a server not hold them

logger = logging.getLogger(__name__)


@attrs.define
class Poller:
    api: BotApi
    records: Records
    inbox_chat: Callable[[], str]
    _reader: UpdateReader | None = None

    async def poll(self, offset: int) -> port.Updates:
        """One long poll, which may bring nothing."""
        if self._reader is None:
            bot = await self.api.call("getMe", wire.User)
            self._reader = UpdateReader(bot, self._name_of_chat, self.api.token.hide)
        began = anyio.current_time()
        updates = await self._fetch(offset)
        self._note_moves(updates)
        if heard := tuple(filter(None, map(self._reader.read, updates))):
            await self._acknowledge(updates)
        elif not updates:
            await anyio.sleep_until(began + LEAST_SECONDS)
        # An offset that has done its work is dropped, as ids start anew after a quiet week.
        return port.Updates(heard, updates[-1].update_id + 1 if updates else 0)

    async def _fetch(self, offset: int) -> list[wire.Update]:
        updates = await self.api.call(
            "getUpdates",
            list[msgspec.Raw],
            offset=offset,
            timeout=POLL_SECONDS,
            allowed_updates=wire.UPDATE_KINDS,
        )
        return [_decode(update) for update in updates]

    def _note_moves(self, updates: list[wire.Update]) -> None:
        for message in filter(None, (update.message for update in updates)):
            old = message.migrate_from_chat_id or message.chat.id
            new = message.migrate_to_chat_id or message.chat.id
            if old != new and self.records.knows(old):
                self.records.note_move(old, new)

    def _name_of_chat(self, chat: int) -> str:
        """A group keeps the name that its tasks have for it, until the config has the new one."""
        is_renamed = port.Place.of(self.inbox_chat()).chat == ids.name_of(chat)
        return ids.name_of(chat if is_renamed else self.records.first_id(chat))

    async def _acknowledge(self, updates: list[wire.Update]) -> None:
        """It only stops the button's spinner, so nothing is lost if it fails."""
        with anyio.move_on_after(ACKNOWLEDGE_SECONDS):
            for query in filter(None, (update.callback_query for update in updates)):
                with suppress(TelegramError):
                    await self.api.call("answerCallbackQuery", bool, callback_query_id=query.id)


def _decode(update: msgspec.Raw) -> wire.Update:
    """One that cannot be read must not hold up those behind it."""
    try:
        return decode_json(bytes(update), wire.Update)
    except msgspec.DecodeError as error:
        number = msgspec.json.decode(update, type=wire.Numbered).update_id
        logger.warning("left out Telegram's update %d: %s", number, error)
        return wire.Update(number)
