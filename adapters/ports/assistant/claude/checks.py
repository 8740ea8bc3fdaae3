"""For the doctor: that Claude Code is there, can be sent messages, and trusts the repository."""

import json
import re
import shutil
from pathlib import Path

from adapters.ports.assistant.claude.file_names import PROGRAM
from adapters.ports.assistant.claude.own_settings import file_that_sets, state_file
from adapters.ports.assistant.core.program import program_folder
from adapters.project.home import Home
from adapters.project.settings import Tools
from adapters.support import process
from adapters.support.check_results import CheckResult, failure, ok, warning
from adapters.support.errors import SetupError

OLDEST = (2, 1, 169)  # before it, some of the hooks, settings and flags in use are unknown
FIRST_WITH_INBOX = (2, 1, 224)
VERSION_SECONDS = 15


async def check_installation(home: Home, tools: Tools) -> list[CheckResult]:
    try:
        folder = program_folder(PROGRAM, tools.claude, home.repository)
    except SetupError as error:
        return [failure("claude", error.cause, error.fix)]
    if not (program := shutil.which(PROGRAM, path=folder)):
        fix = "install Claude Code, or set tools.claude to its path"
        return [failure("claude", f"{tools.claude} was not found", fix)]
    return [await _check_version(program), _check_trust(home.repository), *_check_hooks(home)]


async def _check_version(program: str) -> CheckResult:
    ran = await process.run([program, "--version"], seconds=VERSION_SECONDS)
    if ran.code != 0:
        detail = f"`{program} --version` failed: {ran.complaint}"
        return failure("claude", detail, "install Claude Code again")
    found = re.search(r"\d+\.\d+\.\d+", ran.text)
    fix = f"update to {'.'.join(map(str, FIRST_WITH_INBOX))} or later"
    typing = "no inbox socket, so huntaway must type into its tabs"
    if not found:
        return warning("claude", f"this unknown version may have {typing}", fix)
    version = tuple(map(int, found[0].split(".")))
    if version < OLDEST:
        return failure("claude", f"version {found[0]} is too old", fix)
    if version < FIRST_WITH_INBOX:
        return warning("claude", f"version {found[0]} has {typing}", fix)
    return ok("claude", f"version {found[0]}")


def _check_hooks(home: Home) -> list[CheckResult]:
    """The setting turns off huntaway's hooks too."""
    if path := file_that_sets(home.repository, "disableAllHooks", to=True):
        detail = "they are off, so huntaway will not hear of denials, usage limits or cost"
        return [warning("hooks", detail, f"remove disableAllHooks from {path}")]
    return []


def _check_trust(repository: Path) -> CheckResult:
    """Worktrees share the trust of their repository. That of a parent folder does not count."""
    path = state_file()
    try:
        project = json.loads(path.read_bytes())["projects"][str(repository)]
        is_trusted = project["hasTrustDialogAccepted"] is True
    except (OSError, ValueError, LookupError, TypeError):
        is_trusted = False
    if is_trusted:
        return ok("folder trust", f"Claude Code trusts {repository}")
    detail = "Claude Code does not trust this repository yet, so sessions will stop at its dialog"
    return warning("folder trust", detail, f"run `claude` once in {repository}, and accept")
