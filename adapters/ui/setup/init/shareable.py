"""Finds the files, such as a changelog, that come along with all work and often conflict."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from adapters.ui.setup.init.clashes import FEWEST_COMMITS
from adapters.views.shareable import may_be_shared

SWEEP = 30  # files: a larger commit is a reformat or a move, and tells nothing
LEAST_SHARE = 0.1  # of all commits
LEAST_CLASH_RATE = 0.25
MANY_CLASHES = 10  # a file that is in most commits holds many up at a lower rate
FEWEST_PARTNERS = 5
MOST_PROPOSED = 5


def shareable(
    commits: Iterable[Collection[str]], clash_rates: Mapping[str, float], tracked: Collection[str]
) -> tuple[str, ...]:
    """Those that change often, with many others, and mostly neither alone nor with the same one.

    A file that keeps to itself or to one partner is where the work is: two tickets that change it
    do overlap. One whose changes seldom conflict holds nobody up as it is.
    """
    changes = [files for files in commits if 0 < len(files) <= SWEEP]
    often = max(FEWEST_COMMITS, LEAST_SHARE * len(changes))
    counts = Counter(path for files in changes for path in files)
    found = (
        path
        for path, count in counts.most_common()
        if count >= often and path in tracked and may_be_shared(path)
        if clash_rates.get(path, 0) >= min(LEAST_CLASH_RATE, MANY_CLASHES / count)
        if _comes_along(path, changes)
    )
    return tuple(found)[:MOST_PROPOSED]


def _comes_along(path: str, changes: list[Collection[str]]) -> bool:
    own = [files for files in changes if path in files]
    partners = Counter(other for files in own for other in files if other != path)
    alone = sum(len(files) == 1 for files in own)
    return len(partners) >= FEWEST_PARTNERS and max(alone, *partners.values()) < len(own) / 2
