"""How long a repository's workflows have taken lately."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime, timedelta

import anyio
import msgspec

from adapters.ports.github.forge.checks import CHANGE_EVENTS
from adapters.ports.github.shared.api import Api
from adapters.ports.github.shared.errors import GitHubError
from adapters.ports.github.shared.gh import Gh, Repository

READ_SECONDS = 10


class _Run(msgspec.Struct, kw_only=True):
    head_sha: str
    event: str
    conclusion: str | None = None
    run_attempt: int = 1
    created_at: datetime
    updated_at: datetime


def read_ci_times(repository: str, gh: str, env: Mapping[str, str] | None = None) -> dict[str, int]:
    """In milliseconds by commit, oldest first. Any failure raises `GitHubError`."""
    runs = anyio.run(_read, Gh(Repository.parse(repository), gh, env), backend="trio")
    # A commit that is checked as a pull request and again as a push waits for each in turn.
    together = defaultdict(list)
    for run in reversed(runs):
        if run.event in CHANGE_EVENTS and run.conclusion != "skipped":
            together[run.head_sha, run.event].append(run)
    return {
        commit: (max(r.updated_at for r in group) - min(r.created_at for r in group))
        // timedelta(milliseconds=1)
        for (commit, _), group in together.items()
        # A failure ends early, and a rerun includes the time until somebody asked for it.
        if all((run.conclusion, run.run_attempt) == ("success", 1) for run in group)
    }


async def _read(gh: Gh) -> list[_Run]:
    api = Api.apart(gh, READ_SECONDS)
    with anyio.move_on_after(READ_SECONDS):
        return await api.get_all("actions/runs", _Run, under="workflow_runs", until=lambda _: True)
    raise GitHubError(f"GitHub did not answer within {READ_SECONDS} seconds")
