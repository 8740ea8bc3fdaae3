"""Measures how often two changes of a file really conflict."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

from actors.base.config import Config
from actors.ports.join import is_joined
from adapters.project.plans.git_log import LOG, commits_in
from adapters.project.plans.real_changes import real_changes
from adapters.support.git_process import peek

COMMITS_COMPARED = 200  # their patches must be read within the time of a peek
FEWEST_COMMITS = 5


async def clash_rates(root: Path, renamed: Mapping[str, str]) -> dict[str, float]:
    """For each file that changes often, the share of its changes that conflict with the last."""
    log = await peek(root, *LOG, f"--max-count={COMMITS_COMPARED}")
    join = Config().landing.join
    last: dict[str, int] = {}
    clashed: defaultdict[str, list[bool]] = defaultdict(list)
    for change in real_changes(commit.edits for commit in commits_in(log)):
        conflicts = {each.path: each for each in change.conflicts}
        for path in change.files:
            clashed[renamed.get(path, path)].append(
                path in last
                and path in conflicts
                and conflicts[path].include(last[path], is_joined=is_joined(join, path))
            )
        last |= dict.fromkeys(change.files, change.ticket)
    return {path: fmean(each) for path, each in clashed.items() if len(each) >= FEWEST_COMMITS}
