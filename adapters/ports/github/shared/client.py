"""What the issues and the forge share: one connection, one rate limit and one writer at a time."""

import math
import os
import time
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import TypeVar

import anyio

from actors.ports.issues import IssueRequest, PostMilestone
from actors.ports.request import Request
from adapters.ports.github.shared.api import Api, Connection
from adapters.ports.github.shared.errors import GitHubError, RateLimitError
from adapters.ports.github.shared.gh import Gh, Repository
from adapters.ports.github.shared.polls import Poll, Polls
from adapters.ports.github.shared.throttle import Pace, Throttle
from adapters.ports.github.shared.writes import Writes
from adapters.ports.outgoing import scrubbed
from adapters.project.home import Home
from adapters.project.privacy.defusing import defused, mentioning_nobody
from adapters.project.settings import Settings
from adapters.support.errors import SetupError
from runtime import SECOND, Failed, Message, Postponed, Unknown

R = TypeVar("R", bound=Request)


class GitHubClient:
    def __init__(
        self,
        home: Home,
        settings: Callable[[], Settings],
        env: Mapping[str, str] | None = None,
        pace: Pace | None = None,
    ) -> None:
        self.home = home
        self.settings = settings
        self.writes = Writes(home)
        self.polls = Polls()
        self._env = env
        self._throttle = Throttle(pace or Pace())
        self._connection: Connection | None = None

    def quicken(self) -> None:
        self.polls.quicken()

    async def serve(self, request: R, handle: Callable[[Api, R], Awaitable[Message]]) -> Message:
        """Within the request's time limit. A fault is `Unknown` if a write may have got through."""
        seconds = request.limit / SECOND - self._throttle.pace.reserve
        try:
            api = Api(self._connect(), anyio.current_time() + seconds)
        except SetupError as error:
            return Failed(str(error))
        try:
            with anyio.fail_after(seconds):
                request = await self._public(request)
                return await self._answer(api, request, partial(handle, api, request))
        except RateLimitError as error:
            lasts = math.ceil((error.resumes - time.time()) * SECOND)
            return Postponed(str(error), lasts, in_doubt=api.may_have_written)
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

    async def _answer(
        self, api: Api, request: Request, handle: Callable[[], Awaitable[Message]]
    ) -> Message:
        if isinstance(request, Poll) and request.is_poll:
            every = self.settings().config.waits.poll / SECOND
            return await self.polls.answer(api, request, every, handle)
        try:
            return await handle()
        finally:
            self.polls.forget(getattr(request, "number", 0))
            if api.may_have_written:
                self.polls.quicken()

    async def _public(self, request: R) -> R:
        env = os.environ if self._env is None else self._env
        return await scrubbed(request, self.home, self.settings(), env, _defusing(request))

    def _connect(self) -> Connection:
        setup = self.settings().setup
        if not setup.repo.github:
            fix = 'set `github = "OWNER/NAME"` under [repo] in huntaway.toml'
            raise SetupError("no GitHub repository is configured", fix)
        gh = Gh(Repository.parse(setup.repo.github), setup.tools.gh, self._env)
        if self._connection is None or self._connection.gh != gh:
            self._connection = Connection(gh, self._throttle)
            self.polls = Polls(self.polls.clock)
        return self._connection


def _defusing(request: Request) -> Callable[[str], str]:
    """A milestone notifies nobody, and nothing that an issue says closes another."""
    if isinstance(request, PostMilestone):
        return str
    return mentioning_nobody if isinstance(request, IssueRequest) else defused
