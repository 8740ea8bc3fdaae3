"""A commit's files, for code in a worker thread.

They are read as git stores them, so no attribute, filter or diff driver has a say.
"""

import io
import os
import posixpath
from functools import cached_property, partial
from itertools import accumulate
from typing import NamedTuple

import anyio.from_thread
import attrs

from adapters.ports.git.command import Git
from adapters.ports.git.paths import folders_above
from adapters.support.process import Ran

LARGEST_BYTES = 4 * 1024 * 1024  # of a file that is parsed

_LINK, _EXECUTABLE, _SUBMODULE = "120000", "100755", "160000"
_LONGEST_CHAIN = 8  # of links


class Entry(NamedTuple):
    mode: str
    id: str


@attrs.define
class Snapshot:
    git: Git
    entries: dict[str, Entry]
    links: dict[str, str] = attrs.Factory(dict)  # where each leads, from the root
    too_large: set[str] = attrs.Factory(set)  # the files that were asked for, and taken for empty
    _texts: dict[str, str] = attrs.Factory(dict)

    @classmethod
    def of(cls, git: Git, commit: str) -> "Snapshot":
        entries = {}
        for row in _output(git, "ls-tree", "-r", "-z", "--full-tree", commit).split(b"\0")[:-1]:
            facts, _, path = os.fsdecode(row).partition("\t")
            mode, _, object_id = facts.split()
            entries[path] = Entry(mode, object_id)
        return cls(git, entries, _read_links(git, entries))

    @cached_property
    def folders(self) -> set[str]:
        return {".", *folders_above(self.entries)}

    def text(self, path: str) -> str:
        """Empty where there is no file. Of a link, where it leads."""
        entry = self.entries.get(path)
        if entry is None or entry.mode == _SUBMODULE:
            return ""
        if path not in self._texts:
            ran = _run(self.git, "cat-file", "blob", entry.id)
            if len(ran.stdout) > LARGEST_BYTES:
                self.too_large.add(path)
            text = "" if path in self.too_large else ran.text.removeprefix("\ufeff")
            self._texts[path] = text.replace("\r\n", "\n").replace("\r", "\n")
        return self._texts[path]

    def is_executable(self, path: str) -> bool:
        return path in self.entries and self.entries[path].mode == _EXECUTABLE

    def real(self, path: str) -> str:
        """Where the path leads, through any links."""
        for _ in range(_LONGEST_CHAIN):
            places = accumulate(path.split("/"), posixpath.join)
            if not (link := next((each for each in places if each in self.links), "")):
                break
            path = _moved(path, link, self.links[link])
        return path

    def names(self, path: str) -> list[str]:
        """The path, and those that lead to it through links."""
        names = latest = [path]
        for _ in range(_LONGEST_CHAIN):
            others = {
                _moved(name, target, link)
                for name in latest
                for link, target in self.links.items()
                if not _moved(link, target, target)  # a link to a folder above it has no end
            }
            latest = sorted(others - {"", *names})
            names = names + latest
        return names


def _moved(path: str, old: str, new: str) -> str:
    """Empty unless the path is `old`, or lies below it."""
    return new + path.removeprefix(old) if f"{path}/".startswith(f"{old}/") else ""


def _read_links(git: Git, entries: dict[str, Entry]) -> dict[str, str]:
    links = {path: entry.id for path, entry in entries.items() if entry.mode == _LINK}
    if not links:
        return {}
    ids = "".join(f"{object_id}\n" for object_id in links.values()).encode()
    batch = io.BytesIO(_output(git, "cat-file", "--batch=%(objectsize)", stdin=ids))
    for path in links:
        target = os.fsdecode(batch.read(int(batch.readline()) + 1)[:-1])
        links[path] = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
    return links


def _output(git: Git, *arguments: str, stdin: bytes = b"") -> bytes:
    ran = _run(git, *arguments, stdin=stdin)
    if ran.is_cut:
        raise git.refusal(arguments[0], attrs.evolve(ran, stderr=b"its output is too long"))
    return ran.stdout


def _run(git: Git, *arguments: str, stdin: bytes = b"") -> Ran:
    ran = anyio.from_thread.run(partial(git.attempt, *arguments, stdin=stdin))
    if ran.code != 0:
        raise git.refusal(arguments[0], ran)
    return ran
