"""JavaScript, with npm, pnpm, Yarn, Bun or Deno. None of the installs writes a lock file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from adapters.ui.setup.projects.tree import Tree, table


class _Manager(NamedTuple):
    name: str
    locks: tuple[str, ...]
    locked: str  # the install, where a lock file is tracked
    unlocked: str


_MANAGERS = (
    _Manager("pnpm", ("pnpm-lock.yaml",), "install --frozen-lockfile", "install --no-lockfile"),
    _Manager("yarn", ("yarn.lock",), "install --frozen-lockfile", "install --no-lockfile"),
    _Manager("bun", ("bun.lock", "bun.lockb"), "install --frozen-lockfile", "install --no-save"),
    _Manager(
        "npm", ("package-lock.json", "npm-shrinkwrap.json"), "ci", "install --no-package-lock"
    ),
)
_MODERN_YARN = _Manager("yarn", ("yarn.lock",), "install --immutable", "install")
_ON_INSTALL = ("install", "preinstall", "postinstall", "prepublish", "prepare")
_LINTERS = (
    *("lint", "format:check", "check:format", "fmt:check", "prettier:check"),
    *("typecheck", "type-check", "check-types", "check:types", "test:types", "check"),
)


def usual_checks(tree: Tree, workspace: Tree) -> Iterator[str]:
    if not tree.has("package.json"):
        if any(re.search(r"(^|[/._])test\.[jt]sx?$", name) for name in tree.files):
            yield "deno test --allow-all"
        return
    manager, scripts = _manager(workspace).name, table(tree.json("package.json"), "scripts")
    yield from (f"{manager} run {name}" for name in _LINTERS if name in scripts)
    if "test" in scripts:
        yield "bun run test" if manager == "bun" else f"{manager} test"  # bun has its own `test`
    elif manager == "bun" and any(".test." in name for name in tree.files):
        yield "bun test"


def install_scripts(tree: Tree) -> list[str]:
    """The package's own, which each install runs."""
    scripts = table(tree.json("package.json"), "scripts")
    return [f"npm run {name}" for name in _ON_INSTALL if name in scripts]


def set_up(tree: Tree, *, runs_scripts: bool) -> tuple[list[str], tuple[str, ...]]:
    if not tree.has("package.json"):
        return [], ()
    manager = _manager(tree)
    locks = tree.tracked(*manager.locks)
    install = f"{manager.name} {manager.locked if locks else manager.unlocked}"
    if not runs_scripts:
        install += " --mode=skip-build" if manager is _MODERN_YARN else " --ignore-scripts"
    return [install], locks or tree.tracked("package.json")


def _manager(tree: Tree) -> _Manager:
    name, _, version = str(tree.json("package.json").get("packageManager", "")).partition("@")
    declared = (each for each in _MANAGERS if each.name == name)
    locked = (each for each in _MANAGERS if tree.has(*each.locks))
    manager = (*declared, *locked, _MANAGERS[0 if tree.has("pnpm-workspace.yaml") else -1])[0]
    is_modern = tree.has(".yarnrc.yml") or version.partition(".")[0] not in ("", "1")
    return _MODERN_YARN if manager.name == "yarn" and is_modern else manager
