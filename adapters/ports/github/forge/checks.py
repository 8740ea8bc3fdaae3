"""The checks of a commit: workflow runs, check runs and statuses, as one verdict."""

from collections.abc import Iterable
from typing import Literal
from urllib.parse import quote

import attrs
import msgspec

from actors.ports.forge import NOT_THE_TIP, Checks, Occasion
from adapters.ports.github.forge.expected import CiSetup
from adapters.ports.github.forge.workflows import PULL_EVENTS
from adapters.ports.github.shared.api import Api
from adapters.ports.github.shared.errors import NO_CHECKS_FOR_TOKEN, TOKEN_REFUSAL, GitHubError
from adapters.ports.github.shared.writes import Write

_Verdict = Literal["none", "pending", "passed", "failed", "cancelled"]

MAX_NAMED = 10
# Runs of most other events are filed under a branch's last commit, and are not about it.
CHANGE_EVENTS = ("push", *PULL_EVENTS, "merge_group")

_BUILT_IN = "dynamic"  # the event of GitHub's own workflows, such as code scanning
_UNKNOWN_COMMIT = 422
_RED = ("failed", "cancelled")
_VERDICTS: dict[str | None, _Verdict] = {
    None: "pending",
    "pending": "pending",
    "action_required": "pending",  # somebody has yet to approve the run
    "success": "passed",
    "neutral": "none",
    "skipped": "none",
    "cancelled": "cancelled",
}


class _Progress(msgspec.Struct, kw_only=True):
    id: int
    name: str | None = None
    status: str | None = None
    conclusion: str | None = None
    html_url: str | None = None

    @property
    def verdict(self) -> _Verdict:
        return _VERDICTS.get(self.conclusion if self.status == "completed" else None, "failed")


class _Run(_Progress):
    """Of a workflow."""

    workflow_id: int
    event: str
    head_sha: str = ""
    head_branch: str | None = None
    check_suite_id: int = 0
    run_attempt: int = 1
    path: str = ""

    @property
    def weight(self) -> int:
        """How much it says of its commit."""
        return {"none": 0, "cancelled": 1}.get(self.verdict, 2)


class _Suite(msgspec.Struct):
    id: int


class _Job(_Progress):
    check_suite: _Suite | None = None

    @property
    def suite(self) -> int | None:
        return self.check_suite.id if self.check_suite else None


class _Status(msgspec.Struct):
    context: str
    state: str
    target_url: str | None = None


class _Commit(msgspec.Struct):
    sha: str


class _Ref(msgspec.Struct):
    object: _Commit


class _Pull(msgspec.Struct):
    head: _Commit


@attrs.frozen
class _Check:
    name: str | None
    verdict: _Verdict
    url: str | None
    run: _Run | None = None  # none for another service's

    def __str__(self) -> str:
        name = self.name or "a workflow"
        return f"`{name}` ({self.url})" if self.url else f"`{name}`"


@attrs.frozen
class CommitChecks:
    """With no occasion, whatever has reported on the commit counts, and nothing is expected."""

    api: Api
    commit: str
    occasion: Occasion | None = None
    base: str = ""
    needs_jobs: bool = True  # else runs and statuses will do for a token that sees no more

    async def read(self, setup: CiSetup | None = None) -> Checks:
        try:
            jobs, statuses, runs = await self._jobs(), await self._statuses(), await self._runs()
        except GitHubError as error:
            if error.status != _UNKNOWN_COMMIT:
                raise
            return Checks("none", "GitHub does not have this commit")
        occasion, setup = self.occasion or Occasion(), setup or CiSetup()
        checks = [*self._of_jobs(jobs, runs, occasion.required), *statuses]
        if red := await self._red(checks):
            return red
        reported = {each.name for each in jobs} | {each.name for each in statuses}
        started = {each.path.partition("@")[0] for each in self._counted(runs)}
        expected, verdicts = setup.expected(occasion, self.base), {c.verdict for c in checks}
        return Checks(
            "pending" if "pending" in verdicts else "passed" if "passed" in verdicts else "none",
            _listed("pending", (each for each in checks if each.verdict == "pending")),
            required=tuple(name for name in occasion.required if name not in reported),
            expected=tuple(path for path in expected if path not in started),
            are_due=self.occasion is None or setup.are_checks_due(occasion, self.base),
        )

    async def rerun(self, write: Write) -> None:
        """A run's attempt number serves as the marker: it goes up when a rerun has begun."""
        note = write.note
        if note.is_done:
            return
        if note.attempts is None:
            runs = self._counted(await self._runs())
            note.attempts = {each.id: each.run_attempt for each in runs if each.verdict in _RED}
        attempts = note.attempts
        if not attempts and (checks := await self.read()).state == "failed":
            raise GitHubError(
                f"only GitHub Actions can be run again from here; {checks.detail}",
                "run it again at its own service",
            )

        async def waiting() -> list[int]:
            red = (each for each in await self._runs() if each.verdict in _RED)
            return [each.id for each in red if each.run_attempt == attempts.get(each.id)]

        async def look() -> bool | None:
            return None if await waiting() else True

        async def act() -> bool:
            runs = await waiting()
            # A rerun keeps its old commit. It would cancel a newer one's run, or deploy old code.
            if self.occasion and await self._tip() != self.commit:
                raise GitHubError("its branch has moved on", code=NOT_THE_TIP)
            for run in runs:
                await self.api.write("POST", f"actions/runs/{run}/rerun-failed-jobs", dict, {})
            return True

        note.is_done = await write.once(look, act)
        write.save()

    @property
    def _is_on_base(self) -> bool:
        return self.occasion is not None and not self.occasion.pull

    def _counts(self, run: _Run) -> bool:
        if run.event == _BUILT_IN:
            return not run.path.startswith("dynamic/dependabot/")
        if self._is_on_base:  # a tag or another branch may stand at the same commit
            return run.event == "push" and run.head_branch in (None, self.base)
        return run.event in CHANGE_EVENTS

    def _counted(self, runs: list[_Run]) -> list[_Run]:
        """The newest run of each workflow and event, of those that say the most.

        A label or an edit starts runs that are skipped, and a workflow's runs cancel each other.
        """
        ours = sorted(filter(self._counts, runs), key=lambda each: (each.weight, each.id))
        most = {each.workflow_id: each.weight for each in ours}
        telling = (each for each in ours if each.weight == most[each.workflow_id])
        return list({(each.workflow_id, each.event): each for each in telling}.values())

    def _of_jobs(
        self, jobs: list[_Job], runs: list[_Run], required: tuple[str, ...]
    ) -> list[_Check]:
        checks: list[_Check] = []
        for run in self._counted(runs):
            # A job fails by itself only once its run has come to its own end.
            has_ended = run.verdict not in ("pending", "cancelled")
            own = (job for job in jobs if job.suite == run.check_suite_id)
            failed: list[_Progress] = [job for job in own if has_ended and job.verdict == "failed"]
            checks += (_Check(e.name, e.verdict, e.html_url, run) for e in failed or [run])
        of_runs = {each.check_suite_id for each in runs}
        aside = {each.check_suite_id for each in runs if not self._counts(each)}
        newest = {each.name: each for each in sorted(jobs, key=lambda each: each.id)}
        return checks + [
            _Check(job.name, job.verdict, job.html_url)
            for job in jobs
            if job.suite not in of_runs
            # The protection wants it, whatever set it off.
            or (job.suite in aside and job.name in required and job is newest[job.name])
        ]

    async def _red(self, checks: list[_Check]) -> Checks | None:
        failed, cancelled = ([c for c in checks if c.verdict == kind] for kind in _RED)
        if not (red := failed + cancelled):
            return None
        newer = await self._successors(red) if self._is_on_base else ()
        if failed or not newer:
            detail = "; ".join(filter(None, map(_listed, _RED, (failed, cancelled))))
            return Checks("failed", detail, newer=newer)
        if any(each.verdict == "pending" for each in checks):
            return None  # the newer commit need not get those that still run
        return Checks("cancelled", _listed("cancelled", cancelled), newer=newer)

    async def _successors(self, checks: list[_Check]) -> tuple[str, ...]:
        """The newer commits that these are run for, if there is one for each."""
        if (tip := await self._tip()) == self.commit:
            return ()
        runs = {each.run.id: each.run for each in checks if each.run}
        commits = [await self._successor(each) for each in runs.values()]
        commits += (tip for each in checks if not each.run)
        return tuple(dict.fromkeys(commits)) if all(commits) else ()

    async def _successor(self, run: _Run) -> str:
        path = f"actions/workflows/{run.workflow_id}/runs"
        recent = await self.api.get_all(
            path, _Run, under="workflow_runs", until=bool, branch=self.base, event=run.event
        )
        ran = (each for each in recent if each.verdict != "none" and each.id > run.id)
        newest = max(ran, key=lambda each: each.id, default=run)
        return "" if newest.head_sha == self.commit or newest is run else newest.head_sha

    async def _tip(self) -> str:
        if self.occasion and self.occasion.pull:
            return (await self.api.get(f"pulls/{self.occasion.pull}", _Pull)).head.sha
        return (await self.api.get(f"git/ref/heads/{quote(self.base)}", _Ref)).object.sha

    async def _jobs(self) -> list[_Job]:
        try:
            return await self.api.get_all(f"{self._path}/check-runs", _Job, under="check_runs")
        except GitHubError as error:
            if TOKEN_REFUSAL not in str(error):
                raise
            if not self.needs_jobs:
                return []
            cause = "GitHub does not show this token the checks"
            raise GitHubError(cause, NO_CHECKS_FOR_TOKEN, status=error.status) from error

    async def _statuses(self) -> list[_Check]:
        statuses = await self.api.get_all(f"{self._path}/status", _Status, under="statuses")
        return [_Check(s.context, _VERDICTS.get(s.state, "failed"), s.target_url) for s in statuses]

    async def _runs(self) -> list[_Run]:
        try:
            path = "actions/runs"
            return await self.api.get_all(path, _Run, under="workflow_runs", head_sha=self.commit)
        except GitHubError as error:
            if error.status not in (403, 404):
                raise
            return []  # Actions are off, or hidden from this login

    @property
    def _path(self) -> str:
        return f"commits/{quote(self.commit, safe='')}"


def _listed(verdict: str, checks: Iterable[_Check]) -> str:
    named = [str(each) for each in checks]
    return f"{verdict}: {', '.join(named[:MAX_NAMED])}" if named else ""
