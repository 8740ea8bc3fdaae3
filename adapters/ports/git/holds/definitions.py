"""Python's fixtures, helpers and aliases of marks, which skip only the tests that use them."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from adapters.ports.git.holds.outline import HASHES, Block
from adapters.ports.git.holds.snapshot import Snapshot

_NAME = re.compile(r"^(?:(?:async )?def|class) (\w+)|\A(\w+)(?:: [^=\n]+)? = ", re.MULTILINE)
# These bear on the tests around them without being named.
_AUTOMATIC = re.compile(
    r"\bautouse\b|\A(pytestmark|__test__)\b|\A\w[^\n(]* = [\w.]*importorskip\("
    r"|^(async )?def (pytest_\w+|(async)?(set_?up|tear_?down)_?(class|module|method|function)?)\(",
    re.MULTILINE | re.IGNORECASE,
)
_IMPORT = re.compile(r"^[ \t]*(?:from \.*([\w.]*) )?import (\([^()]*\)|.*)", re.MULTILINE)
_FIXTURES = re.compile(r"(?:usefixtures|getfixturevalue)\(([^()]*)")
_SUPPORT = re.compile(r"(^|/)(conftest|(tests?|testing)/.*)\.py\Z")


def name_of(block: Block) -> str:
    """Empty for a statement that defines nothing."""
    found = _NAME.search(block.head)
    return (found[1] or found[2]) if found else ""


def acts_by_name(block: Block) -> bool:
    return bool(name_of(block)) and not _AUTOMATIC.search(block.text.lstrip())


def names_used(text: str) -> set[str]:
    code = HASHES.sub("", _IMPORT.sub("", text))
    return set(re.findall(r"\w+", " ".join([code, *_FIXTURES.findall(text)])))


def supports_tests(path: str) -> bool:
    return bool(_SUPPORT.search(path))


def sources(snapshot: Snapshot, path: str) -> Iterator[str]:
    """The text of each file from which this one may take a definition, the nearest last."""
    for folder in reversed(PurePosixPath(path).parents):
        yield snapshot.text(str(folder / "conftest.py"))
    endings = tuple(
        f"/{module.replace('.', '/')}.py"
        for package, names in _IMPORT.findall(snapshot.text(path))
        for module in (package, *re.findall(r"[\w.]+", names))
    )
    for other in snapshot.entries:
        if other != path and f"/{other}".endswith(endings) and supports_tests(other):
            yield snapshot.text(other)
