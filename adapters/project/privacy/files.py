"""Learns the secrets in a private file, whether it holds settings or data.

Data is a file that is large or binary, such as a dump or a keystore. Much in it looks like a secret
and is none, so less counts there.
"""

import base64
import codecs
import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from adapters.project.privacy import values
from adapters.project.privacy.values import Secret

SETTINGS_BYTES = 256 * 1024
DATA_MIB = 16  # of one file. A database may change between any two posts, and is then read again
MOST_VALUES, MOST_OF_A_NAME = 1000, 100  # of one file. Each is sought in all that goes out

# The names of files that hold a developer's own settings.
LOCAL_SETTINGS = re.compile(
    r"\.env(\..+)?|.+\.env|\.npmrc|\.dev\.vars|local_settings\.py|.+\.local\.(json|toml|ya?ml|md)"
)
_OTHER_SECRETS = re.compile(r"\.envrc|.+\.(key|pem)")
_BINARY_KEY = re.compile(r"key|secret|credential|\.(p12|pfx|jks|der|pk8|gpg)$", re.IGNORECASE)
_KEY_BYTES = 16 * 1024  # no key is longer
_LINE_WIDTHS = (64, 76)  # at which `openssl` and `base64` wrap
_READABLE = re.compile(rf"[^\0-\x08\n-\x1f\ufffd]{{{values.SHORTEST},}}")


class Version(NamedTuple):
    """Of a file: what is worked out from its content holds while this is the same."""

    file: Path
    size: int
    changed_at: int

    @classmethod
    def of(cls, file: Path) -> "Version":
        facts = file.stat()
        return cls(file, facts.st_size, facts.st_ctime_ns)


def is_named_for_secrets(name: str) -> bool:
    return bool(LOCAL_SETTINGS.fullmatch(name) or _OTHER_SECRETS.fullmatch(name))


def is_data(file: Path) -> bool:
    if not file.is_file():
        return False
    if file.stat().st_size > SETTINGS_BYTES:
        return True
    content = file.read_bytes()
    text = content.decode(_encoding(content), errors="replace")
    return "\0" in text or "\ufffd" in text


def secrets_in(folder: Path, path: str) -> tuple[Secret, ...]:
    if not (file := folder / path).is_file():
        return ()
    is_small = file.stat().st_size <= SETTINGS_BYTES
    # Settings in Latin-1 pass for data, and are read as both.
    found = _in_settings(path, file.read_bytes()) if is_small else ()
    return found + _in_data(path, Version.of(file)) if is_data(file) else found


def _encoding(start: bytes) -> str:
    return "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"


@lru_cache(maxsize=256)
def _in_settings(path: str, content: bytes) -> tuple[Secret, ...]:
    # It may be UTF-16, as PowerShell's `>` writes it.
    text = content.decode(json.detect_encoding(content), errors="replace")
    return () if "\0" in text else tuple(values.in_file(path, text))


@lru_cache(maxsize=10_000)
def _in_data(path: str, version: Version) -> tuple[Secret, ...]:
    found: dict[str, Secret] = {}
    if version.size <= _KEY_BYTES and _BINARY_KEY.search(version.file.name):
        for form in _spelled_out(version.file.read_bytes()):
            found[form] = Secret(form, f"the key in {path}")
    counts = Counter[str]()
    for secret in (each for text in _texts(version.file) for each in values.in_data(path, text)):
        is_new = secret.value not in found and len(secret.value) <= _KEY_BYTES
        if is_new and counts[secret.source] < MOST_OF_A_NAME:
            found[secret.value] = secret
            counts[secret.source] += 1
        if len(found) == MOST_VALUES:
            break
    return tuple(found.values())


def _spelled_out(key: bytes) -> Iterator[str]:
    """Whole, and by a line from its middle: all keys of a kind begin alike."""
    encoded = base64.b64encode(key).decode()
    yield from (encoded, key.hex())
    for width in _LINE_WIDTHS:
        start = len(encoded) // 2 // width * width
        yield encoded[start : start + width]


def _texts(file: Path) -> Iterator[str]:
    """What is readable, piece by piece. The pieces overlap, so that each key is whole in one."""
    with file.open("rb") as data:
        decoder = codecs.getincrementaldecoder(_encoding(data.peek()))("replace")
        text = ""
        for _ in range(DATA_MIB):
            if not (piece := data.read(1024 * 1024)):
                break
            text = text[-_KEY_BYTES:] + decoder.decode(piece)
            yield "\n".join(_READABLE.findall(text))
