"""Looks at a repository for what its first config should say."""

import re
from pathlib import Path

import attrs

from adapters.ports.github import github_of, has_ci
from adapters.support.errors import SetupError
from adapters.support.git_process import peek
from adapters.ui.setup.init.assistants import Assistants, installed_assistants
from adapters.ui.setup.init.clashes import clash_rates
from adapters.ui.setup.init.exclusive import exclusive
from adapters.ui.setup.init.history import read_history
from adapters.ui.setup.init.ignored import instructions, local_settings
from adapters.ui.setup.init.recipe.compose import recipe_for
from adapters.ui.setup.init.shareable import shareable
from adapters.ui.setup.projects.tree import Tree

_PROJECT = "upstream"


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
    projects: tuple[str, ...] = ()
    gaps: tuple[str, ...] = ()  # what set-up and verify do not cover, in words
    fork: str = ""
    mode: str = "auto"
    protection: str = ""  # in words
    assistants: Assistants = attrs.Factory(Assistants)


async def survey(root: Path) -> Survey:
    branch = (await peek(root, "symbolic-ref", "--quiet", "HEAD")).removeprefix("refs/heads/")
    fork = await _fork(root)
    remote = _PROJECT if fork else await _remote(root, branch)
    base = (remote and await _default_branch(root, remote)) or branch
    if not base:
        cause = "cannot tell the base branch: no branch is checked out, and no remote names one"
        raise SetupError(cause, "switch to the branch that changes should land on")
    github = await github_of(root, remote) if remote else ""
    tree = Tree(root, frozenset(await _listed(root)))
    recipe = recipe_for(tree, base)
    history = await read_history(root, tree.files)
    commits, rates = history.commits, await clash_rates(root, history.renamed)
    return Survey(
        base,
        remote,
        github,
        has_ci=bool(github) and has_ci(root, base),
        setup=recipe.setup,
        verify=recipe.verify,
        env=recipe.env,
        lock_files=recipe.lock_files,
        copy=tuple(dict.fromkeys((*await local_settings(root), *await instructions(root)))),
        shareable=shareable(commits, rates, tree.files),
        exclusive=exclusive(commits, rates, tree),
        projects=recipe.projects,
        gaps=recipe.gaps,
        fork=fork,
        assistants=installed_assistants(),
    )


async def _fork(root: Path) -> str:
    """As `gh repo fork` leaves it: `origin` is the fork, and `upstream` the project."""
    project, own = await github_of(root, _PROJECT), await github_of(root, "origin")
    # `gh repo set-default` marks the one that takes the pull requests.
    is_its_own_project = await peek(root, "config", "remote.origin.gh-resolved") == "base"
    is_fork = project and own and project.casefold() != own.casefold() and not is_its_own_project
    return "origin" if is_fork else ""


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


async def _listed(root: Path, *options: str) -> list[str]:
    return (await peek(root, "ls-files", "-z", *options)).split("\0")[:-1]
