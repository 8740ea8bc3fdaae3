"""Reads a text file, however an editor or a shell saved it."""

import json
import re
from pathlib import Path

from adapters.support.reading.place import Place

BOM = "\ufeff"
MAX_FILE_MIB = 64

_MAX_BYTES = MAX_FILE_MIB * 2**20


def read_text(path: Path, place: Place) -> str:
    """The file's text, with no byte-order mark and with plain newlines."""
    text = _decode(_read_bytes(path, place), place)
    return re.sub(r"\r\n?", "\n", text.lstrip(BOM))


def _read_bytes(path: Path, place: Place) -> bytes:
    try:
        if path.is_dir():
            raise place.error("this is a folder; name a file")
        with path.open("rb") as file:
            # A pipe has no size to ask for.
            data = file.read(_MAX_BYTES + 1)
    except FileNotFoundError:
        raise place.error("no such file") from None
    except OSError as error:
        raise place.error(f"cannot read the file: {error.strerror}") from error
    except ValueError as error:
        raise place.error(f"not a file name: {error}") from error
    if len(data) > _MAX_BYTES:
        raise place.error(f"the file is larger than the limit of {MAX_FILE_MIB} MiB")
    return data


def _decode(data: bytes, place: Place) -> str:
    # This needs only a byte-order mark or an ASCII first character, so it holds for TOML too.
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding).count("\n") + 1
        raise place.part(f"line {line}").error(
            f"not valid {error.encoding.upper()}; save the file as UTF-8"
        ) from error
