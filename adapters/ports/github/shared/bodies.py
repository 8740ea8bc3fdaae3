"""The text of issues and comments: what huntaway adds to it, and how that reads back."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

import attrs
import msgspec

from adapters.project.plans.conventions import blockers_in, files_in
from adapters.project.plans.paths import everything_if_too_many, is_within_limits
from adapters.support.decoding import decode_json

MAX_CHARACTERS = 65_536  # GitHub's limit for a body
MAX_TITLE = 256

_CUT = "\n\n(cut to GitHub's limit)"
_END = "<!-- /huntaway -->"
# Both count only at the start of a line, where no listed path can stand.
_MARKER = re.compile(r"^<!-- huntaway [0-9a-f]{32} -->", re.MULTILINE)
_LISTED = re.compile(r"- `(.*)`")
_REFERENCE = (
    r"(?:https?://[^/\s]+/)?(?:(?<![\w.-])[\w.-]+/[\w.-]+)?(?:#|(?i:GH-)|/issues/){}\b"
    r"(?: \([^()\n]*\))?"
)
_PROBE = 999_999_999_999_999


@attrs.frozen
class Body:
    text: str
    files: tuple[str, ...]
    blockers: tuple[int, ...]


def marker(mark: str) -> str:
    return f"<!-- huntaway {mark} -->"


def is_huntaways(text: str) -> bool:
    """huntaway writes under the user's login, so only the marker tells their comments apart."""
    return bool(_MARKER.match(text))


def fitted(text: str, room: int = MAX_CHARACTERS) -> str:
    return text if len(text) <= room else text[: max(room - len(_CUT), 0)] + _CUT


def comment_body(text: str, mark: str) -> str:
    # In front, no code block that the text leaves open can bring it into view.
    return fitted(f"{marker(mark)}\n{text}")


def issue_body(body: Body, mark: str) -> str:
    """The text, then a footer that people can read and edit."""
    blockers = ", ".join(f"#{number}" for number in body.blockers)
    entries = [f"- `{json.dumps(path, ensure_ascii=False)[1:-1]}`" for path in body.files]
    lines = [
        marker(mark),
        *([f"Blocked by {blockers}", ""] if blockers else []),
        "### Files",
        *(entries or ["None"]),
        _END,
    ]
    footer = "\n\n" + "\n".join(lines)
    return fitted(body.text, MAX_CHARACTERS - len(footer)) + footer


def read_body(body: str, repository: str) -> Body:
    """With a footer, the files are exactly those that it lists."""
    markers = list(_MARKER.finditer(body))
    if not markers:
        return Body(body, files_in(body), blockers_in(body, repository))
    footer, _, after = body[markers[-1].end() :].partition(f"\n{_END}")
    text = re.sub(r"(?:\n\n|\r\n\r\n)\Z", "", body[: markers[-1].start()]) + after
    blockers = (*blockers_in(footer, repository), *blockers_in(text, repository))
    files = tuple(dict.fromkeys(filter(is_within_limits, _listed_files(footer))))
    return Body(text, everything_if_too_many(files), tuple(dict.fromkeys(blockers)))


def without_blocker(body: str, blocker: int, repository: str) -> str:
    """Rewords each reference that makes it a blocker, and leaves its other mentions alone."""
    references = re.compile(_REFERENCE.format(blocker))

    def probe(reference: re.Match[str]) -> str:
        number = _PROBE - reference.start()
        return re.sub(rf"(#|(?i:GH-)|/issues/){blocker}", rf"\g<1>{number}", reference[0], count=1)

    # The reader of blockers says which ones count, when each has a number of its own.
    counted = set(read_body(references.sub(probe, body), repository).blockers)

    def reword(reference: re.Match[str]) -> str:
        counts = _PROBE - reference.start() in counted
        return f"`no longer #{blocker}`" if counts else reference[0]

    return references.sub(reword, body)


def _listed_files(footer: str) -> Iterator[str]:
    for line in re.split(r"\r?\n", footer):
        with suppress(msgspec.DecodeError):
            if entry := _LISTED.fullmatch(line):
                yield decode_json(f'"{entry[1]}"'.encode(), str)
                continue
        yield from files_in(f"## Files\n{line}")
