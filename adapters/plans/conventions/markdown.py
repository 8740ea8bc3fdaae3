"""The few pieces of Markdown that change what a body means."""

import re

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
FENCED = re.compile(
    r"^[ \t]*+(`{3,}+|~{3,}+)[^`\n]*+\n(.*?)(?:^[ \t]*+\1|\Z)", re.DOTALL | re.MULTILINE
)
CODE_SPAN = re.compile(r"`([^`\n]+)`")
BULLET = re.compile(r"\s*+(?:[-*+]|\d++[.)])\s++(?:\[[ xX]\]\s++)?")


def as_shown(body: str) -> str:
    """With no comments, and with a plain space for each no-break one, as pasted text has them."""
    return _COMMENT.sub("", body).replace("\N{NO-BREAK SPACE}", " ")
