"""Telegram's numbers as the port's names, and back."""

import re

from actors.ports.chat import FORBIDDEN
from adapters.ports.telegram.errors import TelegramError

SERVICE = "telegram"
PREFIX = f"{SERVICE}:"


def name_of(number: int) -> str:
    """Of a person or a chat."""
    return f"{PREFIX}{number}"


def number_of(name: str) -> int:
    if found := re.fullmatch(rf"{PREFIX}(-?[1-9][0-9]{{0,18}})", name):
        return int(found[1])
    fix = f"write it as {PREFIX}1234, with the number and not the @name"
    raise TelegramError(f"{name!r} is no id on Telegram", fix, code=FORBIDDEN)


def topic_of(thread: str) -> int | None:
    if re.fullmatch(r"[0-9]{0,10}", thread):
        return int(thread) if thread else None
    raise TelegramError(f"{thread!r} is not the number of a topic", code=FORBIDDEN)


def message_id(chat: int, number: int) -> str:
    """A group that moves keeps its name here, but numbers its messages anew.

    Its new id is longer than its old, so with numbers of one width these still rise.
    """
    return f"{chat}:{number:010}"


def number_in(chat: int, message: str) -> int | None:
    """None for a message of any other chat."""
    found = re.fullmatch(rf"{chat}:([0-9]+)", message)
    return int(found[1]) if found else None
