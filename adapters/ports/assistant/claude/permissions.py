"""What a session may do unprompted. These rules add to the user's own."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from actors.base.config import SessionRole
from adapters.ports.assistant.claude import own_settings
from adapters.ports.assistant.core.confinement import (
    CREDENTIAL_FILES,
    CREDENTIAL_FOLDERS,
    WRITING_ROLES,
    Reach,
)
from adapters.ports.assistant.core.reading import COMMITTING_VERBS, GIT_VERBS
from adapters.project.attachments import ATTACHMENTS
from adapters.project.home import SPECS
from adapters.project.outputs import OUTPUTS

_OPERATING = tuple(
    f"mcp__huntaway__{tool}"
    for tool in ("inbox", "show", "status", "pass_on", "items_read", "runs_read")
)
# A hook tells the forms with options before the verb: in a rule, `*` would span arguments.
_LANDING = ("git push", "git merge", "gh pr merge")
# They block the tab until somebody looks into it, and the inbox cannot answer them.
_DIALOGS = ("AskUserQuestion", "EnterPlanMode", "ExitPlanMode")
_EDITING = ("Edit", "Write", "NotebookEdit")
_MAKING_WORKTREES = ("EnterWorktree", "Agent(isolation:worktree)")  # in the user's checkout
# The sandbox hides these from commands, but the tool that reads files runs outside it.
_CREDENTIALS = (*(f"{folder}/**" for folder in CREDENTIAL_FOLDERS), *CREDENTIAL_FILES)


def confined(
    role: SessionRole, reach: Reach, own: Sequence[str], users: Sequence[Path]
) -> dict[str, object]:
    """Only beside a sandbox that works. `users` are the files of the user's settings.

    `own` are the rules by which the session reaches huntaway.
    """
    allow = [*_for_huntaway(role, own), "Bash", "Read"]
    ask = [f"Read(~/{path})" for path in _CREDENTIALS]
    deny = [*_with_any_options(_LANDING), *_DIALOGS, *_MAKING_WORKTREES]
    escaping = _escaping(users)
    if reach.changes_work:
        allow.append(f"Edit(/{_literal_path(reach.folder)}/**)")
        ask += escaping
    else:
        deny += [*_EDITING, *escaping]
    return {
        "allow": allow,
        "ask": ask,
        "deny": deny,
        # Auto mode would judge each command anew, and a bypass would let edits of settings by.
        "defaultMode": "default",
        "blockWritesOutsideWorkingDirectories": True,
    }


def narrow(
    role: SessionRole, cwd: Path, verify: Sequence[str], own: Sequence[str], users: Sequence[Path]
) -> dict[str, object]:
    """With no sandbox. For all else the user's mode decides, except over a reviewer."""
    commands = [f"git {verb}" for verb in GIT_VERBS]
    allow = _for_huntaway(role, own)
    deny = [*_with_any_options(_LANDING), *_DIALOGS]
    if role == "worker" and cwd.parent.name == "worktrees":  # of the state folder
        allow.append(f"Read(/{_literal_path(cwd.resolve().parents[1] / ATTACHMENTS)}/**)")
    if role == "agent" and cwd.parent.name == "worktrees":
        allow.append(f"Read(/{_literal_path(cwd.resolve().parents[1] / OUTPUTS)}/**)")
    if role in ("agent", "reviewer") and cwd.parent.name == "worktrees":
        allow.append(f"Read(/{_literal_path(cwd.resolve().parents[1] / SPECS)}/**)")
    if role in WRITING_ROLES:
        allow.append(f"Edit(/{_literal_path(cwd.resolve())}/**)")
        commands += [f"git {verb}" for verb in COMMITTING_VERBS]
        commands += ["GIT_EDITOR=true git rebase", "git -c core.editor=true rebase"]
    if role in (*WRITING_ROLES, "reviewer"):
        commands += [_literal(part) for command in verify for part in _parts(command)]
    if role == "reviewer":
        deny += _EDITING
    rules: dict[str, object] = {"allow": [*allow, *_with_any_options(commands)], "deny": deny}
    # A session could never leave plan mode.
    if role == "reviewer" or own_settings.value(users, "permissions", "defaultMode") == "plan":
        rules["defaultMode"] = "default"
    return rules


def command_rules(command: str) -> list[str]:
    return _with_any_options([_literal(command)])


def asking(users: Sequence[Path]) -> list[str]:
    """The rules by which the user's settings have a confined session ask."""
    return [*own_settings.entries(users, "permissions", "ask"), *_escaping(users)]


def _escaping(users: Sequence[Path]) -> list[str]:
    """These run outside the sandbox, and no setting of ours can empty the list."""
    return [f"Bash({each})" for each in own_settings.entries(users, "sandbox", "excludedCommands")]


def _for_huntaway(role: SessionRole, own: Sequence[str]) -> list[str]:
    return [*own, *(_OPERATING if role == "operator" else ())]


def _with_any_options(commands: Sequence[str]) -> list[str]:
    return [f"Bash({command}{rest})" for command in dict.fromkeys(commands) for rest in ("", " *")]


def _parts(command: str) -> Iterator[str]:
    """Claude Code wants a rule for each command of a list or a pipeline."""
    yield command.strip()
    for part in re.findall(r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|>&|[^;&|\n])+""", command):
        if part.strip():
            yield part.strip()


def _literal(command: str) -> str:
    return re.sub(r"[\\()*]", r"\\\g<0>", command)


def _literal_path(path: Path) -> str:
    return re.sub(r"[\\()*?\[\]]", r"\\\g<0>", str(path))
