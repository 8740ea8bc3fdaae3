"""Keeps GitHub from acting on a text: from notifying people, closing issues and skipping CI."""

import re

from actors.base.markdown import split_code
from actors.base.wording import ZERO_WIDTH_SPACE

# GitHub closes an issue that such a word points at, once it reaches the default branch. Code is no
# exception: a commit message has no markup, and a pull request's text may become one.
_CLOSING = re.compile(
    r"""(?<![a-z0-9])(close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?![a-z0-9])
    ([*_`]*+)((?:\s*+:)?)([*_`]*+)(\s*+)
    (?=[*_`\[<]*+
      (?: (?:(?<![a-z0-9])[\w.-]++(?:/[\w.-]++)?)? \\?\#[0-9]  # with or without its repository
        | gh-[0-9]
        | (?:(?<=\[)[^\[\]]*+\]\()?https?://\S*/(?:issues|pull)/[0-9]
      ))""",
    re.IGNORECASE | re.VERBOSE,
)
_URL_OR_MENTION = re.compile(
    r"https?://[\w.-]+/[\w./@%~+=?&#:-]*|(?<![a-z0-9])(@|&#0*64;|&#x0*40;|&commat;)(?=[a-z0-9])",
    re.IGNORECASE,
)
# Anywhere in a commit's message, each of these keeps the workflows from running.
_SKIP_MARK = re.compile(r"\[(skip ci|ci skip|no ci|skip actions|actions skip)\]", re.IGNORECASE)
_SKIP_TRAILER = re.compile(r"(?<=skip)-(?=checks:\s*+true)", re.IGNORECASE)
_PARAGRAPH_END = re.compile(r"\n[ \t\r]*\n")


def defused(text: str) -> str:
    return closing_nothing(mentioning_nobody(_skipping_nothing(text)))


def closing_nothing(text: str) -> str:
    """The reference stays a link. An issue closes only after the checks of the base."""

    def reword(found: re.Match[str]) -> str:
        keyword, closing_marks, colon, more_marks, space = found.groups()
        if colon:  # a conventional title needs it
            keyword, closing_marks = f"{keyword}{closing_marks}:", ""
        if not space:  # then the marks open the reference
            return f"{keyword} issue {closing_marks}{more_marks}"
        return f"{keyword}{closing_marks}{more_marks} issue{space}"

    return _CLOSING.sub(reword, text)


def mentioning_nobody(text: str) -> str:
    """It reads the same. Code, in which GitHub sees no mention, stays fit to be copied."""
    parts, is_in_doubt = [], False
    for part in split_code(text):
        is_span = part.code is not None and "\n" not in part.source
        if part.code is None or (is_span and is_in_doubt):
            parts.append(_URL_OR_MENTION.sub(_parted, part.source))
        else:
            parts.append(part.source)
        if part.code is None:
            # After a stray or escaped backtick, GitHub may pair a paragraph's others differently.
            *earlier, paragraph = _PARAGRAPH_END.split(part.source)
            is_odd = "`" in paragraph or paragraph.endswith("\\")
            is_in_doubt = is_odd or (is_in_doubt and not earlier)
    return "".join(parts)


def _skipping_nothing(text: str) -> str:
    return _SKIP_TRAILER.sub(" ", _SKIP_MARK.sub(r"(\1)", text))


def _parted(found: re.Match[str]) -> str:
    return f"{found[1]}{ZERO_WIDTH_SPACE}" if found[1] else found[0]
