"""git in one folder, deaf to prompts, hooks and the settings that would change its meaning."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

import attrs

from adapters import process
from adapters.git import locks
from adapters.git.environment import unattended
from adapters.git.errors import RefusedError
from adapters.process import Ran

LOCAL_SECONDS = 300
REMOTE_SECONDS = 180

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
    "gc.auto=0",
    "log.showSignature=false",
    "maintenance.auto=false",
    "rerere.enabled=false",
    "submodule.recurse=false",
)
_OPTIONS = ("--no-optional-locks", *(word for each in _SETTINGS for word in ("-c", each)))
_COMMIT_ID = re.compile(r"[0-9a-f]{7,64}")


@attrs.frozen
class Git:
    folder: Path
    env: Mapping[str, str]

    def at(self, folder: Path) -> "Git":
        return Git(folder, self.env)

    async def __call__(self, *arguments: str, stdin: bytes = b"") -> str:
        """The output of a command that must work."""
        ran = await self.attempt(*arguments, stdin=stdin)
        if ran.code != 0:
            raise self.refusal(arguments[0], ran)
        return os.fsdecode(ran.stdout).removesuffix("\n")

    async def attempt(self, *arguments: str, stdin: bytes = b"") -> Ran:
        """If the daemon dies, the command runs to its end, and keeps the locks until then."""
        return await process.run(
            ["git", *_OPTIONS, *arguments],
            seconds=LOCAL_SECONDS,
            cwd=self.folder,
            env=self._environment,
            stdin=stdin,
            pass_fds=locks.held(),
        )

    async def over_network(self, *arguments: str) -> Ran:
        """It ends with the daemon, since nobody else would end it if it hung."""
        with locks.guarded() as (guard, descriptors):
            return await process.run(
                [*guard, "git", *_OPTIONS, *arguments],
                seconds=REMOTE_SECONDS,
                cwd=self.folder,
                env=self._environment,
                pass_fds=descriptors,
            )

    async def find(self, name: str) -> str:
        """The commit of a full ref name or an id, or "" if there is none."""
        ran = await self.attempt("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}")
        if ran.code not in (0, 1):
            raise self.refusal("rev-parse", ran)
        return ran.text.strip()

    async def commit(self, given: str) -> str:
        """Checks an id that came with a request."""
        if _COMMIT_ID.fullmatch(given) and (found := await self.find(given)):
            return found
        raise RefusedError(f"{given!r} is not a commit of this repository", "not_found")

    async def contains(self, commit: str, ancestor: str) -> bool:
        if commit == ancestor:
            return True
        ran = await self.attempt("merge-base", "--is-ancestor", ancestor, commit)
        if ran.code not in (0, 1):
            raise self.refusal("merge-base", ran)
        return ran.code == 0

    async def fields(self, command: str, *arguments: str) -> list[str]:
        """Output that is split at NUL bytes, which no file name holds."""
        return (await self(command, "-z", *arguments)).split("\0")[:-1]

    async def own_folder(self) -> Path:
        return Path(await self("rev-parse", "--absolute-git-dir"))

    async def common_folder(self) -> Path:
        return Path(await self("rev-parse", "--path-format=absolute", "--git-common-dir"))

    def refusal(self, command: str, ran: Ran) -> RefusedError:
        may_pass = ran.code is None or ".lock" in ran.complaint
        text = f"git {command} failed in {self.folder}: {ran.complaint}"
        return RefusedError(text, transient=may_pass)

    @property
    def _environment(self) -> dict[str, str]:
        return unattended(self.env) | {
            "LANGUAGE": "en",  # some of its messages are read
            "GIT_LITERAL_PATHSPECS": "1",
            # A damaged worktree must not pass for a part of some repository around it.
            "GIT_CEILING_DIRECTORIES": str(self.folder.parent),
        }
