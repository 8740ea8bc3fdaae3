"""Who may write to the repository, and what a login that may not is told."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import quote

import msgspec

from actors.ports import issues as port
from adapters.ports.github.shared.api import Account, Api
from adapters.ports.github.shared.errors import GitHubError


class Rights(msgspec.Struct, frozen=True):
    push: bool = True  # an app's token is shown no rights


class _Record(msgspec.Struct):
    permissions: Rights = Rights()


class _Access(msgspec.Struct):
    permission: str


@asynccontextmanager
async def within_rights(api: Api, request: port.IssueRequest) -> AsyncIterator[None]:
    """GitHub says only 403 or 404, and drops a new issue's milestone and labels in silence."""
    if isinstance(request, port.PostIssue) and (request.milestone or request.priority != "none"):
        await _require_right(api)
    try:
        yield
    except GitHubError as error:
        if error.status in (403, 404):
            await _require_right(api)
        raise


async def may_write(api: Api) -> bool:
    return (await api.get(f"/repos/{api.connection.gh.repository}", _Record)).permissions.push


async def is_writer(api: Api, login: str, association: str) -> bool:
    """The association alone would not do: a member may have only read access."""
    try:
        access = await api.find(f"collaborators/{quote(login, safe='')}/permission", _Access)
    except GitHubError as error:
        if error.status != 403:
            raise
        # GitHub tells only those who may push, which the user of a fork may not.
        is_insider = association in ("OWNER", "MEMBER", "COLLABORATOR")
        return is_insider or login == (await api.get("/user", Account)).login
    return access is not None and access.permission in ("admin", "maintain", "write")


async def _require_right(api: Api) -> None:
    if not await may_write(api):
        raise GitHubError(
            f"this login may not write to {api.connection.gh.repository}",
            "ask a maintainer to do it. To hold a ticket back on your side, park it",
            code=port.READ_ONLY,
        )
