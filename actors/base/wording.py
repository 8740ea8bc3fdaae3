"""Phrases that the roles and the front ends share. Quick commands use them, so they are lean."""

from collections.abc import Sequence

MAX_LISTED = 10
ZERO_WIDTH_SPACE = "\u200b"  # after an @ in what is posted, so that it mentions nobody


def some_of(names: Sequence[str], limit: int, separator: str = ", ", last: str = " ") -> str:
    """Names the first few and counts the rest, as in `a, b and 3 more`.

    `last` stands between the names and that count.
    """
    named, rest = separator.join(names[:limit]), len(names) - limit
    return f"{named}{last}{and_more(rest)}" if rest > 0 else named


def bullets(entries: Sequence[str], limit: int = MAX_LISTED) -> str:
    indented = [each.replace("\n", "\n  ") for each in entries]
    return "- " + some_of(indented, limit, "\n- ", "\n- ")


def and_more(rest: int) -> str:
    return f"and {rest:,} more"
