"""Serves the requests for the forge from GitHub."""

from actors.ports.forge import (
    Checks,
    Dequeue,
    EditPull,
    Enqueue,
    ForgeRequest,
    MergePull,
    OpenPull,
    Protection,
    ReadChecks,
    ReadProtection,
    ReadPull,
    ReadStanding,
    RerunChecks,
)
from adapters.ports.github import remotes, rights
from adapters.ports.github.forge import merge_queue, protection, pulls
from adapters.ports.github.forge.checks import CommitChecks
from adapters.ports.github.forge.expected import CiSetups
from adapters.ports.github.shared.api import Api
from adapters.ports.github.shared.client import GitHubClient
from adapters.support.errors import SetupError
from runtime import Done, Failed, Message


class GitHubForge:
    def __init__(self, client: GitHubClient, *, has_the_issues: bool = True) -> None:
        self._client = client
        self._has_the_issues = has_the_issues
        self._ci_setups = CiSetups()

    async def __call__(self, request: ForgeRequest) -> Message:
        try:
            if isinstance(request, ReadProtection) and not self._hosts_the_base():
                return Protection()
            if isinstance(request, ReadChecks) and not self._hosts_the_base():
                return Checks("off")
        except SetupError as error:
            return Failed(str(error))
        return await self._client.serve(request, self._handle)

    def _hosts_the_base(self) -> bool:
        repo = self._client.settings().setup.repo
        return bool(repo.remote and repo.github)

    def _checks(self, api: Api, request: ReadChecks | RerunChecks) -> CommitChecks:
        settings = self._client.settings()
        base, needs_jobs = settings.setup.repo.base, settings.config.ci.enabled
        return CommitChecks(api, request.commit, request.occasion, base, needs_jobs)

    async def _handle(self, api: Api, request: ForgeRequest) -> Message:
        match request:
            case ReadChecks(commit, occasion):
                setup = await self._ci_setups.of(api, commit) if occasion else None
                return await self._checks(api, request).read(setup)
            case ReadPull(number):
                return await pulls.read_pull(api, number)
            case ReadProtection():
                repo = self._client.settings().setup.repo
                await remotes.require_match(self._client.home.repository, repo)
                return await protection.read_protection(api, repo.base, from_fork=bool(repo.fork))
            case ReadStanding(number):
                return await merge_queue.read_standing(api, number)
        async with self._client.writes.turn(api):
            return await self._write(api, request)

    async def _write(self, api: Api, request: ForgeRequest) -> Message:
        match request:
            case OpenPull():
                repo = self._client.settings().setup.repo
                fork = await remotes.fork_of(self._client.home.repository, repo)
                return await pulls.open_pull(api, request, fork, links_issue=self._has_the_issues)
            case EditPull():
                return await pulls.edit_pull(api, request, links_issue=self._has_the_issues)
            case MergePull():
                return await pulls.merge_pull(api, request)
            case Enqueue():
                return await merge_queue.enqueue(api, request)
            case Dequeue():
                return await merge_queue.dequeue(api, request)
            case RerunChecks() if not await rights.may_write(api):
                return Done()  # only a maintainer may, so the failure stands
            case RerunChecks(key):
                write = self._client.writes.keyed(api, f"rerun {key}")
                await self._checks(api, request).rerun(write)
                return Done()
        return Failed(f"the tracker does not serve {type(request).__name__}")
