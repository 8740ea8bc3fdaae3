"""Notes a session's denials, and holds it after one or while it answers a question.

A hook loads this only when it must.
"""

import re
from pathlib import Path
from typing import Any

from actors.ports.assistant import Cause
from adapters.ports.assistant.claude import hook_input
from adapters.ports.assistant.claude.reading import only_reads
from adapters.ports.assistant.core import log
from adapters.ports.assistant.core.events import CallDenied, Prompted, Reran
from adapters.ports.assistant.core.folder import Folder

_OWN_TOOLS = "mcp__huntaway__"
_HARMLESS_TOOLS = ("Read", "Grep", "Glob", "ToolSearch")
_NO_VERDICT = re.compile(
    r"classifier unavailable|no safety verdict|auto mode could not evaluate", re.IGNORECASE
)

_FREED = "The user has spoken, so huntaway holds you no longer. When the step is done, report anew."
_ONLY_A_QUESTION = (
    "This turn is for the user's question, so huntaway lets you only read: files, git's history, "
    "and plain commands such as grep. Answer from those, and say what you could not check."
)


def answer_hook(token: str, hook: dict[str, Any]) -> dict[str, str] | None:
    """Gives the hook's answer to Claude Code, if it has one."""
    folder = Folder(Path(token))
    match hook["hook_event_name"]:
        case "PreToolUse":
            if reason := _objection(folder, hook):
                return {"permissionDecision": "deny", "permissionDecisionReason": reason}
        case "PermissionDenied":
            _note_check(folder, hook)
        case "PostToolBatch":
            _note_results(folder, hook)
        case _:
            note_decline(folder, hook.get("transcript_path", ""))
            if folder.history().holds.open and hook_input.author_of(hook.get("prompt", "")).get(
                "typed"
            ):
                return {"additionalContext": _FREED}
    return None


def note_decline(folder: Folder, transcript: str) -> None:
    call = hook_input.declined_call(transcript)
    if call and call["tool_use_id"] not in folder.history().holds.known:
        _note(folder, call, "declined", hook_input.as_text(call["tool_response"]))


def _note_check(folder: Folder, hook: dict[str, Any]) -> None:
    """Auto mode's check has said no, or could say nothing."""
    reason = hook_input.as_text(hook.get("reason", ""))
    _note(folder, hook, "check-failed" if _NO_VERDICT.match(reason) else "denied", reason)


def _note_results(folder: Folder, hook: dict[str, Any]) -> None:
    ran = folder.history().ran
    for call in hook.get("tool_calls", ()):
        # What a command printed may read like a refusal too.
        match None if call.get("tool_use_id") in ran else hook_input.refusal_in(call):
            case "amended", words:  # declined with a word on how to go on, so nothing is open
                folder.record(Prompted("user", typed=words))
            case kind, text:
                cause: Cause = "check-failed" if kind == "check-failed" else "denied"
                _note(folder, hook | call, cause, text)
    folder.ring()


def _objection(folder: Folder, hook: dict[str, Any]) -> str:
    """Why the session may not make this call now. Empty if it may."""
    holds, tool = folder.history().holds, str(hook.get("tool_name"))
    if not folder.history().is_restricted:
        log.unmark(str(folder.path), log.HELD)
        if folder.history().is_restricted:  # a denial or a question has come meanwhile
            log.mark(str(folder.path), log.HELD)
    command, fetch = hook_input.command_of(hook), folder.command("message")
    is_own = tool.startswith(_OWN_TOOLS) or command in (fetch, f"{fetch} --again")
    if is_own or (tool in _HARMLESS_TOOLS and command not in holds.reruns):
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


def _note(folder: Folder, call: dict[str, Any], cause: Cause, text: str) -> None:
    given = call.get("tool_input")
    purpose = given.get("description", "") if isinstance(given, dict) else ""
    command, cwd = hook_input.command_of(call), hook_input.as_text(call.get("cwd", ""))
    id_ = str(call.get("tool_use_id"))
    folder.hold(CallDenied(id_, cause, command, cwd, text, hook_input.as_text(purpose)))
