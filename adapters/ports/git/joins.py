"""Settles the conflicts in a changelog that need no judgement."""

import re
from collections.abc import Callable

# From our lines, the base's and theirs, to those that replace the conflict. None if it stands.
Rule = Callable[[bytes, bytes, bytes], bytes | None]

MARKER_SIZE = 61  # a length that no text has by chance
_CONFLICT = re.compile(
    rb"^<{%d} .*\n((?:.*\n)*?)\|{%d} .*\n((?:.*\n)*?)={%d}\r?\n((?:.*\n)*?)>{%d} .*\n"
    % ((MARKER_SIZE,) * 4),
    re.MULTILINE,
)


def keep_both(ours: bytes, base: bytes, theirs: bytes) -> bytes | None:
    """Where both sides only add lines, all are kept, ours first."""
    return None if base else ours + theirs


def take_out(ours: bytes, base: bytes, theirs: bytes) -> bytes | None:
    """Where they only remove lines, which we still have intact and once, the rest of ours stays."""
    if theirs or not base:
        return None
    above, found, below = (b"\n" + ours).partition(b"\n" + base)
    is_once = found and b"\n" + base not in b"\n" + below
    return (above + b"\n" + below)[1:] if is_once else None


def settle(text: bytes, rule: Rule) -> tuple[bytes, int]:
    """`text` has conflicts in the diff3 style. Also gives how many of them the rule has settled."""
    settled = 0

    def replacement(conflict: re.Match[bytes]) -> bytes:
        nonlocal settled
        if (lines := rule(*conflict.groups())) is None:
            return conflict[0]
        settled += 1
        return lines

    return _CONFLICT.sub(replacement, text), settled
