"""Why a turn has failed: a usage limit, a lack of credits, an expired login or an outage."""

from typing import Any

from adapters.ports.assistant.core.calls import NAME_CHARACTERS, as_text
from adapters.ports.assistant.core.events import Stopped

LIMIT, CREDITS, LOGIN, OUTAGE = "limit", "credits", "login", "outage"
OF_THE_ACCOUNT = (LIMIT, CREDITS, LOGIN)  # another login may mend these

_BY_NAME = {
    "usageLimitExceeded": LIMIT,
    "rateLimitExceeded": LIMIT,
    "apiKeySpendLimitExceeded": CREDITS,
    "projectSpendLimitExceeded": CREDITS,
    "organizationSpendLimitExceeded": CREDITS,
    "unauthorized": LOGIN,
    "serverOverloaded": OUTAGE,
    "internalServerError": OUTAGE,
    "flexUnavailable": OUTAGE,
    "policyCapacityUnavailable": OUTAGE,
}
_BY_STATUS = {401: LOGIN, 403: LOGIN, 402: CREDITS, 429: LIMIT}
# Codex has no name of their own for these.
_BY_WORDS = {
    "Quota exceeded": CREDITS,
    "Missing environment variable": LOGIN,
    "stream disconnected": OUTAGE,
}


def as_stopped(error: dict[str, Any] | None) -> Stopped:
    if not error:
        return Stopped()
    text = str(error.get("message"))
    by_words = next((cause for words, cause in _BY_WORDS.items() if text.startswith(words)), "")
    cause = by_words or _cause_of(error.get("codexErrorInfo"))
    return Stopped(cause, text=as_text(text, NAME_CHARACTERS))


def _cause_of(info: object) -> str:
    match list(info.values()) if isinstance(info, dict) else info:
        case str(name):
            return _BY_NAME.get(name, name)
        case [{"httpStatusCode": int(status)}] if status in range(400, 500):
            return _BY_STATUS.get(status, f"status {status}")
        case [{"httpStatusCode": _}]:
            return OUTAGE
    return "unknown"
