"""Reads and moves branches of the remote."""

import os
import re

import anyio
import attrs

from actors.base.output import as_output
from adapters.ports.git import lfs
from adapters.ports.git.command import HOOK_SECONDS, Git
from adapters.ports.git.messages import DoubtError, RefusedError
from adapters.support.process import Ran

# Why a remote rejects a push that it has nothing against. The words differ by its version of git.
_RACES = (
    *("stale info", "cannot lock ref", "incorrect old value provided"),
    *("reference already exists", "reference does not exist"),
)
_OWN_FAULTS = ("(Internal Server Error)", "(failure)")
# A host refuses a branch and refuses content in the same way. Only its words tell them apart.
_OF_CONTENT = re.compile(
    r"GH00[189]\b|push protection|cannot contain secrets|file (size|path|extension)", re.IGNORECASE
)
_OF_BRANCH = re.compile(
    r"GH0(06|13)\b|protected|protection|(pull|merge) request|not (allowed|permitted) to push"
    r"|direct push|permission|access denied|read.only",
    re.IGNORECASE,
)
_BY_A_CHECK = re.compile(r"declined|unpacker error|fsck")


class ContentRefusedError(RefusedError):
    """The user's hook or the remote objects to what the commits hold."""

    def __init__(self, text: str) -> None:
        super().__init__(text, "rejected")


@attrs.frozen
class GitRemote:
    git: Git
    name: str

    def tracking(self, branch: str) -> str:
        return f"refs/remotes/{self.name}/{branch}"

    async def fetch(self, branch: str) -> None:
        options = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
        refspec = f"+refs/heads/{branch}:{self.tracking(branch)}"
        ran = await self.git.over_network("fetch", *options, "--refmap=", "--", self.name, refspec)
        if "couldn't find remote ref" in ran.complaint:
            text = f"{self.name} has no branch {branch}. Push it, or correct `repo.base`"
            raise RefusedError(f"{text} in huntaway.toml", "not_found")
        if ran.code != 0:
            raise self._unreachable(ran)

    async def read(self, branch: str) -> str:
        """The branch's commit, or "" if there is no such branch."""
        ref = f"refs/heads/{branch}"
        ran = await self.git.over_network("ls-remote", "--", self.name, ref)
        if ran.code != 0:
            raise self._unreachable(ran)
        rows = (line.partition("\t") for line in ran.text.splitlines())
        return next((commit for commit, _, name in rows if name == ref), "")

    async def ask_hook(self, branch: str, old: str, new: str) -> None:
        """Runs the user's `pre-push` hook for a `swap`, by a push that sends nothing."""
        if not await self._has_hook():
            return
        ran = await self.git.with_hooks("push", "--dry-run", *self._push(branch, old, new))
        if ran.code == 0:
            return
        if ran.code is None:
            text = f"the pre-push hook took more than {HOOK_SECONDS} s"
            raise RefusedError(f"{text}. Move its slow checks to `verify.commands`", "hook")
        self._raise_rejection(branch, ran)
        if ran.code != 1:
            raise self._unreachable(ran)
        said = as_output(ran.text + (ran.complaint if ran.stderr else ""))
        raise ContentRefusedError(f"the pre-push hook refused the push to {branch}:\n{said}")

    async def swap(self, branch: str, old: str, new: str) -> None:
        """Moves the branch only if it is at `old`. An empty commit stands for no branch."""
        if new:
            await self._upload_large_files(new)
        ran = await self.git.over_network("push", *self._push(branch, old, new))
        if ran.code == 0:
            return
        self._raise_rejection(branch, ran)
        # The connection may have broken after the remote took it.
        said = as_output(ran.complaint)
        doubt = DoubtError(f"the push to {branch} on {self.name} broke off: {said}")
        try:
            now = await self.read(branch)
        except RefusedError:
            raise doubt from None
        if now == old and ran.code is not None:
            raise self._unreachable(ran)
        if now != new:
            raise doubt

    def _push(self, branch: str, old: str, new: str) -> tuple[str, ...]:
        ref = f"refs/heads/{branch}"
        options = ("--porcelain", "--no-follow-tags", "--recurse-submodules=no")
        return (*options, f"--force-with-lease={ref}:{old}", "--", self.name, f"{new}:{ref}")

    def _raise_rejection(self, branch: str, ran: Ran) -> None:
        verdict = next((line for line in ran.text.splitlines() if line.startswith("!\t")), "")
        if "rejected]" not in verdict or verdict.endswith(_OWN_FAULTS):
            return
        summary = verdict.rpartition("\t")[2]
        said = f"{summary}\n{as_output(ran.complaint)}"
        text = f"{self.name} refused the push to {branch}: {said}"
        if any(words in said for words in _RACES):
            raise RefusedError(text, "raced", transient=True)
        if _OF_CONTENT.search(said) or (
            _BY_A_CHECK.search(summary) and not _OF_BRANCH.search(said)
        ):
            raise ContentRefusedError(text)
        raise RefusedError(text, "rejected")

    async def _has_hook(self) -> bool:
        """Asking costs a connection."""
        found = await self.git.locate_hook("pre-push")
        file = anyio.Path(self.git.folder, os.fsdecode(found.stdout).removesuffix("\n"))
        if found.code != 0 or await file.exists():
            return True
        defined = await self.git.attempt("config", "--get-regexp", r"^hook\..*\.event$", "pre-push")
        return defined.code == 0

    async def _upload_large_files(self, commit: str) -> None:
        """Git LFS does this in the `pre-push` hook, but a clone may lack that."""
        store = lfs.store_in(await self.git.common_folder())
        if store.is_dir() and any(store.iterdir()):
            ran = await self.git.over_network("lfs", "push", "--", self.name, commit)
            if ran.code != 0:
                raise self.git.refusal("lfs push", ran)

    def _unreachable(self, ran: Ran) -> RefusedError:
        return RefusedError(
            f"cannot reach the remote {self.name}: {as_output(ran.complaint)}\n"
            f"Make `git fetch {self.name}` and `git push {self.name}` work without a prompt",
            "unreachable",
            transient=True,
        )
