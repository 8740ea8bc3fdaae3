"""The repository, as far as it can be judged without the network."""

import os
import re
from contextlib import suppress
from pathlib import Path

from adapters.ports.git import encrypted
from adapters.ports.git.command import Git
from adapters.ports.git.messages import RefusedError
from adapters.ports.git.worktree import IN_THE_WAY, NAMESPACE, RENAME
from adapters.ports.github import fork_of, require_match
from adapters.project.home import Home
from adapters.project.settings import Repo
from adapters.support.check_results import CheckResult, failure, ok, warning
from adapters.support.errors import SetupError
from adapters.support.git_process import peek

OLDEST_GIT = (2, 31)


async def check_git(home: Home, repo: Repo) -> list[CheckResult]:
    root = home.repository
    git = await _check_program(root)
    remotes = (await peek(root, "remote")).splitlines()
    for key, name in (("repo.remote", repo.remote), ("repo.fork", repo.fork)):
        if name and name not in remotes:
            detail = f"there is no remote {name}; there are: {', '.join(remotes) or 'none'}"
            return [git, failure("remote", detail, f"correct {key}, or `git remote add` it")]
    results = [git, await _check_base(root, repo), *await _check_remotes(root, repo)]
    if await _exists(root, f"refs/heads/{NAMESPACE}"):
        results.append(failure("branches", IN_THE_WAY, RENAME))
    with suppress(RefusedError):  # there is no commit yet
        if await encrypted.is_locked(Git(root, os.environ), "HEAD"):
            results.append(failure("git-crypt", encrypted.LOCKED, encrypted.UNLOCK))
    return results


async def _check_program(root: Path) -> CheckResult:
    version = await peek(root, "--version")
    if tuple(map(int, re.findall(r"\d+", version))) < OLDEST_GIT:
        fix = f"install git {'.'.join(map(str, OLDEST_GIT))} or later"
        return failure("git", f"{version or 'this git'} is too old", fix)
    if not await peek(root, "var", "GIT_COMMITTER_IDENT"):
        fix = "set user.name and user.email with `git config`"
        return failure("git", "git does not know who commits", fix)
    return ok("git", version)


async def _check_base(root: Path, repo: Repo) -> CheckResult:
    base, remote = repo.base, repo.remote
    if remote and await _exists(root, f"refs/remotes/{remote}/{base}"):
        return ok("base", f"{base} on {remote}")
    if not await _exists(root, f"refs/heads/{base}"):
        other_way = f"run `git fetch {remote}`" if remote else "make a first commit on it"
        return failure("base", f"there is no branch {base}", f"correct repo.base, or {other_way}")
    if remote:
        fix = f"run `git fetch {remote}`, or `git push {remote} {base}` if it is new"
        return warning("base", f"{base} is not known to exist on {remote}", fix)
    return ok("base", f"{base}, with no remote")


async def _check_remotes(root: Path, repo: Repo) -> list[CheckResult]:
    if repo.fork and not (repo.github and repo.remote not in ("", repo.fork)):
        fix = "set repo.remote and repo.github to the project that it is a fork of"
        return [failure("remote", "repo.fork is set, but the project is not", fix)]
    try:
        await require_match(root, repo)
        fork = await fork_of(root, repo)
    except SetupError as error:
        return [failure("remote", error.cause, error.fix)]
    return (
        [ok("fork", f"branches go to {fork}, and pull requests to {repo.github}")] if fork else []
    )


async def _exists(root: Path, ref: str) -> bool:
    return bool(await peek(root, "show-ref", "--verify", ref))
