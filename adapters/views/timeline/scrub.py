"""Takes secrets out of text before it is kept. People pass the page around."""

import re
from collections.abc import Mapping

from adapters.project.privacy.secrets import HIDDEN, Secrets
from adapters.project.privacy.values import SHORTEST, TOKEN_SHAPES, in_environment

LONGEST_SECRET = 4096

_SECRET_NAME = "TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|(?:API|ACCESS|PRIVATE)_?KEY"
_SHAPES = (
    *TOKEN_SHAPES,
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*",
    r"(?<=://)[^\s/@:]{0,200}:[^\s/@]{1,500}(?=@)",
    r"(?<=Bearer )[\w.~+/=-]{16,}",
    r"(?<=--session[ =])(?:'[^']*'|\S+)",
    r"(?<=/sessions/)[0-9a-f]{10}\b\S*",  # a session's folder is its token
)
_SHAPED = re.compile("|".join(_SHAPES))
_ASSIGNED = re.compile(rf"""((?:{_SECRET_NAME})=)(?:"[^"]*"|'[^']*'|\S+)""", re.IGNORECASE)


class Scrubber:
    """Hides what looks like a secret, and the values of the variables that are named like one."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._secrets = Secrets(in_environment(environment))

    def __call__(self, text: str, limit: int) -> str:
        """It is cut only afterwards, as half a secret would not be recognised."""
        clean = text[: limit + LONGEST_SECRET].encode(errors="replace").decode()
        if len(clean) >= SHORTEST:
            clean = _SHAPED.sub(HIDDEN, self._secrets.hide(clean))
        if "=" in clean:
            clean = _ASSIGNED.sub(rf"\1{HIDDEN}", clean)
        is_cut = len(clean) > limit or len(text) > limit + LONGEST_SECRET
        return f"{clean[:limit]}…" if is_cut else clean
