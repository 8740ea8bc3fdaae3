"""The one reading of Markdown: what in a text is code. Its time is linear in the text.

Fences and code spans are CommonMark's. Lists and quotes are not read as containers, since that
takes quadratic time on hostile text. So a fence counts at any indent, but not after a `>` or a
bullet on its own line.

Read `loosely`, a block ends at the first line that begins with its fence, and the rest of that line
is prose. That is for text in which a slip, such as a full stop after a fence, must hide nothing.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_OPENING = re.compile(r"(`{3,}+|~{3,}+)[^`]*")
_FROM_A_TICK = re.compile(r"`[^\r\n]*")
_TICKS = re.compile(r"`+")


class Part(NamedTuple):
    """The `source` of a text's parts, joined, is the text."""

    source: str
    code: str | None = None  # what stands between the fences or backticks; None for prose
    is_closed: bool = True  # False for a block that only the end of the text ends


def split_fences(text: str, *, loosely: bool = False) -> Iterator[Part]:
    """Fenced code blocks, and the prose between them. Unless `loosely`, each is whole lines."""
    if "```" not in text and "~~~" not in text:
        yield Part(text)
        return
    starts, done = [0, *(line.end() for line in _LINE.finditer(text))], 0
    for token in _parser(loosely=loosely).parse(text):
        if token.type == "fence" and token.map:
            first, after = token.map
            last_line = text[starts[after - 1] : starts[after]].lstrip(" \t")
            has_fence = after - first > 1 and last_line.startswith(token.markup)
            rest = last_line.lstrip(token.markup[0])
            is_closed = has_fence and (loosely or not rest.strip(" \t\r\n"))
            yield Part(text[done : starts[first]])
            done = starts[after] - (len(rest) if has_fence and loosely else 0)
            yield Part(text[starts[first] : done], token.content, is_closed)
    yield Part(text[done:])


def split_code(text: str, *, loosely: bool = False) -> Iterator[Part]:
    """Fenced code blocks, code spans within a line, and the prose between them."""
    for part in split_fences(text, loosely=loosely):
        if part.code is not None:
            yield part
            continue
        prose, done = part.source, 0
        for opening, closing in _spans(prose):
            yield Part(prose[done : opening.start()])
            done = closing.end()
            yield Part(prose[opening.start() : done], prose[opening.end() : closing.start()])
        yield Part(prose[done:])


def _spans(prose: str) -> Iterator[tuple[re.Match[str], re.Match[str]]]:
    """Their backticks. By hand, since markdown-it does not tell where an inline token stands."""
    for line in _FROM_A_TICK.finditer(prose):
        runs = list(_TICKS.finditer(prose, *line.span()))
        # Known beforehand, so that a run which nothing closes costs no search.
        last_alike = {run[0]: run for run in runs}
        opening = None
        for run in runs:
            if opening and run[0] == opening[0]:
                yield opening, run
                opening = None
            elif not opening and run is not last_alike[run[0]]:
                opening = run


@cache
def _parser(*, loosely: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import, and most texts have no fence

    parser = MarkdownIt("zero").enable("fence").disable(["inline", "text_join"])
    # A paragraph would swallow the indented fence of a list item.
    parser.block.ruler.at("paragraph", _skip_line)
    if loosely:
        parser.block.ruler.at("fence", _loose_fence)
    return parser


def _loose_fence(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
    from markdown_it.rules_block import fence

    def text_of(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]

    if not (opening := _OPENING.fullmatch(text_of(line))):
        return False
    closing = next((at for at in range(line + 1, end) if text_of(at).startswith(opening[1])), end)
    fence(state, line, closing, silent)
    if closing < end:
        state.line = closing + 1
        state.tokens[-1].map = [line, state.line]
    return True


def _skip_line(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
    state.line = line + 1
    return True
