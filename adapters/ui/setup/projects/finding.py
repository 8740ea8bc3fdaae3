"""Finds the projects of a repository by their manifests."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from posixpath import basename, dirname

import attrs

from adapters.project.guarded import is_sample
from adapters.ui.setup.projects.tree import Tree, below, is_within, strings, table

_MANIFESTS = {
    "Python": r"pyproject\.toml|setup\.py|Pipfile",
    "JavaScript": r"package\.json|deno\.jsonc?",
    "Rust": r"Cargo\.toml",
    "Go": r"go\.mod",
    "JVM": r"pom\.xml|(build|settings)\.gradle(\.kts)?|build\.sbt",
    "Ruby": r"Gemfile",
    "PHP": r"composer\.json",
    "Elixir": r"mix\.exs",
    ".NET": r".+\.(slnx?|[cf]sproj)",
    "Swift": r"Package\.swift",
    "Dart": r"pubspec\.yaml",
    "Perl": r"cpanfile|Makefile\.PL",
    "C": r"CMakeLists\.txt|meson\.build",
}
# These make a project only where they lie in no other of Python's.
_SIGNS_OF_PYTHON = re.compile(r"requirements.*\.txt|manage\.py|(pytest|tox)\.ini|uv\.lock")
_PYTHON_TEST = re.compile(r"(?:(.*?)/)??(?:tests?/(?:.*/)?)?(?:test_[^/]*|[^/]*_test|conftest)\.py")
_ASIDE = re.compile(
    r"(^|/)(\.[^/]+|_*(examples?|samples?|demos?|playgrounds?|templates?|docs?|website|tests?|e2e"
    r"|bench|benches|benchmarks?|fuzz|third[-_]party|vendored)_*)(/|$)",
    re.IGNORECASE,
)
_PACKAGE = re.compile(r"\b(packages|crates)/(tests?|templates?)\b")  # one that is about those
_ALWAYS_NESTED = ("JVM", ".NET", "C")  # the outermost build takes in those below it


@attrs.frozen
class Project:
    folder: str
    language: str
    workspace: str  # where it is installed: its own folder, unless it is a member of another

    def __str__(self) -> str:
        return f"{f'{self.folder}/' if self.folder else 'the root'} ({self.language})"


def find_projects(tree: Tree) -> list[Project]:
    """The outer ones come first. Examples, fixtures and other people's code are left out."""
    at_root = {each.name for each in tree.root.iterdir()}  # a new project has committed nothing
    paths = sorted(path for path in tree.files | at_root if not is_aside(dirname(path)))
    found: list[Project] = []
    for language, manifest in _MANIFESTS.items():
        names = re.compile(manifest)
        folders = {dirname(path) for path in paths if names.fullmatch(basename(path))}
        if language == "Python":
            for folder in _loose_python(tree, paths):
                if not any(is_within(folder, each) for each in folders):
                    folders.add(folder)
        for folder in sorted(folders):
            outer = (each for each in found if each.language == language)
            home = next((each for each in outer if _takes_in(tree, each, folder)), None)
            found.append(Project(folder, language, home.workspace if home else folder))
    return sorted(found, key=lambda project: project.folder)


def is_aside(folder: str) -> bool:
    return bool(_ASIDE.search(_PACKAGE.sub("packages", folder))) or is_sample(f"{folder}/")


def owner(projects: Iterable[Project], path: str, language: str) -> Project | None:
    around = (p for p in projects if p.language == language and is_within(path, p.folder))
    return max(around, key=lambda project: len(project.folder), default=None)


def _loose_python(tree: Tree, paths: list[str]) -> Iterator[str]:
    yield from sorted(dirname(path) for path in paths if _SIGNS_OF_PYTHON.fullmatch(basename(path)))
    tests = (_PYTHON_TEST.fullmatch(path) for path in tree.files if not is_sample(path))
    yield from sorted(test[1] or "" for test in tests if test and not is_aside(test[1] or ""))


def _takes_in(tree: Tree, outer: Project, folder: str) -> bool:
    if not is_within(folder, outer.folder):
        return False
    if outer.language in _ALWAYS_NESTED:
        return True
    members, excluded = _members(Tree(tree.root / outer.folder, frozenset()), outer.language)

    def names(patterns: list[str]) -> bool:
        return any(fnmatchcase(folder, below(outer.folder, each)) for each in patterns)

    return names(members) and not names(excluded)


def _members(tree: Tree, language: str) -> tuple[list[str], list[str]]:
    """The patterns of a workspace's members, and of those that it excludes."""
    if language == "JavaScript":
        listed = tree.json("package.json").get("workspaces")
        patterns = strings(table(listed).get("packages", listed))
        patterns += strings(tree.yaml("pnpm-workspace.yaml").get("packages"))
        return patterns, [each[1:] for each in patterns if each.startswith("!")]
    if language == "Rust":
        workspace = table(tree.toml("Cargo.toml"), "workspace")
    elif language == "Python":
        workspace = table(tree.toml("pyproject.toml"), "tool", "uv", "workspace")
    else:
        return [], []
    return strings(workspace.get("members")), strings(workspace.get("exclude"))
