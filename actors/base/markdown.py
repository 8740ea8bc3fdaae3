"""The one reading of Markdown: what in a text is code. Its time is linear in the text.

Fences and code spans are CommonMark's. Lists and quotes are not read as containers, since that
takes quadratic time on hostile text. So a fence counts at any indent, but not after a `>` or a
bullet on its own line.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_FROM_A_TICK = re.compile(r"`[^\r\n]*")
_TICKS = re.compile(r"`+")


class Part(NamedTuple):
    """The `source` of a text's parts, joined, is the text."""

    source: str
    code: str | None = None  # what stands between the fences or backticks; None for prose


def split_fences(text: str) -> Iterator[Part]:
    """Fenced code blocks, and the prose between them. Each part is whole lines."""
    if "```" not in text and "~~~" not in text:
        yield Part(text)
        return
    lines, done = _LINE.findall(text), 0
    for token in _parser().parse(text):
        if token.type == "fence" and token.map:
            start, end = token.map
            yield Part("".join(lines[done:start]))
            yield Part("".join(lines[start:end]), token.content)
            done = end
    yield Part("".join(lines[done:]))


def split_code(text: str) -> Iterator[Part]:
    """Fenced code blocks, code spans within a line, and the prose between them."""
    for part in split_fences(text):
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
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import, and most texts have no fence

    parser = MarkdownIt("zero").enable("fence").disable(["inline", "text_join"])
    # A paragraph would swallow the indented fence of a list item.
    parser.block.ruler.at("paragraph", _skip_line)
    return parser


def _skip_line(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
    state.line = line + 1
    return True
