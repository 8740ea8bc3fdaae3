"""GitHub's GraphQL API, for what REST lacks, such as the merge queue and a pull request's links."""

from typing import Any, TypeVar

import msgspec

from adapters.ports.github.shared.api import Api, convert
from adapters.ports.github.shared.errors import NOT_FOUND, GitHubError

T = TypeVar("T")


class Node(msgspec.Struct, rename="camel"):
    pass


class _Error(Node):
    message: str
    type: str = ""


class _Answer(Node):
    data: dict[str, Any] | None = None
    errors: tuple[_Error, ...] = ()


async def read_repository(api: Api, query: str, kind: type[T], **variables: object) -> T:
    """The query takes `$owner` and `$name` too, and asks for fields of `repository`."""
    repository = api.connection.gh.repository
    variables |= {"owner": repository.owner, "name": repository.name}
    data = _data(await api.graphql(query, variables, _Answer, is_write=False))
    return convert(data.get("repository"), kind)


async def mutate(api: Api, mutation: str, **variables: object) -> None:
    had_written = api.may_have_written
    answer = await api.graphql(mutation, variables, _Answer, is_write=True)
    if answer.errors and all(error.type for error in answer.errors):
        api.may_have_written = had_written  # a refusal. GitHub's own faults have no type
    _data(answer)


def _data(answer: _Answer) -> dict[str, Any]:
    """Errors come with the status 200."""
    if not answer.errors:
        return answer.data or {}
    kind, reasons = answer.errors[0].type, "; ".join(each.message for each in answer.errors)
    code = NOT_FOUND if kind == "NOT_FOUND" else ""
    raise GitHubError(f"GitHub answered: {reasons}", code=code, transient=not kind)
