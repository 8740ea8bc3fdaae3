"""The port `tracker`, served by GitHub."""

from collections.abc import Callable, Mapping

import anyio

from actors.ports import tracker as port
from actors.ports.protection import Dequeue, Enqueue, Protection, ReadProtection, ReadStanding
from adapters.github import candidates, checks, issues, merge_queue, milestones, posting, pulls
from adapters.github.api import Api, Connection
from adapters.github.errors import GitHubError
from adapters.github.gh import Gh, Repository
from adapters.github.protection import read_protection
from adapters.github.throttle import Pace, Throttle
from adapters.github.writes import Writes
from adapters.project.errors import SetupError
from adapters.project.home import Home
from adapters.project.settings import Settings
from runtime import SECOND, Done, Failed, Message, Unknown


class GitHubTracker:
    def __init__(
        self,
        home: Home,
        settings: Callable[[], Settings],
        env: Mapping[str, str] | None = None,
        pace: Pace | None = None,
    ) -> None:
        self._settings = settings
        self._env = env
        self._throttle = Throttle(pace or Pace())
        self._writes = Writes(home)
        self._connection: Connection | None = None

    async def __call__(self, request: Message) -> Message:
        if not isinstance(request, port.TrackerRequest):
            return Failed(f"the tracker does not serve {type(request).__name__}")
        seconds = request.limit / SECOND - self._throttle.pace.reserve
        try:
            if isinstance(request, ReadProtection) and not self._base_is_on_github():
                return Protection()
            api = Api(self._connect(), anyio.current_time() + seconds)
        except SetupError as error:
            return Failed(str(error))
        try:
            with anyio.fail_after(seconds):
                return await self._read(api, request) or await self._write(api, request)
        except GitHubError as error:
            failure = Failed(str(error), error.code, error.transient)
        except SetupError as error:
            failure = Failed(str(error))
        except TimeoutError:
            failure = Failed(f"GitHub did not answer within {seconds:g} seconds", transient=True)
        except OSError as error:
            fix = "free some space, or make the state folder writable"
            failure = Failed(f"cannot keep track of a write: {error}\nFix: {fix}", transient=True)
        return Unknown(failure.error) if api.may_have_written else failure

    def _base_is_on_github(self) -> bool:
        repo = self._settings().setup.repo
        return bool(repo.remote and repo.github)

    def _connect(self) -> Connection:
        setup = self._settings().setup
        if not setup.repo.github:
            fix = 'set `github = "OWNER/NAME"` under [repo] in huntaway.toml'
            raise SetupError("no GitHub repository is configured", fix)
        gh = Gh(Repository.parse(setup.repo.github), setup.tools.gh, self._env)
        if self._connection is None or self._connection.gh != gh:
            self._connection = Connection(gh, self._throttle)
        return self._connection

    async def _read(self, api: Api, request: Message) -> Message | None:
        match request:
            case port.ListMilestones():
                return port.Milestones(await milestones.list_milestones(api))
            case port.ListIssues(port.NO_MILESTONE.number, _, numbers):
                return port.Issues(await issues.list_by_number(api, numbers))
            case port.FindIssues():
                return port.Candidates(await candidates.find_candidates(api, request))
            case port.ListIssues(milestone):
                return port.Issues(await issues.list_issues(api, milestone))
            case port.ReadIssue(number):
                return await issues.read_issue(api, number)
            case port.SearchIssues(title):
                return port.Issues(await issues.search_issues(api, title))
            case port.ReadChecks(commit):
                return await checks.read_checks(api, commit)
            case port.ReadPull(number):
                return await pulls.read_pull(api, number)
            case ReadProtection():
                return await read_protection(api, self._settings().setup.repo.base)
            case ReadStanding(number):
                return await merge_queue.read_standing(api, number)
        return None

    async def _write(self, api: Api, request: Message) -> Message:
        async with self._writes.turn(api):
            match request:
                case port.PostMilestone():
                    return await milestones.post_milestone(api, request)
                case port.PostIssue(key):
                    return await posting.post_issue(
                        self._writes.keyed(api, f"issue {key}"), request
                    )
                case port.Comment(key):
                    return await posting.comment(self._writes.keyed(api, f"comment {key}"), request)
                case port.SetHold(number, on):
                    return await posting.set_hold(api, number, on=on)
                case port.OpenPull():
                    return await pulls.open_pull(api, request)
                case port.MergePull():
                    return await pulls.merge_pull(api, request)
                case Enqueue():
                    return await merge_queue.enqueue(api, request)
                case Dequeue():
                    return await merge_queue.dequeue(api, request)

                case port.CloseMilestone(number):
                    await milestones.close_milestone(api, number)
                case port.CloseIssue(number):
                    await posting.close_issue(api, number)
                case port.RemoveBlocker(number, blocker):
                    await posting.remove_blocker(api, number, blocker)
                case port.RerunChecks(key, commit):
                    await checks.rerun_checks(self._writes.keyed(api, f"rerun {key}"), commit)
                case _:
                    return Failed(f"the tracker does not serve {type(request).__name__}")
        return Done()
