"""What one commit changes, and how an agent makes that change on the base that it was given."""

import os
import re
from pathlib import Path

from msgspec import Struct

from benchmarks.rebuild.git import RebuildError, git, git_id
from benchmarks.rebuild.weave import Weave

ABSENT = "000000"

# A ticket that is stacked on another sits on that agent's own commit, and not yet on a train's.
_TRAILER = "Rebuilt-Ticket"
_TICKET = re.compile(rf"^(?:Huntaway-Ticket|{_TRAILER}): (\d+)$".encode(), re.MULTILINE)


def tickets_in(worktree: Path, commit: str) -> set[int]:
    return set(map(int, _TICKET.findall(git(worktree, "log", "--format=%B", commit, "--"))))


class Edit(Struct):
    path: bytes
    mode: str
    content: bytes | Weave  # the whole file, or the weave that holds the edited lines


class Patch(Struct):
    ticket: int
    edits: list[Edit]

    def commit(self, worktree: Path) -> None:
        """Through an index, so that no ignore rule or filter has a say. A repeat does nothing."""
        held = tickets_in(worktree, "HEAD")
        if self.ticket in held:
            return
        removals_first = sorted(self.edits, key=lambda edit: edit.mode != ABSENT)
        entries = b"".join(self._entry(worktree, edit, held) for edit in removals_first)
        git(worktree, "update-index", "-z", "--index-info", stdin=entries)
        message = f"Apply the patch\n\n{_TRAILER}: {self.ticket}"
        tree = git_id(worktree, "write-tree")
        commit = git_id(worktree, "commit-tree", "-p", "HEAD", "-m", message, tree)
        git(worktree, "reset", "--quiet")  # or the next would leave the deleted files behind
        git(worktree, "reset", "--quiet", "--hard", commit)

    def _entry(self, worktree: Path, edit: Edit, held: set[int]) -> bytes:
        if isinstance(content := edit.content, Weave):
            name = f"HEAD:{os.fsdecode(edit.path)}"
            try:
                content = content.edit(git(worktree, "cat-file", "blob", name), held, self.ticket)
            except RebuildError as error:
                raise RebuildError(f"{name}: {error}") from error
        blob = git_id(worktree, "hash-object", "-w", "--no-filters", "--stdin", stdin=content)
        return f"{edit.mode} {blob}\t".encode() + edit.path + b"\0"
