"""Reads the end of a file that may be huge. Hooks run this, so it imports next to nothing."""

import os


def read_tail(path: str | os.PathLike[str], size: int) -> bytes:
    """From `size` bytes before its end, so the first line may be cut."""
    with open(path, "rb") as file:  # noqa: PTH123 (pathlib is slow to import)
        file.seek(max(0, os.fstat(file.fileno()).st_size - size))
        return file.read()
