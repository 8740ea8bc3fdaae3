"""What a session may reach, whatever its kind. Each kind puts that into its own sandbox's terms."""

import os
from collections.abc import Iterator
from pathlib import Path

import attrs

from actors.base.config import SessionRole
from adapters.project.home import Home
from adapters.project.settings import Settings
from adapters.support.git_process import GitError, locate

WRITING_ROLES: tuple[SessionRole, ...] = ("agent", "worker")
SWITCHED_OFF = "confinement.enabled is false"  # as the `lack` of a sandbox

# In the user's home. They follow what Claude Code's sandbox hides from commands by itself.
CREDENTIAL_FOLDERS = (".ssh", ".gnupg", ".aws", ".azure", ".config/gcloud", ".okta", ".terraform.d")
CREDENTIAL_FILES = (".vault-token", ".terraformrc", ".claude/.credentials.json")

# Where package managers and compilers keep what they can make again. Many fail if they cannot
# write there. None of these holds settings, or programs that are on the PATH.
_CACHES = (
    *(".cache", "Library/Caches", ".ccache"),
    *(".npm", ".bun/install/cache", ".yarn/berry/cache"),
    *(".local/share/pnpm/store", "Library/pnpm/store"),
    *(".cargo/registry", ".cargo/git", ".cargo/.package-cache", ".cargo/.global-cache", "go/pkg"),
    *(".gradle/.tmp", ".gradle/caches", ".gradle/daemon", ".gradle/native", ".gradle/wrapper"),
    *(".m2/repository", ".ivy2/cache", ".nuget/packages", ".pub-cache/hosted"),
)
_CACHE_VARIABLES = ("XDG_CACHE_HOME", "UV_CACHE_DIR", "PIP_CACHE_DIR", "GOCACHE", "GOMODCACHE")


@attrs.frozen
class Sandbox:
    """What a kind's probe has found, in words for `doctor` and the preview."""

    lack: str = ""  # why sessions are not confined; empty if they are
    fix: str = ""  # of the lack, if there is one
    prompts: str = ""  # what will wait for the user, as a noun phrase
    escapes: tuple[str, ...] = ()  # each of the user's own settings that widens it, as a sentence

    @property
    def works(self) -> bool:
        return not self.lack


@attrs.frozen
class GitFolders:
    common: Path  # the repository's: objects, refs and config
    own: Path  # the worktree's: its HEAD and its index. The same, in the user's checkout


@attrs.frozen
class Reach:
    """A session reads all but credentials, and writes only a temporary folder and what is here."""

    folder: Path  # where it works
    changes_work: bool  # whether it may write `folder`, and commit on its branch
    git: GitFolders | None  # None outside any repository
    writable: tuple[Path, ...]  # package caches, and `confinement.writable`. Folders that exist
    network: tuple[str, ...]  # hosts
    sockets: bool
    writable_files: tuple[Path, ...] = ()  # such as Cargo's locks. Not every sandbox can open one


def reach_of(role: SessionRole, cwd: str | Path, home: Home, settings: Settings) -> Reach:
    """`cwd` is as in `Prepare`. The caller has looked at `confinement.enabled`."""
    allowed, folder = settings.setup.confinement, (home.repository / cwd).resolve()
    named = (Path(os.path.expanduser(path)) for path in allowed.writable)  # noqa: PTH111
    writable = dict.fromkeys(path.resolve() for path in (*_caches(home), *named) if path.exists())
    return Reach(
        folder,
        changes_work=role in WRITING_ROLES and folder != home.repository,
        git=_git_folders(folder),
        writable=tuple(path for path in writable if path.is_dir()),
        network=allowed.network,
        sockets=allowed.sockets,
        writable_files=tuple(path for path in writable if not path.is_dir()),
    )


def scratch_variables(scratch: Path) -> dict[str, str]:
    """For a session that cannot write its folder: where common tools keep their notes instead."""
    return {
        "CARGO_TARGET_DIR": str(scratch / "cargo"),
        "COVERAGE_FILE": str(scratch / "coverage"),
        "HYPOTHESIS_STORAGE_DIRECTORY": str(scratch / "hypothesis"),
        "MYPY_CACHE_DIR": str(scratch / "mypy"),
        "RUFF_CACHE_DIR": str(scratch / "ruff"),
        # pytest's cache goes there. Its own option is an error in a strict run with no cache.
        "TOX_ENV_DIR": str(scratch / "pytest"),
        "UV_NO_SYNC": "1",
    }


def _caches(home: Home) -> Iterator[Path]:
    moved = (Path(path) for name in _CACHE_VARIABLES if (path := os.environ.get(name)))
    for cache in (*(Path.home() / name for name in _CACHES), *moved):
        if not any(ours.is_relative_to(cache.resolve()) for ours in (home.repository, home.state)):
            yield cache


def _git_folders(folder: Path) -> GitFolders | None:
    try:
        common, own, *_ = locate(folder, "rev-parse", "--git-common-dir", "--git-dir")
    except GitError:
        return None
    return GitFolders((folder / common).resolve(), (folder / own).resolve())
