"""Posts, edits and topics. With no parse mode, Telegram reads no markup in any of them."""

import re
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from functools import partial

import anyio
import attrs

from actors.ports import chat as port
from adapters.ports.telegram import ids, wire
from adapters.ports.telegram.api import BotApi
from adapters.ports.telegram.errors import NOT_MODIFIED, MovedError, TelegramError
from adapters.ports.telegram.records import Records
from runtime import Done

# Telegram's limits count UTF-16 units.
MESSAGE_UNITS = 4096
LABEL_UNITS = 64

_NAME = re.compile(r"(?<![\w/])@\w+")
_NO_PREVIEW = {"is_disabled": True}


@attrs.frozen
class Poster:
    api: BotApi
    records: Records
    # One at a time in a chat: parts stay together, and a repeat finds what the first try made.
    _turns: defaultdict[int, anyio.Lock] = attrs.Factory(lambda: defaultdict(anyio.Lock))

    async def post(self, post: port.Post) -> port.Posted:
        chat, parts = ids.number_of(post.place.chat), list(split(post.text))
        keyboard = _keyboard(post.buttons)
        if not parts:
            raise TelegramError("the text is empty")
        async with self._turns[chat]:
            for index in range(len(self.records.made(post.key)), len(parts)):
                reply_to = post.reply_to if index == 0 else ""
                markup = keyboard if index == len(parts) - 1 else None
                send = partial(self._send, post.place.thread, parts[index], reply_to, markup)
                await self._make(post.key, chat, send)
        *earlier, last = self.records.made(post.key)
        return port.Posted(last, tuple(earlier))

    async def open_thread(self, request: port.OpenThread) -> port.ThreadOpened:
        chat = ids.number_of(request.chat)
        async with self._turns[chat]:
            if not self.records.made(request.key):
                await self._make(request.key, chat, partial(self._open_topic, request.name))
        return port.ThreadOpened(port.Place(request.chat, self.records.made(request.key)[0]))

    async def edit(self, edit: port.Edit) -> Done:
        chat = self.records.present_id(ids.number_of(edit.place.chat))
        if (number := ids.number_in(chat, edit.message)) is None:
            raise TelegramError("there is no such message to edit", code=port.MESSAGE_GONE)
        text = _cut(edit.text)
        try:
            await self.api.call(
                "editMessageText",
                wire.Message,
                chat_id=chat,
                message_id=number,
                text=text,
                entities=_names_as_code(text),
                reply_markup=_keyboard(edit.buttons),
                link_preview_options=_NO_PREVIEW,
            )
        except TelegramError as error:
            if error.code != NOT_MODIFIED:
                raise
        return Done()

    async def _make(self, key: str, chat: int, make: Callable[[int], Awaitable[str]]) -> None:
        try:
            made = await make(self.records.present_id(chat))
        except MovedError as moved:
            self.records.note_move(chat, moved.to)
            made = await make(moved.to)
        self.records.note(key, chat, made)

    async def _send(self, thread: str, part: str, reply_to: str, markup: object, chat: int) -> str:
        replied = ids.number_in(chat, reply_to)
        sent = await self.api.create(
            "sendMessage",
            wire.Message,
            chat_id=chat,
            message_thread_id=ids.topic_of(thread),
            text=part,
            entities=_names_as_code(part),
            reply_parameters=replied
            and {"message_id": replied, "allow_sending_without_reply": True},
            reply_markup=markup,
            link_preview_options=_NO_PREVIEW,
        )
        return ids.message_id(chat, sent.message_id)

    async def _open_topic(self, name: str, chat: int) -> str:
        topic = await self.api.create("createForumTopic", wire.Topic, chat_id=chat, name=name)
        return str(topic.message_thread_id)


def _keyboard(buttons: tuple[port.Button, ...]) -> object:
    """One button to a row, as a phone cuts labels that stand side by side."""
    if any(len(button.data.encode()) > port.BUTTON_DATA_BYTES for button in buttons):
        raise TelegramError(f"a button's data is over {port.BUTTON_DATA_BYTES} bytes")
    rows = [
        [{"text": _cut(button.label, LABEL_UNITS), "callback_data": button.data}]
        for button in buttons
    ]
    return {"inline_keyboard": rows} if rows else None


def _names_as_code(text: str) -> object:
    """Else Telegram takes each @name for a mention, whoever wrote it, and notifies that person."""
    entities = [
        {"type": "code", "offset": _units(text[: name.start()]), "length": _units(name[0])}
        for name in _NAME.finditer(text)
    ]
    return entities or None


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def split(text: str) -> Iterator[str]:
    """Breaks after a line if it can, or else after a word. Telegram takes no blank part."""
    start = 0
    while start < len(text):
        part = _head(text[start : start + MESSAGE_UNITS], MESSAGE_UNITS)
        if start + len(part) < len(text):
            half = len(part) // 2
            part = part[: part.rfind("\n", half) + 1 or part.rfind(" ", half) + 1 or None]
        start += len(part)
        if part.strip():
            yield part


def _cut(text: str, units: int = MESSAGE_UNITS) -> str:
    return text if _head(text, units) == text else f"{_head(text, units - 1)}…"


def _head(text: str, units: int) -> str:
    return text.encode("utf-16-le")[: 2 * units].decode("utf-16-le", "ignore")  # half a pair
