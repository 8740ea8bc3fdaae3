"""How a command reaches the board and the desk, and as whom."""

import os
import re
import uuid
from collections.abc import Iterator
from typing import TypeVar

import click
import msgspec

from actors.assignments.rows import USER, Speaker
from actors.board.limits import MAX_PAGE
from adapters.daemon import api, control, staying_down
from adapters.daemon.board_tools.envelope import Json
from adapters.project.home import SESSION_VARIABLE
from adapters.support.errors import SetupError
from adapters.ui.cli.arguments import here, ticket_in
from adapters.ui.mcp import client
from runtime import Message
from runtime.codec import decode, encode

M = TypeVar("M", bound=Message)

_OF_THE_BOARD = re.compile(r"#[0-9]+|[0-9a-f]{8}[0-9a-f-]*", re.IGNORECASE)
_SHORT_ID_DIGITS = 8
_UUID = re.compile(r"\b([0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b")

# The wire's own fixes speak of tools.
_FIXES = {
    "ambiguous_id": "give more of its digits",
    "config_invalid": "correct huntaway.toml",
    "dependency_unmet": "advance those first",
    "gate_blocked": "`huntaway task show` gives the guidance, and `huntaway task note` writes one",
    "internal": "look with `huntaway task list` before you repeat it",
    "not_claim_holder": "wait for its holder, or end the claim with `huntaway task release`",
    "not_found": "`huntaway task list --all` names every task",
    "resource_unavailable": "wait, or see `huntaway task lease`",
}


def task_name(text: str) -> str:
    """A short number is a ticket's, as in every other command."""
    is_long_number = len(text) >= _SHORT_ID_DIGITS and text.isdecimal()
    return text if is_long_number or (number := ticket_in(text)) is None else f"#{number}"


task_argument = click.argument("name", metavar="TASK", type=task_name)


def is_for_the_desk(name: str) -> bool:
    return not _OF_THE_BOARD.fullmatch(name)


def short(text: str) -> str:
    return _UUID.sub(r"\1", text)


def who() -> api.Who:
    session = os.environ.get(SESSION_VARIABLE)
    return api.Who(session, "session") if session else api.USER


def speaker(duty: str = "") -> Speaker:
    if session := os.environ.get(SESSION_VARIABLE):
        return Speaker(session, "session")
    return Speaker(f"duty:{duty}", "duty") if duty else USER


def new_key() -> str:
    return str(uuid.uuid4())


def read(tool: str, select: str, **arguments: object) -> Json:
    return _use(tool, {"select": select, **_given(arguments)})


def in_full(name: str) -> str:
    """The desk takes no short ids."""
    return name if is_for_the_desk(name) else read("items_read", "get", itemId=name)["id"]


def read_all(tool: str, select: str, **arguments: object) -> Iterator[Json]:
    cursor = None
    while True:
        data = read(tool, select, limit=MAX_PAGE, cursor=cursor, **arguments)
        yield from data["items"]
        if not (cursor := data["page"].get("next")):
            return


def write(tool: str, op: str, **arguments: object) -> Json:
    data = _use(tool, {"op": op, "args": _given(arguments), "atomic": True})
    return {key: value for key, value in data["results"][0].items() if key != "ok"}


def ask_desk(message: Message, kind: type[M]) -> M:
    try:
        request = api.AskDesk(msgspec.Raw(encode(message)))
    except UnicodeEncodeError:
        raise SetupError("an argument is not UTF-8", "give it as UTF-8 text") from None
    reply = control.call(here(), request, api.FromDesk, may_start=who().may_start)
    decoded: M = decode(bytes(reply.message), kind)
    return decoded


def _given(arguments: dict[str, object]) -> Json:
    return {name: value for name, value in arguments.items() if value is not None}


def _use(tool: str, arguments: Json) -> Json:
    envelope = client.use(here(), who(), tool, arguments)
    if error := envelope.get("error"):
        if error["code"] == "unavailable":
            staying_down.refuse_if_marked(here())  # for its exit code
        raise _in_words(error, tool)
    data: Json = envelope["data"]
    return data


def _in_words(error: Json, tool: str) -> SetupError:
    code, detail = error["code"], error.get("detail", {})
    if code == "invalid_transition" and (allowed := detail.get("allowed")):
        fix = f"give one of {', '.join(allowed)}"
    elif code == "not_found" and tool == "runs_write":
        fix = "`huntaway task runs` names every run that is not closed"
    else:
        fix = error.get("fix", "") if code == "unavailable" else _FIXES.get(code, "")
    # Two ids that begin alike differ only in full.
    cause = ", ".join((short(error["message"]), *detail.get("candidates", ())))
    return SetupError(cause.removeprefix("/"), fix)
