"""The checks of a commit: workflow runs, check runs and statuses, as one verdict."""

from typing import Literal
from urllib.parse import quote

import attrs
import msgspec

from actors.ports.forge import Checks
from adapters.ports.github.shared.api import Api
from adapters.ports.github.shared.errors import NO_CHECKS_FOR_TOKEN, TOKEN_REFUSAL, GitHubError
from adapters.ports.github.shared.writes import Write

_Verdict = Literal["none", "pending", "passed", "failed"]

MAX_NAMED = 10

_UNKNOWN_COMMIT = 422
_VERDICTS: dict[str | None, _Verdict] = {
    None: "pending",
    "pending": "pending",
    "action_required": "pending",  # somebody has yet to approve the run
    "success": "passed",
    "neutral": "none",
    "skipped": "none",
}
# A run for one of these is filed under the default branch's last commit, and is not about it.
_BYSTANDING_EVENTS = frozenset(
    (
        *("branch_protection_rule", "delete", "discussion", "discussion_comment", "fork", "gollum"),
        *("issue_comment", "issues", "label", "milestone", "public", "schedule", "watch"),
    )
)


class _Run(msgspec.Struct, kw_only=True):
    id: int
    name: str | None = None
    status: str | None = None
    conclusion: str | None = None
    html_url: str | None = None

    @property
    def verdict(self) -> _Verdict:
        return _VERDICTS.get(self.conclusion if self.status == "completed" else None, "failed")


class _Workflow(_Run):
    workflow_id: int
    event: str
    check_suite_id: int = 0
    run_attempt: int = 1
    path: str = ""

    @property
    def is_about_its_commit(self) -> bool:
        return not (self.event in _BYSTANDING_EVENTS or self.path.startswith("dynamic/dependabot/"))


class _Suite(msgspec.Struct):
    id: int


class _Job(_Run):
    check_suite: _Suite | None = None

    @property
    def suite(self) -> int | None:
        return self.check_suite.id if self.check_suite else None


class _Status(msgspec.Struct):
    context: str
    state: str
    target_url: str | None = None


@attrs.frozen
class _Check:
    name: str
    verdict: _Verdict
    url: str | None

    def __str__(self) -> str:
        return f"`{self.name}` ({self.url})" if self.url else f"`{self.name}`"


async def read_checks(api: Api, commit: str) -> Checks:
    try:
        checks = await _checks(api, commit)
    except GitHubError as error:
        if error.status != _UNKNOWN_COMMIT:
            raise
        return Checks("none", "GitHub does not have this commit")
    for verdict in ("failed", "pending"):
        if named := [str(each) for each in checks if each.verdict == verdict]:
            return Checks(verdict, f"{verdict}: {', '.join(named[:MAX_NAMED])}")
    return Checks("passed" if any(each.verdict == "passed" for each in checks) else "none")


async def rerun_checks(write: Write, commit: str) -> None:
    """A run's attempt number serves as the marker: it goes up when a rerun has begun."""
    api, note = write.api, write.note
    if note.is_done:
        return
    if note.attempts is None:
        latest = _latest(await _workflows(api, commit))
        note.attempts = {each.id: each.run_attempt for each in latest if each.verdict == "failed"}
    attempts = note.attempts
    if not attempts and (checks := await read_checks(api, commit)).state == "failed":
        raise GitHubError(
            f"only GitHub Actions can be run again from here; {checks.detail}",
            "run it again at its own service",
        )

    async def waiting() -> list[int]:
        runs = await _workflows(api, commit)
        return [r.id for r in runs if (r.run_attempt, r.verdict) == (attempts.get(r.id), "failed")]

    async def look() -> bool | None:
        return None if await waiting() else True

    async def act() -> bool:
        for run in await waiting():
            await api.write("POST", f"actions/runs/{run}/rerun-failed-jobs", dict, {})
        return True

    note.is_done = await write.once(look, act)
    write.save()


async def _checks(api: Api, commit: str) -> list[_Check]:
    path = f"commits/{quote(commit, safe='')}"
    jobs = await _jobs(api, path)
    statuses = await api.get_all(f"{path}/status", _Status, under="statuses")
    workflows = await _workflows(api, commit)
    latest = _latest(workflows)
    # A run that is under way has jobs still to come, and cannot be run again yet.
    ended = {each.check_suite_id for each in latest if each.verdict != "pending"}
    ignored = {each.check_suite_id for each in workflows} - ended
    jobs = [each for each in jobs if each.suite not in ignored]
    explained = {each.suite for each in jobs if each.verdict == "failed"}
    runs = [*jobs, *(each for each in latest if each.check_suite_id not in explained)]
    return [
        *(_Check(each.name or "a workflow", each.verdict, each.html_url) for each in runs),
        *(_Check(s.context, _VERDICTS.get(s.state, "failed"), s.target_url) for s in statuses),
    ]


async def _jobs(api: Api, path: str) -> list[_Job]:
    try:
        return await api.get_all(f"{path}/check-runs", _Job, under="check_runs")
    except GitHubError as error:
        if TOKEN_REFUSAL not in str(error):
            raise
        cause = "GitHub does not show this token the checks"
        raise GitHubError(cause, NO_CHECKS_FOR_TOKEN, status=error.status) from error


async def _workflows(api: Api, commit: str) -> list[_Workflow]:
    try:
        return await api.get_all("actions/runs", _Workflow, under="workflow_runs", head_sha=commit)
    except GitHubError as error:
        if error.status not in (403, 404):
            raise
        return []  # Actions are off, or hidden from this login


def _latest(workflows: list[_Workflow]) -> list[_Workflow]:
    """A newer run of a workflow replaces the older, which it has often cancelled."""
    checking = (each for each in workflows if each.is_about_its_commit)
    oldest_first = sorted(checking, key=lambda each: each.id)
    return list({(each.workflow_id, each.event): each for each in oldest_first}.values())
