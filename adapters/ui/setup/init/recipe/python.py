"""Python. Each project gets a .venv in the worktree: an install elsewhere would test other code."""

import re
import shlex
from collections.abc import Collection, Iterable, Iterator, Sequence
from posixpath import relpath

import attrs

from adapters.ui.setup.projects.effects import Call, ruff_fixes
from adapters.ui.setup.projects.shell_text import operands, values_of
from adapters.ui.setup.projects.tree import Tree, below, entries, strings, table

_SAME_NAME = (
    *("pytest", "nose2", "stestr", "coverage", "tox", "nox", "ruff", "mypy", "ty", "pyrefly"),
    *("pyright", "basedpyright", "flake8", "pylint", "black", "isort", "pycodestyle", "pyflakes"),
    *("pydocstyle", "bandit", "codespell", "deptry", "vulture"),
)
# The programs that pip can install, with the package of each.
PACKAGES = {name: name for name in _SAME_NAME} | {
    "py.test": "pytest",
    "lint-imports": "import-linter",
    "poe": "poethepoet",
}

_PIP = ".venv/bin/python -m pip install"
_POETRY = "POETRY_VIRTUALENVS_CREATE=1 POETRY_VIRTUALENVS_IN_PROJECT=1 poetry install"
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_FOR_TESTS = ("test", "tests", "testing")
_REQUIREMENTS = re.compile(
    r"requirements([-_](dev|tests?))?\.txt|(dev|tests?)[-_]requirements\.txt"
    r"|requirements/(base|dev|tests?)\.txt|tests?/requirements\.txt"
)
_TEST = re.compile(r"(.*/)?(test_[^/]*|[^/]*_test|conftest)\.py")
_PIP_VALUES = (
    *("-r", "--requirement", "-c", "--constraint", "--group", "--extra", "--python", "-p", "-i"),
    *("--index-url", "--extra-index-url", "-f", "--find-links", "--upgrade-strategy"),
    *("--no-binary", "--only-binary", "--resolution"),
)
_NOT_FOR_CHECKS = re.compile(r"pip|uv|poetry|pipenv|pdm|tox-gh.*|coveralls|codecov|twine|build")
# What configures each linter: its own files, and else its name in a shared one.
_LINTERS = {
    "ruff check .": ("ruff", "ruff.toml", ".ruff.toml"),
    "black --check .": ("black",),
    "isort --check .": ("isort", ".isort.cfg"),
    "flake8": ("flake8", ".flake8"),
    "mypy .": ("mypy", "mypy.ini", ".mypy.ini"),
    "pyright": ("pyright", "pyrightconfig.json"),
    "ty check": ("ty", "ty.toml"),
}


def usual_checks(tree: Tree, hooked: Collection[str]) -> Iterator[str]:
    """`tree` holds the project's own files, and `hooked` names the tools that pre-commit runs."""
    tools = table(tree.toml("pyproject.toml"), "tool")
    sections = tree.ini("setup.cfg") | tree.ini("tox.ini")
    for command, (name, *files) in _LINTERS.items():
        if not (name in tools or name in sections or name in hooked or tree.tracked(*files)):
            continue
        if name == "ruff":
            yield "ruff check --no-fix ." if ruff_fixes(tree) else command
            if "ruff format" in hooked or "format" in table(tools, "ruff"):
                yield "ruff format --check ."
        elif name == "mypy":
            configs = (tools, sections, *map(tree.ini, files))
            keys = {key for config in configs for key in table(config, "mypy")}
            sources = "src" if tree.has("src") else "."
            yield "mypy" if keys & {"files", "packages", "modules"} else f"mypy {sources}"
        else:
            yield command
    names_pytest = any("pytest" in tree.text(name) for name in (*_MANIFESTS, "tox.ini"))
    if tree.has("manage.py") and not (names_pytest or tree.has("pytest.ini", "conftest.py")):
        yield "python manage.py test"
    elif any(map(_TEST.fullmatch, tree.files)) or "pytest" in tools or tree.has("pytest.ini"):
        yield "python -m pytest"


@attrs.define
class Wanted:
    """What the environment must hold."""

    extras: list[str] = attrs.Factory(list)
    groups: list[str] = attrs.Factory(list)
    files: list[str] = attrs.Factory(list)
    packages: list[str] = attrs.Factory(list)
    switches: list[str] = attrs.Factory(list)  # such as --all-extras

    def take(self, call: Call, tree: Tree, folder: str) -> None:
        """Adds what one of CI's commands installs, but not from where or for which Python."""
        words = call.words
        self.extras += _split(values_of(words, "--extra", "--extras", "-E"))
        self.groups += _split(values_of(words, "--group", "--only-group", "-G"))
        self.groups += _split(values_of(words, "--with", "--only")) if words[0] == "poetry" else []
        self.switches += [each for each in words if each in ("--all-extras", "--all-groups")]
        if "pip" not in " ".join(words[:2]) or "install" not in words:
            return
        for file in values_of(words, "-r", "--requirement"):
            path = relpath(below(call.folder, file) or ".", folder or ".")
            self.files += [path] if tree.has(path) and path.endswith((".txt", ".in")) else []
        for each in operands(words[words.index("install") + 1 :], _PIP_VALUES):
            if own := re.fullmatch(r"\./?\[(.*)\]", each):
                self.extras += _split([own[1]])
            elif re.fullmatch(r"\w[\w.-]*(\[[\w,-]+\])?([<>=~!]=?[\d.*,<>=]+)?", each):
                is_needed = not (_NOT_FOR_CHECKS.fullmatch(_name(each)) or tree.has(each))
                self.packages += [each] * is_needed


def past_the_venv(command: str, tree: Tree) -> str:
    """Flake8 alone would read all of it. The option would replace a setting of the same name."""
    settings = "".join(map(tree.text, (".flake8", "setup.cfg", "tox.ini", "pyproject.toml")))
    reads_all = re.search(r"\bflake8( -\S+)*( \.( |$)|$)", command)
    is_settled = re.search(r"\.venv|extend[-_]exclude", settings + command)
    if reads_all and not is_settled:
        return command.replace("flake8", "flake8 --extend-exclude=.venv", 1)
    return command


def set_up(
    tree: Tree, folder: str, installs: Sequence[Call], programs: dict[str, str]
) -> tuple[list[str], tuple[str, ...]]:
    """Gives the commands and the lock files. `programs` has a requirement for each that is run."""
    project, wanted = tree.toml("pyproject.toml"), Wanted()
    for call in installs:
        wanted.take(call, tree, folder)
    extras, groups = _extras(tree), _groups(tree)
    wanted.extras = _for_checks(extras, wanted.extras)
    wanted.groups = _for_checks(groups, wanted.groups)
    is_poetry = tree.has("poetry.lock") or (
        bool(table(project, "tool", "poetry")) and not tree.has("uv.lock")
    )
    ci_syncs = any(call.words[:2] in (("uv", "sync"), ("uv", "run")) for call in installs)
    is_uv = tree.has("uv.lock") or (
        "project" in project and (ci_syncs or bool(table(project, "tool", "uv")))
    )
    if not (is_poetry or is_uv or wanted.files):
        wanted.files = sorted(filter(_REQUIREMENTS.fullmatch, tree.files))
    for package, requirement in programs.items():
        _provide(package, requirement, wanted, tree)
    wanted = Wanted(*(list(dict.fromkeys(each)) for each in attrs.astuple(wanted)))
    if is_poetry:
        commands, lock = _with_poetry(tree, wanted), "poetry.lock"
    elif is_uv:
        commands, lock = _with_uv(tree, wanted), "uv.lock"
    else:
        commands, lock = _with_pip(tree, wanted), "Pipfile.lock"
    return list(commands), tree.tracked(lock, *wanted.files, *_MANIFESTS)


def _provide(package: str, requirement: str, wanted: Wanted, tree: Tree) -> None:
    """From where the project declares it, since that is where its version and plugins are."""
    files = {
        path: tree.text(path).splitlines()
        for path in sorted(tree.files)
        if re.fullmatch(r"(requirements/)?[^/]*\.txt", path) and "requirements" in path
    }
    sources = (
        (wanted.groups, _groups(tree)),
        (wanted.extras, _extras(tree)),
        (wanted.files, files),
    )

    def declares(requirements: Iterable[str]) -> bool:
        return package in map(_name, requirements)

    own = strings(table(tree.toml("pyproject.toml"), "project").get("dependencies"))
    if declares((*own, *wanted.packages)) or any(
        declares(declared.get(name, ())) for chosen, declared in sources for name in chosen
    ):
        return
    for chosen, declared in sources:
        if names := [name for name, requirements in declared.items() if declares(requirements)]:
            chosen.append(min(names, key=lambda name: len(declared[name])))
            return
    if f'name = "{package}"' not in tree.text("uv.lock") + tree.text("poetry.lock"):
        wanted.packages.append(requirement)


def _with_uv(tree: Tree, wanted: Wanted) -> Iterator[str]:
    flags = ["--frozen"] * bool(tree.tracked("uv.lock")) + wanted.switches
    if table(tree.toml("pyproject.toml"), "tool", "uv", "workspace"):
        flags.append("--all-packages")
    flags += [f"--extra={name}" for name in wanted.extras if "--all-extras" not in flags]
    flags += [f"--group={name}" for name in wanted.groups if "--all-groups" not in flags]
    yield shlex.join(("uv", "sync", *flags))
    if more := _arguments(wanted):
        yield f"uv pip install --python .venv {shlex.join(more)}"


def _with_poetry(tree: Tree, wanted: Wanted) -> Iterator[str]:
    groups = table(tree.toml("pyproject.toml"), "tool", "poetry", "group")
    flags = list(wanted.switches)
    flags += [f"--extras={name}" for name in wanted.extras if "--all-extras" not in flags]
    optional = (name for name in wanted.groups if table(groups, name).get("optional"))
    flags += [f"--with={name}" for name in optional if "--all-groups" not in flags]
    yield " ".join((_POETRY, *map(shlex.quote, flags)))
    if more := _arguments(wanted):
        yield f"{_PIP} {shlex.join(more)}"


def _with_pip(tree: Tree, wanted: Wanted) -> Iterator[str]:
    yield "python3 -m venv .venv && echo '*' > .venv/.gitignore"
    if tree.has("Pipfile"):
        yield "PIPENV_VENV_IN_PROJECT=1 pipenv " + (
            "sync --dev" if tree.tracked("Pipfile.lock") else "install --dev --skip-lock"
        )
    words = []
    if tree.has("setup.py") or {"project", "build-system"} & tree.toml("pyproject.toml").keys():
        extras = ",".join(_extras(tree) if "--all-extras" in wanted.switches else wanted.extras)
        words += ["-e", f".[{extras}]" if extras else "."]  # a copy would not show a ticket's edits
    if wanted.groups:
        yield f"{_PIP} 'pip>=25.1'"  # the first that knows groups
        words += (f"--group={name}" for name in wanted.groups)
    if words := words + _arguments(wanted):
        yield f"{_PIP} {shlex.join(words)}"


def _arguments(wanted: Wanted) -> list[str]:
    return [*(word for file in wanted.files for word in ("-r", file)), *wanted.packages]


def _extras(tree: Tree) -> dict[str, list[str]]:
    project = tree.toml("pyproject.toml")
    declared = table(project, "project", "optional-dependencies")
    declared = table(project, "tool", "poetry", "extras") | declared
    found = {name: strings(each) for name, each in declared.items()}
    in_config = table(tree.ini("setup.cfg"), "options.extras_require")
    found |= {name: lines.splitlines() for name, lines in in_config.items()}
    in_script = tree.text("setup.py").partition("extras_require")[2]
    listed = re.findall(r"""["'](\w+)["']\s*:\s*(\[[^\]]*)?""", in_script)
    return found | {name: re.findall(r"""["']([^"']+)""", each) for name, each in listed}


def _groups(tree: Tree) -> dict[str, list[str]]:
    project = tree.toml("pyproject.toml")
    found = {name: strings(each) for name, each in table(project, "dependency-groups").items()}
    for name, group in table(project, "dependency-groups").items():
        for each in entries(group):
            found[name] += found.get(str(table(each).get("include-group")), [])
    of_poetry = table(project, "tool", "poetry", "group").items()
    return found | {name: list(table(group, "dependencies")) for name, group in of_poetry}


def _for_checks(declared: Collection[str], in_ci: Iterable[str]) -> list[str]:
    """`dev` tends to hold much else, so it is only the second choice."""
    chosen = [name for name in (*in_ci, *_FOR_TESTS) if name in declared]
    return chosen or ["dev"] * ("dev" in declared)


def _name(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement.strip())[0].lower().replace("_", "-")


def _split(values: Iterable[str]) -> list[str]:
    return [name for value in values for name in value.replace(",", " ").split()]
