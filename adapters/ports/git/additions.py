"""Searches all that a diff adds, however long it is, and also what Git LFS stores for it."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import anyio
import attrs

from adapters.ports.git import lfs
from adapters.ports.git.command import Git
from adapters.project.worktree_links import common_folder_of
from adapters.support.process import as_text

T = TypeVar("T")
_Piece = tuple[str, bytes]  # a path, and whole lines that it gains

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
        pieces = _with_large_files(_pieces(diff), common_folder_of(git.folder))
        return await anyio.to_thread.run_sync(_holders, find, pieces)


def _holders(find: Callable[[str], Iterable[T]], pieces: Iterable[_Piece]) -> dict[T, set[str]]:
    holders: dict[T, set[str]] = defaultdict(set)
    for path, added in pieces:
        for found in find(f"{path}\n{as_text(added)}"):
            holders[found].add(path)
    return holders


def _with_large_files(pieces: Iterable[_Piece], git_folder: Path) -> Iterator[_Piece]:
    for path, added in pieces:
        yield path, added
        if stored := lfs.content_of(added, git_folder):
            with stored.open("rb") as content:
                while lines := content.readlines(_PIECE_BYTES):
                    yield path, b"".join(lines)


def _pieces(diff: Iterable[bytes]) -> Iterator[_Piece]:
    """Each file at least once."""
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
