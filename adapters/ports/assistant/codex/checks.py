"""For the doctor: that Codex is there and logged in, and what its sandbox does here."""

import os
import re
import shutil
from collections.abc import Iterator

from adapters.ports.assistant.codex import sandbox
from adapters.ports.assistant.codex.file_names import PROGRAM
from adapters.ports.assistant.codex.own_files import users_config
from adapters.ports.assistant.core.confinement import SWITCHED_OFF, Sandbox
from adapters.ports.assistant.core.program import program_folder
from adapters.ports.git.messages import listed
from adapters.project.home import Home
from adapters.project.settings import Settings
from adapters.support import process
from adapters.support.check_results import CheckResult, failure, ok, warning
from adapters.support.errors import SetupError

TESTED = (0, 177)  # the app-server is experimental, so any other version may differ
SECONDS = 15

_INSTALL = f"run `npm install -g @openai/codex@{TESTED[0]}.{TESTED[1]}`"
_BAD_SETTINGS = re.compile(r"^Error loading configuration: (.*)", re.MULTILINE)


def find_program(home: Home, settings: Settings) -> str:
    configured = settings.setup.tools.codex
    if program := shutil.which(PROGRAM, path=program_folder(PROGRAM, configured, home.repository)):
        return program
    raise SetupError(f"{configured} was not found", f"{_INSTALL}, or set tools.codex to its path")


async def check_installation(home: Home, settings: Settings) -> list[CheckResult]:
    try:
        program = find_program(home, settings)
        return [await _check_version(program), *await _check_login(program)]
    except SetupError as error:
        return [failure(PROGRAM, error.cause, error.fix)]


async def _check_version(program: str) -> CheckResult:
    ran = await process.run([program, "--version"], seconds=SECONDS)
    if ran.code != 0 or not (found := re.search(r"(\d+)\.(\d+)\.\d+", ran.text)):
        return failure(PROGRAM, f"`{program} --version` failed: {ran.complaint}", _INSTALL)
    version = tuple(map(int, found.groups()))
    if version < TESTED:
        return failure(PROGRAM, f"version {found[0]} is too old", _INSTALL)
    if version > TESTED:
        detail = f"version {found[0]} is newer than huntaway was tested with"
        return warning(PROGRAM, detail, f"if its sessions fail to start, {_INSTALL}")
    return ok(PROGRAM, f"version {found[0]}")


async def _check_login(program: str) -> list[CheckResult]:
    ran = await process.run([program, "login", "status"], seconds=SECONDS, merge_output=True)
    if found := _BAD_SETTINGS.search(ran.text):
        return [failure("codex settings", f"Codex cannot load {found[1]}", "mend that file")]
    if users_config().get("model_provider", "openai") != "openai":
        return []  # another provider has its own way
    if ran.code == 0:
        return [ok("codex login", "Codex is logged in")]
    return [warning("codex login", "Codex is not logged in", "run `codex login`")]


async def probe(home: Home, settings: Settings) -> Sandbox:
    allowed, lack, fix = settings.setup.confinement, SWITCHED_OFF, ""
    try:
        if allowed.enabled:
            lack = await sandbox.lack(find_program(home, settings), home.repository, os.environ)
            fix = "let this user make namespaces: see docs/reference/confinement.md"
    except SetupError as error:
        lack, fix = error.cause, error.fix
    if not lack:
        prompts = "what your own rules and MCP servers ask about"
        return Sandbox(prompts=prompts, escapes=tuple(_openings(settings)))
    prompts = "each command but verify, plain reads and git's own, such as one test or a linter"
    if users_config().get("sandbox_mode") == "danger-full-access":
        prompts = "a reviewer's commands other than verify and plain reads. Agents have your mode"
    return Sandbox(
        lack, fix, prompts, ("Your allow rules hold for a reviewer, even if they write",)
    )


def _openings(settings: Settings) -> Iterator[str]:
    allowed = settings.setup.confinement
    if sandbox.opens_network(allowed.network, allowed.sockets):
        yield "Codex cannot open single hosts, so its commands reach every host and socket"
    if isinstance(servers := users_config().get("mcp_servers"), dict) and servers:
        yield f"Your MCP servers for Codex run unconfined: {listed(list(servers))}"
