"""Where in Markdown all that looks like markup shows as it is: in code, and behind a backslash."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock

MAX_STEPS = 50_000  # of the parser, which takes quadratic time on quotes that are built for it
CLOSING = {"<!--": "-->", "<?": "?>", "<![CDATA[": "]]>"}

_LINE_END = re.compile(r"\r\n?|\n|\Z")
_INLINE = re.compile(r"(?P<escape>\\[!-/:-@\[-`{-~])|(?P<ticks>`+)|<!--|<\?|<!\[CDATA\[")
_TICKS = re.compile(r"`+")
_TABLE_RULE = re.compile(r"^(?=[^|\n]*+\|)[ \t>|:]*+-[ \t|:-]*+\r?$", re.MULTILINE)
_CELL = re.compile(r"(?:\\\||[^|\r\n])++")


class _TooIntricateError(Exception):
    pass


def literal_ranges(text: str) -> Iterator[range]:
    """In order. A text that is too intricate to parse has none, so nothing hides in it."""
    try:
        tokens = _parser().parse(text, {"steps": 0})
    except _TooIntricateError:
        return
    starts = [0, *(end.end() for end in _LINE_END.finditer(text))]
    for token in tokens:
        if not token.map:
            continue
        start, stop = (starts[line] for line in token.map)
        if token.type in ("fence", "code_block"):
            yield range(start, stop)
        elif token.type == "inline" and _TABLE_RULE.search(text, start, stop):
            for cell in _CELL.finditer(text, start, stop):
                yield from _within_prose(text, *cell.span())
        elif token.type == "inline":
            yield from _within_prose(text, start, stop)


def _within_prose(text: str, at: int, stop: int) -> Iterator[range]:
    """By hand, since markdown-it does not tell where an inline token stands."""
    # Known beforehand, so that what nothing closes costs no search.
    last_ticks = {run[0]: run.start() for run in _TICKS.finditer(text, at, stop)}
    last_closing = {opening: text.rfind(closing, at, stop) for opening, closing in CLOSING.items()}
    while found := _INLINE.search(text, at, stop):
        mark, (start, at) = found[0], found.span()
        if found["ticks"]:
            if last_ticks.get(mark, -1) >= at:
                at = next(run.end() for run in _TICKS.finditer(text, at, stop) if run[0] == mark)
                yield range(start, at)
        elif found["escape"] or last_closing[mark] < at - 2:
            yield range(start, at)
        else:
            at = text.index(CLOSING[mark], at - 2) + len(CLOSING[mark])


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import

    parser = MarkdownIt("commonmark").disable(["inline", "text_join", "reference"])
    parser.block.ruler.before("code", "count", _count_step, {"alt": ["blockquote"]})
    return parser


def _count_step(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
    state.env["steps"] += 1
    if state.env["steps"] > MAX_STEPS:
        raise _TooIntricateError
    return False
