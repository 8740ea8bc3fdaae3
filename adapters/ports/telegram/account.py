"""Whether Telegram is set up, and the bot's token."""

import re
from collections.abc import Mapping

import attrs

from actors.ports.chat import NO_TOKEN
from adapters.ports.telegram.errors import TelegramError
from adapters.ports.telegram.ids import PREFIX
from adapters.project.home import Home
from adapters.project.settings import Settings, read_settings
from adapters.support.secrets import TELEGRAM_TOKEN

SET_THE_TOKEN = (
    f"set {TELEGRAM_TOKEN} to the token from @BotFather, and start huntaway again with it"
)


@attrs.frozen
class Token:
    bot: int
    secret: str = attrs.field(repr=False)

    @classmethod
    def read(cls, env: Mapping[str, str]) -> "Token":
        text = env.get(TELEGRAM_TOKEN, "").strip()
        if parts := re.fullmatch(r"([0-9]{1,20}):([A-Za-z0-9_-]{16,})", text):
            return cls(int(parts[1]), parts[2])
        problem = "does not have the form of a bot's token" if text else "is not set"
        cause = f"chat is off, as {TELEGRAM_TOKEN} {problem}"
        raise TelegramError(cause, SET_THE_TOKEN, code=NO_TOKEN, transient=True)

    def hide(self, text: str) -> str:
        return text.replace(self.secret, "[token]")


def is_wanted(settings: Settings) -> bool:
    """A token alone is not enough: it may be meant for another repository, and has one reader."""
    desk = settings.config.desk
    named = (*desk.allowed, *desk.controllers, desk.inbox_chat)
    return settings.setup.telegram.enabled or any(name.startswith(PREFIX) for name in named)


def wants_chat(home: Home) -> bool:
    return home.config.exists() and is_wanted(read_settings(home))
