"""One HTTP exchange, by way of `gh api`, which knows the user's login, host and proxy."""

import os
import re
from collections.abc import Mapping, Sequence

import attrs
import msgspec

from actors.base.output import as_output
from adapters.ports.github.shared.errors import GitHubError
from adapters.support import process
from adapters.support.decoding import decode_json
from adapters.support.errors import SetupError

LOG_IN = "run `gh auth login`"
GRAPHQL = "/graphql"

_REPOSITORY = re.compile(
    r"(?:(?P<host>\w[\w.-]*)/)?(?P<owner>\w[\w-]*)/(?P<name>(?!\.\.?$)[\w.-]+)", re.ASCII
)
_STATUS_LINE = re.compile(r"HTTP/\S+ (\d{3})")
_NEVER_SENT = re.compile(r"\bdial (?:tcp|unix)|error connecting to|x509:")
NO_LOGIN = 4  # gh's exit code
# These make gh colour or annotate what it prints.
_DECORATIONS = frozenset({"CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_DEBUG", "DEBUG"})


@attrs.frozen
class Repository:
    host: str | None
    owner: str
    name: str

    @classmethod
    def parse(cls, text: str) -> "Repository":
        if parts := _REPOSITORY.fullmatch(text):
            return cls(**parts.groupdict())
        raise GitHubError(
            f"{text!r} names no GitHub repository", "write OWNER/NAME or HOST/OWNER/NAME"
        )

    def __str__(self) -> str:
        return f"{self.owner}/{self.name}"


@attrs.frozen
class Response:
    status: int
    headers: Mapping[str, str]  # with names in lower case
    body: bytes


@attrs.frozen
class Gh:
    repository: Repository
    program: str = "gh"
    env: Mapping[str, str] | None = None

    async def send(
        self,
        method: str,
        path: str,
        *,
        seconds: float,
        body: object = None,
        etag: str = "",
        pass_fds: Sequence[int] = (),
    ) -> Response:
        """Raises only if no whole response came.

        `path` follows the repository's own, unless it starts with a slash.
        """
        target = path[1:] if path.startswith("/") else f"repos/{self.repository}/{path}"
        command = [self.program, "api", "--include", f"--method={method}"]
        if self.repository.host:
            command.append(f"--hostname={self.repository.host}")
        if etag:
            command.append(f"--header=If-None-Match: {etag}")
        if body is not None:
            command.append("--input=-")
        env = os.environ if self.env is None else self.env
        try:
            ran = await process.run(
                [*command, target],
                seconds=seconds,
                env=undecorated(env),
                stdin=b"" if body is None else msgspec.json.encode(body),
                pass_fds=pass_fds,
            )
        except SetupError as error:
            fix = "install gh, or name it as `tools.gh` in huntaway.toml"
            raise GitHubError(error.cause, fix) from error
        return _response(ran)


def undecorated(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name not in _DECORATIONS}


def _has_errors(body: bytes) -> bool:
    try:
        return "errors" in decode_json(body, dict)
    except msgspec.DecodeError:
        return False


def _response(ran: process.Ran) -> Response:
    head, _, body = ran.stdout.partition(b"\r\n\r\n")
    first, _, rest = process.as_text(head).partition("\n")
    status = int(line[1]) if (line := _STATUS_LINE.match(first)) else 0
    # gh fails on any status from 300 up, and on a success if it broke off or has GraphQL errors.
    if status >= 300 or (status and (ran.code == 0 or _has_errors(body))):
        fields = (line.partition(":") for line in rest.splitlines())
        return Response(status, {name.lower(): value.strip() for name, _, value in fields}, body)
    if ran.code == NO_LOGIN:
        raise GitHubError("gh is not logged in", LOG_IN)
    raise GitHubError(
        f"gh got no answer from GitHub: {as_output(ran.complaint[:500])}",
        "check the network, and `gh auth status`",
        transient=True,
        in_doubt=not _NEVER_SENT.search(ran.complaint),
    )
