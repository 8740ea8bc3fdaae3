"""Turns Telegram's updates into the port's."""

import re
from collections.abc import Callable

import attrs

from actors.ports import chat as port
from adapters.ports.telegram import ids, wire
from adapters.ports.telegram.attachments import safe_name

_COMMAND_FOR = re.compile(r"/\w+@(\w+)")


@attrs.frozen
class UpdateReader:
    bot: wire.User
    name_of_chat: Callable[[int], str]
    hide_token: Callable[[str], str]

    def read(self, update: wire.Update) -> port.Update | None:
        """None for whatever no person has said to this bot."""
        if (query := update.callback_query) and query.message:
            return port.Pressed(
                f"{self.bot.id}/{query.id}",
                self._place(query.message),
                _person(query.sender),
                _id_of(query.message),
                self.hide_token(query.data),
            )
        message = update.message or update.edited_message
        return self._said(update, message) if message else None

    def _said(self, update: wire.Update, message: wire.Message) -> port.Said | None:
        text, sender = self.hide_token(_text(message)), _sender(message)
        attachments = _attachments(message)
        # Nobody has said anything when a live location moves, which comes as an edit.
        is_unreadable = message.is_unreadable and update.message is not None
        if sender is None or not (text or attachments or is_unreadable):
            return None
        if (command := _COMMAND_FOR.match(text)) and not self._is_me(command[1]):
            return None
        replied = message.reply_to_message
        if replied and replied.forum_topic_created:
            replied = None  # each message of a topic seems to reply to its first
        is_reply_to_me = bool(replied and replied.sender and replied.sender.id == self.bot.id)
        words = self._without_mentions(text)
        return port.Said(
            # Update ids start anew after a quiet week, so they are not enough.
            f"{self.bot.id}/{update.update_id}/{_id_of(message)}",
            self._place(message),
            sender,
            _id_of(message),
            words,
            _id_of(replied) if replied else "",
            attachments,
            has_threads=message.chat.is_forum,
            is_addressed=message.chat.type == "private" or words != text or is_reply_to_me,
            is_edit=update.message is None,
            is_forwarded=any((message.forward_origin, message.via_bot)),
            is_private=message.chat.type == "private",
        )

    def _place(self, message: wire.Message) -> port.Place:
        # A mere chain of replies has a thread id too, to which nothing can be posted.
        thread = str(message.message_thread_id) if message.is_topic_message else ""
        return port.Place(self.name_of_chat(message.chat.id), thread)

    def _is_me(self, username: str) -> bool:
        return username.lower() == self.bot.username.lower()

    def _without_mentions(self, text: str) -> str:
        me = rf"@{re.escape(self.bot.username)}\b"
        mention = rf"^(/\w+){me}|^{me}[,:]?\s*| ?(?<![\w/]){me}"
        return re.sub(mention, r"\1", text, flags=re.IGNORECASE)


def _id_of(message: wire.Message) -> str:
    return ids.message_id(message.chat.id, message.message_id)


def _text(message: wire.Message) -> str:
    """The address of a link that shows other words is not in the text, so it is put after them."""
    units = (message.text or message.caption).encode("utf-16-le")
    links = (each for each in (*message.entities, *message.caption_entities) if each.url)
    for end, url in sorted(((each.offset + each.length, each.url) for each in links), reverse=True):
        units = units[: 2 * end] + f" ({url})".encode("utf-16-le") + units[2 * end :]
    return units.decode("utf-16-le", "replace")


def _person(user: wire.User) -> port.Person:
    return port.Person(ids.name_of(user.id), f"{user.first_name} {user.last_name}".strip())


def _sender(message: wire.Message) -> port.Person | None:
    if message.is_automatic_forward:
        return None
    if message.sender_chat:
        # Its `from` is one account that the anonymous admins of all groups share.
        return port.Person(ids.name_of(message.sender_chat.id), "anonymous")
    return _person(message.sender) if message.sender and not message.sender.is_bot else None


def _attachments(message: wire.Message) -> tuple[port.Attachment, ...]:
    by_default_name = {
        "photo.jpg": message.photo[-1] if message.photo else None,
        "document": message.document,
        "audio": message.audio,
        "video.mp4": message.video or message.video_note,
        "voice.ogg": message.voice,
    }
    return tuple(
        port.Attachment(file.file_id, safe_name(file.file_name or name))
        for name, file in by_default_name.items()
        if file
    )
