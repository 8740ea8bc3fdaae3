"""What a session may do unprompted. These rules add to the user's own, under the user's mode."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from actors.base.config import SessionRole
from adapters.ports.assistant.claude.own_settings import file_that_sets
from adapters.ports.assistant.core.reading import GIT_VERBS
from adapters.project.attachments import ATTACHMENTS
from adapters.project.outputs import OUTPUTS

_COMMITTING = ("add", "rm", "mv", "restore", "commit", "rebase")
_OPERATING = tuple(
    f"mcp__huntaway__{tool}"
    for tool in ("inbox", "show", "status", "pass_on", "items_read", "runs_read")
)
_LANDING = ("git push", "git merge", "git -C * push", "git -C * merge", "gh pr merge")
# They block the tab until somebody looks into it, and the inbox cannot answer them.
_DIALOGS = ("AskUserQuestion", "EnterPlanMode", "ExitPlanMode")


def permissions(
    role: SessionRole, cwd: Path, verify: Sequence[str], own: Sequence[str]
) -> dict[str, list[str]]:
    """`own` are the rules by which the session reaches huntaway."""
    commands = [f"git {verb}" for verb in GIT_VERBS]
    allow = list(own)
    if role == "operator":
        allow += _OPERATING
    if role == "worker" and cwd.parent.name == "worktrees":  # of the state folder
        allow.append(f"Read(/{_literal_path(cwd.resolve().parents[1] / ATTACHMENTS)}/**)")
    if role == "agent" and cwd.parent.name == "worktrees":
        allow.append(f"Read(/{_literal_path(cwd.resolve().parents[1] / OUTPUTS)}/**)")
    if role in ("agent", "worker"):
        allow.append(f"Edit(/{_literal_path(cwd.resolve())}/**)")
        commands += [f"git {verb}" for verb in _COMMITTING]
        commands += ["GIT_EDITOR=true git rebase", "git -c core.editor=true rebase"]
    if role in ("agent", "worker", "reviewer"):
        commands += [_literal(part) for command in verify for part in _parts(command)]
    deny = [*_with_any_options(_LANDING), *_DIALOGS]
    return {"allow": [*allow, *_with_any_options(commands)], "deny": deny}


def mode(repository: Path) -> dict[str, str]:
    """The user's own, unless that is plan mode, which a session could never leave."""
    is_planning = file_that_sets(repository, "permissions", "defaultMode", to="plan")
    return {"defaultMode": "default"} if is_planning else {}


def command_rules(command: str) -> list[str]:
    return _with_any_options([_literal(command)])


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
