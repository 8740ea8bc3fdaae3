"""What a login may not do in somebody else's repository, known before it is tried."""

import msgspec

from actors.ports import issues as port
from adapters.ports.github.shared.api import Api
from adapters.ports.github.shared.errors import GitHubError


class Rights(msgspec.Struct, frozen=True):
    push: bool = True  # an app's token is shown no rights
    triage: bool = False


class _Record(msgspec.Struct):
    permissions: Rights = Rights()


async def read_rights(api: Api) -> Rights:
    return (await api.get(f"/repos/{api.connection.gh.repository}", _Record)).permissions


async def require_right(api: Api, request: port.IssueRequest) -> None:
    """GitHub refuses most of these, but drops a new issue's milestone and labels in silence."""
    match request:
        case port.Comment() | port.PostIssue(milestone=0, priority="none"):
            return
    rights = await read_rights(api)
    is_triage = isinstance(request, port.CloseIssue | port.SetHold | port.SetPriority)
    if not (rights.push or (rights.triage and is_triage)):
        raise GitHubError(
            f"this login may not write to {api.connection.gh.repository}",
            "ask a maintainer to do it. To hold a ticket back on your side, park it",
            code=port.READ_ONLY,
        )
