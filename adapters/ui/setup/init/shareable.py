"""Finds the files, such as a changelog, that come along with changes of every kind."""

from collections import Counter
from collections.abc import Collection, Iterable

from adapters.views.shareable import may_be_shared

COMMITS_READ = 500
SWEEP = 30  # files: a larger commit is a reformat or a move, and tells nothing
FEWEST_COMMITS = 5
LEAST_SHARE = 0.1  # of all commits
FEWEST_PARTNERS = 5
MOST_PROPOSED = 5


def shareable(commits: Iterable[Collection[str]], tracked: Collection[str]) -> tuple[str, ...]:
    """Those that change often, with many others, and mostly neither alone nor with the same one.

    A file that keeps to itself or to one partner is where the work is: two tickets that change it
    do overlap.
    """
    changes = [files for files in commits if 0 < len(files) <= SWEEP]
    often = max(FEWEST_COMMITS, LEAST_SHARE * len(changes))
    counts = Counter(path for files in changes for path in files)
    found = (
        path
        for path, count in counts.most_common()
        if count >= often and path in tracked and may_be_shared(path)
        if _comes_along(path, changes)
    )
    return tuple(found)[:MOST_PROPOSED]


def _comes_along(path: str, changes: list[Collection[str]]) -> bool:
    own = [files for files in changes if path in files]
    partners = Counter(other for files in own for other in files if other != path)
    alone = sum(len(files) == 1 for files in own)
    return len(partners) >= FEWEST_PARTNERS and max(alone, *partners.values()) < len(own) / 2
