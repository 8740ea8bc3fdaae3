"""A session's reach as a permission profile, and whether Codex's sandbox works here."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from adapters.ports.assistant.codex.overrides import as_flags
from adapters.ports.assistant.codex.own_files import login_file
from adapters.ports.assistant.core import log
from adapters.ports.assistant.core.confined_git import git_variables
from adapters.ports.assistant.core.confinement import (
    CREDENTIAL_FILES,
    CREDENTIAL_FOLDERS,
    Reach,
    scratch_variables,
)
from adapters.ports.git.worktree import NAMESPACE
from adapters.support import process
from adapters.support.errors import SetupError
from adapters.support.text import one_line

PROFILE = "huntaway"
PROBE_SECONDS = 30

# Only the user's own rules and MCP servers may ask. Nothing asks to leave the sandbox.
POLICY = {
    "granular": {
        "sandbox_approval": False,
        "request_permissions": False,
        "skill_approval": False,
        "rules": True,
        "mcp_elicitations": True,
    }
}

# OpenAI's servers run these tools, so the sandbox would not keep them from the network.
_OFFLINE = {"web_search": "disabled", "features.apps": False}

_BRANCHES = (f"refs/heads/{NAMESPACE}", f"logs/refs/heads/{NAMESPACE}")
_STORES = ("objects", "lfs", "rr-cache", "reftable")  # a commit writes those that exist


class Walls(msgspec.Struct, frozen=True):
    access: dict[str, str]  # by path. All else is read-only
    has_network: bool
    env: dict[str, str]
    fleeting: tuple[str, ...] = ()  # the scratch folder, and those that git removes as it packs

    @property
    def config(self) -> dict[str, object]:
        # Only as the key of a table is a path with brackets in it no pattern.
        paths = {path: {".": access} for path, access in self.access.items()}
        profile = {
            "filesystem": {":root": "read", **paths},
            "network": {"enabled": self.has_network},
        }
        offline = {} if self.has_network else _OFFLINE
        return {"default_permissions": PROFILE, f"permissions.{PROFILE}": profile, **offline}

    def mend(self) -> None:
        """The sandbox can open only a folder that exists."""
        for folder in self.fleeting:
            Path(folder).mkdir(parents=True, exist_ok=True)


def build(reach: Reach, own: Path) -> Walls:
    """Its files go into the folder `own`."""
    scratch, hidden = own.resolve() / log.SCRATCH, own.resolve() / log.MESSAGES
    hidden.mkdir(exist_ok=True)
    env = git_variables(reach, own) | {"TMPDIR": str(scratch)}
    writable, branches = [*reach.writable, scratch], []
    if not reach.changes_work:
        env |= scratch_variables(scratch)
    elif git := reach.git:
        if (git.common / "refs/heads").is_dir():
            branches = [git.common / name for name in _BRANCHES]
        writable += [reach.folder, git.own, *branches, *_existing(git.common, _STORES)]
    else:
        writable.append(reach.folder)
    access = dict.fromkeys(_credentials(), "deny") | dict.fromkeys(map(str, writable), "write")
    # With any path denied, Codex keeps in the sandbox even what the user's rules allow.
    access[str(hidden)] = "deny"
    return Walls(
        access,
        opens_network(reach.network, reach.sockets),
        env,
        tuple(map(str, (scratch, *branches))),
    )


def opens_network(hosts: Sequence[str], sockets: bool) -> bool:
    """Codex has one switch for all hosts, loopback and Unix sockets."""
    return bool(hosts or sockets)


async def run(
    program: str, command: str, walls: Walls, cwd: Path, env: Mapping[str, str], seconds: float
) -> process.Ran:
    walls.mend()
    options = (*as_flags(walls.config), "--permission-profile", PROFILE, "--cd", str(cwd))
    return await process.run(
        [program, "sandbox", *options, "--", "sh", "-c", command],
        seconds=seconds,
        cwd=cwd,
        env={**env, **walls.env},
        merge_output=True,
    )


async def lack(program: str, cwd: Path, env: Mapping[str, str]) -> str:
    """Why no command can run in it, if so. Codex itself starts all the same."""
    walls = Walls({}, has_network=False, env={})
    ran = await run(program, "true", walls, cwd, env, PROBE_SECONDS)
    if ran.code is None:  # a busy machine is no reason to do without it
        raise SetupError(f"Codex's sandbox did not start in {PROBE_SECONDS} s", "try again")
    return "" if ran.code == 0 else f"Codex's sandbox fails here ({one_line(ran.complaint)})"


def _credentials() -> list[str]:
    folders = [Path.home() / name for name in CREDENTIAL_FOLDERS]
    files = [login_file(), *(Path.home() / name for name in CREDENTIAL_FILES)]
    found = (*filter(os.path.isdir, folders), *filter(os.path.isfile, files))
    return [str(path.resolve()) for path in found]


def _existing(folder: Path, names: Sequence[str]) -> Iterator[Path]:
    return (folder / name for name in names if (folder / name).is_dir())
