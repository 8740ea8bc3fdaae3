"""The tools of the operator's session. They ask the daemon, and only that role's token has them."""

from pathlib import Path
from typing import Annotated, Any

import attrs
import msgspec
from msgspec import Meta, Struct

from actors.base import names
from adapters.daemon import api, client
from adapters.ports.assistant.core.launches import read_launches
from adapters.project.home import Home
from adapters.support.errors import SetupError
from adapters.ui.mcp.client import use
from adapters.views import shapes

REPORTS_LISTED = 20


@attrs.frozen
class Host:
    """An operator's session, as its token proves it to be."""

    home: Home
    slug: str
    session: str


def host_of(token: Path) -> Host | None:
    """None for the token of any other role, and for one that a later launch has replaced."""
    folder = token.resolve()
    state = folder.parent.parent
    for launched in read_launches(state).values():
        if launched.key == folder.name and launched.request.role == "operator":
            slug = names.role_of(launched.request.session).removeprefix(names.operator(""))
            home = Home(Path(launched.request.cwd).resolve(), state)
            return Host(home, slug, launched.request.session)
    return None


class Call(Struct, frozen=True, forbid_unknown_fields=True):
    """The arguments of one tool. A subclass's docstring is what the model reads of it."""

    def run(self, host: Host) -> str:
        raise NotImplementedError


class Inbox(Call, frozen=True):
    """Lists the open questions with their ids and choices, and the first lines of new reports."""

    def run(self, host: Host) -> str:
        inbox = client.call(host.home, api.ReadInbox(), shapes.Listed).inbox
        # None counts as shown: that the session has read a report is no proof that the user has.
        reports = [{"id": each.id, "summary": each.summary} for each in inbox.reports]
        listed = msgspec.structs.asdict(inbox) | {
            "reports": reports[-REPORTS_LISTED:],
            "earlier_reports": len(reports[:-REPORTS_LISTED]),
        }
        return _json(listed)


class Show(Call, frozen=True):
    """Gives one item in full, with its draft if it has one. Use it when the user asks for that."""

    item: Annotated[str, Meta(description="The id of an item, a report or a question.")]

    def run(self, host: Host) -> str:
        shown = client.call(host.home, api.Show(self.item), shapes.ShownItem)
        client.say(host.home, api.MarkSeen((shown.id,)))
        return _json(shown)


class Status(Call, frozen=True):
    """Gives each milestone's state, each ticket's stage and what it waits on, and the trains."""

    def run(self, host: Host) -> str:
        return _json(client.call(host.home, api.ReadStatus(), shapes.Status))


class PassOn(Call, frozen=True):
    """Passes on the user's answer to one question. huntaway checks that the user typed it here."""

    question: Annotated[str, Meta(description="The question's full id, such as planner-m1-2.1.")]
    words: Annotated[str, Meta(description="A whole message, line or sentence, copied exactly.")]

    def run(self, host: Host) -> str:
        return client.say(host.home, api.PassOn(host.slug, self.question, self.words))


TOOLS: dict[str, type[Call]] = {"inbox": Inbox, "show": Show, "status": Status, "pass_on": PassOn}
BOARD_TOOLS = ("items_read", "runs_read")  # with the director's selects


def input_schema(tool: type[Call]) -> dict[str, Any]:
    _, schemas = msgspec.json.schema_components([tool])
    return {key: value for key, value in schemas[tool.__name__].items() if key != "description"}


def call(name: str, arguments: dict[str, Any], token: Path) -> str:
    """Raises `SetupError` with what the model is to be told."""
    host = _require_host(name, token)
    try:
        tool = msgspec.convert(arguments, TOOLS[name])
    except msgspec.ValidationError as error:
        raise SetupError(f"the arguments do not fit {name}: {error}") from error
    return tool.run(host)


def read_board(name: str, arguments: dict[str, Any], token: Path) -> dict[str, Any]:
    """Gives the board's envelope."""
    host = _require_host(name, token)
    return use(host.home, api.Who(host.session, "session"), name, arguments)


def _require_host(name: str, token: Path) -> Host:
    if (host := host_of(token)) is None:
        raise SetupError(f"only the operator's current session has the tool {name}")
    return host


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
