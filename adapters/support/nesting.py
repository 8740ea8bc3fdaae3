"""How deep JSON from another program may be. Every hook runs this, so it is lean."""

from itertools import accumulate

MAX_LEVELS = 100
TOO_DEEP = f"it is nested deeper than the limit of {MAX_LEVELS} levels"

_STEPS = dict.fromkeys(b"[{", 1) | dict.fromkeys(b"]}", -1)
_NO_STRUCTURE = bytes(byte for byte in range(256) if byte not in b'"[]{}')


def is_too_deep(json: bytes) -> bool:
    """Asked before decoding: a decoder's own limit is whatever room is left on Python's stack."""
    if json.count(b"[") + json.count(b"{") <= MAX_LEVELS:
        return False
    marks = json.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NO_STRUCTURE)
    outside_strings = b"".join(marks.split(b'"')[::2])
    return MAX_LEVELS + 1 in accumulate(map(_STEPS.__getitem__, outside_strings))
