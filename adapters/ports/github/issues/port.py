"""Serves the requests about issues from GitHub."""

from actors.ports import issues as port
from adapters.ports.github import remotes, rights
from adapters.ports.github.issues import candidates, milestones, posting
from adapters.ports.github.issues.reading import Reader
from adapters.ports.github.issues.voices import Voices
from adapters.ports.github.shared.api import Api
from adapters.ports.github.shared.client import GitHubClient
from runtime import Done, Failed, Message


class GitHubIssues:
    def __init__(self, client: GitHubClient) -> None:
        self._client = client
        self._voices = Voices()

    async def __call__(self, request: port.IssueRequest) -> Message:
        return await self._client.serve(request, self._handle)

    async def _handle(self, api: Api, request: port.IssueRequest) -> Message:
        reader = Reader(api, self._voices)
        match request:
            case port.ListMilestones():
                return port.Milestones(await milestones.list_milestones(api))
            case port.ListIssues(port.NO_MILESTONE.number, _, numbers):
                return port.Issues(await reader.by_number(numbers))
            case port.ListIssues(milestone):
                return port.Issues(await reader.of_milestone(milestone))
            case port.FindIssues():
                return port.Candidates(await candidates.find_candidates(reader, request))
            case port.ReadIssue(number, is_poll):
                return await reader.read(number, is_poll=is_poll)
            case port.SearchIssues(title):
                return port.Issues(await reader.search(title))
        async with self._client.writes.turn(api), rights.within_rights(api, request):
            return await self._write(reader, request)

    async def _write(self, reader: Reader, request: port.IssueRequest) -> Message:
        api, writes = reader.api, self._client.writes
        match request:
            case port.PostMilestone():
                return await milestones.post_milestone(api, request)
            case port.PostIssue(key):
                posted = await posting.post_issue(writes.keyed(api, f"issue {key}"), request)
                return await reader.issue_of(posted)
            case port.Comment(key):
                return await posting.comment(writes.keyed(api, f"comment {key}"), request)
            case port.SetHold(number, on):
                await posting.set_hold(api, number, on=on)
                return await reader.read(number)
            case port.SetPriority(number, priority):
                await posting.set_priority(api, number, priority)
                return await reader.read(number)

            case port.CloseMilestone(number):
                await milestones.close_milestone(api, number)
            case port.CloseIssue(number):
                repo = self._client.settings().setup.repo
                await remotes.require_match(self._client.home.repository, repo)
                await posting.close_issue(api, number)
            case port.RemoveBlocker(number, blocker):
                await posting.remove_blocker(reader, number, blocker)
            case _:
                return Failed(f"the tracker does not serve {type(request).__name__}")
        return Done()
