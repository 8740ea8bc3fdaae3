"""Refs that hold commits for a month after huntaway last had a use for them.

They hold work that nobody has reviewed. So each lies directly in `refs/`, as the stash does: git
pushes no such ref, not even with `--mirror`, and `git gc` keeps its commit all the same.
"""

import datetime
import hashlib
import os
from collections.abc import Iterable

import attrs

from adapters.ports.git.command import Git

DAYS = 30
BASE = "base"  # the owner of the tips that the base branch has lost
MOVED = "moved"  # of both ends of each move that a session had no right to

_PREFIX = "refs/huntaway-kept."


@attrs.frozen
class KeptCommit:
    owner: str  # a ticket's number, an assignment's id, `BASE` or `MOVED`
    day: str
    commit: str

    @property
    def ref(self) -> str:
        return f"{_PREFIX}{self.owner}.{self.day}.{self.commit}"

    @property
    def is_old(self) -> bool:
        return self.day < (today() - datetime.timedelta(DAYS)).isoformat()


async def keep(git: Git, owner: str, commits: Iterable[str]) -> None:
    wanted = {KeptCommit(owner, today().isoformat(), commit) for commit in commits if commit}
    await _update_refs(git, [f"update {each.ref} {each.commit}" for each in wanted])


async def release(git: Git, commits: Iterable[KeptCommit]) -> None:
    await _update_refs(git, [f"delete {each.ref}" for each in commits])


async def read(git: Git) -> list[KeptCommit]:
    refs = await git("for-each-ref", "--format=%(refname)", f"{_PREFIX}*")
    names = (ref.removeprefix(_PREFIX).rsplit(".", 2) for ref in refs.splitlines())
    return [KeptCommit(*name) for name in names if len(name) == len(attrs.fields(KeptCommit))]


def selection(owner: str) -> str:
    """The option by which `git log` starts from all that is kept for `owner`."""
    return f"--glob={_PREFIX}{owner}.*"


def last_seen(base_ref: str) -> str:
    """The ref that holds the tip which this base had at the last look."""
    return f"refs/huntaway-seen.{hashlib.sha256(os.fsencode(base_ref)).hexdigest()[:12]}"


async def _update_refs(git: Git, orders: list[str]) -> None:
    if orders:
        await git("update-ref", "--stdin", stdin="".join(f"{each}\n" for each in orders).encode())


def today() -> datetime.date:
    return datetime.datetime.now(datetime.UTC).date()
