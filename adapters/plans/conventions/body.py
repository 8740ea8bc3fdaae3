"""What the readers of files and of blockers both see in a body."""

import re

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
BULLET = re.compile(r"\s*+(?:[-*+]|\d++[.)])\s++(?:\[[ xX]\]\s++)?")


def as_shown(body: str) -> str:
    """With no comments, and with a plain space for each no-break one, as pasted text has them."""
    return _COMMENT.sub("", body).replace("\N{NO-BREAK SPACE}", " ")
