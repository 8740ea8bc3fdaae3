"""Git LFS commits a pointer in place of a file, and keeps the content beside git's objects."""

import re
from pathlib import Path

_VERSION = "version https://git-lfs.github.com/spec/v1"
_OID = re.compile(rb"^oid sha256:([0-9a-f]{64})$", re.MULTILINE)
_POINTER_BYTES = 1024  # by its specification, none is longer


def store_in(git_folder: Path) -> Path:
    return git_folder / "lfs/objects"


def pointer_to(sha256: str, size: int) -> bytes:
    return f"{_VERSION}\noid sha256:{sha256}\nsize {size}\n".encode()


def content_of(lines: bytes, git_folder: Path) -> Path | None:
    """The file that these lines of a pointer stand for, if this clone has it."""
    if len(lines) > _POINTER_BYTES or not (found := _OID.search(lines)):
        return None
    oid = found[1].decode()
    file = store_in(git_folder) / oid[:2] / oid[2:4] / oid
    return file if file.is_file() else None
