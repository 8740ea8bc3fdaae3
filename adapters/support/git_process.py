"""How git is run: its command line, its environment, and the text of what it prints.

The daemon's git is unattended: it runs no hook but `pre-push`, and gets only those of git's
variables that say who the user is. What a command asks for the user (`locate`, `ask`, `peek`)
changes nothing, and sees all of the user's settings, such as a helper for passwords. It must also
work with a git that is too old, so that `doctor` can say so.

Every quick command starts here, so this module is lean.
"""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from adapters.support.errors import SetupError
from adapters.support.secrets import without_secrets

PEEK_SECONDS = 10

# A hook that the config defines lies in no folder, and is turned off by its event.
_HOOK_EVENTS = (
    *("commit-msg", "pre-commit", "pre-merge-commit", "pre-push", "prepare-commit-msg"),
    *("post-checkout", "post-commit", "post-index-change", "post-merge", "reference-transaction"),
)
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    *(f"hook.{event}.enabled=false" for event in _HOOK_EVENTS),
    "core.fsmonitor=",
    "core.quotePath=false",
    "core.useReplaceRefs=false",  # others get the commit, and not what stands in for it here
    "gc.auto=0",
    "log.showSignature=false",
    "maintenance.auto=false",
    "rerere.enabled=false",
    "submodule.recurse=false",
)
_OPTIONS = ("--no-optional-locks", *(word for each in _SETTINGS for word in ("-c", each)))

# git sets these for its hooks, and they would outrank the folder that it is run in.
_REPOSITORY_VARIABLES = frozenset(
    {"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"}
)
# These say who the user is and how to reach a remote. Any other may name another repository.
_HARMLESS_PREFIXES = (
    "GIT_ALLOW_PROTOCOL",
    "GIT_AUTHOR_",
    "GIT_COMMITTER_",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_KEY_",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_VALUE_",
    "GIT_EXEC_PATH",
    "GIT_HTTP_",
    "GIT_LFS_",
    "GIT_PROXY_",
    "GIT_SSH",
    "GIT_SSL_",
)
_NO_PROMPTS = {
    "GCM_INTERACTIVE": "never",
    "GIT_ASKPASS": "",
    "GIT_EDITOR": "true",
    "GIT_TERMINAL_PROMPT": "0",
    "SSH_ASKPASS_REQUIRE": "never",
}


class GitError(Exception):
    """git ran, and failed. The text is all that it said."""


def unattended_command(*arguments: str) -> list[str]:
    """Deaf to hooks, and to the settings that would change a command's meaning."""
    return ["git", *_OPTIONS, *arguments]


def unattended(env: Mapping[str, str]) -> dict[str, str]:
    """For whatever may run git while nobody is there to answer it."""
    return {
        name: value
        for name, value in env.items()
        if not name.startswith("GIT_") or name.startswith(_HARMLESS_PREFIXES)
    } | _NO_PROMPTS


def unattended_in(folder: Path, env: Mapping[str, str]) -> dict[str, str]:
    """For the daemon's own git, at the root of a working tree."""
    return unattended(env) | {
        "LANGUAGE": "en",  # some of its messages are read
        "GIT_LITERAL_PATHSPECS": "1",
        # A damaged worktree must not pass for a part of some repository around it.
        "GIT_CEILING_DIRECTORIES": str(folder.parent),
    }


def locate(folder: Path, *arguments: str) -> list[str]:
    """Lines of paths, of the repository that the user's own git would find. Raises as `ask`."""
    return os.fsdecode(_run(folder, arguments, os.environ)).split("\n")


def ask(folder: Path, *arguments: str, seconds: float) -> str:
    """What git prints. Raises `GitError`, or `SetupError` if git does not run to its end."""
    return escaped(_run(folder, arguments, _users_environment(), seconds))


async def peek(folder: Path, *arguments: str) -> str:
    """What git prints, or nothing if it fails. It may try a remote: nothing outlives its time."""
    from adapters.support import process

    command, env = ["git", *arguments], _users_environment()
    ran = await process.run(command, seconds=PEEK_SECONDS, cwd=folder, env=env)
    return escaped(ran.stdout).strip() if ran.code == 0 else ""


def escaped(output: bytes) -> str:
    """Bytes that are not UTF-8 become escapes, which keeps different names different."""
    return output.decode(errors="backslashreplace")


def shown(text: str) -> str:
    """Text with file names as the system gave them, in a form that a message can hold."""
    return escaped(text.encode(errors="surrogateescape"))


def _users_environment() -> dict[str, str]:
    kept = {name: os.environ[name] for name in os.environ.keys() - _REPOSITORY_VARIABLES}
    return kept | {"GIT_TERMINAL_PROMPT": "0"}


def _run(
    folder: Path, arguments: tuple[str, ...], env: Mapping[str, str], seconds: float | None = None
) -> bytes:
    try:
        ran = subprocess.run(
            ["git", "-C", str(folder), *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=without_secrets(env),
            timeout=seconds,
        )
    except FileNotFoundError:
        raise SetupError("git is not installed, or is not on the PATH", "install git") from None
    except subprocess.TimeoutExpired:
        raise SetupError(f"git took more than the limit of {seconds} s") from None
    except (OSError, ValueError) as error:
        raise SetupError(f"cannot run git: {error}") from error
    if ran.returncode != 0:
        raise GitError(escaped(ran.stderr).strip() or f"exit status {ran.returncode}")
    return ran.stdout
