"""Telegram as people see it: chats, topics and messages, and the updates that a bot gets."""

import itertools
import re
import threading
import time
from dataclasses import dataclass, field

BOT = {"id": 7000, "is_bot": True, "first_name": "Huntaway", "username": "huntaway_bot"}
ANONYMOUS = {"id": 1087968824, "is_bot": True, "first_name": "Group"}


def utf16_units(text):
    return len(text.encode("utf-16-le")) // 2


def user(number):
    return {"id": number, "is_bot": False, "first_name": f"Person {number}"}


@dataclass
class Chat:
    id: int
    type: str = "private"
    is_forum: bool = False
    bot_is_admin: bool = False
    migrated_to: int | None = None
    has_blocked_bot: bool = False
    topics: dict = field(default_factory=dict)  # names by id
    messages: dict = field(default_factory=dict)
    ids: itertools.count = field(default_factory=lambda: itertools.count(2))  # 1 is "General"

    @property
    def json(self):
        return {"id": self.id, "type": self.type} | ({"is_forum": True} if self.is_forum else {})

    def add(self, sender, topic=None, reply_to=None, **content):
        number = next(self.ids)
        message = {
            "message_id": number,
            "from": sender,
            "chat": self.json,
            "date": int(time.time()),
        }
        # In a topic, a message that replies to nothing replies to the topic's first.
        if replied := self.messages.get(reply_to or topic):
            message["reply_to_message"] = {
                key: value for key, value in replied.items() if key != "reply_to_message"
            }
            topic = replied["message_thread_id"] if replied.get("is_topic_message") else topic
        if topic:
            message |= {"message_thread_id": topic, "is_topic_message": True}
        elif replied and self.type == "supergroup":  # a chain of replies, which is no topic
            message["message_thread_id"] = replied.get("message_thread_id", reply_to)
        self.messages[number] = message | content
        return self.messages[number]

    def open_topic(self, sender, name):
        first = self.add(sender, forum_topic_created={"name": name, "icon_color": 7322096})
        first |= {"message_thread_id": first["message_id"], "is_topic_message": True}
        self.topics[first["message_id"]] = name
        return first


class Chats:
    """What people do. People and chats go by their numbers."""

    def __init__(self):
        self.changed = threading.Condition()
        self.chats = {}
        self.files = {}  # contents by id
        self.sizes = {}  # Telegram does not know that of every file
        self.updates = []  # those that are not confirmed
        self.next_update = 500_000
        self.presses = {}  # by id: None, or what the bot answered
        self.has_privacy_mode = False

    def private(self, person):
        """They have pressed Start, so the bot may write to them."""
        return self.chats.setdefault(person, Chat(person)).id

    def group(self, number, *, forum=False, bot_is_admin=True):
        self.chats[number] = Chat(number, "supergroup" if forum else "group", forum, bot_is_admin)
        return number

    def say(self, person, chat, text="", *, topic=None, reply_to=None, anonymous=False, **content):
        """`links` gives the address behind some of its words."""
        links = [_link(text, *each) for each in content.pop("links", {}).items()]
        with self.changed:
            room = self.chats[self.private(chat) if chat == person else chat]
            if text:
                content["caption" if content else "text"] = text
            if links:
                content["entities" if "text" in content else "caption_entities"] = links
            if anonymous:
                content["sender_chat"] = room.json
            message = room.add(ANONYMOUS if anonymous else user(person), topic, reply_to, **content)
            if command := re.match(r"/\w+(@\w+)?", message.get("text", "")):
                message["entities"] = [
                    {"type": "bot_command", "offset": 0, "length": command.end()}
                ]
            if self._reaches_bot(room, message):
                self.push(message=message)
            return message["message_id"]

    def upload(self, content, name=None, *, tells_size=True):
        """The `document` for `say`."""
        file = f"file{len(self.files)}"
        self.files[file] = content
        self.sizes[file] = {"file_size": len(content)} if tells_size else {}
        return (
            {"file_id": file, "file_unique_id": f"u{file}"}
            | self.sizes[file]
            | ({"file_name": name} if name else {})
        )

    def edit(self, chat, message, text):
        with self.changed:
            self.chats[chat].messages[message] |= {"text": text, "edit_date": int(time.time())}
            self.push(edited_message=self.chats[chat].messages[message])

    def press(self, person, chat, shown, label):
        """`shown` is the message as their screen has it, which may be out of date."""
        with self.changed:
            data = next(each["callback_data"] for each in buttons(shown) if label in each["text"])
            press = str(9000 + len(self.presses))
            self.presses[press] = None
            gone = {"chat": self.chats[chat].json, "message_id": shown["message_id"], "date": 0}
            message = self.chats[chat].messages.get(shown["message_id"], gone)
            query = {"id": press, "from": user(person), "chat_instance": "1", "data": data}
            self.push(callback_query=query | {"message": message})
            return press

    def open_topic(self, person, chat, name):
        with self.changed:
            first = self.chats[chat].open_topic(user(person), name)
            self.push(message=first)
            return first["message_id"]

    def delete_topic(self, chat, topic):
        """The bot hears nothing of it."""
        with self.changed:
            room = self.chats[chat]
            del room.topics[topic]
            room.messages = {
                number: message
                for number, message in room.messages.items()
                if message.get("message_thread_id") != topic
            }

    def migrate(self, person, chat, to, *, forum=False):
        """A group becomes a supergroup, with another id and message ids of its own."""
        with self.changed:
            old = self.chats[chat]
            new = self.chats[to] = Chat(to, "supergroup", forum, old.bot_is_admin)
            old.migrated_to = to
            self.push(message=old.add(user(person), migrate_to_chat_id=to))
            self.push(message=new.add(user(person), migrate_from_chat_id=chat))

    def pass_a_quiet_week(self, next_update):
        """Updates are kept for a day, and after a week the next id is a random one."""
        with self.changed:
            self.updates.clear()
            self.next_update = next_update

    def push(self, **content):
        with self.changed:
            copies = {kind: dict(value) for kind, value in content.items()}
            self.updates.append({"update_id": self.next_update} | copies)
            self.next_update += 1
            self.changed.notify_all()

    def posts(self, chat):
        """What the bot has written there, as it reads now."""
        with self.changed:
            messages = self.chats[chat].messages.values()
            return [dict(each) for each in messages if each["from"] == BOT and "text" in each]

    def _reaches_bot(self, room, message):
        if room.type == "private" or room.bot_is_admin or not self.has_privacy_mode:
            return True
        is_command = any(each["type"] == "bot_command" for each in message.get("entities", ()))
        return is_command or message.get("reply_to_message", {}).get("from") == BOT


def _link(text, words, url):
    offset = utf16_units(text[: text.index(words)])
    return {"type": "text_link", "offset": offset, "length": utf16_units(words), "url": url}


def buttons(message):
    rows = message.get("reply_markup", {}).get("inline_keyboard", [])
    return [button for row in rows for button in row]
