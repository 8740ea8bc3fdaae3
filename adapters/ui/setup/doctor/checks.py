"""Runs the quick checks, with which a run begins too. None of them changes anything."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

import anyio

from adapters.ports.assistant.core.kind import kind_named
from adapters.ports.telegram.account import is_wanted
from adapters.project.home import Home
from adapters.project.settings import read_settings
from adapters.support.check_results import CheckResult, failure
from adapters.support.errors import SetupError
from adapters.ui.setup.doctor.chat import check_chat
from adapters.ui.setup.doctor.config import check_config
from adapters.ui.setup.doctor.git import check_git
from adapters.ui.setup.doctor.github import check_github
from adapters.ui.setup.doctor.herdr import check_herdr
from adapters.ui.setup.doctor.installs import check_installs
from adapters.ui.setup.doctor.judge import check_judge
from adapters.ui.setup.doctor.state import check_state

Check = Callable[[], Awaitable[list[CheckResult]]]


async def examine(
    home: Home, needs_github: bool = False, plan: Path | None = None
) -> list[CheckResult]:
    """`plan` is a plan file whose own settings count too."""
    try:
        settings = read_settings(home, plan)
    except SetupError as error:
        # Only the config can say which tools are meant.
        return [failure("config", error.cause, error.fix), check_state(home)]
    config, setup = settings.config, settings.setup
    kinds = config.sessions.roles_by_kind()
    checks: dict[str, Check] = {
        "git": partial(check_git, home, setup.repo),
        "install": partial(check_installs, home, settings),
        "herdr": partial(check_herdr, setup.tools),
        **{name: partial(kind_named(name).check, home, settings) for name in kinds},
    }
    reads_checks = config.ci.enabled or config.landing.mode == "pull-request"
    reads_protection = bool(setup.repo.remote)
    if needs_github or (setup.repo.github and (reads_checks or reads_protection)):
        checks["gh"] = partial(check_github, setup)
    if setup.judge.model:
        checks["judge"] = partial(check_judge, home, settings)
    if is_wanted(settings):
        checks["chat"] = partial(check_chat, settings)
    return [*check_config(home, settings), *await _side_by_side(checks), check_state(home)]


async def _side_by_side(checks: dict[str, Check]) -> list[CheckResult]:
    found: dict[str, list[CheckResult]] = {}

    async def run(name: str) -> None:
        try:
            found[name] = await checks[name]()
        except SetupError as error:
            found[name] = [failure(name, error.cause, f"install {name} again, or correct its path")]

    async with anyio.create_task_group() as group:
        for name in checks:
            group.start_soon(run, name)
    return [finding for name in checks for finding in found[name]]
