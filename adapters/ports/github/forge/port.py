"""Serves the requests for the forge from GitHub."""

from actors.ports.forge import (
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
from adapters.ports.github.forge import checks, merge_queue, protection, pulls
from adapters.ports.github.shared.api import Api
from adapters.ports.github.shared.client import GitHubClient
from adapters.support.errors import SetupError
from runtime import Done, Failed, Message


class GitHubForge:
    def __init__(self, client: GitHubClient, *, has_the_issues: bool = True) -> None:
        self._client = client
        self._has_the_issues = has_the_issues

    async def __call__(self, request: ForgeRequest) -> Message:
        try:
            if isinstance(request, ReadProtection) and not self._hosts_the_base():
                return Protection()
        except SetupError as error:
            return Failed(str(error))
        return await self._client.serve(request, self._handle)

    def _hosts_the_base(self) -> bool:
        repo = self._client.settings().setup.repo
        return bool(repo.remote and repo.github)

    async def _handle(self, api: Api, request: ForgeRequest) -> Message:
        match request:
            case ReadChecks(commit):
                return await checks.read_checks(api, commit)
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
            case RerunChecks(key, commit):
                await checks.rerun_checks(self._client.writes.keyed(api, f"rerun {key}"), commit)
                return Done()
        return Failed(f"the tracker does not serve {type(request).__name__}")
