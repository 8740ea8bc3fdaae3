"""Small files that must survive a crash whole."""

import os
import tempfile
from pathlib import Path
from typing import TypeVar

import msgspec

from adapters.support.decoding import decode_json
from adapters.support.errors import SetupError

T = TypeVar("T")


def write_atomically(path: Path, content: bytes) -> None:
    """Afterwards the file holds the new content or the old, and never a part of either."""
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


def save_json(path: Path, value: object) -> None:
    write_atomically(path, msgspec.json.encode(value))


def load_json(path: Path, kind: type[T], default: T) -> T:
    try:
        return decode_json(path.read_bytes(), kind)
    except FileNotFoundError:
        return default
    except msgspec.DecodeError as error:
        raise SetupError(f"{path} is damaged: {error}", "restore it from a backup") from error
