"""Puts the set-up and the verify of all of a repository's projects together."""

import os
import re
import shlex
import shutil
from collections.abc import Iterable, Iterator
from posixpath import relpath

import attrs

from adapters.ui.setup.init.recipe import node, others, python
from adapters.ui.setup.init.recipe.choice import Choice, Chosen
from adapters.ui.setup.init.recipe.ci import read_ci
from adapters.ui.setup.init.recipe.commands import Command
from adapters.ui.setup.init.recipe.hooks import read_hooks
from adapters.ui.setup.projects.effects import effects_of, reached
from adapters.ui.setup.projects.finding import Project, find_projects, owner
from adapters.ui.setup.projects.programs import HARMS
from adapters.ui.setup.projects.shell_text import ASSIGNMENT, simple_commands
from adapters.ui.setup.projects.tree import Tree, below

_FINDS_ITS_ENVIRONMENT = re.compile(r"(uvx?|poetry|pipenv|pdm|hatch|pipx) |\.venv/")
_DOWNLOADS = re.compile(r"\b(tox|nox|uvx?|npx|pyright|hatch)\b")  # as they run
_CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")
_WATCHERS = ("react-scripts test", "craco test")  # without CI=true, they wait for changes for ever
_TOOLCHAINS = re.compile(
    r"uvx?|poetry|pipenv|pdm|hatch|p?npm|yarn|bun|deno|cargo|go|mvn|gradle|sbt|bundle|composer"
    r"|mix|dotnet|swift|dart|flutter|c?make|meson|just|task"
)


@attrs.frozen
class Recipe:
    projects: tuple[str, ...]
    setup: tuple[str, ...]
    verify: tuple[str, ...]
    lock_files: tuple[str, ...]
    env: tuple[str, ...]
    gaps: tuple[str, ...]  # what the commands do not cover, in words


def recipe_for(tree: Tree, base: str) -> Recipe:
    projects, ci = find_projects(tree), read_ci(tree, base)
    choice = Choice(tree, projects, list(read_hooks(tree)))
    for job in ci.jobs:
        choice.take_from(job)
    choice.fill_in()
    # A new worktree has only the empty folders of submodules.
    lock_files = list(tree.tracked(".gitmodules"))
    setup = ["git submodule update --init --recursive"] * len(lock_files)
    for project in (each for each in projects if each.folder == each.workspace):
        commands, locks = _set_up(project, choice)
        setup += (_in(project.folder, each) for each in commands)
        lock_files += (below(project.folder, each) for each in locks)
    verify = [_written_out(each, choice) for each in choice.chosen]
    variables = [name for each in projects for name in others.VARIABLES.get(each.language, ())]
    variables += _CERTIFICATES if any(map(_DOWNLOADS.search, verify)) else ()
    unknown = _once((*choice.unknown, *ci.unknown))
    gaps = (
        *choice.gaps,
        *[f"CI also runs these, and what they do is not known: {', '.join(unknown)}"]
        * bool(unknown),
        *[f"these jobs of CI are left out: {', '.join(_once(ci.passed_over))}"]
        * bool(ci.passed_over),
        *(f"{name} is not read, and may run more" for name in ci.unread),
        *(f"{name} is not installed, and the commands need it" for name in _absent(setup + verify)),
    )
    env = (name for name in variables if name in os.environ)
    return Recipe(*map(_once, (map(str, projects), setup, verify, lock_files, env, gaps)))


def _set_up(project: Project, choice: Choice) -> tuple[list[str], tuple[str, ...]]:
    tree = choice.tree.at(project.folder)
    if project.language == "JavaScript":
        harmful = list(_harmful_install_scripts(project, choice))
        choice.gaps += harmful
        return node.set_up(tree, runs_scripts=not harmful)
    if project.language != "Python":
        return others.set_up(tree, project.language)
    installs = [each for each in choice.installs if _home(each.folder, choice) == project.folder]
    pins = {hook.name.partition("-")[0]: hook.version for hook in choice.hooks}
    packages = (
        python.PACKAGES[words[0]]
        for each in choice.chosen
        for folder, words in each.effects.needs
        if words[0] in python.PACKAGES and _home(folder, choice) == project.folder
    )
    programs = {name: f"{name}=={pins[name]}" if pins.get(name) else name for name in packages}
    return python.set_up(tree, project.folder, installs, programs)


def _harmful_install_scripts(workspace: Project, choice: Choice) -> Iterator[str]:
    for each in choice.projects:
        if (each.workspace, each.language) == (workspace.folder, workspace.language):
            for script in node.install_scripts(choice.tree.at(each.folder)):
                effects = effects_of(script, each.folder, choice.tree, choice.projects)
                if harm := next((h for h in effects.objections if h in HARMS), ""):
                    command = Command(script, each.folder)
                    yield f"the set-up runs no install scripts: {command} {harm}"


def _home(folder: str, choice: Choice) -> str | None:
    """The folder of the .venv for a command that runs in this one."""
    in_python = [each for each in choice.projects if each.language == "Python"]
    project = owner(in_python, folder, "Python") or next(iter(in_python), None)
    return project.workspace if project else None


def _written_out(chosen: Chosen, choice: Choice) -> str:
    command, effects = chosen
    text, folder, env = command.text, command.folder, command.env
    # JavaScript's runners go by this for snapshots, colours and whether to wait for changes.
    in_javascript = effects.tests and _is_javascript(chosen, choice)
    if (command.is_from_ci and in_javascript) or any(c.tool in _WATCHERS for c in effects.checks):
        env = {"CI": "true", **env}
    home, start = _python_home(chosen, choice), ""
    text = python.past_the_venv(text, choice.tree.at(folder))
    if home is not None and _FINDS_ITS_ENVIRONMENT.match(text):
        if choice.tree.tracked(below(home, "uv.lock")):  # or uv might write it anew
            text = re.sub(r"^uv run(?!.* --(frozen|locked|no-sync))", "uv run --frozen", text)
    elif home is not None:
        programs = relpath(below(home, ".venv/bin"), folder or ".")
        program = text.split()[0]
        if program in ("python", "python3") or (program in python.PACKAGES and not effects.tests):
            text = f"{shlex.quote(programs)}/{text}"
        else:
            start = f". {shlex.quote(f'{programs}/activate')} && "
    return _in(folder, start + "".join(f"{name}={value} " for name, value in env.items()) + text)


def _is_javascript(chosen: Chosen, choice: Choice) -> bool:
    found = (reached(each, choice.tree, choice.projects) for each in chosen.effects.checks)
    return any(project.language == "JavaScript" for projects in found for project in projects)


def _python_home(chosen: Chosen, choice: Choice) -> str | None:
    """A script or a target that shows no language may well run Python."""
    for check in chosen.effects.checks:
        is_near = not check.language and owner(choice.projects, check.folder, "Python")
        if check.language == "Python" or is_near:
            return _home(check.folder, choice)
    return None


def _in(folder: str, command: str) -> str:
    if not folder:
        return command
    return f"cd {shlex.quote('./' * folder.startswith('-') + folder)} && {command}"


def _absent(commands: Iterable[str]) -> Iterator[str]:
    for words in simple_commands("\n".join(commands)):
        program = next((word for word in words if not ASSIGNMENT.match(word)), "")
        if _TOOLCHAINS.fullmatch(program) and not shutil.which(program):
            yield program


def _once(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))
