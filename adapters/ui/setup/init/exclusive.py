"""Finds the paths in which any two changes clash, or merge cleanly and are wrong together."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from adapters.ui.setup.projects.tree import Tree
from adapters.views.shareable import REQUIREMENTS, may_be_shared

NEARLY_ALWAYS = 0.9
MOST_PROPOSED = 10

_LOCK_FILE = re.compile(
    r"(\.lockb?|\.lockfile|[.-]lock\.(json|ya?ml|hcl)|(^|/)pylock\.([^/]+\.)?toml"
    r"|(^|/)(go\.(work\.)?sum|npm-shrinkwrap\.json|Package\.resolved))\Z"
)
_COMPILED = re.compile(r"^#.*\b(pip[- ]compile|uv export)\b", re.MULTILINE)
# Two migrations are two files, and yet both claim to come next.
_MIGRATION = re.compile(
    r"(?P<folder>(.*/)?(migrations?|db/migrate|alembic))/(.*/)?(V?\d|[0-9a-f]{12}_)"
)


def exclusive(
    commits: Iterable[Collection[str]], clash_rates: Mapping[str, float], tree: Tree
) -> tuple[str, ...]:
    """Those that change most often come first."""
    counts = Counter(path for files in commits for path in files if path in tree.files)
    found: Counter[str] = Counter()
    for path, count in counts.items():
        always_clashes = clash_rates.get(path, 0) >= NEARLY_ALWAYS and not may_be_shared(path)
        if migration := _MIGRATION.match(path):
            found[migration["folder"]] += count
        elif always_clashes or _is_generated(path, tree):
            found[path] = count
    return tuple(path for path, _ in found.most_common(MOST_PROPOSED))


def _is_generated(path: str, tree: Tree) -> bool:
    """A resolver writes such a file as a whole, and a merge of two is none that it would write."""
    if REQUIREMENTS.search(path):
        return path.removesuffix(".txt") + ".in" in tree.files or bool(
            _COMPILED.search(tree.text(path))
        )
    return bool(_LOCK_FILE.search(path))
