"""The flags that bind Claude Code to huntaway, and the files that they name."""

import os
import shlex
import uuid
from pathlib import Path
from typing import Any

from actors.ports.assistant import Prepare
from adapters.ports.assistant.claude import (
    own_settings,
    permissions,
    project_files,
    sandbox,
    shared_lock,
    unsure_removal,
)
from adapters.ports.assistant.claude.file_names import ASKED_FOR, BASE, SERVERS, SETTINGS, STANDING
from adapters.ports.assistant.claude.hook import EVENTS
from adapters.ports.assistant.claude.probe import probe
from adapters.ports.assistant.core import log
from adapters.ports.assistant.core.confinement import reach_of
from adapters.ports.assistant.core.folder import Folder, console_script
from adapters.ports.assistant.core.mailbox import SERVER, TOOL
from adapters.ports.git.port_offsets import port_variables
from adapters.project.home import SESSION_VARIABLE, Home
from adapters.project.settings import Settings
from adapters.project.worktree_links import common_folder_of
from adapters.support.durable import save_json, write_atomically

_UNATTENDED = {
    # No hook fires while it retries a request. Its own ten tries take three minutes; these, 40 s.
    "CLAUDE_CODE_MAX_RETRIES": "6",
    # Above this, the resume of an old conversation opens a dialog.
    "CLAUDE_CODE_RESUME_TOKEN_THRESHOLD": "1000000000",
    # In the input box, a suggestion looks like a draft of the user's.
    "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "false",
}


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
    folder: Folder, request: Prepare, standing: str, home: Home, settings: Settings
) -> None:
    repository, cwd = home.repository, home.repository / request.cwd
    users = own_settings.files_of(cwd, repository)
    gate = _gate(folder, common_folder_of(repository))
    hooks = dict.fromkeys(EVENTS, _hook("event", folder.path)) | {"PreToolUse": gate}
    ours = _bounds(folder, request, users, home, settings)
    ours["env"] |= {SESSION_VARIABLE: request.session} | port_variables(home, cwd)
    ours |= project_files.answers(cwd, repository, settings.setup.repo.copy)
    ours["env"] |= _unattended(users)
    ours["hooks"] = {event: [{"hooks": [hook]}] for event, hook in hooks.items()}
    ours["statusLine"] = _hook("status", folder.path, repository)
    if own_settings.value(users, "crossSessionInbound") is None:
        ours["crossSessionInbound"] = "accept"  # under a bypass, each message would be held
    server = {
        "command": console_script("huntaway"),
        "args": ["session-tools", "--session", str(folder.path)],
        "alwaysLoad": True,  # or else the tool hides behind a search
    }
    save_json(folder.path / SETTINGS, ours)
    save_json(folder.path / SERVERS, {"mcpServers": {SERVER: server}})
    write_atomically(folder.path / STANDING, standing.encode())


def _bounds(
    folder: Folder, request: Prepare, users: list[Path], home: Home, settings: Settings
) -> dict[str, Any]:
    """The settings that say what the session may do."""
    role, base = request.role, folder.path / BASE
    own = [f"mcp__{SERVER}__{TOOL}", *permissions.command_rules(folder.command("message"))]
    for name in (BASE, ASKED_FOR):
        (folder.path / name).unlink(missing_ok=True)
    if not probe(home, settings).works:
        verify = settings.config.verify.commands
        rules = permissions.narrow(role, Path(request.cwd), verify, own, users)
        # A sandbox of the user's own would let any command write the worktree.
        asks = {"sandbox": {"autoAllowBashIfSandboxed": False}} if role == "reviewer" else {}
        return {"permissions": rules, "env": {}, **asks}
    reach = reach_of(role, request.cwd, home, settings)
    receipts = (folder.path / log.EVENTS, folder.path / log.MESSAGES)  # of `huntaway message`
    walls = sandbox.build(reach, settings.setup.repo.base, home, folder.path, receipts)
    if walls.base:
        base.symlink_to(walls.base)
    rules = permissions.confined(role, reach, own, users)
    unsure_removal.enable(folder.path, permissions.asking(users))
    return {"permissions": rules, "env": walls.env, "sandbox": walls.settings}


def _unattended(users: list[Path]) -> dict[str, str]:
    """Those that the user has not set."""
    return {
        name: value
        for name, value in _UNATTENDED.items()
        if name not in os.environ and own_settings.value(users, "env", name) is None
    }


def _gate(folder: Folder, git: Path) -> dict[str, str]:
    """Every call waits for it, so Python starts only if it may have something to say."""
    hook = _hook("event", folder.path)
    held, base = (shlex.quote(str(folder.path / name)) for name in (log.HELD, BASE))
    is_due = f"test -e {held} || {{ test -L {base} && ! test -e {base}; }}"
    script = (
        f"call=$(cat); {shared_lock.wait_for(str(git))}; "
        f"case $call in *git*push*|*git*merge*) ;; *) {is_due} || exit 0;; esac; "
        f'printf %s "$call" | {hook["command"]}'
    )
    return hook | {"command": script}


def _hook(*args: str | Path) -> dict[str, str]:
    # With `exec` no shell stands in between, so the hook's parent is the session itself.
    command = shlex.join(("exec", console_script("huntaway-hook"), *map(str, args)))
    return {"type": "command", "command": command}
