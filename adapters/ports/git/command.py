"""The daemon's git in one folder: under its locks, and with a refusal for each failure."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

import attrs

from adapters.ports.git import locks
from adapters.ports.git.messages import RefusedError
from adapters.support import process
from adapters.support.git_process import unattended, unattended_command, unattended_in
from adapters.support.process import Ran

LOCAL_SECONDS = 300
REMOTE_SECONDS = 180
HOOK_SECONDS = 420

_COMMIT_ID = re.compile(r"[0-9a-f]{7,64}")


@attrs.frozen
class Git:
    folder: Path
    env: Mapping[str, str]
    variables: Mapping[str, str] = attrs.Factory(dict)  # git's own, which `env` cannot set

    def at(self, folder: Path) -> "Git":
        return Git(folder, self.env)

    def with_variables(self, **variables: str) -> "Git":
        return Git(self.folder, self.env, {**self.variables, **variables})

    async def __call__(self, *arguments: str, stdin: bytes = b"") -> str:
        """The output of a command that must work."""
        ran = await self.attempt(*arguments, stdin=stdin)
        if ran.code != 0:
            raise self.refusal(_name(arguments), ran)
        return os.fsdecode(ran.stdout).removesuffix("\n")

    async def attempt(self, *arguments: str, stdin: bytes = b"") -> Ran:
        """If the daemon dies, the command runs to its end, and keeps the locks until then."""
        return await process.run(
            unattended_command(*arguments),
            seconds=LOCAL_SECONDS,
            cwd=self.folder,
            env={**unattended_in(self.folder, self.env), **self.variables},
            stdin=stdin,
            pass_fds=locks.held(),
        )

    async def over_network(self, *arguments: str) -> Ran:
        command, env = unattended_command(*arguments), unattended_in(self.folder, self.env)
        return await self._guarded(command, env, REMOTE_SECONDS)

    async def with_hooks(self, *arguments: str) -> Ran:
        """With none of huntaway's settings, which a hook would hand on to its own git."""
        env = unattended(self.env) | {"LANGUAGE": "en"}
        return await self._guarded(["git", *arguments], env, HOOK_SECONDS)

    async def _guarded(self, command: list[str], env: Mapping[str, str], seconds: int) -> Ran:
        """It ends with the daemon, since nobody else would end it if it hung."""
        with locks.guarded() as (guard, descriptors):
            return await process.run(
                [*guard, *command], seconds=seconds, cwd=self.folder, env=env, pass_fds=descriptors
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


def _name(arguments: tuple[str, ...]) -> str:
    return _name(arguments[2:]) if arguments[0] == "-c" else arguments[0]
