"""Has a session's git write the `MoveLog`, by hooks that hand on to the user's own."""

import os
import shlex
from pathlib import Path

from adapters.ports.git import config_text
from adapters.ports.git.move_log import MoveLog
from adapters.ports.git.worktree import NAMESPACE
from adapters.project.home import Home
from adapters.project.worktree_links import common_folder_of
from adapters.support.durable import write_atomically

_HOOK = Path(__file__).with_name("session_hook.sh").read_text(encoding="utf-8")
# git does without `proc-receive` and `push-to-checkout` only if they are missing.
_NAMES = (
    *("applypatch-msg", "pre-applypatch", "post-applypatch", "sendemail-validate"),
    *("pre-commit", "pre-merge-commit", "prepare-commit-msg", "commit-msg", "post-commit"),
    *("pre-rebase", "post-rewrite", "post-checkout", "post-merge", "post-index-change"),
    *("pre-push", "pre-receive", "update", "post-receive", "post-update"),
    *("pre-auto-gc", "reference-transaction"),
)


def settings(home: Home) -> list[tuple[str, str]]:
    """git's keys and values. They hold for no submodule, and no repository that a test makes."""
    pattern = config_text.pattern_for(common_folder_of(home.repository).resolve())
    folders = (pattern, f"{pattern}/worktrees/*")
    return [(f"includeIf.gitdir:{each}.path", str(_config(home))) for each in folders]


def install(home: Home, session: str, cwd: Path) -> str:
    """Gives the lines for `sh` that make them this session's."""
    if not (common_folder_of(home.repository) / "objects").is_dir():
        return ""
    log = MoveLog.of(home)
    log.folder.mkdir(parents=True, exist_ok=True)
    setting = " ".join(f"{_quoted(key)}={_quoted(value)}" for key, value in settings(home))
    _write_hooks(_config(home), log.file, setting)
    is_worktree = cwd.parent == home.state / "worktrees"
    variables = {
        "HUNTAWAY_BRANCH": f"{NAMESPACE}/{cwd.name}" if is_worktree else "",
        # With a trace, git also tells its hooks the name of its command.
        "GIT_TRACE2_EVENT": str(log.trace),
        "GIT_TRACE2_EVENT_BRIEF": "1",
        "GIT_TRACE2_EVENT_NESTING": "1",
        "GIT_TRACE2_PARENT_SID": session,
    }
    earlier = '"${GIT_CONFIG_PARAMETERS:+$GIT_CONFIG_PARAMETERS }"'
    return f"export {_assigned(variables)} GIT_CONFIG_PARAMETERS={earlier}{shlex.quote(setting)}"


def _config(home: Home) -> Path:
    return home.state / "session-git/config"


def _write_hooks(config: Path, log: Path, setting: str) -> None:
    hooks, script = config.with_name("hooks"), config.with_name("hook.sh")
    hooks.mkdir(parents=True, exist_ok=True)
    given = _assigned({"log": str(log), "config": str(config), "setting": setting})
    _write(script, f"{given}\n{_HOOK}")
    for name in _NAMES:  # not links, through which an installer of hooks would overwrite them all
        _write(hooks / name, f"#!/bin/sh\n. {shlex.quote(str(script))}\n")
        (hooks / name).chmod(0o700)
    # git keeps its settings from the other end of a push, even if that is this repository.
    receiver = f"GIT_CONFIG_PARAMETERS={shlex.quote(setting)} git receive-pack"
    _write(
        config,
        f"[core]\nhooksPath = {config_text.value(str(hooks))}\n"
        f'[remote "."]\nreceivepack = {config_text.value(receiver)}\n',
    )


def _write(path: Path, text: str) -> None:
    """Other sessions may be running it."""
    if not path.exists() or path.read_bytes() != os.fsencode(text):
        write_atomically(path, os.fsencode(text))


def _assigned(values: dict[str, str]) -> str:
    return " ".join(f"{name}={shlex.quote(value)}" for name, value in values.items())


def _quoted(text: str) -> str:
    """As git reads GIT_CONFIG_PARAMETERS, which is stricter than a shell."""
    return "'" + text.replace("'", r"'\''") + "'"
