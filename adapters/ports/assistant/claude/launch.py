"""The flags that bind Claude Code to huntaway, and the files that they name."""

import shlex
import uuid
from collections.abc import Sequence
from pathlib import Path

from actors.ports.assistant import Prepare
from adapters.ports.assistant.claude.file_names import SERVERS, SETTINGS, STANDING
from adapters.ports.assistant.claude.hook import EVENTS
from adapters.ports.assistant.claude.permissions import command_rules, mode, permissions
from adapters.ports.assistant.core import log
from adapters.ports.assistant.core.folder import Folder, console_script
from adapters.ports.assistant.core.mailbox import SERVER, TOOL
from adapters.ports.git.port_offsets import port_variables
from adapters.project.home import SESSION_VARIABLE, Home
from adapters.support.durable import save_json, write_atomically


def arguments(session: str, folder: Path, resumes: str = "") -> tuple[str, ...]:
    """They are typed into a shell, which cuts a long line short. So all else is in files.

    `resumes` is the id of a conversation to go on with. It remembers none of the other flags.
    """
    conversation = ("--resume", resumes) if resumes else ("--session-id", str(uuid.uuid4()))
    return (
        *("-n", session),
        *conversation,
        *("--mcp-config", str(folder / SERVERS)),  # takes many values, so it is not the last
        *("--settings", str(folder / SETTINGS)),
        *("--append-system-prompt-file", str(folder / STANDING)),
    )


def configure(
    folder: Folder, request: Prepare, standing: str, verify: Sequence[str], home: Home
) -> None:
    repository = home.repository
    own = [f"mcp__{SERVER}__{TOOL}", *command_rules(folder.command("message"))]
    hooks = dict.fromkeys(EVENTS, _hook("event", folder.path)) | {"PreToolUse": _gate(folder)}
    settings = {
        "permissions": permissions(request.role, Path(request.cwd), verify, own) | mode(repository),
        "hooks": {event: [{"hooks": [hook]}] for event, hook in hooks.items()},
        "env": {SESSION_VARIABLE: request.session} | port_variables(home, repository / request.cwd),
        "statusLine": _hook("status", folder.path, repository),
    }
    server = {
        "command": console_script("huntaway"),
        "args": ["session-tools", "--session", str(folder.path)],
        "alwaysLoad": True,  # or else the tool hides behind a search
    }
    save_json(folder.path / SETTINGS, settings)
    save_json(folder.path / SERVERS, {"mcpServers": {SERVER: server}})
    write_atomically(folder.path / STANDING, standing.encode())


def _gate(folder: Folder) -> dict[str, str]:
    """Every call waits for it, so Python starts only for a session that may be held."""
    hook, held = _hook("event", folder.path), shlex.quote(str(folder.path / log.HELD))
    return hook | {"command": f"test -e {held} && {hook['command']}; cat >/dev/null"}


def _hook(*args: str | Path) -> dict[str, str]:
    # With `exec` no shell stands in between, so the hook's parent is the session itself.
    command = shlex.join(("exec", console_script("huntaway-hook"), *map(str, args)))
    return {"type": "command", "command": command}
