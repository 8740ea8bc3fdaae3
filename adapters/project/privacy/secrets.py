"""Knows secret values again in a text, also where a program has encoded them."""

import base64
import html
import json
from collections.abc import Iterable, Iterator
from urllib.parse import quote, quote_plus

from adapters.project.privacy.values import SHORTEST, Secret

HIDDEN = "[hidden]"
_CUT = "…"


class Secrets:
    def __init__(self, secrets: Iterable[Secret]) -> None:
        forms: dict[str, Secret] = {}
        for secret in secrets:
            for form in _forms(secret.value):
                if len(form) >= SHORTEST:
                    forms.setdefault(form, secret)
        self._forms = forms

    def __bool__(self) -> bool:
        return bool(self._forms)

    def found_in(self, text: str) -> dict[str, Secret]:
        """By the form that each has there."""
        return {form: secret for form, secret in self._forms.items() if form in text}

    def hide(self, text: str) -> str:
        """Values that overlap are hidden as one, so that none leaves a part of another."""
        parts: list[str] = []
        done = 0
        for start, end in sorted(span for form in self._forms for span in _places(form, text)):
            if start >= done:
                parts += text[done:start], HIDDEN
            done = max(done, end)
        return "".join((*parts, text[done:]))


def _places(form: str, text: str) -> Iterator[tuple[int, int]]:
    """Also of its beginning, where a line was cut short in the middle of it."""
    start = -1
    while (start := text.find(form[:SHORTEST], start + 1)) >= 0:
        head = text[start : start + len(form)]
        if head == form:
            yield start, start + len(form)
        elif _CUT in head and form.startswith(head := head.partition(_CUT)[0]):
            yield start, start + len(head)


def _forms(value: str) -> Iterator[str]:
    raw = value.encode(errors="replace")
    yield from (value, " ".join(value.split()), html.escape(value))
    yield from (json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1])
    yield from (quote(raw), quote(raw, safe=""), quote_plus(raw), raw.hex(), raw.hex().upper())
    for encode in (base64.b64encode, base64.urlsafe_b64encode):
        yield encode(raw).decode()
        # Within a longer text, as in a Basic header: the digits that no neighbour has a part in.
        for before in range(3):
            first, last = -(-before * 4 // 3), (before + len(raw)) * 4 // 3
            yield encode(bytes(before) + raw).decode()[first:last]
