"""The files of which only a part is guarded, such as a manifest's test and script settings."""

import configparser
import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import partial
from xml.etree import ElementTree

from adapters.ports.git.holds import definitions, outline
from adapters.project.guarded import is_sample

# Gives the guarded part of a file's text, as lines that a change elsewhere leaves as they are.
Part = Callable[[str], list[str]]

_PYPROJECT = """
    tool.pytest tool.coverage tool.tox tool.nox tool.ruff tool.mypy tool.pyright tool.basedpyright
    tool.ty tool.pyrefly tool.pylint tool.flake8 tool.black tool.isort tool.bandit tool.importlinter
    tool.poe tool.taskipy tool.hatch.envs tool.*.scripts tool.pixi.tasks tool.cibuildwheel.test-*
    project.entry-points.pytest11
"""
_SETUP_CFG = "tool:pytest pytest coverage:* tox:* testenv* flake8 mypy* pylint* isort aliases"
_PACKAGE = """
    scripts jest vitest mocha ava tap nyc c8 xo standard eslintConfig eslintIgnore husky lint-staged
    simple-git-hooks wireit
"""
_CARGO = """
    lints workspace.lints workspace.default-members workspace.exclude package.autotests profile.test
    lib.test lib.doctest lib.harness bin.test bin.harness
    test.test test.harness test.required-features
"""
_TSCONFIG = r"""^\s*"(strict\w*|no[A-Z]\w+|checkJs|exclude|extends)"\s*:"""
_POM = re.compile(r"surefire|failsafe|jacoco|checkstyle|spotbugs|skip|testFailure", re.IGNORECASE)
_GRADLE = r"^\s*(tasks\b.*)?\b(test|Test|check|jacoco\w*|ignoreFailures)\b(?!\()"
_VITE = r"^\s*test\s*:"
_CONFTEST = (
    r"\b(collect_ignore|pytest_plugins"
    r"|pytest_(?!addoption|report_header|terminal_summary|assertrepr)\w++(?!\.))"
)
_MODULES = re.compile(r"^\s*(from \S+|import .*)", re.MULTILINE)
_SKIPS = re.compile(r"\b(skip|importorskip|xfail|(?<!sys\.)exit)\(|\bSkipTest\b")
_ATTRIBUTES = re.compile(r"\s[-!]?(diff|filter|binary)(=|\s|$)")
_DEPENDENCIES = re.compile(r"(^|[-_])(dependencies|deps|requires)$")


def _settings(parse: Callable[[str], object], keys: str, text: str) -> list[str]:
    """`keys` are dotted, and each has all that is below it."""
    try:
        found = list(_leaves(parse(text) if text.strip() else {}, ()))
    except (ValueError, RecursionError, configparser.Error):
        return text.splitlines()  # its own tool may read it all the same
    wanted = [key.split(".") for key in keys.split()]
    return sorted(
        f"{'.'.join(key)} = {value!r}"
        for key, value in found
        if any(len(key) >= len(each) and all(map(fnmatchcase, key, each)) for each in wanted)
        if not any(map(_DEPENDENCIES.search, key[2:]))
    )


def _leaves(value: object, key: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], object]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _leaves(inner, (*key, name))
    elif isinstance(value, list) and any(isinstance(each, dict) for each in value):
        for inner in value:
            yield from _leaves(inner, key)
    else:
        yield key, value


def _ini(text: str) -> object:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(text)
    return {name: dict(section) for name, section in parser.items()}


def _pom(text: str) -> list[str]:
    try:
        project = ElementTree.fromstring(text or "<project/>")
    except ElementTree.ParseError:
        return text.splitlines()
    plugins = project.iterfind(".//{*}plugin")
    found = [each for each in plugins if _POM.search(each.findtext("{*}artifactId", ""))]
    found += [each for each in project.iterfind(".//{*}properties/*") if _POM.search(each.tag)]
    settings = (each for element in found for each in element.iter())
    return [f"{s.tag} = {(s.text or '').strip()}" for s in settings if "version" not in s.tag]


def _statements(pattern: str, text: str) -> list[str]:
    """Those, at any depth, whose first line matches."""
    found, waiting = [], [outline.code_lines(text, outline.SLASHES)]
    while waiting:
        for block in outline.blocks(waiting.pop()):
            if re.search(pattern, block.head):
                found += [line.strip().rstrip(",") for line in block.lines]
            else:
                waiting.append(block.body)
    return found


def _conftest(text: str) -> list[str]:
    statements = outline.blocks(outline.code_lines(text, outline.HASHES))
    hooks = (each for each in statements if re.search(_CONFTEST, _MODULES.sub("", each.text)))
    return [line for each in hooks for line in each.lines] + _skips_of_all(text)


def _skips_of_all(text: str) -> list[str]:
    """The statements that skip tests which do not ask for them."""
    return [
        line
        for each in outline.blocks(outline.code_lines(text, outline.HASHES))
        if _SKIPS.search(each.text) and not definitions.acts_by_name(each)
        for line in each.lines
    ]


def attributes(text: str) -> list[str]:
    """Those of a .gitattributes that change what a diff shows, or what is checked out."""
    lines = (" ".join(line.split()) for line in text.split("\n"))
    return [line for line in lines if _ATTRIBUTES.search(line) and not line.startswith("#")]


def pytest_settings(name: str, text: str) -> dict[str, list[str]]:
    """The words of each."""
    try:
        parsed = tomllib.loads(text) if name.endswith(".toml") else _ini(text)
    except (ValueError, RecursionError, configparser.Error):
        return {}
    return {
        key[-1]: " ".join(map(str, value if isinstance(value, list) else [value])).split()
        for key, value in _leaves(parsed, ())
        if key[0] in ("pytest", "tool:pytest") or key[:2] == ("tool", "pytest")
    }


_MANIFESTS: dict[str, Part] = {
    "pyproject.toml": partial(_settings, tomllib.loads, _PYPROJECT),
    "setup.cfg": partial(_settings, _ini, _SETUP_CFG),
    ".gitattributes": attributes,
    "pipfile": partial(_settings, tomllib.loads, "scripts"),
    "package.json": partial(_settings, json.loads, _PACKAGE),
    "deno.json": partial(_settings, json.loads, "tasks test lint"),
    "composer.json": partial(_settings, json.loads, "scripts"),
    "tsconfig*.json": partial(_statements, _TSCONFIG),
    "vite.config.*": partial(_statements, _VITE),
    "cargo.toml": partial(_settings, tomllib.loads, _CARGO),
    "pom.xml": _pom,
    "build.gradle*": partial(_statements, _GRADLE),
}
# The test runner obeys these wherever they are.
_HOOKS: dict[str, Part] = {
    "conftest.py": _conftest,
    "*_test.go": partial(_statements, r"^func TestMain\("),
}


def guarded_part(path: str) -> Part | None:
    name = posixpath.basename(path).lower()
    if name == "__init__.py" and definitions.supports_tests(path):
        return _skips_of_all
    known = _HOOKS if is_sample(path) else _HOOKS | _MANIFESTS
    return next((part for glob, part in known.items() if fnmatchcase(name, glob)), None)
