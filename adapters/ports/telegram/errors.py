"""What goes wrong with Telegram, in the words and codes of the port."""

from actors.ports import chat as port
from adapters.support.errors import SetupError
from runtime import Failed, Trouble, Unknown

UNAUTHORIZED = "unauthorized"
CONFLICT = "conflict"
NOT_MODIFIED = "not_modified"

# The Bot API tells these apart only by their descriptions.
_CODES = {
    "message is not modified": NOT_MODIFIED,
    "message thread not found": port.THREAD_GONE,
    "topic_deleted": port.THREAD_GONE,
    "topic_closed": port.THREAD_GONE,
    "message to edit not found": port.MESSAGE_GONE,
    "message can't be edited": port.MESSAGE_GONE,
    "message_id_invalid": port.MESSAGE_GONE,
    "not a forum": port.NO_THREADS,
    "file is too big": port.TOO_LARGE,
    "chat not found": port.FORBIDDEN,
    "not enough rights": port.FORBIDDEN,
    "forbidden": port.FORBIDDEN,
}


class TelegramError(SetupError):
    """The call had no effect. Its text never holds the token."""

    def __init__(
        self, cause: str, fix: str = "", *, code: str = "", transient: bool = False
    ) -> None:
        super().__init__(cause, fix)
        self.code = code
        self.transient = transient

    @property
    def outcome(self) -> Trouble:
        return Failed(str(self), self.code, self.transient)


class InDoubtError(TelegramError):
    """The call may have had its effect."""

    @property
    def outcome(self) -> Trouble:
        return Unknown(str(self))


class MovedError(TelegramError):
    """A group has become a supergroup, which has another id."""

    def __init__(self, to: int) -> None:
        super().__init__(f"the group has moved to the id {to}", code=port.MESSAGE_GONE)
        self.to = to


def refusal(method: str, status: int, description: str) -> TelegramError:
    cause = f"Telegram refused {method}: {description}"
    if status == 401:
        fix = "take the bot's current token from @BotFather, and start huntaway again with it"
        return TelegramError(cause, fix, code=UNAUTHORIZED, transient=True)
    if status == 409:
        fix = "give each repository a bot of its own, with no webhook and no other reader"
        return TelegramError(cause, fix, code=CONFLICT, transient=True)
    if status >= 500:
        return InDoubtError(f"Telegram failed at {method}: {description}")
    said = description.lower()
    code = next((_CODES[each] for each in _CODES if each in said), "")
    return TelegramError(cause, code=code, transient="temporarily unavailable" in said)
