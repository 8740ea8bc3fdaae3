"""Breaks a project's files in the scratch worktree, so that whatever uses them must fail."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from posixpath import dirname

import attrs

from adapters.project.guarded import is_sample
from adapters.ui.setup.projects.finding import Project, is_aside, owner
from adapters.ui.setup.projects.tree import Tree

_SUFFIXES = {
    "Python": ".py",
    "JavaScript": ".js .mjs .cjs .jsx .ts .mts .cts .tsx",
    "Rust": ".rs",
    "Go": ".go",
    "JVM": ".java .kt .scala",
    "Ruby": ".rb",
    "PHP": ".php",
    "Elixir": ".ex .exs",
    ".NET": ".cs .fs",
    "Swift": ".swift",
    "Dart": ".dart",
    "Perl": ".pm .t",
    "C": ".c .cc .cpp .h .hpp",
}
_LANGUAGES = {suffix: name for name, each in _SUFFIXES.items() for suffix in each.split()}
# Valid code, whose message is whole only once it has run. A compiler needs no such proof.
_RAISES = {
    "Python": '\n\nraise RuntimeError("huntaway broke " + "{}")\n',
    "JavaScript": '\n;(() => {{ if (Date.now()) throw new Error("huntaway broke " + "{}") }})();\n',
    "Ruby": '\nraise "huntaway broke " + "{}"\n',
}
_NONSENSE = "\n) huntaway broke this file (\n"
_LAST_TO_RUN = re.compile(rb"^if __name__ ==|^__END__|\Z", re.MULTILINE)
_TEST = re.compile(
    r"(^|/)(tests?|specs?|__tests__|t)/|(^|/|[._-])(tests?|spec)([._-][^/]*)?\.\w+$|Tests?\.\w+$"
)
# A runner loads these by itself, whichever code it then tests.
_TOOLING = re.compile(
    r"(^|/)(\.|scripts/|(conftest|setup|noxfile|manage|hatch_build)\.py|build\.rs|mix\.exs"
    r"|Package\.swift|gulpfile)|\.(config|conf|setup|workspace|d)\.\w+$"
)


@attrs.define
class Sources:
    code: list[str] = attrs.Factory(list)
    tests: list[str] = attrs.Factory(list)


def sources_of(tree: Tree, projects: Sequence[Project]) -> dict[Project, Sources]:
    """Where no manifest marks a project, each language makes one."""
    found: dict[Project, Sources] = defaultdict(Sources)
    for path in sorted(tree.files):
        language = _LANGUAGES.get(PurePosixPath(path).suffix)
        if not language or is_sample(path) or _TOOLING.search(path):
            continue
        project = owner(projects, path, language) if projects else Project("", language, "")
        if project and _is_inside(tree.root, tree.root / path):
            own = path.removeprefix(f"{project.folder}/")
            if test := _TEST.search(own):
                found[project].tests += [] if is_aside(own[: test.start()]) else [path]
            elif not is_aside(dirname(own)):
                found[project].code.append(path)
    return {project: each for project, each in found.items() if each.code or each.tests}


@attrs.frozen
class Breakage:
    root: Path
    paths: Sequence[str]
    language: str
    name: str  # tells it from an earlier one, which a build may still hold

    @contextmanager
    def applied(self) -> Iterator[None]:
        originals = {self.root / path: (self.root / path).read_bytes() for path in self.paths}
        flaw = _RAISES.get(self.language, _NONSENSE).format(self.name).encode()
        try:
            for file, text in originals.items():
                file.write_bytes(_LAST_TO_RUN.sub(lambda end: flaw + end[0], text, count=1))
            yield
        finally:
            for file, text in originals.items():
                file.write_bytes(text)

    def shows_in(self, output: str) -> bool:
        if self.language in _RAISES:
            return f"huntaway broke {self.name}" in output
        return any(PurePosixPath(path).name in output for path in self.paths)


def silence(root: Path, folders: Iterable[str], linters: Iterable[str]) -> None:
    """A script that lints first would stop at the breakage, before any test could meet it."""
    places = [root / each / bin_ for each in folders for bin_ in (".venv/bin", "node_modules/.bin")]
    for program in (place / name for name in linters for place in places):
        if program.exists() and program.parent.resolve().is_relative_to(root.resolve()):
            program.unlink()  # it may be a link into a cache
            program.write_text("#!/bin/sh\n")
            program.chmod(0o755)


def _is_inside(root: Path, file: Path) -> bool:
    """A link could lead out of the worktree."""
    return file.is_file() and file.resolve() == root.resolve() / file.relative_to(root)
