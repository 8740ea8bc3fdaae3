"""What the issues and the forge share: one connection, one rate limit and one writer at a time."""

from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar

import anyio

from actors.ports.request import Request
from adapters.ports.github.shared.api import Api, Connection
from adapters.ports.github.shared.errors import GitHubError
from adapters.ports.github.shared.gh import Gh, Repository
from adapters.ports.github.shared.throttle import Pace, Throttle
from adapters.ports.github.shared.writes import Writes
from adapters.project.home import Home
from adapters.project.settings import Settings
from adapters.support.errors import SetupError
from runtime import SECOND, Failed, Message, Unknown

R = TypeVar("R", bound=Request)


class GitHubClient:
    def __init__(
        self,
        home: Home,
        settings: Callable[[], Settings],
        env: Mapping[str, str] | None = None,
        pace: Pace | None = None,
    ) -> None:
        self.settings = settings
        self.writes = Writes(home)
        self._env = env
        self._throttle = Throttle(pace or Pace())
        self._connection: Connection | None = None

    async def serve(self, request: R, handle: Callable[[Api, R], Awaitable[Message]]) -> Message:
        """Within the request's time limit. A fault is `Unknown` if a write may have got through."""
        seconds = request.limit / SECOND - self._throttle.pace.reserve
        try:
            api = Api(self._connect(), anyio.current_time() + seconds)
        except SetupError as error:
            return Failed(str(error))
        try:
            with anyio.fail_after(seconds):
                return await handle(api, request)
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

    def _connect(self) -> Connection:
        setup = self.settings().setup
        if not setup.repo.github:
            fix = 'set `github = "OWNER/NAME"` under [repo] in huntaway.toml'
            raise SetupError("no GitHub repository is configured", fix)
        gh = Gh(Repository.parse(setup.repo.github), setup.tools.gh, self._env)
        if self._connection is None or self._connection.gh != gh:
            self._connection = Connection(gh, self._throttle)
        return self._connection
