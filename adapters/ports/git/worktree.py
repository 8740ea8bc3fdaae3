"""The branch and worktree of one ticket or assignment, and what huntaway remembers of them."""

import os
import re
from functools import cached_property
from pathlib import Path

import attrs
import msgspec

from adapters.ports.git import checkout, kept
from adapters.ports.git.command import Git
from adapters.ports.git.messages import RefusedError
from adapters.ports.git.project import Project
from adapters.support.durable import load_json, save_json
from adapters.support.git_process import shown

NAMESPACE = "huntaway"  # of the branches. git allows no branch of that very name beside them
IN_THE_WAY = f"the local branch {NAMESPACE} keeps git from making branches such as {NAMESPACE}/1"
RENAME = f"run `git branch -m {NAMESPACE} another-name`"


class WorktreeRecord(msgspec.Struct):
    base: str = ""  # written before the worktree is begun
    is_checked_out: bool = False
    is_set_up: bool = False
    droppings: dict[str, str] = {}  # the artifacts: a fingerprint for each path
    copies: dict[str, str] = {}  # a digest for each path, as it was copied
    lock_files: str = ""  # their digest at the last set-up that worked; empty while it runs again
    published: list[str] = []  # written before each push
    head: str = ""  # as it was last seen
    own_marks: set[str] = set()  # of the commits that the branch had before the base did
    # The times are the file system's, in nanoseconds.
    ready_at: int = 0  # the end of the first set-up, before which nobody worked here
    runs: list[tuple[int, int]] = []  # from when to when set-up or verify commands ran
    handmade: set[str] = set()  # files outside git that were somebody's before such a run


@attrs.define
class Worktree:
    project: Project
    name: int | str  # a ticket's number, or an assignment's id
    record: WorktreeRecord = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        self.record = load_json(self._file, WorktreeRecord, WorktreeRecord())

    @property
    def branch(self) -> str:
        return f"{NAMESPACE}/{self.name}"

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.branch}"

    @cached_property
    def folder(self) -> Path:
        return self.project.home.folder("worktrees") / str(self.name)

    @property
    def git(self) -> Git:
        return self.project.git.at(self.folder)

    @property
    def entry(self) -> Path | None:
        """git's own folder for the worktree, unless that or the link to it has been deleted."""
        try:
            link = os.fsdecode((self.folder / ".git").read_bytes())
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
            return None
        entry = self.folder / link.removeprefix("gitdir: ").rstrip("\n")
        return entry if (entry / "HEAD").exists() else None

    @property
    def stamp(self) -> Path:
        """Exists from the start of the user's commands until their artifacts are noted."""
        return self._file.with_suffix(".stamp")

    @property
    def ready_mark(self) -> Path:
        """Its time is the end of an assignment's set-up: whatever is newer is a worker's."""
        return self._file.with_suffix(".ready")

    def save(self) -> None:
        save_json(self._file, self.record)

    def forget(self) -> None:
        self.stamp.unlink(missing_ok=True)
        self.ready_mark.unlink(missing_ok=True)
        self._file.unlink(missing_ok=True)

    def is_artifact(self, path: str) -> bool:
        """Whether an untracked file is just as the set-up or verify commands left it."""
        known = self.record.droppings.get(shown(path))
        return known is not None and known == fingerprint(self.folder / path)

    async def keep(self, *commits: str) -> None:
        """Holds commits under refs, whatever becomes of the branch."""
        await kept.keep(self.project.git, str(self.name), commits)

    async def remember(self, head: str) -> None:
        if head != self.record.head:
            await self.keep(head, await self.known_head())  # the month of that one begins now
            self.record.head = head
            self.save()

    async def known_head(self) -> str:
        return self.record.head and await self.project.git.find(self.record.head)

    async def keep_history(self) -> None:
        """Before the reflogs go, with the heads that came and went between two looks."""
        project, git = self.project, self.project.git
        heads = [self.record.head, *self.record.published]
        logs = [self.ref]
        for entry in await project.entries_of(self.folder):
            logs.append(f"worktrees/{entry.name}/HEAD")
            if (file := entry / "logs/HEAD").exists():  # git reads none whose branch is gone
                heads += re.findall(r"^\w+ (\w+)", os.fsdecode(file.read_bytes()), re.MULTILINE)
        for ref in logs:
            logged = await git.attempt("rev-list", "--walk-reflogs", ref, "--")
            heads += [await git.find(ref), *logged.text.split()]
        wanted = {*heads} - {""}
        revisions = "\n".join([*wanted, f"^{project.base_ref}", ""]).encode()
        unlanded = await git("rev-list", "--ignore-missing", "--stdin", stdin=revisions)
        await self.keep(await self.known_head(), *wanted.intersection(unlanded.split()))

    def require_folder(self) -> None:
        if not self.entry:
            text = f"{self.folder} was deleted meanwhile. It comes back with the next try"
            raise RefusedError(text, "deleted", transient=True)

    async def head(self) -> str:
        """Refuses while the worktree is not at rest on its branch."""
        self.require_folder()
        if operation := await checkout.operation(self.git):
            text = f"a {operation} is under way in {self.folder}. Finish or abort it"
            raise RefusedError(text, "unfinished")
        if await checkout.current_ref(self.git) != self.ref:
            text = f"{self.folder} has left its branch. Bring its work back onto {self.branch}"
            raise RefusedError(text, "unfinished")
        head = await self.git("rev-parse", "--verify", self.ref)
        await self.remember(head)
        return head

    @property
    def _file(self) -> Path:
        # A switch of tracker puts the tickets' records aside, and assignments outlast it.
        folder = "git" if isinstance(self.name, int) else "workspaces"
        return self.project.home.folder(folder) / f"{self.name}.json"


def fingerprint(path: Path) -> str:
    """Empty if there is no such file."""
    try:
        found = path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return ""
    return f"{found.st_size}:{found.st_mtime_ns}"
