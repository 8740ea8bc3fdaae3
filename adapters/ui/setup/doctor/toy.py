"""The temporary repository of `doctor --live`: how it is made, and how it goes without a trace."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import anyio
import tomlkit
from msgspec.structs import asdict

from adapters.daemon import control
from adapters.daemon.layout import Layout
from adapters.ports.git.command import Git
from adapters.ports.git.messages import RefusedError
from adapters.ports.herdr import client
from adapters.ports.herdr.claims import PaneClaims
from adapters.ports.herdr.server import Server
from adapters.ports.herdr.tabs import Tabs
from adapters.project.home import Home
from adapters.project.settings import Settings
from adapters.support.check_results import CheckResult, warning
from adapters.support.errors import SetupError
from adapters.support.file_lock import try_lock
from adapters.support.git_process import peek

NAME = "huntaway-trial"
DOLLARS = 3
TICKET = 1
PARTING_SECONDS = 2

_PLAN = f"""\
[[milestone]]
title = "Trial"

[[milestone.ticket]]
number = {TICKET}
title = "Add a greeting"
body = "Create greeting.txt with the one line `hello`. Nothing else is wanted, and nothing is open."
files = ["greeting.txt"]
"""
_CONFIG: dict[str, object] = {
    "repo": {"base": "main"},
    "verify": {"commands": ["grep -qx hello greeting.txt"]},
    "ci": {"enabled": False},
    "budget": {"dollars": DOLLARS},
}


class Toy:
    """It is always in one place: Claude Code asks for trust once, and a trial that was killed is
    cleared away by the next."""

    def __init__(self, user: Home, settings: Settings) -> None:
        self._user, self._settings = user, settings
        self.home = Home.of(user.state.parent / NAME)
        self.plan = self.home.repository / "plan.toml"
        self._server = Server(client.socket_path(settings.setup.tools.herdr_socket))

    @contextmanager
    def reserved(self) -> Iterator[None]:
        self.home.repository.parent.mkdir(parents=True, exist_ok=True)
        with self.home.repository.with_suffix(".lock").open("w") as file:
            if not try_lock(file.fileno()):
                raise SetupError("another trial is under way", "wait for its end")
            yield

    def make(self) -> None:
        self.home.repository.mkdir(mode=0o700)
        self.plan.write_text(_PLAN, encoding="utf-8")
        config = tomlkit.dumps(_CONFIG | self._users_choices())
        self.home.config.write_text(config, encoding="utf-8")
        try:
            anyio.run(self._commit, backend="trio")
        except RefusedError as error:
            raise SetupError(str(error), "check git's own settings") from error

    def has_greeting(self) -> bool:
        shown = anyio.run(peek, self.home.repository, "show", "main:greeting.txt", backend="trio")
        return "hello" in shown.splitlines()

    def prompting_tab(self) -> str:
        """The label of a tab whose session waits for the user, if there is one."""
        return anyio.run(self._prompting_tab, backend="trio")

    def keep_log(self) -> Path | None:
        """Copies the daemon's log to the state of the user's repository, if it says anything."""
        log = Layout(self.home).log
        with suppress(OSError):
            if log.stat().st_size:
                return shutil.copyfile(log, self._user.folder() / "trial.log")
        return None

    def remove(self) -> CheckResult | None:
        """What cannot be ended keeps its records, by which the next trial finds it."""
        try:
            if self.home.state.exists():
                control.stop(self.home)
                if anyio.run(self._close_tabs, backend="trio"):
                    time.sleep(PARTING_SECONDS)  # a session's last hooks write to the state
            for folder in (self.home.socket("any").parent, self.home.state, self.home.repository):
                if folder.exists():
                    shutil.rmtree(folder)
        except (SetupError, client.HerdrError, OSError) as error:
            cause = str(error).partition("\nFix: ")[0]
            detail = f"the trial in {self.home.repository} is not cleared away: {cause}"
            return warning("clean-up", detail, "the next `huntaway doctor --live` clears it")
        return None

    def _users_choices(self) -> dict[str, object]:
        tools, sessions = self._settings.setup.tools, self._settings.config.sessions
        models_for = {
            kind: {
                role: asdict(model) for role in roles if (model := sessions.model_of(role, kind))
            }
            for kind, roles in sessions.roles_by_kind().items()
        }
        return {
            "tools": asdict(tools) | {"herdr_socket": str(self._server.socket.absolute())},
            "sessions": {"kind": sessions.kind, "kinds": sessions.kinds, "models_for": models_for},
        }

    async def _commit(self) -> None:
        git = Git(self.home.repository, os.environ)
        await git("init", "--quiet", "--initial-branch=main")
        await git("config", "user.name", "huntaway")  # the user's may be set for each repository
        await git("config", "user.email", "trial@huntaway.invalid")
        await git("config", "commit.gpgSign", "false")
        await git("add", "--force", ".")
        await git("commit", "--quiet", "--message=Begin the trial")

    async def _prompting_tab(self) -> str:
        for own in await Tabs(self.home, PaneClaims(self.home)).ours(self._server):
            if own.agent and own.agent.state == "blocked":
                return own.claim.label
        return ""

    async def _close_tabs(self) -> bool:
        ledger = PaneClaims(self.home)
        tabs = Tabs(self.home, ledger)
        for own in await tabs.ours(self._server) if ledger.claims else ():
            await tabs.close(self._server, own.id)
        return bool(ledger.claims or ledger.closed)
