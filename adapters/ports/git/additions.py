"""Searches all that a diff adds, however long it is."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import anyio
import attrs

from adapters.ports.git.command import Git
from adapters.support.process import as_text

T = TypeVar("T")

_OPTIONS = ("-r", "--no-commit-id", "--no-renames", "--unified=0", "--text", "--no-prefix")
_HEADER = re.compile(rb"diff --\w+ ")
_PIECE_BYTES = 1024 * 1024
_COMPLAINT_BYTES = 1000


async def search(git: Git, find: Callable[[str], Iterable[T]], *what: str) -> dict[T, set[str]]:
    """The files in whose names or new lines each thing is found. `what` is for `diff-tree`."""
    with tempfile.TemporaryFile() as diff:  # of a pipe, only the end would be kept
        ran = await git.attempt("diff-tree", *_OPTIONS, *what, log=diff)
        if ran.code != 0:
            diff.seek(max(0, diff.seek(0, 2) - _COMPLAINT_BYTES))
            raise git.refusal("diff-tree", attrs.evolve(ran, stderr=diff.read()))
        diff.seek(0)
        return await anyio.to_thread.run_sync(_holders, find, diff)


def _holders(find: Callable[[str], Iterable[T]], diff: Iterable[bytes]) -> dict[T, set[str]]:
    holders: dict[T, set[str]] = defaultdict(set)
    for path, added in _pieces(diff):
        for found in find(f"{path}\n{as_text(added)}"):
            holders[found].add(path)
    return holders


def _pieces(diff: Iterable[bytes]) -> Iterator[tuple[str, bytes]]:
    """Each file at least once, with whole lines that it gains."""
    path, added, is_in_header = "", bytearray(), False
    for line in diff:
        header = _HEADER.match(line)
        if header or len(added) > _PIECE_BYTES:
            yield path, bytes(added)
            added.clear()
        if header:
            path, is_in_header = as_text(line[header.end() :]).rstrip("\n"), True
        elif is_in_header and line.startswith(b"+++ "):
            path, is_in_header = as_text(line[4:]).rstrip("\t\n"), False
        elif line.startswith(b"+"):
            added += line[1:]
    yield path, bytes(added)
