"""How the usual kinds of project are installed and tested in a fresh worktree."""

import configparser
import json
import os
import re
import shlex
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import attrs


@attrs.frozen
class Recipe:
    setup: tuple[str, ...] = ()
    verify: tuple[str, ...] = ()
    lock_files: tuple[str, ...] = ()
    env: tuple[str, ...] = ()  # variables that the tests need, where the user sets them
    activate: str = ""  # makes another command, such as make, use what the set-up installed


@attrs.frozen
class Tree:
    root: Path
    files: frozenset[str]  # those that git tracks: a worktree has no others

    def has(self, *names: str) -> bool:
        return any((self.root / name).exists() for name in names)

    def tracked(self, *names: str) -> tuple[str, ...]:
        return tuple(name for name in names if name in self.files)

    def text(self, name: str) -> str:
        try:
            return (self.root / name).read_text("utf-8-sig", errors="replace")
        except OSError:
            return ""

    def toml(self, name: str) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text(name))
        except ValueError:
            return {}


def _table(document: object, *keys: str) -> dict[str, Any]:
    """Empty where the document has another shape."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}


def recognise(tree: Tree) -> Recipe:
    """One recipe for a repository, which may hold several languages."""
    kinds = (_submodules, _python, _node, _rust, _go)
    found = [recipe for kind in kinds if (recipe := kind(tree))]
    verify = tuple(command for each in found for command in each.verify)
    if make := _make(tree):
        verify = ("".join(each.activate for each in found) + make,)
    return Recipe(
        tuple(command for each in found for command in each.setup),
        verify,
        tuple(name for each in found for name in each.lock_files),
        tuple(name for each in found for name in each.env if name in os.environ),
    )


def _submodules(tree: Tree) -> Recipe | None:
    """A new worktree has only their empty folders."""
    if not tree.tracked(".gitmodules"):
        return None
    return Recipe(("git submodule update --init --recursive",), lock_files=(".gitmodules",))


def _rust(tree: Tree) -> Recipe | None:
    if not tree.has("Cargo.toml"):
        return None
    locks = tree.tracked("Cargo.lock")
    return Recipe(
        ("cargo fetch --locked" if locks else "cargo fetch",),
        ("cargo test --workspace" if "workspace" in tree.toml("Cargo.toml") else "cargo test",),
        locks or tree.tracked("Cargo.toml"),
        ("CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"),  # a shared target would mix builds
    )


def _go(tree: Tree) -> Recipe | None:
    if not tree.has("go.mod"):
        return None
    return Recipe(
        () if tree.tracked("vendor/modules.txt") else ("go mod download",),
        ("go test ./...",),
        tree.tracked("go.mod", "go.sum"),
        ("GOROOT", "GOPATH", "GOMODCACHE", "GOCACHE", "GOFLAGS", "GOTOOLCHAIN"),
    )


def _make(tree: Tree) -> str:
    makefile = tree.text("GNUmakefile") or tree.text("Makefile") or tree.text("makefile")
    for target in ("test", "check"):
        if re.search(rf"^{target}\s*:(?!:?=)", makefile, re.MULTILINE):
            return f"make {target}"
    return ""


# Node: npm, pnpm, yarn and bun. None of the installs writes a lock file.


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


def _node(tree: Tree) -> Recipe | None:
    try:
        package = _table(json.loads(tree.text("package.json")))
    except ValueError:
        return None
    manager = _manager(tree, str(package.get("packageManager", "")))
    script = str(_table(package, "scripts").get("test", ""))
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


# Python. Each worktree gets a .venv of its own: an editable install elsewhere would test
# other code.

_PYTHON = ".venv/bin/python"
_PIP = f"{_PYTHON} -m pip install"
# Poetry would install into whatever environment is active, which is the main checkout's.
_POETRY = (
    "env -u VIRTUAL_ENV -u CONDA_PREFIX POETRY_VIRTUALENVS_CREATE=1 "
    "POETRY_VIRTUALENVS_IN_PROJECT=1 poetry install"
)
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_FOR_TESTS = ("test", "tests", "testing")
_REQUIREMENTS = re.compile(
    r"requirements([-_](dev|tests?))?\.txt|(dev|tests?)[-_]requirements\.txt"
    r"|requirements/(base|dev|tests?)\.txt|tests?/requirements\.txt"
)


def _python(tree: Tree) -> Recipe | None:
    test = _python_test(tree)
    requirements = sorted(filter(_REQUIREMENTS.fullmatch, tree.files))
    project = tree.toml("pyproject.toml")
    if not (test or _is_package(tree, project)):
        return None
    needs_pytest = test == "-m pytest"
    if tree.has("poetry.lock") or (_table(project, "tool", "poetry") and not tree.has("uv.lock")):
        setup, locks = _with_poetry(tree, project, needs_pytest), ["poetry.lock"]
    elif tree.has("uv.lock") or (_table(project, "tool", "uv") and "project" in project):
        setup, locks = _with_uv(tree, project, needs_pytest), ["uv.lock"]
    else:
        setup, locks = _with_pip(tree, project, requirements, needs_pytest), requirements
    return Recipe(
        tuple(setup),
        (f"{_PYTHON} {test}",) if test else (),
        tree.tracked(*locks, *_MANIFESTS),
        activate=". .venv/bin/activate && ",
    )


def _python_test(tree: Tree) -> str:
    configs = (*_MANIFESTS, "tox.ini")
    if tree.has("pytest.ini", "conftest.py") or any("pytest" in tree.text(n) for n in configs):
        return "-m pytest"
    if tree.has("manage.py"):
        return "manage.py test"
    patterns = ("test_*.py", "tests/**/test_*.py", "test/**/test_*.py", "tests/**/*_test.py")
    return "-m pytest" if any(any(tree.root.glob(each)) for each in patterns) else ""


def _is_package(tree: Tree, project: dict[str, Any]) -> bool:
    is_declared = "project" in project or "build-system" in project
    return is_declared or bool(_table(project, "tool", "poetry")) or tree.has("setup.py")


def _with_uv(tree: Tree, project: dict[str, Any], needs_pytest: bool) -> Iterable[str]:
    frozen = ["--frozen"] if tree.tracked("uv.lock") else []
    extras = (f"--extra={name}" for name in _for_tests(_extras(tree, project)))
    groups = (f"--group={name}" for name in _for_tests(_table(project, "dependency-groups")))
    yield " ".join(("uv sync", *frozen, *extras, *groups))
    if needs_pytest and not _declares_pytest(tree, "uv.lock"):
        yield "uv pip install --python .venv pytest"


def _with_poetry(tree: Tree, project: dict[str, Any], needs_pytest: bool) -> Iterable[str]:
    poetry = _table(project, "tool", "poetry")
    extras = _for_tests([*_extras(tree, project), *_table(poetry, "extras")])
    groups = _table(poetry, "group")
    optional = (name for name in _for_tests(groups) if _table(groups, name).get("optional"))
    flags = (*(f"--extras={name}" for name in extras), *(f"--with={name}" for name in optional))
    yield " ".join((_POETRY, *flags))
    if needs_pytest and not _declares_pytest(tree, "poetry.lock"):
        yield f"{_PIP} pytest"


def _with_pip(
    tree: Tree, project: dict[str, Any], requirements: list[str], needs_pytest: bool
) -> Iterable[str]:
    yield "python3 -m venv .venv && echo '*' > .venv/.gitignore"
    wanted = [word for name in requirements for word in ("-r", name)]
    if _is_package(tree, project):
        extras = ",".join(_for_tests(_extras(tree, project)))
        wanted += ["-e", f".[{extras}]" if extras else "."]
    if groups := _for_tests(_table(project, "dependency-groups")):
        yield f"{_PIP} 'pip>=25.1'"  # the first that knows groups
        wanted += (f"--group={name}" for name in groups)
    if needs_pytest:
        wanted.append("pytest")
    if wanted:
        yield f"{_PIP} {shlex.join(wanted)}"


def _extras(tree: Tree, project: dict[str, Any]) -> list[str]:
    extras = list(_table(project, "project", "optional-dependencies"))
    config = configparser.ConfigParser(interpolation=None)
    try:
        config.read_string(tree.text("setup.cfg"))
        extras += config.options("options.extras_require")
    except configparser.Error:
        pass
    in_script = tree.text("setup.py").partition("extras_require")[2]
    return extras + re.findall(r"""["'](\w+)["']\s*:""", in_script)


def _for_tests(names: Iterable[str]) -> list[str]:
    """`dev` tends to hold much else, so it is only the second choice."""
    known = set(names)
    return [name for name in _FOR_TESTS if name in known] or sorted(known & {"dev"})


def _declares_pytest(tree: Tree, lock: str) -> bool:
    in_manifest = re.search(r"""["']pytest\b|^pytest\s*=""", tree.text("pyproject.toml"), re.M)
    return bool(in_manifest) or 'name = "pytest"' in tree.text(lock)
