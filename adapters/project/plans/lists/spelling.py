"""Gives one spelling to the bullets and boxes of a Markdown file, however they were typed."""

import re
from textwrap import dedent

from actors.base.markdown import split_fences
from adapters.project.plans.hidden_text import without_comments

TICKS = "xX✓✔✅☑☒"
# `[1]` is a footnote, `[P]` is spec-kit's mark, and `[x](…)` is a link.
BOX = r"(?:\[ \]|\[ *+(?P<mark>[^\s\d\[\]P]?)\ufe0f? *+\](?![(\[]\S*[)\]]))"

_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\))")
_LINE_BREAK = re.compile("[\v\f\x85\u2028\u2029]")
_FRONT_MATTER = re.compile(r"\A---\n\w[\w-]*+:(?:(?!\[ \]).)*?\n---\n", re.DOTALL)
# To CommonMark, a box that is indented this far below a sentence only goes on with it.
_UNDER_PROSE = re.compile(r"(\A\n*+|^[^\s-].*+\n++)(( {4,}+)- \[.*+(?:\n++\3.*+)*+)", re.MULTILINE)
# Each works on what those before it have left.
_RESPELLINGS = tuple(
    (re.compile(pattern, re.MULTILINE), spelling)
    for pattern, spelling in (
        (r"[^\S\n ]", " "),  # any kind of space
        (r"^( *+)[*+•◦▪‣\u2013\u2014] ++(?![*+ ]*+$)", r"\1- "),  # any bullet
        (r"^( *+(?:- )?)(?:\\\[|\uff3b)(.)(?:\\?\]|\uff3d)", r"\1[\2]"),  # escaped or wide brackets
        (r"^( *+(?:- )?)\*\*(\[.\])\*\*", r"\1\2"),  # a box in bold
        (r"^( *+(?:- )?)\*\*(\[.\] )", r"\1\2**"),  # a whole line in bold
        (r"^( *+)(?:- )?[☐⬜🔲]\ufe0f? *+", r"\1- [ ] "),
        (r"^( *+)(?:- )?[☑☒]\ufe0f? *+", r"\1- [x] "),
        (rf"^( *+)(?:[-*+]|(?:\d{{1,9}}|[a-z])[.)]) *+(?={BOX})", r"\1- "),  # a number, or no gap
        (r"^( *+)(?=\[[ xX~/>?!-]\] )", r"\1- "),  # no bullet
        (r"^(#++ )(?:- |\d++[.)] )(?=\[.\] )", r"\1"),  # a bullet in a heading
    )
)


def tidied(written: str) -> str:
    """Without colours, comments and front matter. Code blocks keep their spelling."""
    text = _LINE_BREAK.sub("\n", _TERMINAL_CODE.sub("", written))
    parts = split_fences(_FRONT_MATTER.sub("", without_comments(text)), loosely=True)
    return "".join(part.source if part.code is not None else _tidy(part.source) for part in parts)


def _tidy(prose: str) -> str:
    prose = prose.expandtabs(4)
    for pattern, spelling in _RESPELLINGS:
        prose = pattern.sub(spelling, prose)
    return _UNDER_PROSE.sub(lambda found: found[1] + dedent(found[2]), prose)
