"""Answers a session's hooks: which calls it may not make. It notes what the user's rules forbid."""

import os
import re
from pathlib import Path

import msgspec

from actors.ports.assistant import TALKING_ROLES
from adapters.ports.assistant.codex.approvals import edit_of, script_of
from adapters.ports.assistant.codex.launch import Plan
from adapters.ports.assistant.codex.server import Json
from adapters.ports.assistant.core import calls, holding
from adapters.ports.assistant.core.events import CallDenied
from adapters.ports.assistant.core.folder import Folder
from adapters.ports.assistant.core.landing_commands import lands
from adapters.ports.assistant.core.tail import read_tail
from adapters.support.decoding import decode_json

TAIL_BYTES = 256 * 1024

_HARMLESS_TOOLS = ("view_image", "update_plan")
_PATCHED = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)
# Nothing tells of a rule's refusal but Codex's words to the model. A test holds them.
_REFUSED = re.compile(
    r'^(?:Error: )?exec_command failed[^\n]*?CreateProcess \{ message: (".*") \}$', re.MULTILINE
)
_REASON = re.compile(r'Rejected\("`(.*)` rejected: (.*)"\)', re.DOTALL)

_NO_LANDING = "huntaway does the pushing and the merging, so this command was denied."
_NO_EDITS = "This session may not change any file. Say in your report what should change."
_NO_APPROVALS = "This needs an approval, which only the main agent can get. Leave it to that one."
_NO_QUESTIONS = "Nobody reads this tab. Put your questions in your report."


def answer(folder: Folder, plan: Plan, hook: Json) -> Json:
    event = hook.get("hook_event_name")
    said: Json = {}
    if event == "UserPromptSubmit":
        if folder.history().holds.open and not str(hook.get("prompt")).startswith("[huntaway "):
            said = {"additionalContext": holding.FREED}
    elif event == "PermissionRequest":
        if plan.walls and hook.get("agent_id"):  # `approvals` cannot answer for a subagent
            said = {"decision": {"behavior": "deny", "message": _NO_APPROVALS}}
    elif reason := _objection(folder, plan, hook):
        said = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    elif plan.walls:
        plan.walls.mend()
    return {"hookSpecificOutput": {"hookEventName": event, **said}} if said else {}


def _objection(folder: Folder, plan: Plan, hook: Json) -> str:
    tool, command = str(hook.get("tool_name")), calls.command_of(hook)
    script = str(given.get("command")) if isinstance(given := hook.get("tool_input"), dict) else ""
    if tool == "apply_patch":
        if not plan.changes_work:
            return _NO_EDITS
        hook = edit_of(
            [os.path.normpath(Path(plan.cwd, name)) for name in _PATCHED.findall(script)]
        )
    if "request_user_input" in tool and plan.role not in TALKING_ROLES:
        return _NO_QUESTIONS
    note_refusal(folder, plan)
    if reason := holding.objection(folder, hook, _HARMLESS_TOOLS):
        return reason
    if tool == "Bash" and lands(script):  # this beats the user's allow rules
        id_ = str(hook.get("tool_use_id"))
        folder.hold(CallDenied(id_, "denied", command, plan.cwd, _NO_LANDING, ""))
        return _NO_LANDING
    return ""


def note_refusal(folder: Folder, plan: Plan) -> None:
    """Holds the session if a rule has forbidden the call on which its transcript ends."""
    history = folder.history()
    id_, output = _last_output(history.started.transcript) if history.started else ("", "")
    refused = _REFUSED.search(output)
    found = _REASON.fullmatch(_unescaped(refused[1][1:-1])) if refused else None
    if found and id_ not in history.holds.known:
        command = calls.as_text(script_of(_unescaped(found[1])))
        text = calls.as_text(f"A rule of Codex's forbids it: {_unescaped(found[2])}")
        folder.hold(CallDenied(id_, "denied", command, plan.cwd, text, ""))


def _last_output(transcript: str) -> tuple[str, str]:
    """The id of the last call that has a result, and that result."""
    try:
        lines = read_tail(transcript, TAIL_BYTES).splitlines()
        line = next((each for each in reversed(lines) if b'_call_output"' in each), b"")
        record = decode_json(line, Json)
    except (OSError, msgspec.DecodeError):
        return "", ""
    match record.get("payload"):
        case {"call_id": str(id_), "output": str(text)}:
            return id_, text
        case {"call_id": str(id_), "output": [*parts]}:
            return id_, "\n".join(part.get("text", "") for part in parts)
    return "", ""


def _unescaped(text: str) -> str:
    """Undoes Rust's quoting of a string."""
    named = {"n": "\n", "t": "\t", "r": "\r", "0": "\0"}
    return re.sub(
        r"\\(?:u\{([0-9a-f]{1,5})\}|(.))",
        lambda found: chr(int(found[1], 16)) if found[1] else named.get(found[2], found[2]),
        text,
    )
