"""A tool call as the hooks of any kind give it, in words. Each hook runs this: keep it lean."""

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME_CHARACTERS = 300
TEXT_CHARACTERS = 20_000
TYPED_CHARACTERS = 100_000


def name_of(call: "dict[str, Any]") -> str:
    """Names a tool call in the same words before its dialog and after its run."""
    match call.get("tool_input"):
        case (
            {"command": subject}
            | {"file_path": subject}
            | {"url": subject}
            | {"questions": [{"question": subject}, *_]}
        ):
            return as_text(f"{call.get('tool_name')}: {subject}", NAME_CHARACTERS)
    return as_text(call.get("tool_name"), NAME_CHARACTERS)


def command_of(call: "dict[str, Any]") -> str:
    """A shell command exactly as it would run, or else the tool with its whole input."""
    match call.get("tool_name"), call.get("tool_input"):
        case "Bash", {"command": command}:
            whole = str(command)
        case tool, given:
            whole = f"{tool}: {json.dumps(given, ensure_ascii=False, sort_keys=True)}"
    if len(whole) <= TEXT_CHARACTERS:
        return as_text(whole)
    import hashlib

    # Calls are compared by this text, so what is cut off must still count.
    digest = hashlib.sha256(whole.encode(errors="surrogatepass")).hexdigest()
    return f"{as_text(whole)} (SHA-256 of the whole: {digest})"


def as_text(value: object, limit: int = TEXT_CHARACTERS) -> str:
    text = str(value)
    return (text if len(text) <= limit else f"{text[:limit]}…").encode(errors="replace").decode()
