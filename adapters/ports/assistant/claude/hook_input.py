"""Prompts and tool calls as hooks and the transcript give them. Each hook runs it: keep it lean."""

# ruff: noqa: PTH123 (pathlib alone takes as long to import as Python to start)

import json
import re

from adapters.ports.assistant.core.calls import TEXT_CHARACTERS, TYPED_CHARACTERS, as_text
from adapters.ports.assistant.core.tail import read_tail

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TAIL_BYTES = 64 * 1024

# What Claude Code says to itself when a usage limit is over. Compiling a pattern costs a hook
# more than importing a module, so it waits until the plain words are found.
_CONTINUE = " Continue the task you were working"
_AUTO_RESUME = rf"(Your claude\.ai usage [^\n]{{0,80}}|You can continue now)\.{_CONTINUE}"

# No hook tells of a rule's denial, so Claude Code's words to the model have to. A test holds them.
_REFUSALS = {
    "amended": r"The user doesn't want to proceed with this tool use\..*?the user said:\n",
    "check-failed": (
        r"Auto mode could not evaluate this action"
        r"|[^\n]{0,200}?(cannot determine the safety|no safety verdict)"
    ),
    "denied": r"Permission (to use|for this) .*?denied|[^\n]* denied by your permission settings",
}


def author_of(prompt: str) -> dict[str, object]:
    """As fields of `Prompted`. The hook fires alike for the user, huntaway and other sessions."""
    if whole := re.match(r"\[huntaway ([0-9]{1,18})\] [a-z-]+( #\d+)?\n", prompt):
        return {"by": "huntaway", "message": int(whole[1])}
    if prompt.startswith("[huntaway "):
        return {"by": "huntaway"}
    # Such as <task-notification> and <cross-session-message>.
    if re.match(r"<([a-z]+(-[a-z]+)+|channel)[ >]", prompt):
        return {"by": "itself"}
    if _CONTINUE in prompt and re.match(_AUTO_RESUME, prompt):
        return {"by": "huntaway"}
    if re.search(r"\[huntaway \d+\] Run `", prompt):
        return {"by": "user"}  # our line has sent their draft, which they had not meant to say yet
    return {"by": "user", "typed": as_text(prompt, TYPED_CHARACTERS)}


def refusal_in(call: "dict[str, Any]") -> "tuple[str, str] | None":
    """The kind of refusal that a call's result reads like, and its words: the user's, if any."""
    result = call.get("tool_response")
    if not isinstance(result, str):
        return None
    result = result.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
    for kind, pattern in _REFUSALS.items():
        if found := re.match(pattern, result[: 2 * TEXT_CHARACTERS], re.DOTALL):
            return kind, as_text(result[found.end() :] if kind == "amended" else result)
    return None


def declined_call(transcript: str) -> "dict[str, Any] | None":
    """The call on whose decline the conversation ends, in a hook's form. No hook tells of it."""
    try:
        if b'"toolDenialBeforeRun"' not in read_tail(transcript, TAIL_BYTES):
            return None
        with open(transcript, "rb") as file:
            lines = file.readlines()
    except OSError:
        return None
    declines: dict[str, dict[str, Any]] = {}
    for line in reversed(lines):
        match _decoded(line):
            case {
                "toolDenialKind": "user-rejected",
                "toolDenialBeforeRun": True,
                "cwd": cwd,
                "message": {"content": [{"tool_use_id": str(id_), "content": text}]},
            }:
                # The calls that waited behind it were refused with it, so the first one counts.
                declines = {id_: {"tool_use_id": id_, "tool_response": text, "cwd": cwd}}
            case {"type": "assistant", "message": {"content": [*blocks]}} if declines:
                for block in blocks:
                    if decline := declines.get(block.get("id")):
                        return decline | {"tool_name": block["name"], "tool_input": block["input"]}
            case {"type": "assistant"} | {"type": "user", "message": {"content": str()}}:
                return None
    return None


def _decoded(line: bytes) -> object:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None  # its writer is not done
