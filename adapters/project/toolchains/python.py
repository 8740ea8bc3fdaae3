"""Each worktree gets a .venv of its own: an editable install elsewhere would test other code."""

import configparser
import re
import shlex
from collections.abc import Iterable
from typing import Any

from adapters.project.toolchains.tree import Recipe, Tree, table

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


def recognise(tree: Tree) -> Recipe | None:
    test = _test(tree)
    requirements = sorted(filter(_REQUIREMENTS.fullmatch, tree.files))
    project = tree.toml("pyproject.toml")
    if not (test or _is_package(tree, project)):
        return None
    needs_pytest = test == "-m pytest"
    if tree.has("poetry.lock") or (table(project, "tool", "poetry") and not tree.has("uv.lock")):
        setup, locks = _with_poetry(tree, project, needs_pytest), ["poetry.lock"]
    elif tree.has("uv.lock") or (table(project, "tool", "uv") and "project" in project):
        setup, locks = _with_uv(tree, project, needs_pytest), ["uv.lock"]
    else:
        setup, locks = _with_pip(tree, project, requirements, needs_pytest), requirements
    return Recipe(
        tuple(setup),
        (f"{_PYTHON} {test}",) if test else (),
        tree.tracked(*locks, *_MANIFESTS),
        activate=". .venv/bin/activate && ",
    )


def _test(tree: Tree) -> str:
    configs = (*_MANIFESTS, "tox.ini")
    if tree.has("pytest.ini", "conftest.py") or any("pytest" in tree.text(n) for n in configs):
        return "-m pytest"
    if tree.has("manage.py"):
        return "manage.py test"
    patterns = ("test_*.py", "tests/**/test_*.py", "test/**/test_*.py", "tests/**/*_test.py")
    return "-m pytest" if any(any(tree.root.glob(each)) for each in patterns) else ""


def _is_package(tree: Tree, project: dict[str, Any]) -> bool:
    is_declared = "project" in project or "build-system" in project
    return is_declared or bool(table(project, "tool", "poetry")) or tree.has("setup.py")


def _with_uv(tree: Tree, project: dict[str, Any], needs_pytest: bool) -> Iterable[str]:
    frozen = ["--frozen"] if tree.tracked("uv.lock") else []
    extras = (f"--extra={name}" for name in _for_tests(_extras(tree, project)))
    groups = (f"--group={name}" for name in _for_tests(table(project, "dependency-groups")))
    yield " ".join(("uv sync", *frozen, *extras, *groups))
    if needs_pytest and not _declares_pytest(tree, "uv.lock"):
        yield "uv pip install --python .venv pytest"


def _with_poetry(tree: Tree, project: dict[str, Any], needs_pytest: bool) -> Iterable[str]:
    poetry = table(project, "tool", "poetry")
    extras = _for_tests([*_extras(tree, project), *table(poetry, "extras")])
    groups = table(poetry, "group")
    optional = (name for name in _for_tests(groups) if table(groups, name).get("optional"))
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
    if groups := _for_tests(table(project, "dependency-groups")):
        yield f"{_PIP} 'pip>=25.1'"  # the first that knows groups
        wanted += (f"--group={name}" for name in groups)
    if needs_pytest:
        wanted.append("pytest")
    if wanted:
        yield f"{_PIP} {shlex.join(wanted)}"


def _extras(tree: Tree, project: dict[str, Any]) -> list[str]:
    extras = list(table(project, "project", "optional-dependencies"))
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
