"""The branch and worktree of one ticket or assignment, and what huntaway remembers of them."""

from pathlib import Path

import attrs
import msgspec

from adapters.ports.git import checkout
from adapters.ports.git.command import Git
from adapters.ports.git.messages import RefusedError
from adapters.ports.git.project import Project
from adapters.support.durable import load_json, save_json


class WorktreeRecord(msgspec.Struct):
    base: str = ""  # written before the worktree is begun
    is_checked_out: bool = False
    is_set_up: bool = False
    droppings: dict[str, str] = {}  # the artifacts: a fingerprint for each path
    copies: dict[str, str] = {}  # a digest for each path, as it was copied
    lock_files: str = ""  # their digest at the last set-up that worked; empty while it runs again
    published: list[str] = []  # written before each push


@attrs.define
class Worktree:
    project: Project
    name: int | str  # a ticket's number, or an assignment's id
    record: WorktreeRecord = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        self.record = load_json(self._file, WorktreeRecord, WorktreeRecord())

    @property
    def branch(self) -> str:
        return f"huntaway/{self.name}"

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.branch}"

    @property
    def folder(self) -> Path:
        return self.project.home.folder("worktrees") / str(self.name)

    @property
    def git(self) -> Git:
        return self.project.git.at(self.folder)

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

    async def keep(self, commit: str) -> None:
        """Holds a commit of this ticket under a ref, whatever becomes of its branch."""
        await self.project.git("update-ref", f"refs/huntaway/kept/{self.name}/{commit}", commit)

    async def head(self) -> str:
        """Refuses while the worktree is not at rest on its branch."""
        if operation := await checkout.operation(self.git):
            text = f"a {operation} is under way in {self.folder}. Finish or abort it"
            raise RefusedError(text, "unfinished")
        if await checkout.current_ref(self.git) != self.ref:
            text = f"{self.folder} has left its branch. Bring its work back onto {self.branch}"
            raise RefusedError(text, "unfinished")
        return await self.git("rev-parse", "--verify", self.ref)

    @property
    def _file(self) -> Path:
        # A switch of tracker puts the tickets' records aside, and assignments outlast it.
        folder = "git" if isinstance(self.name, int) else "workspaces"
        return self.project.home.folder(folder) / f"{self.name}.json"
