"""Keeps requests within GitHub's rate limits."""

import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

import anyio
import attrs

from adapters.ports.github.shared.errors import RateLimitError
from adapters.ports.github.shared.gh import Response

_LONGEST_BACKOFF = 15 * 60
_GRAPHQL_LIMIT = re.compile(rb'"type":\s*"RATE_LIMIT(?:ED)?"')


@attrs.frozen
class Pace:
    """Seconds."""

    between_writes: float = 1
    first_backoff: float = 60  # from a limit that names no time
    # GitHub gives up on a request after ten seconds, so by then a lost write shows or never will.
    settle: float = 12
    reserve: float = 5  # of a request's time, for the answer to get back
    exchange: float = 40  # no wait is begun that leaves less. The kernel sits out a longer one


@attrs.define
class Throttle:
    """Its times are the wall clock's, which runs on while a laptop sleeps."""

    pace: Pace = Pace()
    _resumes: float = 0
    # GraphQL has a quota of its own, which any `gh pr` or `gh issue` of the user's draws on.
    _graphql_resumes: float = 0
    _last_write: float = 0
    _refusals: int = 0

    async def wait(self, deadline: float, *, to_write: bool, graphql: bool = False) -> None:
        """Raises, and says when requests resume, if that is too close to `deadline`."""
        while (pause := self._resumes_at(graphql) - time.time()) > 0:
            if anyio.current_time() + pause + self.pace.exchange > deadline:
                raise RateLimitError(self._resumes_at(graphql))
            await anyio.sleep(pause)
        if to_write:
            since = max(time.time() - self._last_write, 0)
            await anyio.sleep(max(self.pace.between_writes - since, 0))

    def note_write(self) -> None:
        self._last_write = time.time()

    def is_refusal(self, response: Response, *, graphql: bool) -> bool:
        """Takes note of what the response says about limits."""
        pause = _named_pause(response)
        refused = _is_refusal(response, graphql=graphql, names_a_pause=pause is not None)
        # Requests that were under way together tell of one limit, and lengthen it no further.
        if time.time() >= self._resumes_at(graphql):
            if refused and pause is None:
                pause = min(self.pace.first_backoff * 2**self._refusals, _LONGEST_BACKOFF)
            self._refusals = self._refusals + 1 if refused else 0
        if pause is not None:
            resumes = time.time() + max(pause, 1)
            if graphql and response.status == 200 and "retry-after" not in response.headers:
                self._graphql_resumes = max(self._graphql_resumes, resumes)
            else:
                self._resumes = max(self._resumes, resumes)
        return refused

    def _resumes_at(self, graphql: bool) -> float:
        return max(self._resumes, self._graphql_resumes) if graphql else self._resumes


def _is_refusal(response: Response, *, graphql: bool, names_a_pause: bool) -> bool:
    match response.status:
        case 200:
            return graphql and _GRAPHQL_LIMIT.search(response.body) is not None
        case 403:
            return names_a_pause or b"rate limit" in response.body.lower()
        case 422:
            return b"submitted too quickly" in response.body
    return response.status == 429


def _named_pause(response: Response) -> float | None:
    headers = response.headers
    with suppress(KeyError, ValueError):
        return int(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0":
        with suppress(KeyError, ValueError):
            # By the server's clock, since ours may differ.
            now = parsedate_to_datetime(headers["date"]).timestamp()
            return int(headers["x-ratelimit-reset"]) - now
    return None
