"""The settings that bind an app-server to huntaway. They add to the user's, and none is saved."""

import shlex
from pathlib import Path

import attrs

from actors.ports.terminal import ModelChoice
from adapters.ports.assistant.codex import file_names, sandbox
from adapters.ports.assistant.codex.launch import Plan
from adapters.ports.assistant.codex.server import Json, serving
from adapters.ports.assistant.core import mailbox
from adapters.ports.assistant.core.folder import console_script
from adapters.support.errors import SetupError

TOOL_START_SECONDS = 90
TOOL_SECONDS = 180  # the operator's tools wait for the daemon

_HOOKS = ("PreToolUse", "PermissionRequest", "UserPromptSubmit")
_FALLBACKS = "project_doc_fallback_filenames"  # read where there is no AGENTS.md
_PROJECT_SETTINGS = ".codex/config.toml"
_FULL_ACCESS = "danger-full-access"


@attrs.frozen
class Binding:
    config: dict[str, object]  # of the server
    # A thread that the tab starts takes these from the user's file, so they are given again.
    permissions: Json
    model: Json


async def bind(folder: Path, plan: Plan, choice: ModelChoice) -> Binding:
    """A first, short-lived server tells the user's settings and the hashes of our hooks."""
    command = shlex.join(
        (console_script(file_names.RUNNER), "hook", str(folder / file_names.INBOX))
    )
    hooks = {event: [{"hooks": [{"type": "command", "command": command}]}] for event in _HOOKS}
    async with serving(folder, plan.cwd, {"features.hooks": True, "hooks": hooks}) as server:
        users = (await server.call("config/read", cwd=plan.repository))["config"]
        listed = (await server.call("hooks/list", cwds=[plan.cwd]))["data"][0]["hooks"]
    ours = [hook for hook in listed if hook.get("command") == command]
    if len(ours) != len(_HOOKS):
        raise SetupError("Codex takes no hooks of huntaway's", "see its managed requirements")
    trust = {hook["key"]: {"trusted_hash": hook["currentHash"], "enabled": True} for hook in ours}
    own = users.get("developer_instructions")
    config: dict[str, object] = {
        "features.hooks": True,
        "hooks": {**hooks, "state": trust},
        "developer_instructions": f"{own}\n\n{plan.standing}" if own else plan.standing,
        f"mcp_servers.{mailbox.SERVER}": _tools(folder),
        "allow_login_shell": False,  # Debian's would take the tab's PATH away
        "shell_environment_policy.set": plan.env | (plan.walls.env if plan.walls else {}),
        "projects": _folder_trust(plan, users),
        _FALLBACKS: [*(users.get(_FALLBACKS) or ()), *plan.instructions],
        "features.unbounded_connection_retries": False,  # or an outage would go untold
        **(plan.walls.config if plan.walls else {}),
    }
    config |= _given({"model": choice.model, "model_reasoning_effort": choice.effort})
    model = _given({"model": choice.model, "effort": choice.effort})
    return Binding(config, _permissions(plan, users), model)


def _given(settings: dict[str, str]) -> Json:
    return {name: value for name, value in settings.items() if value}


def _tools(folder: Path) -> Json:
    return {
        "command": console_script("huntaway"),
        "args": ["session-tools", "--session", str(folder.resolve())],
        "required": True,
        "startup_timeout_sec": TOOL_START_SECONDS,
        "tool_timeout_sec": TOOL_SECONDS,
        "default_tools_approval_mode": "approve",
        "omit_tools_from": ["deferred"],  # or else the model is not told of them
    }


def _folder_trust(plan: Plan, users: Json) -> Json:
    """With no decision, Codex would save its own in the user's file.

    A trusted folder's settings may name programs that run outside the sandbox. So they count only
    as the user's checkout has them, and only if the user trusts that.
    """
    level = ((users.get("projects") or {}).get(plan.repository) or {}).get("trust_level")
    present, approved = (_settings_in(folder) for folder in (plan.cwd, plan.repository))
    is_safe = not present or (level == "trusted" and present == approved)
    return {plan.cwd: {"trust_level": (level or "trusted") if is_safe else "untrusted"}}


def _settings_in(folder: str) -> bytes:
    file = Path(folder, _PROJECT_SETTINGS)
    return file.read_bytes() if file.is_file() else b""


def _permissions(plan: Plan, users: Json) -> Json:
    if plan.walls:
        return {"permissions": sandbox.PROFILE, "approvalPolicy": sandbox.POLICY}
    modes = (users.get("sandbox_mode"), (users.get("default_permissions") or "").lstrip(":"))
    if plan.changes_work and _FULL_ACCESS in modes:
        return {}
    # Each command and each edit asks, and `approvals` lets the routine ones through.
    return {"permissions": f":{_FULL_ACCESS}", "approvalPolicy": "untrusted"}
