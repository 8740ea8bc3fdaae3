"""Where huntaway keeps what belongs to one repository. None of it is in the work tree."""

import hashlib
import os
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from platformdirs.unix import Unix

from adapters.project.ownership import state_of
from adapters.support.errors import SetupError
from adapters.support.git_process import GitError, locate

CONFIG_NAME = "huntaway.toml"
SPECS = "specs"  # in the state folder: copies of the documents that task lists belong to
SESSION_VARIABLE = "HUNTAWAY_SESSION"  # set for whatever a session of ours runs

# macOS allows 104 bytes for a socket's path. This leaves room for the socket's own name.
_SOCKET_FOLDER_BYTES = 85


@dataclass(frozen=True)
class Home:
    repository: Path  # the user's own checkout
    state: Path

    @classmethod
    def find(cls, folder: Path) -> "Home":
        """The home of the repository that holds `folder`, also from one of its worktrees."""
        usual = cls.of(main_checkout(folder))
        repository = usual.repository
        others = (f"{repository.name}-{_tag(repository / str(number))}" for number in count())
        names = chain([usual.state.name], others)
        return cls(repository, state_of(repository, usual.state.parent, names))

    @classmethod
    def of(cls, checkout: Path) -> "Home":
        """The home of a main checkout that has not moved, and need not exist yet."""
        repository = checkout.resolve()
        # On macOS too: many builds break in a worktree below "Application Support", on its space.
        states = os.environ.get("HUNTAWAY_STATE_DIR") or Unix("huntaway").user_state_dir
        return cls(repository, Path(states).resolve() / f"{repository.name}-{_tag(repository)}")

    @property
    def tag(self) -> str:
        """Tells this repository from every other on a shared herdr server. A move keeps it."""
        return self.state.name.rpartition("-")[2]

    @property
    def config(self) -> Path:
        return self.repository / CONFIG_NAME

    @property
    def daemon_lock(self) -> Path:
        return self.state / "daemon.lock"

    def folder(self, name: str = "") -> Path:
        """A private folder of the state, made if it is missing."""
        self.state.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.state / name).mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.state / name

    def socket(self, name: str) -> Path:
        if len(os.fsencode(self.state)) <= _SOCKET_FOLDER_BYTES:
            return self.folder() / name
        short = Path(f"/tmp/huntaway-{os.getuid()}-{_tag(self.state)}")
        short.mkdir(mode=0o700, exist_ok=True)
        found = short.lstat()
        if found.st_uid != os.getuid() or found.st_mode & 0o077:
            raise SetupError(f"{short} is not a private folder of yours", "remove it")
        return short / name


def main_checkout(folder: Path) -> Path:
    """Of the repository that holds `folder`. Unlike `Home.find`, it touches no state."""
    try:
        first, fact, *_ = locate(folder, "worktree", "list", "--porcelain")
    except GitError as error:
        cause = f"{folder}: {str(error).removeprefix('fatal: ')}"
        raise SetupError(cause, "run huntaway inside your repository") from None
    main = Path(first.removeprefix("worktree "))
    return main if fact == "bare" or (main / ".git").exists() else _checkout_of(main)


def _checkout_of(git_folder: Path) -> Path:
    """git lists this in place of a checkout that lies apart from it, as a submodule's does."""
    try:
        return Path(locate(git_folder, "rev-parse", "--show-toplevel")[0])
    except GitError:
        fix = 'run `git config core.worktree "$PWD"` at the root of that checkout'
        raise SetupError(f"{git_folder} does not say where its checkout is", fix) from None


def _tag(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:6]
