"""npm, pnpm, yarn and bun. None of the installs writes a lock file."""

import json
from typing import NamedTuple

from adapters.project.toolchains.tree import Recipe, Tree, table


class _Manager(NamedTuple):
    locks: tuple[str, ...]
    locked: str  # the install, where a lock file is tracked
    unlocked: str
    test: str


_MANAGERS = {
    "pnpm": _Manager(
        ("pnpm-lock.yaml",),
        "pnpm install --frozen-lockfile",
        "pnpm install --no-lockfile",
        "pnpm test",
    ),
    "yarn": _Manager(
        ("yarn.lock",), "yarn install --frozen-lockfile", "yarn install --no-lockfile", "yarn test"
    ),
    "bun": _Manager(
        ("bun.lock", "bun.lockb"),
        "bun install --frozen-lockfile",
        "bun install --no-save",
        "bun run test",  # `bun test` would pass the script over
    ),
    "npm": _Manager(
        ("package-lock.json", "npm-shrinkwrap.json"),
        "npm ci",
        "npm install --no-package-lock",
        "npm test",
    ),
}
_MODERN_YARN = _Manager(("yarn.lock",), "yarn install --immutable", "yarn install", "yarn test")


def recognise(tree: Tree) -> Recipe | None:
    try:
        package = table(json.loads(tree.text("package.json")))
    except ValueError:
        return None
    manager = _manager(tree, str(package.get("packageManager", "")))
    script = str(table(package, "scripts").get("test", ""))
    if script and "no test specified" not in script:
        # Without it, these wait for changes for ever.
        verify = ("CI=true " * ("react-scripts" in script or "craco" in script) + manager.test,)
    elif manager is _MANAGERS["bun"] and any(".test." in name for name in tree.files):
        verify = ("bun test",)
    else:
        verify = None
    locks = tree.tracked(*manager.locks)
    if not (verify or locks):
        return None
    install = manager.locked if locks else manager.unlocked
    return Recipe((install,), verify or (), locks or tree.tracked("package.json"))


def _manager(tree: Tree, declared: str) -> _Manager:
    name, _, version = declared.partition("@")
    if name not in _MANAGERS:
        name = next((name for name, each in _MANAGERS.items() if tree.has(*each.locks)), "npm")
    if name == "yarn" and (tree.has(".yarnrc.yml") or version.partition(".")[0] not in ("", "1")):
        return _MODERN_YARN
    return _MANAGERS[name]
