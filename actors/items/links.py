"""Shows issue keys as links, except inside code. The time it takes is linear in the text."""

import re

from actors.base.markdown import split_code

_LINK_OR_KEY = re.compile(
    r"""
    \[[^\[\]\r\n]*\]\([^()\s]*\)
    | https?://\S+
    | (?: (?<![\w/.-])(?P<repo>\w[\w.-]*/[\w.-]+) | (?<![\w&\#]) ) \#(?P<number>[0-9]+)\b
    """,
    re.VERBOSE,
)
_ISSUE_LINK = re.compile(r"\[([\w./-]*#([0-9]+))\]\(https://[^()\s]+/issues/\2\)")


def link_issues(text: str, home: str) -> str:
    """`home` is the repository's web address, ending in owner and name; without one, no links."""
    if not home or "#" not in text:
        return text
    home = home.rstrip("/")
    site = home.rsplit("/", 2)[0]

    def link(found: re.Match[str]) -> str:
        if not found["number"]:
            return found[0]
        repository = f"{site}/{found['repo']}" if found["repo"] else home
        return f"[{found[0]}]({repository}/issues/{found['number']})"

    return "".join(
        _LINK_OR_KEY.sub(link, part.source) if part.code is None else part.source
        for part in split_code(text)
    )


def unlink_issues(text: str) -> str:
    """Undoes `link_issues`, for a terminal. Any other link stays."""
    return _ISSUE_LINK.sub(r"\1", text)
