"""Finds private files that a change adds whole, under whatever name."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache

import anyio

from adapters.ports.git import lfs
from adapters.ports.git.command import Git
from adapters.project.privacy.files import Version

_PIECE_BYTES = 1024 * 1024


async def find(git: Git, private: Sequence[str], base: str, *what: str) -> dict[str, str]:
    """The private file that each path repeats, unless the base does too. `what`: `diff-tree`'s."""
    if not private:
        return {}
    algorithm = await git("rev-parse", "--show-object-format")

    def by_blob() -> dict[str, str]:
        versions = {path: Version.of(git.folder / path) for path in private}
        return {blob: path for path in private for blob in _blobs(versions[path], algorithm)}

    originals = await anyio.to_thread.run_sync(by_blob)
    fields = await git.fields("diff-tree", "-r", "--no-commit-id", "--no-renames", "--raw", *what)
    written = zip(fields[1::2], (facts.split()[-2] for facts in fields[::2]), strict=True)
    if not (found := {path: blob for path, blob in written if blob in originals}):
        return {}
    public = {row.split()[2] for row in await git.fields("ls-tree", "-r", "--full-tree", base)}
    return {path: originals[blob] for path, blob in found.items() if blob not in public}


@lru_cache(maxsize=10_000)
def _blobs(version: Version, algorithm: str) -> tuple[str, str]:
    """The ids that git would give the file, and its pointer in Git LFS."""
    blob, content = hashlib.new(algorithm, _header(version.size)), hashlib.sha256()
    with version.file.open("rb") as file:
        while piece := file.read(_PIECE_BYTES):
            blob.update(piece)
            content.update(piece)
    pointer = lfs.pointer_to(content.hexdigest(), version.size)
    return blob.hexdigest(), hashlib.new(algorithm, _header(len(pointer)) + pointer).hexdigest()


def _header(size: int) -> bytes:
    return b"blob %d\0" % size
