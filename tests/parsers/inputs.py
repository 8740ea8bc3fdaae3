"""Inputs that get past a parser's first check, which plain noise hardly ever does."""

import json
import time
from contextlib import contextmanager

from hypothesis import settings
from hypothesis import strategies as st

from tests.awkward import TEXTS

# A share of the profile's examples, so that the many properties here stay quick together.
some = settings(max_examples=settings().max_examples // 3)
few = settings(max_examples=settings().max_examples // 10)

texts = st.text() | st.sampled_from(TEXTS)

_ODD_JSON = (
    *(json.dumps(text).encode() for text in TEXTS[::5]),
    *(b"null", b"true", b"0", b"-1", b"0.5", b"1e308", b"1e999", b"NaN", b"9" * 30, b"9" * 5000),
    *(b'""', b'"\\ud800"', b'"\xff"', b'"\\u0000"', b"[]", b"[null]", b"{}", b'{"a": {}}'),
    *(b"[" * 90 + b"]" * 90, b"[" * 5000 + b"]" * 5000, b'{"a":' * 5000 + b"0" + b"}" * 5000),
)
_HOLE = "\N{OBJECT REPLACEMENT CHARACTER}"


def made_of(*pieces):
    """Text of a grammar's own pieces, in any order, and now and then something else."""
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=12).map("".join)


def damaged(*samples):
    """The JSON of a sample with one value replaced or added, or with a stretch overwritten."""
    hole = json.dumps(_HOLE).encode()
    holed = [json.dumps(each).encode() for sample in samples for each in _with_a_hole(sample)]
    filled = st.builds(
        lambda outer, inner: outer.replace(hole, inner),
        st.sampled_from(holed),
        st.sampled_from(_ODD_JSON),
    )
    return filled | spliced(*(json.dumps(sample).encode() for sample in samples))


def spliced(*samples):
    def splice(sample, place, length, noise):
        start = place % (len(sample) + 1)
        return sample[:start] + noise + sample[start + length :]

    places, noise = st.integers(0, max(map(len, samples))), st.binary(max_size=4)
    return st.builds(splice, st.sampled_from(samples), places, st.integers(0, 8), noise)


@contextmanager
def quickly(seconds=2):
    """In CPU time. The inputs are so long that quadratic work would take many times as much."""
    began = time.process_time()
    yield
    assert time.process_time() - began < seconds


def _with_a_hole(value):
    yield _HOLE
    if isinstance(value, dict):
        yield value | {"unknown": _HOLE}
        for key, inner in value.items():
            yield from (value | {key: each} for each in _with_a_hole(inner))
    elif isinstance(value, list):
        for place, inner in enumerate(value):
            yield from ([*value[:place], each, *value[place + 1 :]] for each in _with_a_hole(inner))
