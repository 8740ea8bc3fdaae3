"""`huntaway-hook`: Claude Code's hooks and status line. A session waits for it, so it is lean.

It writes the records of the core's `events` by hand, since that module is slow to import.
"""

# ruff: noqa: PTH105, PTH111, PTH123 (pathlib alone takes as long to import as Python to start)

import gc
import json
import os
import sys
import time

from adapters.ports.assistant.claude import hook_input
from adapters.ports.assistant.claude.file_names import ASKING, STATUS, STATUS_OF
from adapters.ports.assistant.core import calls, log
from adapters.support import nesting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PermissionRequest",
    "PermissionDenied",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "Notification",
    "Stop",
    "StopFailure",
    "SessionEnd",
)
TRANSCRIPT_LAG = 1.0  # seconds
INPUT_MIB = 64
ERROR_CHARACTERS = 1000

_FIELD_TYPES = {"hook_event_name": str, "prompt": str, "transcript_path": str, "tool_calls": list}


def main() -> int:
    """Never exits with 2, which would block what the session is about to do."""
    gc.freeze()  # or the exit searches all that was imported for garbage
    try:
        match sys.argv[1:]:
            case ["event", folder]:
                hook = _decoded(_read_input())
                if _settle_request(folder, hook):
                    return 0
                if _may_concern_a_hold(folder, hook):
                    _tend_hold(folder, hook)
                _explain_failure(hook)
                _note_event(folder, hook)
            case ["status", folder, repository]:
                _show_status(folder, repository, _read_input())
            case _:
                raise ValueError("only Claude Code runs this, as huntaway set it up")
    except FileNotFoundError:
        pass  # a later launch has taken this one's place
    except (OSError, ValueError) as error:
        print(f"huntaway-hook: {error}", file=sys.stderr)
        return 1
    return 0


def _read_input() -> bytes:
    given = sys.stdin.buffer.read(INPUT_MIB * 2**20 + 1)
    if len(given) > INPUT_MIB * 2**20:
        raise ValueError(f"the input is larger than the limit of {INPUT_MIB} MiB")
    return given


def _decoded(given: bytes) -> "dict[str, Any]":
    if nesting.is_too_deep(given):
        raise ValueError(f"cannot read the input: {nesting.TOO_DEEP}")
    fields = json.loads(given)
    if not isinstance(fields, dict):
        raise ValueError("the input is not a JSON object")
    for name, kind in _FIELD_TYPES.items():
        if name in fields and not isinstance(fields[name], kind):
            del fields[name]  # the event still counts, as it would with no such field
    if not all(isinstance(call, dict) for call in fields.get("tool_calls", ())):
        raise ValueError("a tool call in the input is not a JSON object")
    return fields


def _settle_request(folder: str, hook: "dict[str, Any]") -> bool:
    """Whether it has answered a prompt, so that the user need not."""
    if hook.get("hook_event_name") != "PermissionRequest":
        return False
    from pathlib import Path

    from adapters.ports.assistant.claude import unsure_removal

    if decision := unsure_removal.decision(Path(folder), hook):
        answer = {"hookEventName": "PermissionRequest", "decision": decision}
        print(json.dumps({"hookSpecificOutput": answer}))
    return decision is not None


def _may_concern_a_hold(folder: str, hook: "dict[str, Any]") -> bool:
    match hook.get("hook_event_name"):
        case "PreToolUse" | "PermissionDenied":
            return True
        case "PermissionRequest":
            log.mark(folder, ASKING)
        case "PostToolBatch":
            log.unmark(folder, ASKING)
            return any(map(hook_input.refusal_in, hook.get("tool_calls", ())))
        case "UserPromptSubmit":
            return _was_declined(folder, hook) or log.is_marked(folder, log.HELD)
        case "Notification" if hook.get("notification_type") == "idle_prompt":
            return _was_declined(folder, hook)
    return False


def _was_declined(folder: str, hook: "dict[str, Any]") -> bool:
    """A message that waited behind the prompt is read before the transcript has the answer."""
    transcript = hook.get("transcript_path", "")
    deadline = time.monotonic() + (TRANSCRIPT_LAG if log.unmark(folder, ASKING) else 0)
    while not (call := hook_input.declined_call(transcript)) and time.monotonic() < deadline:
        time.sleep(TRANSCRIPT_LAG / 20)
    return call is not None


def _tend_hold(folder: str, hook: "dict[str, Any]") -> None:
    from adapters.ports.assistant.claude import denials

    if answer := denials.answer_hook(folder, hook):
        event = {"hookEventName": hook["hook_event_name"]}
        print(json.dumps({"hookSpecificOutput": event | answer}))


def _explain_failure(hook: "dict[str, Any]") -> None:
    if hook.get("hook_event_name") != "PostToolUseFailure":
        return
    from adapters.ports.assistant.claude import shared_lock

    if shared_lock.has_stopped(hook.get("error")):
        advice = {"hookEventName": "PostToolUseFailure", "additionalContext": shared_lock.RUN_AGAIN}
        print(json.dumps({"hookSpecificOutput": advice}))


def _note_event(folder: str, hook: "dict[str, Any]") -> None:
    record = _record(hook)
    if record is None:
        return
    message = record.get("message")
    if message is not None and log.is_read(folder, message):
        print(json.dumps({"decision": "block", "reason": f"Message {message} was read before."}))
        return
    log.append(folder, json.dumps(record | {"at": log.now()}).encode())
    if message is not None:
        log.mark_read(folder, message)
    log.ring(folder)


def _record(hook: "dict[str, Any]") -> "dict[str, Any] | None":
    match hook.get("hook_event_name"):
        case "SessionStart":
            return {
                "event": "started",
                "pid": os.getppid(),
                "sid": os.getsid(os.getppid()),
                "uptime": log.uptime(),
                "inbox": os.environ.get("CLAUDE_CODE_MESSAGING_SOCKET", ""),
                "listing": f"{_config_folder()}/sessions/{os.getppid()}.json",
                "is_blank": hook.get("source") != "compact",
                "transcript": hook.get("transcript_path", ""),
            }
        case "UserPromptSubmit":
            return {"event": "prompted", **hook_input.author_of(hook.get("prompt", ""))}
        case "PermissionRequest":
            return {"event": "dialog-opened", "call": calls.name_of(hook)}
        case "PostToolUse" | "PostToolUseFailure":
            return {
                "event": "tool-ran",
                "call": calls.name_of(hook),
                "id": hook.get("tool_use_id", ""),
            }
        case "Notification" if hook.get("notification_type") == "idle_prompt":
            return {"event": "idled"}
        case "Notification" if hook.get("notification_type") == "quota_auto_resume_fired":
            return {"event": "prompted", "by": "huntaway"}
        case "Stop":
            return {"event": "stopped", "has_background_work": bool(hook.get("background_tasks"))}
        case "StopFailure":
            text = calls.as_text(hook.get("last_assistant_message", ""), ERROR_CHARACTERS)
            return {"event": "stopped", "error": str(hook.get("error", "unknown")), "text": text}
        # After these two the same process goes on with another conversation.
        case "SessionEnd" if hook.get("reason") not in ("clear", "resume"):
            return {"event": "ended"}
    return None


def _show_status(folder: str, repository: str, status: bytes) -> None:
    """Keeps the status, and hands it on to the status line that ours has displaced."""
    try:
        for name in (STATUS, STATUS_OF.format(_decoded(status).get("session_id"))):
            with open(draft := f"{folder}/.{STATUS}.{os.getpid()}", "wb") as file:
                file.write(status)
            os.replace(draft, f"{folder}/{name}")
        os.utime(f"{folder}/..")  # so that the daemon need not look into every launch's folder
    finally:
        if command := _users_status_line(repository):
            import subprocess

            subprocess.run(command, shell=True, input=status, check=False)


def _config_folder() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")


def _users_status_line(repository: str) -> str:
    """From the user's own checkout: a ticket's branch does not get to name a command."""
    project, own = f"{repository}/.claude", _config_folder()
    for path in (
        f"{project}/settings.local.json",
        f"{project}/settings.json",
        f"{own}/settings.json",
    ):
        try:
            with open(path, "rb") as file:
                return str(json.load(file)["statusLine"]["command"])
        except (OSError, ValueError, LookupError, TypeError):
            continue
    return ""
