"""Looks at a repository for what its first config should say."""

import os
import re
from pathlib import Path, PurePosixPath

import attrs

from adapters.support.errors import SetupError
from adapters.support.git_process import peek
from adapters.ui.setup.init.clashes import clash_rates
from adapters.ui.setup.init.exclusive import exclusive
from adapters.ui.setup.init.shareable import COMMITS_READ, shareable
from adapters.ui.setup.init.toolchains import Tree, recognise

_URL = re.compile(
    r"(?:\w+://)?(?:[^/@]+@)?(?P<host>[\w.-]+)(?::\d+/|[:/])"
    r"(?P<repository>[\w.-]+/[\w.-]+?)(?:\.git)?/?"
)
# The last is the usual name for an alias in ~/.ssh/config.
_GITHUB_COM = re.compile(r"(ssh\.|www\.)?github\.com|github(\.com)?-[\w-]+")
_OTHER_CI = (".circleci", ".buildkite", ".travis.yml", "azure-pipelines.yml", "Jenkinsfile")
_LOCAL_SETTINGS = re.compile(
    r"\.env(\..+)?|.+\.env|\.npmrc|\.dev\.vars|local_settings\.py|.+\.local\.(json|toml|ya?ml|md)"
)
_NOT_FOR_WORK = re.compile(
    r"(^|[._-])(prod|production|staging|bak|backup|old|orig|swp)([._-]|$)|~$"
)


@attrs.frozen
class Survey:
    """Whatever was not found is empty."""

    base: str
    remote: str
    github: str
    has_ci: bool
    setup: tuple[str, ...]
    verify: tuple[str, ...]
    env: tuple[str, ...]
    lock_files: tuple[str, ...]
    copy: tuple[str, ...]
    shareable: tuple[str, ...]
    exclusive: tuple[str, ...]
    mode: str = "auto"
    protection: str = ""  # in words


async def survey(root: Path) -> Survey:
    branch = (await peek(root, "symbolic-ref", "--quiet", "HEAD")).removeprefix("refs/heads/")
    remote = await _remote(root, branch)
    base = (remote and await _default_branch(root, remote)) or branch
    if not base:
        cause = "cannot tell the base branch: no branch is checked out, and no remote names one"
        raise SetupError(cause, "switch to the branch that changes should land on")
    github = await _github(root, remote) if remote else ""
    tree = Tree(root, frozenset(await _listed(root)))
    recipe = recognise(tree)
    commits, rates = await _history(root), await clash_rates(root)
    return Survey(
        base,
        remote,
        github,
        has_ci=bool(github) and _has_ci(tree),
        setup=recipe.setup,
        verify=recipe.verify,
        env=recipe.env,
        lock_files=recipe.lock_files,
        copy=await _local_settings(root),
        shareable=shareable(commits, rates, tree.files),
        exclusive=exclusive(commits, rates, tree),
    )


def github_repository(url: str) -> str:
    """`OWNER/NAME`, `HOST/OWNER/NAME` for GitHub Enterprise, or nothing."""
    if not (found := _URL.fullmatch(url)):
        return ""
    host = found["host"].lower()
    if _GITHUB_COM.fullmatch(host):
        return found["repository"]
    if host.startswith("github.") or host.endswith(".ghe.com") or host == os.environ.get("GH_HOST"):
        return f"{host}/{found['repository']}"
    return ""


async def _remote(root: Path, branch: str) -> str:
    remotes = (await peek(root, "remote")).splitlines()
    tracked = await peek(root, "config", f"branch.{branch}.remote")
    return next((name for name in (tracked, "origin", *remotes) if name in remotes), "")


async def _default_branch(root: Path, remote: str) -> str:
    refs = f"refs/remotes/{remote}/"
    known = await peek(root, "symbolic-ref", "--quiet", f"{refs}HEAD")
    if known and await peek(root, "rev-parse", "--verify", "--quiet", known):
        return known.removeprefix(refs)
    # Only a clone records the remote's HEAD, and a rename leaves that record dangling.
    listed = await peek(root, "ls-remote", "--symref", "--", remote, "HEAD")
    found = re.match(r"ref: refs/heads/(\S+)", listed)
    return found[1] if found else ""


async def _github(root: Path, remote: str) -> str:
    # `insteadOf` may turn a short name into GitHub's address, or that address into a mirror's.
    written = await peek(root, "config", f"remote.{remote}.url")
    rewritten = await peek(root, "remote", "get-url", "--", remote)
    return github_repository(written) or github_repository(rewritten)


async def _listed(root: Path, *options: str) -> list[str]:
    return (await peek(root, "ls-files", "-z", *options)).split("\0")[:-1]


async def _local_settings(root: Path) -> tuple[str, ...]:
    """Known by their names alone: they hold secrets, and are never opened."""
    ignored = await _listed(root, "--others", "--ignored", "--exclude-standard", "--directory")
    return tuple(
        path
        for path in ignored
        if _LOCAL_SETTINGS.fullmatch(name := PurePosixPath(path).name)
        if not _NOT_FOR_WORK.search(name) and (root / path).is_file()
    )


async def _history(root: Path) -> list[list[str]]:
    """The files of each recent commit. No path begins with the slash that parts them."""
    options = ("--no-merges", "--no-renames", "--no-show-signature", "--name-only", "-z")
    log = await peek(root, "log", f"-{COMMITS_READ}", "--format=tformat:/", *options)
    commits = f"\0{log}".split("\0/")
    return [list(filter(None, each.removeprefix("\0\n").split("\0"))) for each in commits]


def _has_ci(tree: Tree) -> bool:
    """A landed commit gets checks only from a workflow that a push starts."""
    on_push = re.compile(r"^(on:.*\bpush\b|\s+(push:|- push\s*$))", re.MULTILINE)
    workflows = (tree.text(str(path)) for path in tree.root.glob(".github/workflows/*.y*ml"))
    return any(map(on_push.search, workflows)) or tree.has(*_OTHER_CI)
