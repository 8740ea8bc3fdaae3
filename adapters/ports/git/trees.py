"""Merges three trees, with no working tree and none of the user's merge settings.

git's own merge obeys drivers, attributes and recorded resolutions, any of which can drop one side
and report success. This one gives the same answer in every clone.
"""

import os
import tempfile
from collections.abc import Container, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import attrs

from actors.ports.join import is_joined
from adapters.ports.git import joins
from adapters.ports.git.command import Git
from adapters.ports.git.paths import folders_above

_FILE_MODES = frozenset({"100644", "100755"})
PLAIN_INDEX = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false")
_MOST_CONFLICTS = 127  # that merge-file's exit code counts. A higher one is an error
_LFS_POINTER = b"version https://git-lfs"


class _Entry(NamedTuple):
    mode: str
    id: str

    @property
    def is_absent(self) -> bool:
        return self.mode == "000000"


class _Edit(NamedTuple):
    old: _Entry
    new: _Entry


@attrs.frozen
class Merged:
    tree: str  # where there is a conflict, it has our side
    conflicts: tuple[str, ...] = ()
    overlaps: bool = False  # both sides changed one file, so that the patch may have changed


async def tree_of(git: Git, commit: str) -> str:
    return await git("rev-parse", "--verify", f"{commit}^{{tree}}")


async def are_same(git: Git, one: str, other: str) -> bool:
    """Whether two commits, given by their ids, have the same tree."""
    return len({*(await git("rev-parse", f"{one}^{{tree}}", f"{other}^{{tree}}")).split()}) == 1


async def merge(
    git: Git,
    base: str,
    ours: str,
    theirs: str,
    join: tuple[str, ...] = (),
    rule: joins.Rule = joins.keep_both,
) -> Merged:
    """Makes in `ours` the change from `base` to `theirs`. Each is a commit or a tree.

    In the files of `join`, `rule` settles the conflicts that it can.
    """
    ours_did, theirs_did = await _edits(git, base, ours), await _edits(git, base, theirs)
    wanted = {path: edit.new for path, edit in theirs_did.items() if path not in ours_did}
    both = [path for path in theirs_did if path in ours_did]
    conflicts = _clashing(wanted, ours_did)
    conflicts |= await _left_behind(git, base, ours, ours_did, theirs_did)
    conflicts |= await _left_behind(git, base, theirs, theirs_did, ours_did)
    for path in both:
        old, our, their = ours_did[path].old, ours_did[path].new, theirs_did[path].new
        if our == their:
            if our.is_absent and await _moved_apart(git, base, ours, theirs, path):
                conflicts.add(path)
            continue
        place = path
        if our.is_absent:
            place = await _new_name(git, base, ours, path)
            if place and place not in theirs_did:
                our = ours_did[place].new
        elif their.is_absent:
            place = await _new_name(git, base, theirs, path)
            if place and place not in ours_did:
                wanted[path], their = their, wanted[place]
        its_rule = rule if is_joined(join, place) else None
        if merged := await _merge_file(git, old, our, their, its_rule):
            wanted[place] = merged
        else:
            conflicts.add(path)
    clean = {path: entry for path, entry in wanted.items() if path not in conflicts}
    return Merged(await _write(git, ours, clean), tuple(sorted(conflicts)), bool(both))


async def take(git: Git, ours: str, theirs: str, paths: Container[str]) -> str:
    """The tree of `ours`, with these paths as `theirs` has them."""
    edits = await _edits(git, ours, theirs)
    return await _write(git, ours, {path: edits[path].new for path in edits if path in paths})


async def _edits(git: Git, old: str, new: str) -> dict[str, _Edit]:
    options = ("-r", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none")
    fields = await git.fields("diff-tree", *options, old, new)
    edits = {}
    for facts, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, _ = facts.removeprefix(":").split()
        edits[path] = _Edit(_Entry(old_mode, old_id), _Entry(new_mode, new_id))
    return edits


def _clashing(wanted: Mapping[str, _Entry], ours_did: Mapping[str, _Edit]) -> set[str]:
    """The wanted files that would lie below one of ours, or in the place of one of our folders."""
    files = {PurePosixPath(path) for path, edit in ours_did.items() if not edit.new.is_absent}
    folders = {folder for file in files for folder in file.parents}
    places = {path: PurePosixPath(path) for path, entry in wanted.items() if not entry.is_absent}
    return {
        path
        for path, place in places.items()
        if place in folders or not files.isdisjoint(place.parents)
    }


async def _left_behind(
    git: Git, base: str, side: str, it_did: Mapping[str, _Edit], other_did: Mapping[str, _Edit]
) -> set[str]:
    """The files that the other side adds under a folder that `side` has emptied by renames."""
    added = [path for path, edit in other_did.items() if edit.old.is_absent]
    removed = [path for path, edit in it_did.items() if edit.new.is_absent]
    if not (folders := folders_above(added) & folders_above(removed)):
        return set()
    folders -= {*await git.fields("ls-tree", "-r", "-d", "--name-only", "--full-tree", side)}
    moved = folders and folders & folders_above(await _renames(git, base, side))
    return {path for path in added if moved & folders_above([path])}


async def _renames(git: Git, old: str, new: str) -> dict[str, str]:
    options = ("-r", "--name-status", "--find-renames", "-l1000", "--diff-filter=R")
    fields = await git.fields("diff-tree", *options, old, new)
    return dict(zip(fields[1::3], fields[2::3], strict=True))


async def _new_name(git: Git, old: str, new: str, path: str) -> str:
    """Where a file has moved, or "" if it was deleted."""
    return (await _renames(git, old, new)).get(path, "")


async def _moved_apart(git: Git, base: str, ours: str, theirs: str, path: str) -> bool:
    return await _new_name(git, base, ours, path) != await _new_name(git, base, theirs, path)


async def _merge_file(
    git: Git, old: _Entry, our: _Entry, their: _Entry, rule: joins.Rule | None
) -> _Entry | None:
    if not {old.mode, our.mode, their.mode} <= _FILE_MODES:
        return None
    mode = their.mode if our.mode == old.mode else our.mode
    if our.id in (old.id, their.id):
        return _Entry(mode, their.id)
    if their.id == old.id:
        return _Entry(mode, our.id)
    blobs = [await git.attempt("cat-file", "blob", entry.id) for entry in (our, old, their)]
    for blob in blobs:
        if blob.code != 0:
            raise git.refusal("cat-file", blob)
        if blob.is_cut or b"\0" in blob.stdout or blob.stdout.startswith(_LFS_POINTER):
            return None
    text = await _merge_text(git, [blob.stdout for blob in blobs], rule)
    if text is None:
        return None
    return _Entry(mode, await git("hash-object", "-w", "--no-filters", "--stdin", stdin=text))


async def _merge_text(git: Git, texts: list[bytes], rule: joins.Rule | None) -> bytes | None:
    style = ("--diff3",) if rule else ()  # which also shows the base's lines
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("ours", "base", "theirs")]
        for file, text in zip(files, texts, strict=True):
            file.write_bytes(text)
        options = ("--stdout", f"--marker-size={joins.MARKER_SIZE}", *style)
        ran = await git.attempt("merge-file", *options, *map(str, files))
    if ran.code is None or not 0 <= ran.code <= _MOST_CONFLICTS:
        raise git.refusal("merge-file", ran)
    text, settled = joins.settle(ran.stdout, rule) if rule else (ran.stdout, 0)
    return text if settled == ran.code < _MOST_CONFLICTS and not ran.is_cut else None


async def _write(git: Git, start: str, entries: Mapping[str, _Entry]) -> str:
    if not entries:
        return await tree_of(git, start)
    in_order = sorted(entries.items(), key=lambda item: not item[1].is_absent)  # to make room
    lines = "".join(f"{entry.mode} {entry.id}\t{path}\0" for path, entry in in_order)
    with tempfile.TemporaryDirectory() as folder:
        index = git.with_variables(GIT_INDEX_FILE=str(Path(folder, "index")))
        await index(*PLAIN_INDEX, "read-tree", start)
        await index(*PLAIN_INDEX, "update-index", "-z", "--index-info", stdin=os.fsencode(lines))
        return await index(*PLAIN_INDEX, "write-tree", "--missing-ok")  # as in a partial clone
