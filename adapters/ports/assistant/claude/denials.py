"""Notes a session's denials, and answers the hooks of a hold. A hook loads it only when it must."""

import re
from pathlib import Path
from typing import Any

from actors.ports.assistant import Cause
from adapters.ports.assistant.claude import base_ref, hook_input
from adapters.ports.assistant.claude.file_names import BASE
from adapters.ports.assistant.core import calls, holding
from adapters.ports.assistant.core.events import CallDenied, Prompted
from adapters.ports.assistant.core.folder import Folder
from adapters.ports.assistant.core.landing_commands import lands

_HARMLESS_TOOLS = ("Read", "Grep", "Glob", "ToolSearch")
_NO_VERDICT = re.compile(
    r"classifier unavailable|no safety verdict|auto mode could not evaluate", re.IGNORECASE
)


def answer_hook(token: str, hook: dict[str, Any]) -> dict[str, str] | None:
    """Gives the hook's answer to Claude Code, if it has one."""
    folder = Folder(Path(token))
    match hook["hook_event_name"]:
        case "PreToolUse":
            reason = holding.objection(folder, hook, _HARMLESS_TOOLS) or _deny_command(folder, hook)
            if reason:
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
                return {"additionalContext": holding.FREED}
    return None


def note_decline(folder: Folder, transcript: str) -> None:
    call = hook_input.declined_call(transcript)
    if call and call["tool_use_id"] not in folder.history().holds.known:
        _note(folder, call, "declined", calls.as_text(call["tool_response"]))


def _note_check(folder: Folder, hook: dict[str, Any]) -> None:
    """Auto mode's check has said no, or could say nothing."""
    reason = calls.as_text(hook.get("reason", ""))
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


def _deny_command(folder: Folder, hook: dict[str, Any]) -> str:
    """What no rule can deny. As after a rule's denial, the session is then held."""
    match hook.get("tool_input"):
        case {"command": str(command)}:
            base = folder.path / BASE
        case _:
            return ""
    if lands(command):
        reason = "huntaway does all pushing and merging, so this command is denied."
    elif base.is_symlink() and not base_ref.unpack(file := base.readlink()):
        reason = (
            f"The base branch is gone or locked ({file}), and the sandbox would leave a broken "
            "one in its place. No command can run until the user has brought it back."
        )
    else:
        return ""
    _note(folder, hook, "denied", reason)
    return reason


def _note(folder: Folder, call: dict[str, Any], cause: Cause, text: str) -> None:
    given = call.get("tool_input")
    purpose = given.get("description", "") if isinstance(given, dict) else ""
    command, cwd = calls.command_of(call), calls.as_text(call.get("cwd", ""))
    id_ = str(call.get("tool_use_id"))
    folder.hold(CallDenied(id_, cause, command, cwd, text, calls.as_text(purpose)))
