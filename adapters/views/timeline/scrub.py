"""Takes secrets out of text before it is kept. People pass the page around."""

import re
from collections.abc import Mapping

HIDDEN = "[hidden]"
LONGEST_SECRET = 4096
SHORTEST_SECRET = 8  # a shorter value would match ordinary words

_SECRET_NAME = "TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|(?:API|ACCESS|PRIVATE)_?KEY"
_SHAPES = (
    r"\b(?:gh[pousr]_|github_pat_|sk-|xox[abprs]-)[\w-]{20,}",
    r"\bseat-[\w-]{32}",
    r"\bAKIA[0-9A-Z]{16}",
    r"(?<!\d)\d{6,12}:[\w-]{30,}",  # a Telegram bot's
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*",
    r"(?<=://)[^\s/@:]{0,200}:[^\s/@]{1,500}(?=@)",
    r"(?<=Bearer )[\w.~+/=-]{16,}",
    r"(?<=--session[ =])(?:'[^']*'|\S+)",
    r"(?<=/sessions/)[0-9a-f]{10}\b\S*",  # a session's folder is its token
)
_SHAPED = re.compile("|".join(_SHAPES))
_ASSIGNED = re.compile(rf"""((?:{_SECRET_NAME})=)(?:"[^"]*"|'[^']*'|\S+)""", re.IGNORECASE)
_NAMES_A_SECRET = re.compile(rf"(?:{_SECRET_NAME}|_KEY)(?:_|$)", re.IGNORECASE)


class Scrubber:
    """Hides what looks like a secret, and the values of the variables that are named like one."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        values = (value for name, value in environment.items() if _NAMES_A_SECRET.search(name))
        long_enough = (value for value in values if len(value) >= SHORTEST_SECRET)
        self._values = sorted(long_enough, key=len, reverse=True)

    def __call__(self, text: str, limit: int) -> str:
        """It is cut only afterwards, as half a secret would not be recognised."""
        clean = text[: limit + LONGEST_SECRET].encode(errors="replace").decode()
        for value in self._values:
            clean = clean.replace(value, HIDDEN)
        if len(clean) >= SHORTEST_SECRET:
            clean = _SHAPED.sub(HIDDEN, clean)
        if "=" in clean:
            clean = _ASSIGNED.sub(rf"\1{HIDDEN}", clean)
        is_cut = len(clean) > limit or len(text) > limit + LONGEST_SECRET
        return f"{clean[:limit]}…" if is_cut else clean
