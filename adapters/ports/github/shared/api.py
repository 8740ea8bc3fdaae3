"""GitHub's REST API for the span of one request: typed reads, pages, ETags and writes."""

import re
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlencode

import anyio
import attrs
import msgspec

from adapters.ports.github.shared.errors import NOT_FOUND, GitHubError
from adapters.ports.github.shared.gh import GRAPHQL, LOG_IN, Gh, Response
from adapters.ports.github.shared.throttle import Throttle
from adapters.support.decoding import decode_json

T = TypeVar("T")
U = TypeVar("U")

PAGE_SIZE = 100
MAX_PAGES = 100
MAX_CACHED = 2000
MAX_CONCURRENT = 6

# Only the query is taken, so a link cannot lead to another host.
_NEXT = re.compile(r'<[^<>?]*\?([^<>]*)>;\s*rel="next"')
_FIXES = {
    307: "the repository was renamed or moved: put its new name in repo.github",
    401: LOG_IN,
    403: "see with `gh auth status` that the login may do this",
    404: "check the repository's name, and that gh's login can see it",
}


class Account(msgspec.Struct):
    login: str


@attrs.define
class Connection:
    """What lasts from one request to the next."""

    gh: Gh
    throttle: Throttle = attrs.Factory(Throttle)
    cache: dict[str, Response] = attrs.Factory(dict)  # least recently used first
    slots: anyio.Semaphore = attrs.Factory(lambda: anyio.Semaphore(MAX_CONCURRENT))
    has_dependencies: bool = True


@attrs.define
class Api:
    connection: Connection
    deadline: float  # on anyio's clock
    may_have_written: bool = False
    write_lock: tuple[int, ...] = ()  # the descriptor that a writing gh inherits

    @classmethod
    def apart(cls, gh: Gh, seconds: float) -> "Api":
        """For a command's own reads, which share no cache or throttle with the daemon's."""
        return cls(Connection(gh), anyio.current_time() + seconds)

    async def get(self, path: str, kind: type[T]) -> T:
        return convert(_json(await self._read(path)), kind)

    async def find(self, path: str, kind: type[T]) -> T | None:
        try:
            return await self.get(path, kind)
        except GitHubError as error:
            if error.code != NOT_FOUND:
                raise
            return None

    async def get_all(
        self,
        path: str,
        kind: type[T],
        *,
        under: str = "",
        until: Callable[[list[T]], bool] | None = None,
        **query: str | int,
    ) -> list[T]:
        """The items of every page, or of as many as satisfy `until`."""
        items: list[T] = []
        page = f"{path}?{urlencode({**query, 'per_page': PAGE_SIZE})}"
        for _ in range(MAX_PAGES):
            response = await self._read(page)
            body = _json(response)
            entries = convert(convert(body, dict).get(under) if under else body, list)
            items += (convert(entry, kind) for entry in entries)
            link = _NEXT.search(response.headers.get("link", ""))
            if not link and len(entries) == PAGE_SIZE:
                # A full last page keeps its ETag when another comes to follow it.
                self.connection.cache.pop(page, None)
            if not link or (until and until(items)):
                return items
            page = f"{path}?{link[1]}"
        raise GitHubError(f"{path} on GitHub is longer than the limit of {MAX_PAGES} pages")

    async def write(self, method: str, path: str, kind: type[T], body: object = None) -> T:
        return convert(_json(await self._exchange(method, path, body=body)), kind)

    async def graphql(self, query: str, variables: object, kind: type[T], *, is_write: bool) -> T:
        body = {"query": query, "variables": variables}
        response = await self._exchange("POST", GRAPHQL, body=body, only_reads=not is_write)
        return convert(_json(response), kind)

    async def _read(self, path: str) -> Response:
        cache = self.connection.cache
        known = cache.get(path)
        async with self.connection.slots:
            fresh = await self._exchange("GET", path, etag=known.headers["etag"] if known else "")
        response = known if known and fresh.status == 304 else fresh
        cache.pop(path, None)
        if "etag" in response.headers:
            cache[path] = response
        if len(cache) > MAX_CACHED:
            del cache[next(iter(cache))]
        return response

    async def _exchange(
        self,
        method: str,
        path: str,
        *,
        body: object = None,
        etag: str = "",
        only_reads: bool = False,
    ) -> Response:
        gh, throttle = self.connection.gh, self.connection.throttle
        is_write, is_graphql = method != "GET" and not only_reads, path == GRAPHQL
        while True:
            await throttle.wait(self.deadline, to_write=is_write, graphql=is_graphql)
            had_written, seconds = self.may_have_written, self.deadline - anyio.current_time()
            self.may_have_written |= is_write
            try:
                response = await gh.send(
                    method, path, seconds=seconds, body=body, etag=etag, pass_fds=self.write_lock
                )
                if not throttle.is_refusal(response, graphql=is_graphql):
                    return _accepted(response, f"{method} {gh.repository}/{path.partition('?')[0]}")
                self.may_have_written = had_written
            except GitHubError as error:
                if not error.in_doubt:
                    self.may_have_written = had_written
                raise
            finally:
                if is_write:
                    throttle.note_write()


async def gather(read: Callable[[T], Awaitable[U]], items: Iterable[T]) -> list[U]:
    """Reads side by side, and raises the first error as it is."""
    results: dict[int, U] = {}

    async def keep(place: int, item: T) -> None:
        results[place] = await read(item)

    try:
        async with anyio.create_task_group() as readers:
            for place, item in enumerate(items):
                readers.start_soon(keep, place, item)
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [results[place] for place in sorted(results)]


def _accepted(response: Response, what: str) -> Response:
    status = response.status
    if status < 300 or status == 304:
        return response
    raise GitHubError(
        f"GitHub answered {status} to {what}: {_reason(response)}",
        _FIXES.get(status, ""),
        status=status,
        code=NOT_FOUND if status in (404, 410) else "",
        transient=status >= 500,
        in_doubt=status >= 500,
    )


def _reason(response: Response) -> str:
    with suppress(msgspec.DecodeError):
        match decode_json(response.body):
            case {"message": message, "errors": [*errors]}:
                return f"{message}: {'; '.join(map(_detail, errors))}"
            case {"message": message}:
                return str(message)
    return "it gave no reason"


def _detail(error: object) -> str:
    match error:
        case {"message": message}:
            return str(message)
        case {"field": field, "code": code}:
            return f"{field}: {code}"
    return str(error)


def _json(response: Response) -> Any:
    try:
        return decode_json(response.body.strip() or b"{}")
    except msgspec.DecodeError as error:
        raise GitHubError(f"GitHub's answer is not JSON: {error}", transient=True) from error


def convert(value: object, kind: type[T]) -> T:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise GitHubError(f"GitHub's answer has an unknown shape: {error}") from error
