"""Follows the user's commands to the files that they run, and to what those run in turn.

What a command only checks, as `ruff check src/app.py` does, is the work, and is not guarded.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import PurePosixPath

import attrs

from adapters.ports.git.holds import recipes
from adapters.ports.git.holds.lost_tests import cases_in
from adapters.ports.git.holds.parts import Part, guarded_part
from adapters.ports.git.holds.snapshot import Snapshot

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_JUSTFILES = ("justfile", "Justfile", ".justfile")
# The files that a program reads its commands from.
_RECIPES = {"make": _MAKEFILES, "gmake": _MAKEFILES, "just": _JUSTFILES}
_SCRIPTS = {
    "tox": ("tox.ini", "tox.toml"),
    "nox": ("noxfile.py",),
    "invoke": ("tasks.py",),
    "rake": ("Rakefile",),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "mage": ("magefile.go",),
    "mise": ("mise.toml", ".mise.toml"),
    "pre-commit": (".pre-commit-config.yaml",),
}
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_PYPROJECT_RUNNERS = ("hatch", "pdm", "poe", "rye", "pixi", "tox")
# Runners that may be given the paths of the tests, and the files that each is for.
_SCRIPT_ENDINGS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_TEST_RUNNERS = {
    "pytest": (".py",),
    "rspec": (".rb",),
    **dict.fromkeys(("jest", "mocha", "vitest"), _SCRIPT_ENDINGS),
}

_RUNS_NEXT = re.compile(
    r"(ba|z|da)?sh|python[\d.]*|py|node|tsx|ts-node|bun|ruby|perl|php|pwsh|run|exec|source|include",
    re.IGNORECASE,
)
_READS_NEXT = re.compile(r"-c|-f|--file|--(\w+-)?(config|rcfile|settings|require|import)[\w-]*")
_ENTERS_NEXT = re.compile(r"cd|pushd|-C|--(prefix|dir|directory|cwd)")
_SCRIPT_OR_SETTINGS = re.compile(r"\.(sh|bash|mk|just|ini|cfg|toml)\Z")
_NEVER_RUN = re.compile(r"(\.(txt|md|rst|lock)|(^|/)(GNUm|[Mm])akefile|[Jj]ustfile)\Z")
_WORD = re.compile(r""""([^"$]*)"|'([^']*)'|([^\s"'`=,:(){}\[\]<>$]+)""")
# A line's continuation, or what the shell would put before a path.
_UNKNOWN = re.compile(r"\\\n|\$(\w+|\([^()]*\)|\{[^{}]*\})\"?(?=/)")
_SEPARATOR = re.compile(r"&&|[;|\n]")


@attrs.define
class CommandFiles:
    """A file counts even if it is not there yet, where the command would then use it."""

    base: Snapshot
    whole: set[str] = attrs.Factory(set)
    goals: dict[str, set[str]] = attrs.Factory(dict)  # of each Makefile or justfile
    _tested: dict[str, set[str]] = attrs.Factory(dict)  # the paths that each runner is given
    _followed: set[tuple[str, frozenset[str]]] = attrs.Factory(set)

    @property
    def lines(self) -> list[str]:
        return sorted({command for command, _ in self._followed})

    def include(self, other: "CommandFiles") -> None:
        """Adds what the commands run in another commit."""
        self.whole |= other.whole
        self._followed |= other._followed
        for path, goals in other.goals.items():
            reached = recipes.targets(recipes.in_makefile(goals, other._text(path)))
            self.goals.setdefault(path, set()).update(goals, reached)

    def recipe_part(self, path: str) -> Part | None:
        return partial(recipes.in_makefile, self.goals[path]) if path in self.goals else None

    def leave_out(self, path: str) -> bool:
        """Whether each command that runs tests of this file's language lists other paths."""
        runners = (name for name in self._tested if path.endswith(_TEST_RUNNERS[name]))
        given = {each for name in runners for each in self._tested[name]}
        return bool(given) and given.isdisjoint((path, *map(str, PurePosixPath(path).parents)))

    def follow(self, lines: Iterable[str], folders: Iterable[str] = ("",)) -> None:
        """`folders` are those in which a path may begin."""
        here = set(folders)
        script = "\n".join(line for line in lines if not line.lstrip().startswith("#"))
        for command in _SEPARATOR.split(_UNKNOWN.sub(" ", script)):
            words = list(self._words(command, here))
            for before, word in pairwise(words):
                if _ENTERS_NEXT.fullmatch(before):
                    here |= self.base.folders.intersection(_paths(word, here))
            if (key := (command, frozenset(here))) not in self._followed:
                self._followed.add(key)
                self._follow_programs(words, here)
                self._follow_files(words, here)

    def _words(self, command: str, folders: set[str]) -> Iterator[str]:
        for found in _WORD.finditer(command):
            word = found[found.lastindex or 0]
            if found[3] or any(path in self.base.entries for path in _paths(word, folders)):
                yield word.removeprefix("@")
            else:  # a command in quotes
                yield from self._words(word, folders)

    def _follow_programs(self, words: list[str], folders: set[str]) -> None:
        for index, word in enumerate(words):
            program, rest = posixpath.basename(word).lower(), words[index + 1 :]
            for name in _RECIPES.get(program, ()):
                for path in _paths(
                    posixpath.join(dict(pairwise(rest)).get("-C", ""), name), folders
                ):
                    self._add_recipes(path, rest)
            for name in _SCRIPTS.get(program, ()):
                for path in _paths(name, folders):
                    self._add(path, folders)
            if program in _PACKAGE_MANAGERS:
                for path in _paths("package.json", folders):
                    lines = recipes.in_package(rest, self._text(path))
                    self.follow(lines, [posixpath.dirname(path)])
            if program in _PYPROJECT_RUNNERS and (part := guarded_part("pyproject.toml")):
                self.follow(part(self._text("pyproject.toml")))
            if program in _TEST_RUNNERS and {"install", "add"}.isdisjoint(words[:index]):
                given = self._operands(rest, folders) or ["."]
                self._tested.setdefault(program, set()).update(given)

    def _operands(self, words: list[str], folders: set[str]) -> list[str]:
        """The files and folders among a command's words. One after a long option is its value."""
        names = (word for before, word in pairwise(["", *words]) if not before.startswith("--"))
        paths = (path for name in names for path in _paths(name, folders))
        return [path for path in paths if path in self.base.entries or path in self.base.folders]

    def _follow_files(self, words: list[str], folders: set[str]) -> None:
        is_run = True
        for before, word in pairwise(["", *words]):
            if word.startswith("-"):
                continue
            names = [word]
            if before == "-m" and is_run:
                names = [word.replace(".", "/") + ending for ending in (".py", "/__main__.py")]
            for path in (path for name in names for path in _paths(name, folders)):
                if self._is_used(path, is_run or bool(_READS_NEXT.fullmatch(before))):
                    self._add(path, folders)
            is_run = bool(_RUNS_NEXT.fullmatch(posixpath.basename(word))) or (
                word == "." and not before
            )

    def _is_used(self, path: str, is_run: bool) -> bool:
        real = self.base.real(path)
        if guarded_part(path) or _NEVER_RUN.search(path) or real in self.base.folders:
            return False
        if real not in self.base.entries:
            return is_run and bool(re.search(r"/|\.\w+\Z", path))
        is_used = is_run or self.base.is_executable(real) or _SCRIPT_OR_SETTINGS.search(path)
        return bool(is_used) and not cases_in(path, self._text(path))  # tickets add to those

    def _add(self, path: str, folders: set[str]) -> None:
        if path not in self.whole:
            self.whole.add(path)
            if "\0" not in (text := self._text(path)):
                self.follow(text.split("\n"), {*folders, posixpath.dirname(path)})

    def _add_recipes(self, path: str, words: list[str]) -> None:
        text, folder = self._text(path), posixpath.dirname(path)
        goals = self.goals.setdefault(path, set())
        goals.update(recipes.goals(words, text))
        self.follow(recipes.in_makefile(goals, text), [folder])

    def _text(self, path: str) -> str:
        return self.base.text(self.base.real(path))


def _paths(word: str, folders: Iterable[str]) -> list[str]:
    """A slash at its start is what is left of `$ROOT/` or the like."""
    return [posixpath.normpath(posixpath.join(each, word.lstrip("/"))) for each in sorted(folders)]
