"""Whether Claude Code's sandbox works here, what will prompt, and what the user has opened."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from adapters.ports.assistant.claude import own_settings
from adapters.ports.assistant.core.confinement import SWITCHED_OFF, Sandbox
from adapters.ports.git.messages import listed
from adapters.project.home import Home
from adapters.project.settings import Settings
from adapters.support.errors import SetupError
from adapters.support.text import one_line

# Before it, the tools that edit files cannot be kept inside the worktree.
FIRST_CONFINING = (2, 1, 314)
PROBE_SECONDS = 30

# With namespaces forbidden Claude Code still starts, and then every command fails.
_BUBBLEWRAP = (
    *("bwrap", "--unshare-user", "--unshare-net", "--unshare-pid"),
    *("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "true"),
)
_SEATBELT = ("sandbox-exec", "-p", "(version 1) (allow default)", "true")
_OPENINGS = (
    (("enabled",), False),
    (("failIfUnavailable",), False),
    (("allowUnsandboxedCommands",), True),
    (("filesystem", "disabled"), True),
)

_REVIEWERS = "a reviewer's commands other than verify and git's reads"
_UNCONFINED = {
    "auto": f"{_REVIEWERS}. Auto mode judges those of the others",
    "bypassPermissions": f"{_REVIEWERS}. The others may do anything",
    "dontAsk": f"{_REVIEWERS}. Such a command of an agent is denied, and its ticket waits for you",
}
_UNCONFINED_BY_HAND = "each command but verify and git's own, such as one test or a linter"


def probe(home: Home, settings: Settings) -> Sandbox:
    users = own_settings.files_of(home.repository)
    try:
        _require_sandbox(settings)
    except SetupError as error:
        mode = str(own_settings.value(users, "permissions", "defaultMode") or "auto")
        prompts = f"in mode {mode}, {_UNCONFINED.get(mode, _UNCONFINED_BY_HAND)}"
        return Sandbox(error.cause, error.fix, prompts, tuple(_reviewers_openings(users)))
    prompts = "web tools, MCP tools of your own, and edits of files like .vscode, .husky or .npmrc"
    if asked := own_settings.entries(users, "permissions", "ask"):
        prompts += f". So do your ask rules: {listed(asked)}"
    return Sandbox(prompts=prompts, escapes=tuple(_openings(users)))


def _require_sandbox(settings: Settings) -> None:
    if not settings.setup.confinement.enabled:
        raise SetupError(SWITCHED_OFF)
    for keys, opening in _OPENINGS:
        if own_settings.value(own_settings.managed_files(), "sandbox", *keys) is opening:
            cause = f"the managed settings of Claude Code fix sandbox.{'.'.join(keys)}"
            raise SetupError(cause, f"ask whoever keeps {own_settings.MANAGED}")
    needs = _SEATBELT[:1] if sys.platform == "darwin" else (_BUBBLEWRAP[0], "socat")
    if missing := [name for name in needs if not shutil.which(name)]:
        raise SetupError(
            f"the PATH has no {' and no '.join(missing)}", "install bubblewrap and socat"
        )
    _try_programs(settings.setup.tools.claude, shutil.which(needs[0]))


@cache  # only a success is kept, so a mended machine needs no restart
def _try_programs(claude: str, _jailer: str | None) -> None:
    fix = "let this user make namespaces: see docs/reference/confinement.md"
    _output(_SEATBELT if sys.platform == "darwin" else _BUBBLEWRAP, fix)
    fix = f"update Claude Code to {'.'.join(map(str, FIRST_CONFINING))} or later"
    found = re.search(r"(\d+)\.(\d+)\.(\d+)", _output((claude, "--version"), fix))
    if not found or tuple(map(int, found.groups())) < FIRST_CONFINING:
        raise SetupError("this version of Claude Code cannot confine its edits", fix)


def _output(command: Sequence[str], fix: str) -> str:
    name = Path(command[0]).name
    try:
        ran = subprocess.run(
            command, input=b"", capture_output=True, timeout=PROBE_SECONDS, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SetupError(f"{name} does not run: {error}", fix) from error
    if ran.returncode != 0:
        said = one_line(ran.stderr.decode(errors="replace").strip())
        raise SetupError(f"{name} fails here ({said or f'exit code {ran.returncode}'})", fix)
    return ran.stdout.decode(errors="replace")


def _openings(users: Sequence[Path]) -> Iterator[str]:
    allowed = own_settings.entries(users, "permissions", "allow")
    if excluded := own_settings.entries(users, "sandbox", "excludedCommands"):
        yield (
            "Your sandbox.excludedCommands would run unconfined, so an agent must ask for them "
            f"and a reviewer is denied them: {listed(excluded)}"
        )
    if folders := [
        *own_settings.entries(users, "sandbox", "filesystem", "allowWrite"),
        *own_settings.entries(users, "permissions", "additionalDirectories"),
        *_subjects(allowed, r"Edit\(((?:/|~|\.\.).*)\)"),
    ]:
        yield f"Your settings let sessions write {listed(folders)}"
    if hosts := [
        *own_settings.entries(users, "sandbox", "network", "allowedDomains"),
        *_subjects(allowed, r"WebFetch\(domain:(.*)\)"),
    ]:
        yield f"Your settings let commands reach {listed(hosts)}"
    if servers := [rule for rule in allowed if re.match(r"mcp__(?!huntaway(__|$))", rule)]:
        yield f"You allow MCP tools, which run unconfined: {listed(servers)}"


def _reviewers_openings(users: Sequence[Path]) -> Iterator[str]:
    allowed = own_settings.entries(users, "permissions", "allow")
    if commands := [rule for rule in allowed if re.match(r"Bash($|\()", rule)]:
        yield f"Your allow rules hold for a reviewer too, even if they write: {listed(commands)}"


def _subjects(rules: Sequence[str], pattern: str) -> list[str]:
    return [found[1] for rule in rules if (found := re.fullmatch(pattern, rule))]
