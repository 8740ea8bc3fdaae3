"""An assistant adapter on a repository of its own, with a terminal that the test plays."""

import subprocess
import tempfile
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import anyio
import attrs

from actors.base.config import Config, VerifySettings
from actors.ports.assistant import AwaitReport, Deliver, Prepare, ReadUsage
from actors.ports.instructions import Brief, Implement
from adapters.ports.assistant.core.assistant import Assistant
from adapters.ports.assistant.core.launches import Launches
from adapters.ports.assistant.core.monitor import Timeouts
from adapters.ports.prompts.library import PromptLibrary
from adapters.project.home import Home
from adapters.project.settings import Confinement, Repo, Settings, Setup, Tools
from tests.standins.tools import TOOLS, bare_environment

SESSION = "agent-m1-7"
VERIFY = "touch verified && sh -c 'exit 0'"
BRISK = Timeouts(
    poll=20, start=60_000, inbox=5_000, typing=60_000, settle=0, screen=60_000, steady=0
)
PATIENT_SECONDS = 60


def implement(body="Read quoted fields."):
    return Implement(Brief(7, "Quoted fields", body, "Change the reader.", "main"))


async def until(condition):
    with anyio.fail_after(PATIENT_SECONDS):
        while not condition():  # noqa: ASYNC110 (it waits on other processes)
            await anyio.sleep(0.02)


class FakePanes:
    def __init__(self):
        self.shown = None
        self.error = None
        self.text = ""
        self.typed = []
        self.on_line = lambda line: None

    async def states(self, sessions):
        if self.error:
            raise self.error
        return dict.fromkeys(sessions, self.shown)

    async def screen(self, session):
        return self.text

    async def type_line(self, session, line):
        self.typed.append(line)
        self.on_line(line)


class Rig:
    def __init__(self, root, state="state"):
        self.root = root
        self.env = bare_environment(root / "home")
        self.home = Home(root / "repo", root / state)
        self.worktree = root / "work trees" / "[7]"
        self.home.repository.mkdir()
        self.confinement = Confinement(enabled=False)  # which works alike on every machine
        self.panes = FakePanes()
        self.prompts = PromptLibrary(self.home, self.settings)
        self.revision = self.prompts.snapshot()
        self.restart()

    def settings(self):
        tools = Tools(claude=str(TOOLS / "claude"), codex=str(TOOLS / "codex"))
        setup = Setup(Repo("main"), tools, confinement=self.confinement)
        return Settings(Config(verify=VerifySettings(commands=(VERIFY,))), setup)

    def restart(self, **timeouts):
        """A new adapter, which knows only what is on disk."""
        waits = attrs.evolve(BRISK, **timeouts)
        self.assistant = Assistant(self.home, self.settings, self.panes, self.prompts, waits)

    @asynccontextmanager
    async def listening(self):
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self.assistant.run)
            await anyio.wait_all_tasks_blocked()
            yield
            tasks.cancel_scope.cancel()

    @property
    def folder(self):
        launches = Launches(self.home)
        return launches.folder(launches.get(SESSION))

    async def ask(self, request):
        with anyio.fail_after(PATIENT_SECONDS):
            return await self.assistant(request)

    async def prepare(self, kind="claude", role="agent"):
        return await self.ask(Prepare(SESSION, role, kind, str(self.worktree), self.revision))

    async def deliver(self, id_, instruction=None, lift=None):
        return await self.ask(
            Deliver(SESSION, id_, instruction or implement(), self.revision, lift)
        )

    async def hear(self, since, told=""):
        return await self.ask(AwaitReport(SESSION, since, told))

    async def usage(self):
        return await self.ask(ReadUsage(SESSION))

    def git(self, *args, cwd=None):
        command, cwd = ["git", *map(str, args)], cwd or self.home.repository
        ran = subprocess.run(command, cwd=cwd, env=self.env, capture_output=True, check=True)
        return ran.stdout.decode().strip()


async def stays_open(waiting, seconds=0.3):
    with anyio.move_on_after(seconds) as scope:
        await waiting
    return scope.cancelled_caught


@contextmanager
def short_folder():
    """pytest's own are too long to hold a socket."""
    with tempfile.TemporaryDirectory(prefix="hs", dir="/tmp", ignore_cleanup_errors=True) as name:
        yield Path(name).resolve()
