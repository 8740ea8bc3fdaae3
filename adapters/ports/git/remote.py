"""Reads and moves branches of the remote."""

import attrs

from adapters.ports.git.command import Git
from adapters.ports.git.messages import DoubtError, RefusedError
from adapters.support.process import Ran

# Why a remote rejects a push that it has nothing against. The words differ by its version of git.
_RACES = (
    *("stale info", "cannot lock ref", "incorrect old value provided"),
    *("reference already exists", "reference does not exist"),
)
_OWN_FAULTS = ("(Internal Server Error)", "(failure)")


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

    async def swap(self, branch: str, old: str, new: str) -> None:
        """Moves the branch only if it is at `old`. An empty commit stands for no branch."""
        if new:
            await self._upload_large_files(new)
        ref = f"refs/heads/{branch}"
        options = ("--porcelain", "--no-follow-tags", "--recurse-submodules=no")
        lease = f"--force-with-lease={ref}:{old}"
        ran = await self.git.over_network("push", *options, lease, "--", self.name, f"{new}:{ref}")
        if ran.code == 0:
            return
        verdict = next((line for line in ran.text.splitlines() if line.startswith("!")), "")
        if "rejected]" in verdict and not verdict.endswith(_OWN_FAULTS):
            summary = verdict.rpartition("\t")[2]
            said = f"{summary}\n{ran.complaint}"
            raced = any(words in said for words in _RACES)
            text = f"{self.name} refused the push to {branch}: {said}"
            raise RefusedError(text, "raced" if raced else "rejected", transient=raced)
        # The connection may have broken after the remote took it.
        doubt = DoubtError(f"the push to {branch} on {self.name} broke off: {ran.complaint}")
        try:
            now = await self.read(branch)
        except RefusedError:
            raise doubt from None
        if now == old and ran.code is not None:
            raise self._unreachable(ran)
        if now != new:
            raise doubt

    async def _upload_large_files(self, commit: str) -> None:
        """Git LFS does this in a hook, and hooks are off."""
        store = await self.git.common_folder() / "lfs" / "objects"
        if store.is_dir() and any(store.iterdir()):
            ran = await self.git.over_network("lfs", "push", "--", self.name, commit)
            if ran.code != 0:
                raise self.git.refusal("lfs push", ran)

    def _unreachable(self, ran: Ran) -> RefusedError:
        return RefusedError(
            f"cannot reach the remote {self.name}: {ran.complaint}\n"
            f"Make `git fetch {self.name}` and `git push {self.name}` work without a prompt",
            "unreachable",
            transient=True,
        )
