"""Holds a session after a denial, and lets it only read while it answers a question."""

from collections.abc import Container
from typing import Any

from adapters.ports.assistant.core import calls, log
from adapters.ports.assistant.core.events import Reran
from adapters.ports.assistant.core.folder import Folder
from adapters.ports.assistant.core.reading import only_reads

_OWN_TOOLS = "mcp__huntaway__"

FREED = "The user has spoken, so huntaway holds you no longer. When the step is done, report anew."
_ONLY_A_QUESTION = (
    "This turn is for the user's question, so huntaway lets you only read: files, git's history, "
    "and plain commands such as grep. Answer from those, and say what you could not check."
)


def objection(folder: Folder, hook: dict[str, Any], harmless: Container[str]) -> str:
    """Why the session may not make this call now. Empty if it may. `harmless` tools only read."""
    holds, tool = folder.history().holds, str(hook.get("tool_name"))
    if not folder.history().is_restricted:
        log.unmark(str(folder.path), log.HELD)
        if folder.history().is_restricted:  # a denial or a question has come meanwhile
            log.mark(str(folder.path), log.HELD)
    command, fetch = calls.command_of(hook), folder.command("message")
    is_own = tool.startswith(_OWN_TOOLS) or command in (fetch, f"{fetch} --again")
    if is_own or (tool in harmless and command not in holds.reruns):
        return ""
    if holds.open:
        return (
            "huntaway holds this session, since a call was denied: "
            f"{holds.open[0].command}\nDo not work around it. "
            "End your turn: a message will tell you how to go on."
        )
    if folder.history().may_only_read:
        return "" if tool == "Bash" and only_reads(command) else _ONLY_A_QUESTION
    if command in holds.reruns:
        folder.record(Reran(command))
    elif holds.reruns:
        return f"huntaway lets only this call run next, exactly as it was: {holds.reruns[0]}"
    return ""
