"""The places and marks that a runner passes over, by default or by the project's settings."""

import posixpath
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from adapters.ports.git.holds.parts import pytest_settings
from adapters.ports.git.holds.snapshot import Snapshot

_SETTINGS = ("pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
_NO_RUNNER_ENTERS = (".*", "node_modules")
_NORECURSEDIRS = (*_NO_RUNNER_ENTERS, "*.egg", "_darcs", "build", "CVS", "dist", "venv", "{arch}")
_IGNORED = re.compile(r"""--(?:ignore|ignore-glob|deselect)[=\s]+["']?([^\s"']+)""")
_SELECTION = re.compile(r"""(?<!\S)-m[=\s]*["']?([\w\s()]+)""")
_NEGATED = re.compile(r"\bnot\b\s*(\w+|\([^()]*\))")
_COLLECT_IGNORE = re.compile(
    r"\bcollect_ignore(?:_glob)?(?:\s*\+?=\s*\[|\.(?:append|extend)\()([^\])]*)"
)
_QUOTED = re.compile(r"""["']([^"'\n]+)["']""")


def is_passed_over(base: Snapshot, commands: Iterable[str], path: str) -> bool:
    if not path.endswith(".py"):
        return _has_folder(path, _NO_RUNNER_ENTERS)
    if _is_ignored_by_a_conftest(base, path):
        return True
    root, settings = _nearest_settings(base, path)
    path = path.removeprefix(f"{root}/")
    ignored = _IGNORED.findall(" ".join([*settings.get("addopts", ()), *commands]))
    return (
        _has_folder(path, settings.get("norecursedirs", _NORECURSEDIRS))
        or _lies_in(path, ignored)
        or not _lies_in(path, settings.get("testpaths") or ["."])
    )


def deselected_marks(base: Snapshot, commands: Iterable[str], path: str) -> set[str]:
    """Those after a `not` in pytest's `-m`."""
    _, settings = _nearest_settings(base, path)
    options = "; ".join([" ".join(settings.get("addopts", ())), *commands])
    negated = _NEGATED.findall(";".join(_SELECTION.findall(options)))
    return set(re.findall(r"\w+", " ".join(negated)))


def _is_ignored_by_a_conftest(base: Snapshot, path: str) -> bool:
    for folder in PurePosixPath(path).parents:
        lists = _COLLECT_IGNORE.findall(base.text(str(folder / "conftest.py")))
        if _lies_in(path, [str(folder / name) for name in _QUOTED.findall(" ".join(lists))]):
            return True
    return False


def _nearest_settings(base: Snapshot, path: str) -> tuple[str, dict[str, list[str]]]:
    for folder in PurePosixPath(path).parents:
        for name in _SETTINGS:
            if settings := pytest_settings(name, base.text(str(folder / name))):
                return str(folder), settings
    return ".", {}


def _has_folder(path: str, globs: Iterable[str]) -> bool:
    folders = f"/{path}".rpartition("/")[0] + "/"
    return any(fnmatchcase(folders, f"*/{posixpath.normpath(glob)}/*") for glob in globs)


def _lies_in(path: str, globs: Iterable[str]) -> bool:
    places = [path, *map(str, PurePosixPath(path).parents)]
    return any(fnmatchcase(place, posixpath.normpath(glob)) for glob in globs for place in places)
