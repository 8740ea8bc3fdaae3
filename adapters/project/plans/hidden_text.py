"""Drops what a reader of an issue's page does not see, and a model would read all the same."""

import re
import unicodedata
from collections import Counter, deque

from adapters.project.plans.literal_text import CLOSING, literal_ranges

_HIDING = re.compile(
    r"(?P<opening><!--|<\?|<!\[CDATA\[)"
    r"|^ {0,3}\[(?P<label>[^\[\]\n]++)\]:[ \t]*+(?P<target>\S++)"
    r"""(?:\s++(?:"[^"]*+"|'[^']*+'|\([^()]*+\)))?[ \t]*+(?=\r?$)"""
    r"|(?P<tag><[A-Za-z][\w-]*+)"
    # Atomic, since in Python 3.11.2 a plain group under `++` may keep half of a failed round.
    r"""(?P<attributes>(?>\s++[\w:-]++(?:=(?:"[^"]*+"|'[^']*+'|[^\s"'<>]++))?)++)(?=\s*+/?>)"""
    r"|(?P<image>!\[)[^\[\]]++(?=\]\()"
    r"""|(?P<link>\]\([^\s()]++)\s++(?:"[^"]*+"|'[^']*+')(?=\s*+\))""",
    re.MULTILINE,
)
_COMMENT = re.compile(r"(?P<opening><!--)")
_ATTRIBUTE = re.compile(r"""\s++([\w:-]++)=(?:"[^"]*+"|'[^']*+'|\S++)""")
_LABEL = re.compile(r"\[([^\[\]\n]++)\]")

_NOT_PLAIN = re.compile(r"[^\t\n\r -~]+")
# Letters and marks by their category, which show as nothing: fillers and variation selectors.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\U000e0000-\U000e0fff]"
)
# One of these belongs to the emoji or the Persian letter before it.
_JOINERS = frozenset("\u200c\u200d\ufe0f")


def visible(markdown: str) -> str:
    """Without comments, tooltips, images' descriptions, unused links and invisible characters."""
    return _without_invisible(_without_markup(markdown, _HIDING))


def without_comments(markdown: str) -> str:
    """For the text of somebody who may write, whose other markup may be what it is about."""
    return _without_invisible(_without_markup(markdown, _COMMENT))


def visible_title(title: str) -> str:
    """A title has no markup."""
    shown = _without_invisible(title)
    return shown if shown.strip() or shown == title else "Untitled"


def _without_invisible(text: str) -> str:
    return _NOT_PLAIN.sub(lambda run: _shown_of(run[0]), text)


def _shown_of(run: str) -> str:
    shown, joiners = [], set[str]()
    for character in run:
        if unicodedata.category(character) not in ("Cc", "Cf", "Cs") and not _BLANK.match(
            character
        ):
            shown.append(character)
            joiners = set(_JOINERS)
        elif character in joiners:
            shown.append(character)
            joiners.remove(character)
    return "".join(shown)


def _without_markup(text: str, hiding: re.Pattern[str]) -> str:
    """In code, markup shows as it is. Of code and markup, what begins first holds."""
    if not hiding.search(text):
        return text
    code, labels = deque(literal_ranges(text)), Counter(map(str.casefold, _LABEL.findall(text)))
    last_closing = {opening: text.rfind(closing) for opening, closing in CLOSING.items()}
    kept: list[str] = []
    done = at = 0
    while found := hiding.search(text, at):
        start, at = found.span()
        while code and code[0].stop <= start:
            code.popleft()
        if code and start in code[0]:
            at = code[0].stop
            continue
        if opening := found["opening"]:
            if last_closing[opening] >= at - 2:
                at = text.index(CLOSING[opening], at - 2) + len(CLOSING[opening])
            else:
                at = len(text)
        elif found["label"] and _is_in_use(found, labels):
            continue
        kept += text[done:start], "" if opening else _what_shows(found)
        done = at
        while code and code[0].stop <= at:
            code.popleft()
        if code and code[0].start < at:
            code.clear()  # a hidden fence opens nothing, so what follows was misread
    return "".join((*kept, text[done:]))


def _is_in_use(definition: re.Match[str], labels: Counter[str]) -> bool:
    """`[//]: # (words)` is the usual way to write a comment, and may come many times."""
    return labels[definition["label"].casefold()] > 1 and definition["target"] not in ("#", "<>")


def _what_shows(found: re.Match[str]) -> str:
    if not found["tag"]:
        return found["image"] or found["link"] or ""
    return found["tag"] + _ATTRIBUTE.sub(
        lambda each: each[0] if each[1].lower() in ("href", "src") else "", found["attributes"]
    )
