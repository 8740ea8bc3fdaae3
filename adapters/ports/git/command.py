"""The daemon's git in one folder: under its locks, and with a refusal for each failure."""

import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO

import anyio
import attrs

from actors.base.output import as_output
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
        if ran.is_cut:  # a part of a list would pass for all of it
            limit = f"the limit of {process.OUTPUT_BYTES >> 20} MiB"
            raise RefusedError(f"git {_name(arguments)} printed more than {limit} in {self.folder}")
        return os.fsdecode(ran.stdout).removesuffix("\n")

    async def attempt(
        self, *arguments: str, stdin: bytes = b"", log: IO[bytes] | None = None
    ) -> Ran:
        """If the daemon dies, the command runs on until it prints, and keeps the locks."""
        return await process.run(
            unattended_command(*arguments),
            seconds=LOCAL_SECONDS,
            cwd=self.folder,
            env={**unattended_in(self.folder, self.env), **self.variables},
            stdin=stdin,
            log=log,
            pass_fds=locks.held(),
        )

    async def to_its_end(self, *arguments: str) -> Ran:
        """Neither a cancel nor the daemon's death stops it: it prints to a file, not a pipe."""
        with tempfile.TemporaryFile() as log:
            with anyio.CancelScope(shield=True):
                ran = await self.attempt(*arguments, log=log)
            log.seek(0)
            return attrs.evolve(ran, stderr=log.read())

    async def over_network(self, *arguments: str) -> Ran:
        command, env = unattended_command(*arguments), unattended_in(self.folder, self.env)
        return await self._guarded(command, env, REMOTE_SECONDS)

    async def with_hooks(self, *arguments: str) -> Ran:
        """With none of huntaway's settings, which a hook would hand on to its own git."""
        return await self._guarded(["git", *arguments], self._env_of_hooks(), HOOK_SECONDS)

    async def locate_hook(self, name: str) -> Ran:
        """Prints the file that `with_hooks` would run."""
        command, env = ["git", "rev-parse", "--git-path", f"hooks/{name}"], self._env_of_hooks()
        return await process.run(command, seconds=LOCAL_SECONDS, cwd=self.folder, env=env)

    def _env_of_hooks(self) -> dict[str, str]:
        return unattended(self.env) | {"LANGUAGE": "en"}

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

    async def find_each(self, *names: str) -> list[str]:
        """As `find`, in one process."""
        if not all(map(str.isprintable, names)):  # each must be one line
            return [await self.find(name) for name in names]
        asked = os.fsencode("".join(f"{name}^{{commit}}\n" for name in names))
        lines = await self("cat-file", "--batch-check=%(objectname)", stdin=asked)
        return [line if _COMMIT_ID.fullmatch(line) else "" for line in lines.split("\n")]

    async def commit(self, given: str) -> str:
        """Checks an id that came with a request."""
        return _checked(given, await self.find(given) if _COMMIT_ID.fullmatch(given) else "")

    async def commits(self, *given: str) -> list[str]:
        """As `commit`, in one process."""
        if not all(map(_COMMIT_ID.fullmatch, given)):
            return [await self.commit(each) for each in given]
        return list(map(_checked, given, await self.find_each(*given)))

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
        text = f"git {command} failed in {self.folder}: {as_output(ran.complaint)}"
        return RefusedError(text, transient=may_pass)


def _checked(given: str, found: str) -> str:
    if not found:
        raise RefusedError(f"{given!r} is not a commit of this repository", "not_found")
    return found


def _name(arguments: tuple[str, ...]) -> str:
    return _name(arguments[2:]) if arguments[0] == "-c" else arguments[0]
