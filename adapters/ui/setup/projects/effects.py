"""What a command would do, read through the scripts and targets that it calls."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from posixpath import basename, dirname
from typing import NamedTuple

import attrs

from adapters.ui.setup.projects import programs
from adapters.ui.setup.projects.finding import Project, owner
from adapters.ui.setup.projects.programs import Role
from adapters.ui.setup.projects.shell_text import (
    ASSIGNMENT,
    operands,
    past_options,
    simple_commands,
    values_of,
)
from adapters.ui.setup.projects.tasks import RUNNERS, task
from adapters.ui.setup.projects.tree import Tree, below, is_within, strings, table

NODE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
MOST_NESTED = 20  # scripts within scripts

# These run the command that follows their options. The first kind brings its own programs.
_FETCHERS = re.compile(r"(uvx|uv tool run|pipx run|npx|bunx|(pnpm|yarn) dlx|go (run|tool)) ")
_WRAPPERS = re.compile(
    r"((uv|poetry|pipenv|rye|pixi|coverage) run|(bundle|npm|pnpm|yarn) exec|python[\d.]*|env|time"
    r"|exec|xargs|xvfb-run|cross-env|dotenv|nyc|c8|timeout \w+|(ba|z)?sh|php|nohup|nice"
    r"|shx|(conda|mamba|micromamba) run) "
)
_INTERPRETERS = ("node", "tsx", "ts-node", "zx", "ruby", "perl")
_FOLDER_OPTIONS = ("-C", "--directory", "--project", "--prefix", "--dir", "--cwd")
_MEMBER_OPTIONS = ("--filter", "-F", "--workspace", "--scope")
_WITH_VALUE = (
    *_FOLDER_OPTIONS,
    *("--with", "--from", "--python", "-p", "--group", "--only-group", "--extra", "--package"),
    *("--with-requirements", "--resolution", "--source", "--rcfile", "--reporter", "--env-file"),
    *("-W", "-X", "-u", "-n", "--name", "--filter", "-F", "--scope"),
)
_INSTALLS = re.compile(
    r"(pip3?|uv pip|poetry|pdm|pipenv|bundle|composer) install|(uv|poetry) sync|uv venv|venv"
    r"|(npm|pnpm|yarn|bun) (ci|i|install)( |$)|yarn( --\S+)*$|go (mod download|get)|cargo fetch"
    r"|mix (deps\.get|local\.)|dotnet restore|setup\.py (develop|install)"
)
_FROM_A_RUNNER = re.compile(r"^(\$\{\w+\}|\$\w+/)")  # as in ${PREFIX}pytest


class Check(NamedTuple):
    folder: str
    tool: str
    role: Role
    language: str = ""  # with none, it may be for any
    arguments: tuple[str, ...] = ()
    is_opaque: bool = False  # only the name of its script says what it is


class Call(NamedTuple):
    folder: str
    words: tuple[str, ...]


@attrs.define
class Effects:
    checks: list[Check] = attrs.Factory(list)
    installs: list[Call] = attrs.Factory(list)
    needs: list[Call] = attrs.Factory(list)  # programs that must be installed already
    objections: list[str] = attrs.Factory(list)  # why it must not be part of a verify
    unknown: int = 0  # how many of its programs are

    @property
    def objection(self) -> str:
        return next(iter(self.objections), "")

    @property
    def tests(self) -> bool:
        return any(check.role == "test" for check in self.checks)


def effects_of(command: str, folder: str, tree: Tree, projects: Sequence[Project]) -> Effects:
    reader = _Reader(tree, projects)
    reader.read(command, folder)
    return reader.found


@attrs.define
class _Reader:
    tree: Tree
    projects: Sequence[Project]
    found: Effects = attrs.Factory(Effects)
    _seen: set[tuple[str, ...]] = attrs.Factory(set)  # the scripts that were begun
    _depth: int = 0
    _provided: int = 0  # how many of the runners around this point bring their own programs

    def read(self, script: str, folder: str) -> None:
        for words in simple_commands(script):
            if words[0] in ("cd", "pushd") and words[1:]:
                is_known = "$" not in words[1] or "HOME" in words[1]
                folder = below(folder, words[1]) if is_known else folder
            elif words[0] in ("eval", "cross-env-shell"):
                self.read(" ".join(words[1:]), folder)
            elif words[0] in (".", "source"):
                if (path := below(folder, "".join(words[1:2]))) in self.tree.files:
                    self._named(basename(path), [self.tree.text(path)], folder)
            else:
                self._command(words, folder)

    def _command(self, words: list[str], folder: str) -> None:
        while words and ASSIGNMENT.match(words[0]):
            words = words[1:]
        if not words:
            return
        path = _FROM_A_RUNNER.sub("", words[0])
        program, arguments = re.split("@|==", basename(path))[0], words[1:]
        if program in ("cargo", "git"):
            arguments = past_options(arguments, ("-C", "-c"))
        text = " ".join((program, *arguments))
        self._object(programs.REACHES_OUT * programs.writes_outside(program, arguments, folder))
        if wrapper := _FETCHERS.match(text) or _WRAPPERS.match(text):
            self._unwrap(wrapper, words, folder)
        elif not programs.is_trivial(program) or "/" in path:
            self._object(programs.objection(text))
            self._object(programs.PUBLISHES * programs.mentions_publishing(text))
            if _INSTALLS.match(text):
                self.found.installs.append(Call(folder, (program, *arguments)))
            elif known := programs.checker(text):
                self._check(known, [program, *arguments], folder)
            elif not self._indirect(program, arguments, folder):
                self._file(below(folder, path), arguments, folder)

    def _unwrap(self, wrapper: re.Match[str], words: list[str], folder: str) -> None:
        rest = words[len(wrapper[0].split()) :]
        inner = past_options(rest, _WITH_VALUE)
        options = rest[: len(rest) - len(inner)]
        if words[0].endswith("sh") and inner and any(each.endswith("c") for each in options):
            self.read(inner[0], folder)
            return
        if words[0] in ("uv", "poetry", "pipenv", "rye", "pixi", "coverage"):
            self.found.installs.append(Call(folder, (words[0], "run", *options)))
        if words[0] == "coverage":
            self._need(folder, "coverage")
        fetches = wrapper.re is _FETCHERS
        self._provided += fetches
        self._command(inner, _moved(folder, options))
        self._provided -= fetches

    def _check(self, known: programs.Checker, words: list[str], folder: str) -> None:
        arguments = words[len(known.tool.split()) :]
        for manifest in values_of(arguments, "--manifest-path", "--file"):
            folder = below(folder, dirname(manifest))
        self.found.checks.append(Check(folder, *known, tuple(arguments)))
        self._need(folder, *known.tool.split())
        if known.tool == "ruff" and {"--no-fix", "--diff"}.isdisjoint(arguments):
            self._object(programs.REWRITES * ruff_fixes(self._at(folder)))

    def _indirect(self, program: str, arguments: list[str], folder: str) -> bool:
        """Whether it is a program that runs scripts by their names."""
        if program in NODE_MANAGERS:
            self._package_manager(program, arguments, folder)
        elif program in ("turbo", "nx", "lerna"):
            names = values_of(arguments, "-t", "--target") or operands(arguments, _WITH_VALUE)
            for name in (each for each in names if each != "run"):
                self._in_members(name, arguments, folder)
        elif program in ("run-s", "run-p", "npm-run-all", "npm-run-all2"):
            for pattern in operands(arguments):
                for name in self._scripts(folder):
                    if fnmatchcase(name, pattern):
                        self._script(name, [], folder)
        elif program == "concurrently":
            for each in operands(arguments):
                self.read(re.sub(r"^(\w+):", "run-s ", each), folder)
        elif program in RUNNERS:
            self._runner(program, arguments, folder)
        else:
            return False
        return True

    def _package_manager(self, program: str, arguments: list[str], folder: str) -> None:
        member_options = (*_MEMBER_OPTIONS, "-w") if program == "npm" else _MEMBER_OPTIONS
        with_value = (*_WITH_VALUE, *(member_options if program == "npm" else ()))
        own = arguments[: arguments.index("--")] if "--" in arguments else arguments
        words = past_options(arguments, with_value)
        chosen = values_of(own, *member_options)
        is_spread = not {"-r", "--recursive", "--workspaces", "-ws"}.isdisjoint(own)
        if words[:1] == ["workspace"]:
            chosen, words = words[1:2], words[2:]
        elif words[:1] == ["workspaces"]:
            is_spread, words = True, past_options(words[2:], with_value)
        if is_named := words[:1] in (["run"], ["run-script"]):
            words = past_options(words[1:], with_value)
        if not words:
            return
        name, folder = "test" if words[0] == "t" else words[0], _moved(folder, own)
        if chosen or is_spread:
            self._in_members(name, [f"--filter={each}" for each in chosen], folder)
        elif name in self._scripts(folder):
            self._script(name, [each for each in words[1:] if each != "--"], folder)
        elif program != "npm":
            self._command(words, folder)  # one of the installed programs
        elif not is_named:
            self._object(programs.PUBLISHES * programs.sounds_like_publishing(name))

    def _in_members(self, name: str, options: list[str], folder: str) -> None:
        members = {
            each.folder: str(self._at(each.folder).json("package.json").get("name"))
            for each in self.projects
            if each.language == "JavaScript" and each.workspace == folder != each.folder
        }
        patterns = [each.strip("{}^.").lstrip("/") for each in values_of(options, *_MEMBER_OPTIONS)]
        chosen = [
            member
            for member, package in members.items()
            if any(
                fnmatchcase(n, p) for p in patterns for n in (member, package, basename(package))
            )
        ]
        if scripted := [each for each in chosen or members if name in self._scripts(each)]:
            for member in scripted:
                self._script(name, [], member)
        else:
            self._named(name, None, folder)

    def _script(self, name: str, arguments: list[str], folder: str) -> None:
        scripts = self._scripts(folder)
        own = " ".join((str(scripts[name]), *arguments))
        if scripts[name] == "wireit":
            wired = table(self._at(folder).json("package.json"), "wireit", name)
            before = (f"run-s {each}" for each in strings(wired.get("dependencies")))
            own = "\n".join((*before, *strings(wired.get("command"))))
        texts = [str(scripts.get(f"pre{name}", "")), own, str(scripts.get(f"post{name}", ""))]
        self._named(name, texts, folder, "JavaScript", provides=True)

    def _runner(self, program: str, arguments: list[str], folder: str) -> None:
        folder = _moved(folder, arguments)
        if is_isolated := program in ("tox", "nox"):
            listed = values_of(arguments, "-e", "-s", "--session", "--sessions")
            names = ",".join(listed).split(",")
        else:
            words = [each for each in operands(arguments, (*_WITH_VALUE, "-f")) if each != "run"]
            names = [each for each in words if "=" not in each and not each.isdigit()] or [""]
            if program not in ("make", "task") and not task(self._at(folder), program, names[0]):
                self._command(words, folder)
                return
        self._need(folder, program)
        language = "Python" if is_isolated else ""
        for name in names if program in ("make", "task", "tox", "nox") else names[:1]:
            texts = task(self._at(folder), program, name)
            label = name or ("test" if is_isolated else "build")
            self._named(label, texts, folder, language, provides=is_isolated or program == "hatch")

    def _file(self, path: str, arguments: list[str], folder: str) -> None:
        """A script of the repository's own, or else a program that is not known."""
        if basename(path) in _INTERPRETERS and (script := past_options(arguments, _WITH_VALUE)):
            path, arguments = below(folder, script[0]), script[1:]
        name = basename(path)
        if path in self.tree.files:
            text = self.tree.text(path)
            is_shell = name.endswith(".sh") or re.match(r"#!.*\b(ba|z)?sh\b", text)
            self._object(programs.PUBLISHES * programs.mentions_publishing(text))
            self._named(name, [text] if is_shell else None, folder)
            return
        self.found.unknown += 1
        self._need(folder, name, *arguments[:1])
        names = (name, *map(basename, operands(arguments)[:2]))
        self._object(programs.PUBLISHES * any(map(programs.sounds_like_publishing, names)))

    def _named(
        self,
        name: str,
        texts: list[str] | None,
        folder: str,
        language: str = "",
        *,
        provides: bool = False,
    ) -> None:
        """Where its commands do not show what it is for, its name does."""
        if (key := (folder, name, *(texts or ()))) in self._seen:
            return
        self._seen.add(key)
        if self._depth > MOST_NESTED:
            self._object("nests its scripts too deeply to be read")
            return
        self._object(programs.PUBLISHES * programs.sounds_like_publishing(name))
        before, unknown = len(self.found.checks), self.found.unknown
        self._depth += 1
        self._provided += provides
        for text in texts or ():
            self.read(text, folder)
        self._provided -= provides
        self._depth -= 1
        self.found.unknown += not texts
        role, inner = programs.role_by_name(name), self.found.checks[before:]
        is_plain_test = name == "test" and not any(each.role == "test" for each in inner)
        if role and self.found.unknown > unknown and (is_plain_test or not inner):
            self.found.checks.append(Check(folder, name, role, language, is_opaque=True))

    def _scripts(self, folder: str) -> dict[str, object]:
        return table(self._at(folder).json("package.json"), "scripts")

    def _at(self, folder: str) -> Tree:
        return Tree(self.tree.root / folder, frozenset())

    def _need(self, folder: str, *words: str) -> None:
        if not self._provided:
            self.found.needs.append(Call(folder, words))

    def _object(self, reason: str) -> None:
        if reason:
            self.found.objections.append(reason)


def ruff_fixes(tree: Tree) -> bool:
    own = tree.toml("ruff.toml") or tree.toml(".ruff.toml")
    return bool((own or table(tree.toml("pyproject.toml"), "tool", "ruff")).get("fix"))


def reached(check: Check, tree: Tree, projects: Sequence[Project]) -> list[Project]:
    """The projects that a check is for."""
    if not check.language:
        here = [each for each in projects if each.workspace == check.folder]
        return here or [each for each in projects if is_within(each.folder, check.folder)]
    named = (below(check.folder, each.removesuffix("...")) for each in operands(check.arguments))
    paths = [path for path in named if "\0" not in path and tree.has(path)]
    found = [p for path in paths or [check.folder] if (p := owner(projects, path, check.language))]
    if check.language == "Rust":
        is_virtual = "package" not in tree.toml(below(check.folder, "Cargo.toml"))
        spreads = is_virtual or not {"--workspace", "--all"}.isdisjoint(check.arguments)
    elif check.language == "JavaScript":
        spreads = not paths and (check.role == "lint" or check.tool in ("jest", "vitest"))
    else:
        spreads = not paths
    members = (p for p in projects if (p.workspace, p.language) == (check.folder, check.language))
    return [*found, *members] if spreads else found


def _moved(folder: str, options: Sequence[str]) -> str:
    return below(folder, next(iter(values_of(options, *_FOLDER_OPTIONS)), ""))
