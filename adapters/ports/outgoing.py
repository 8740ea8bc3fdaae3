"""The one way out: every request to GitHub or to chat is scrubbed here, before anything cuts it.

Each text of a request counts as prose unless its field is named below. So a new field is safe
before anybody has thought of it.
"""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from adapters.ports.git.command import Git
from adapters.ports.git.messages import RefusedError
from adapters.ports.git.private import scrubber_of
from adapters.ports.git.project import Project
from adapters.project.home import Home
from adapters.project.settings import Settings
from adapters.support.errors import SetupError

S = TypeVar("S", bound=Struct)

# Names and ids, which mean something only as they are, and what is compared but never sent.
_NO_PROSE = frozenset(
    {"key", "version", "after", "priority", "method", "verbatim", "was", "occasion"}
    | {"commit", "head", "base", "branch", "base_branch"}
    | {"place", "chat", "message", "reply_to", "data", "attachment"}
)
_NO_MARKUP = frozenset({"files", "label"})


async def scrubbed(
    request: S,
    home: Home,
    settings: Settings,
    env: Mapping[str, str],
    defuse: Callable[[str], str] = str,
) -> S:
    """Raises `SetupError` if the secrets cannot be read, as nothing may go out then."""
    if _with_prose(request, lambda _field, _text: "") == request:
        return request
    try:
        scrubber = await scrubber_of(Project(home, settings.setup.repo, Git(home.repository, env)))
    except (RefusedError, OSError) as error:
        cause = f"nothing is posted while the files of `repo.copy` cannot be read: {error}"
        raise SetupError(cause, "correct that setting, or make them readable") from error
    verbatim = getattr(request, "verbatim", ())

    def scrub(field: str, text: str) -> str:
        return scrubber(text, str if field in _NO_MARKUP else defuse, verbatim)

    return _with_prose(request, scrub)


def _with_prose(record: S, change: Callable[[str, str], str]) -> S:
    def changed(field: str, value: Any) -> Any:
        match value:
            case str():
                return change(field, value)
            case tuple():
                return tuple(changed(field, each) for each in value)
            case Struct():
                return _with_prose(value, change)
        return value

    fields = asdict(record).items()
    return replace(record, **{k: changed(k, v) for k, v in fields if k not in _NO_PROSE})
