"""What the server asks of its clients. The routine is approved, and the rest is the user's."""

import shlex
from pathlib import Path

from actors.ports.assistant import Cause
from adapters.ports.assistant.codex.launch import Plan
from adapters.ports.assistant.codex.server import Json, Server
from adapters.ports.assistant.core import calls
from adapters.ports.assistant.core.events import CallDenied, DialogOpened, ToolRan
from adapters.ports.assistant.core.folder import Folder
from adapters.ports.assistant.core.reading import COMMITTING_VERBS, GIT_VERBS, only_reads

_COMMAND = "item/commandExecution/requestApproval"
_EDIT = "item/fileChange/requestApproval"
_QUESTIONS = {
    "item/permissions/requestApproval": "a request for permissions",
    "item/tool/requestUserInput": "a question in its tab",
    "mcpServer/elicitation/request": "a prompt of an MCP server",
}
# Any of these says that a rule of the user's asks, or that the call wants more than it has.
_NOT_ROUTINE = ("reason", "additionalPermissions", "networkApprovalContext", "grantRoot")
_REFUSALS: dict[Cause, str] = {
    "declined": "The user declined it at Codex's prompt.",
    "denied": "Codex's own review of approvals refused it.",
}


class Approvals:
    def __init__(self, server: Server, folder: Folder, plan: Plan, permissions: Json) -> None:
        self._server = server
        self._folder = folder
        self._plan = plan
        self._permissions = permissions
        self._loosened: set[str] = set()  # threads whose permissions are not ours
        self._items: dict[str, Json] = {}  # commands and edits that have not ended
        self._asked: set[str] = set()  # those of them that the user was asked about
        self._dialogs: dict[object, str] = {}  # by the id of the request

    async def hear(self, news: Json, shown: str) -> None:
        """`shown` is the tab's thread. The dialog of any other would stay open once answered."""
        method, params = news["method"], news.get("params") or {}
        match method, params:
            case "thread/settings/updated", {"threadId": thread, "threadSettings": settings}:
                self._loosened.discard(thread)
                if not self._are_ours(settings):
                    self._loosened.add(thread)
            case "item/started", {"item": {"type": "commandExecution" | "fileChange"} as item}:
                self._items[item["id"]] = item
            case "item/completed", {"item": {"type": "commandExecution" | "fileChange"} as item}:
                self._end(item, is_shown=params["threadId"] == shown)
            case "serverRequest/resolved", {"requestId": request} if request in self._dialogs:
                self._record(ToolRan(self._dialogs.pop(request)))
            case _, {"itemId": id_} if method in (_COMMAND, _EDIT):
                item = self._items.get(id_, {}) | params
                if params["threadId"] == shown and self._is_routine(item):
                    await self._server.answer(news["id"], decision="accept")
                else:
                    self._asked.add(id_)
                    self._open(news["id"], calls.name_of(_as_call(item)))
            case _ if method in _QUESTIONS:
                self._open(news["id"], _QUESTIONS[method])

    def _are_ours(self, settings: Json) -> bool:
        profile = (settings.get("activePermissionProfile") or {}).get("id")
        now = {"permissions": profile, "approvalPolicy": settings.get("approvalPolicy")}
        return now == self._permissions

    def _is_routine(self, item: Json) -> bool:
        plan, command = self._plan, script_of(item.get("command") or "")
        if any(map(item.get, _NOT_ROUTINE)) or item["threadId"] in self._loosened:
            return False
        if plan.walls:  # Codex asks before `rm -rf` and the like, which stay in the sandbox
            return bool(command)
        if not self._permissions:
            return False
        if command:
            verbs = (*GIT_VERBS, *(COMMITTING_VERBS if plan.changes_work else ()))
            is_narrow = command in plan.verify or only_reads(command, verbs)
            return is_narrow and _is_in(plan.cwd, item.get("cwd") or plan.cwd)
        paths = _paths_of(item)
        return plan.changes_work and bool(paths) and all(_is_in(plan.cwd, path) for path in paths)

    def _open(self, request: object, call: str) -> None:
        self._dialogs[request] = call
        self._record(DialogOpened(call))

    def _end(self, item: Json, *, is_shown: bool) -> None:
        cause: Cause = "declined" if item["id"] in self._asked else "denied"
        self._asked.discard(item["id"])
        self._items.pop(item["id"], None)
        if item["status"] == "declined" and (is_shown or cause == "declined"):
            command, cwd = calls.command_of(_as_call(item)), item.get("cwd") or self._plan.cwd
            self._folder.hold(CallDenied(item["id"], cause, command, cwd, _REFUSALS[cause], ""))

    def _record(self, event: DialogOpened | ToolRan) -> None:
        self._folder.record(event)
        self._folder.ring()


def script_of(command: str) -> str:
    """What the model wrote, from the line by which Codex gives it to a shell."""
    try:
        words = shlex.split(command)
    except ValueError:
        return command
    match words:
        case [_, "-c" | "-lc", script]:
            return script
    return command


def edit_of(paths: list[str]) -> Json:
    """A patch as a call, by its files: a hook and the server give it in different forms."""
    return {"tool_name": "Edit", "tool_input": {"file_path": ", ".join(sorted(paths))}}


def _as_call(item: Json) -> Json:
    if command := item.get("command"):
        return {"tool_name": "Bash", "tool_input": {"command": script_of(command)}}
    return edit_of([change["path"] for change in item.get("changes", ())])


def _paths_of(item: Json) -> list[str]:
    changes = item.get("changes", ())
    moves = (change["kind"].get("move_path") for change in changes)
    return [*(change["path"] for change in changes), *filter(None, moves)]


def _is_in(folder: str, path: str) -> bool:
    place = Path(folder, path).resolve()
    return place.is_relative_to(folder) and not {".git", ".codex"} & {
        *place.relative_to(folder).parts
    }
