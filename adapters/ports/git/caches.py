"""Files and folders that a tool can make again, so that nobody misses them."""

import os
from pathlib import Path

_NAMES = frozenset(
    {
        *("__pycache__", ".coverage", ".hypothesis", ".mypy_cache", ".nox", ".pytest_cache"),
        *(".ruff_cache", ".tox", ".venv", "htmlcov"),
        *("node_modules", ".angular", ".eslintcache", ".next", ".nuxt", ".nyc_output"),
        *(".parcel-cache", ".svelte-kit", ".turbo"),
        *(".dart_tool", ".DS_Store", ".gradle", ".stack-work", ".zig-cache", "zig-out"),
    }
)
_SUFFIXES = (".class", ".egg-info", ".o", ".pyc", ".tsbuildinfo")
_SIGNS = ("CACHEDIR.TAG", "CMakeCache.txt", "pyvenv.cfg")  # that a tool puts into its own folder
# Source has such names too, so they count only beside the file of a tool that builds there.
_BUILT_BY = {
    "_build": ("dune-project", "mix.exs"),
    "build": ("build.gradle", "build.gradle.kts", "package.json", "pyproject.toml", "setup.py"),
    "coverage": ("package.json",),
    "dist": ("package.json", "pyproject.toml", "setup.py"),
    "target": ("Cargo.toml", "build.sbt", "pom.xml"),
}


def is_cache(path: Path) -> bool:
    """For a path with nothing in it that git tracks."""
    if path.name in _NAMES or path.name.endswith(_SUFFIXES):
        return True
    tools = (path.with_name(name) for name in _BUILT_BY.get(path.name, ()))
    return path.is_dir() and any(map(os.path.exists, (*tools, *(path / name for name in _SIGNS))))
