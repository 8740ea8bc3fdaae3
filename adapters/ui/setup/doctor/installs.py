"""Finds a set-up that installs the project where every worktree would share it.

The last install wins, so a ticket would be verified on another's code, and the user's own
environment would point at a worktree. A trial shows nothing of that, and would do the harm.
"""

import re
from collections.abc import Sequence

from adapters.project.home import CONFIG_NAME, Home
from adapters.project.settings import Settings
from adapters.support.check_results import CheckResult, failure
from adapters.support.git_process import peek
from adapters.ui.setup.projects.effects import Call, Effects, effects_of
from adapters.ui.setup.projects.shell_text import values_of
from adapters.ui.setup.projects.tree import Tree

_OF_THE_PROJECT = re.compile(r"(pip3?|uv pip) install (.* )?\.(/\S*|\[\S*)?( |$)|setup\.py ")
_MAKES_AN_ENVIRONMENT = re.compile(
    r"venv|virtualenv|uv (venv|sync|run)|poetry|pipenv|pdm|hatch|pixi|rye|docker"
    r"|(conda|mamba|micromamba) (env )?create"
)
_ELSEWHERE = ("--target", "-t", "--prefix", "--root")
_NAMES_A_LOCAL_PROGRAM = re.compile(r"(?<!\S)[\w.][\w./-]*/bin/")
_FIX = (
    f"begin repo.setup in {CONFIG_NAME} with `python3 -m venv .venv`, and install with "
    "`.venv/bin/python -m pip`. `--system-site-packages` keeps what the system's Python has"
)


async def check_installs(home: Home, settings: Settings) -> list[CheckResult]:
    commands = (*settings.setup.repo.setup, *settings.config.verify.commands)
    files = (await peek(home.repository, "ls-files", "-z")).split("\0")[:-1]
    if shared := shared_install(commands, Tree(home.repository, frozenset(files))):
        detail = (
            f"`{shared}` installs the project in an environment that all worktrees share, "
            "so one ticket's verify would test another's code"
        )
        return [failure("install", detail, _FIX)]
    return []


def shared_install(commands: Sequence[str], tree: Tree) -> str:
    """The first command that installs the project before any has made an environment."""
    may_have_one = False
    for command in commands:
        effects = effects_of(command, "", tree, ())
        if _makes_an_environment(effects):
            return ""
        may_have_one |= effects.unknown > 0  # a script of the project's own may have made it
        is_local = may_have_one and _NAMES_A_LOCAL_PROGRAM.search(command)
        if not is_local and any(map(_is_of_the_project, effects.installs)):
            return command
    return ""


def _makes_an_environment(effects: Effects) -> bool:
    calls = (" ".join(each.words) for each in (*effects.installs, *effects.needs))
    return any(map(_MAKES_AN_ENVIRONMENT.match, calls))


def _is_of_the_project(install: Call) -> bool:
    words = install.words
    is_editable = any("://" not in each for each in values_of(words, "-e", "--editable"))
    is_own = is_editable or _OF_THE_PROJECT.match(" ".join(words))
    return bool(is_own) and not values_of(words, *_ELSEWHERE)
