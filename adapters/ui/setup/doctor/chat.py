"""The bot, and whom it hears. At worst a warning, since no run waits for chat."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

import anyio

from actors.base.config import DeskSettings
from actors.ports.chat import Place
from adapters.ports.telegram import ids, wire
from adapters.ports.telegram.account import Token
from adapters.ports.telegram.errors import MovedError, TelegramError
from adapters.project.settings import Settings
from adapters.support.check_results import CheckResult, ok, warning
from adapters.support.text import counted

if TYPE_CHECKING:
    from adapters.ports.telegram.api import BotApi

ASK_SECONDS = 10

_FIND_YOUR_ID = "write to the bot, which tells you your id"


async def check_chat(settings: Settings) -> list[CheckResult]:
    """It reads no updates, as that would take them from a daemon that runs."""
    from adapters.ports.telegram.api import BotApi

    desk, address = settings.config.desk, settings.setup.telegram.api
    findings = list(_check_people(desk))
    try:
        with anyio.fail_after(ASK_SECONDS):
            async with BotApi(Token.read(os.environ), lambda: address) as api:
                bot = await api.call("getMe", wire.User)
                findings += await _check_webhook(api, bot), _check_privacy(bot, desk)
                if desk.inbox_chat:
                    findings.append(await _check_inbox_chat(api, bot, desk.inbox_chat))
    except TelegramError as error:
        findings.append(warning("chat", error.cause, error.fix))
    except TimeoutError:
        detail = f"{address} did not answer within {ASK_SECONDS} s"
        findings.append(warning("chat", detail, "check the network, and telegram.api"))
    return findings


def _check_people(desk: DeskSettings) -> Iterator[CheckResult]:
    people = dict.fromkeys((*desk.controllers, *desk.allowed))
    problems = list(filter(None, map(_problem_with, people)))
    for problem in problems:
        yield warning("allow list", problem, _FIND_YOUR_ID)
    if not people:
        fix = f"{_FIND_YOUR_ID}, and add that to desk.controllers"
        yield warning("allow list", "it is empty, so nobody is heard", fix)
    elif desk.inbox_chat and not desk.controllers:
        fix = "add your id to desk.controllers"
        yield warning("allow list", "nobody may answer the inbox's questions in chat", fix)
    elif not problems:
        controllers = counted(len(set(desk.controllers)), "controller")
        yield ok("allow list", f"{controllers}, and {len(people)} heard in all")


def _problem_with(person: str) -> str:
    try:
        is_group = ids.number_of(person) < 0
    except TelegramError as error:
        return error.cause
    return f"{person} is a group or channel: anyone who posts as it is heard" if is_group else ""


async def _check_webhook(api: "BotApi", bot: wire.User) -> CheckResult:
    if (await api.call("getWebhookInfo", wire.Webhook)).url:
        detail = f"@{bot.username} has a webhook, which gets its messages instead of huntaway"
        return warning("chat", detail, "make a bot for huntaway alone, or call deleteWebhook")
    return ok("chat", f"the token is that of @{bot.username}")


def _check_privacy(bot: wire.User, desk: DeskSettings) -> CheckResult:
    if bot.can_read_all_group_messages:
        return ok("privacy mode", "off")
    if not desk.allowed and not desk.inbox_chat.startswith(f"{ids.PREFIX}-"):
        return ok("privacy mode", "on, which matters only in groups")
    detail = "on: in a group where the bot is no admin, it gets only commands and replies to it"
    fix = "make the bot an admin, or turn it off with /setprivacy at @BotFather and add it anew"
    return warning("privacy mode", detail, fix)


async def _check_inbox_chat(api: "BotApi", bot: wire.User, name: str) -> CheckResult:
    place = Place.of(name)
    try:
        ids.topic_of(place.thread)
        chat = await api.call("getChat", wire.Chat, chat_id=ids.number_of(place.chat))
        if chat.is_forum:
            rights = await api.call("getChatMember", wire.Member, chat_id=chat.id, user_id=bot.id)
            if not rights.can_manage_topics:
                fix = "make the bot an admin who may manage topics"
                return warning("inbox chat", f"the bot may not open topics in {name}", fix)
    except MovedError as moved:
        return warning("inbox chat", moved.cause, f"set desk.inbox_chat to {ids.name_of(moved.to)}")
    except TelegramError as error:
        fix = "press Start in your chat with the bot, or add it to the group"
        return warning("inbox chat", error.cause, error.fix or fix)
    return ok("inbox chat", f"the bot knows {name}")
