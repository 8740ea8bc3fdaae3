"""Reads a repository's files. One that is missing or malformed reads as empty."""

import configparser
import json
import tomllib
from contextlib import suppress
from pathlib import Path
from posixpath import join, normpath
from typing import Any

import attrs


@attrs.frozen
class Tree:
    root: Path
    files: frozenset[str]  # those that git tracks: a worktree has no others

    def at(self, folder: str) -> "Tree":
        if not folder:
            return self
        inside = (path for path in self.files if is_within(path, folder))
        return Tree(self.root / folder, frozenset(path[len(folder) + 1 :] for path in inside))

    def has(self, *names: str) -> bool:
        return any((self.root / name).exists() for name in names)

    def tracked(self, *names: str) -> tuple[str, ...]:
        return tuple(name for name in names if name in self.files)

    def text(self, name: str) -> str:
        try:
            return (self.root / name).read_text("utf-8-sig", errors="replace")
        except (OSError, ValueError):
            return ""

    def toml(self, name: str) -> dict[str, Any]:
        with suppress(ValueError, RecursionError):
            return tomllib.loads(self.text(name))
        return {}

    def json(self, name: str) -> dict[str, Any]:
        with suppress(ValueError, RecursionError):
            return table(json.loads(self.text(name)))
        return {}

    def yaml(self, name: str) -> dict[str, Any]:
        """Of strings, lists and mappings alone."""
        import yaml

        with suppress(yaml.YAMLError, RecursionError):
            return table(yaml.load(self.text(name), yaml.BaseLoader))
        return {}

    def ini(self, name: str) -> dict[str, dict[str, str]]:
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        with suppress(configparser.Error):
            parser.read_string(self.text(name))
        return {section: dict(parser[section]) for section in parser.sections()}


def table(document: object, *keys: str) -> dict[str, Any]:
    """Empty where the document has another shape."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}


def entries(value: object) -> list[Any]:
    """Many formats let a list of one be written as its entry."""
    return value if isinstance(value, list) else [value] if value else []


def strings(value: object) -> list[str]:
    return [each for each in entries(value) if isinstance(each, str)]


def below(folder: str, path: str) -> str:
    """From the repository's root, which is the empty folder."""
    found = normpath(join(folder, path))
    return "" if found == "." else found


def is_within(path: str, folder: str) -> bool:
    return not folder or f"{path}/".startswith(f"{folder}/")
