"""Codex CLI as a `Kind`. `huntaway status` loads this, so what it does not need comes late."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from actors.ports.assistant import DenialHints, Limited, Prepare, Troubled, Usage
from actors.ports.terminal import ModelChoice
from actors.session.quota import Window
from adapters.ports.assistant.codex import failures, figures
from adapters.ports.assistant.codex.file_names import FIGURES, RUNNER
from adapters.ports.assistant.core.events import Started, Stopped
from adapters.ports.assistant.core.folder import Folder, console_script
from adapters.ports.assistant.core.kind import Kind, Spending
from adapters.ports.assistant.core.program import program_folder
from adapters.project.home import Home
from adapters.support.check_results import CheckResult

if TYPE_CHECKING:
    from adapters.ports.assistant.core.confinement import Reach, Sandbox
    from adapters.project.settings import Settings, Tools
    from adapters.support.process import Ran

STATUS_PAGE = "https://status.openai.com/"
ID_CHARACTERS = 36


class Codex(Kind):
    has_hooks = True
    is_typed_to = False  # its dialogs look idle, and a typed line would answer them
    empty_input = "\u203a Ask Codex to do anything"
    denial_hints = DenialHints(STATUS_PAGE, "in Codex, with `!` before it")

    async def check(self, home: Home, settings: "Settings") -> list[CheckResult]:
        from adapters.ports.assistant.codex import checks

        return await checks.check_installation(home, settings)

    def configure(
        self,
        folder: Folder,
        request: Prepare,
        standing: str,
        home: Home,
        settings: Callable[[], "Settings"],
    ) -> None:
        from adapters.ports.assistant.codex import launch

        launch.configure(folder, request, standing, home, settings())

    def arguments(self, session: str, folder: Path, resumes: str = "") -> tuple[str, ...]:
        return (f"--session={folder}", f"--resume={resumes}")

    def with_model(self, choice: ModelChoice, args: tuple[str, ...]) -> tuple[str, ...]:
        return (f"--model={choice.model}", f"--effort={choice.effort}", *args)

    def program_folder(self, tools: "Tools", repository: Path) -> Path | None:
        return program_folder(self.name, tools.codex, repository)

    def runner(self) -> str:
        return console_script(RUNNER)

    async def conversation(self, started: Started) -> str:
        import anyio

        transcript = anyio.Path(started.transcript)  # its name ends with the id of its thread
        return transcript.stem[-ID_CHARACTERS:] if await transcript.is_file() else ""

    async def sandbox(self, home: Home, settings: "Settings") -> "Sandbox":
        from adapters.ports.assistant.codex import checks

        return await checks.probe(home, settings)

    async def run_confined(
        self,
        command: str,
        reach: "Reach",
        env: Mapping[str, str],
        seconds: float,
        home: Home,
        settings: "Settings",
    ) -> "Ran":
        from tempfile import TemporaryDirectory

        from adapters.ports.assistant.codex import checks, sandbox

        program = checks.find_program(home, settings)
        with TemporaryDirectory(dir=home.folder(), ignore_cleanup_errors=True) as own:
            walls = sandbox.build(reach, Path(own))
            return await sandbox.run(program, command, walls, reach.folder, env, seconds)

    async def post(self, inbox: str, text: str, attempt: int) -> None:
        from adapters.ports.assistant.codex.inbox import post

        await post(inbox, text)

    def limit(self, folder: Folder, stopped: Stopped) -> Limited | None:
        match stopped.error:
            case failures.CREDITS:
                return Limited(0, needs_credits=True)
            case failures.LIMIT:
                return Limited(figures.read(folder.path).reset_after(stopped.at))
        return None

    def trouble(self, folder: Folder, stopped: Stopped) -> Troubled | None:
        match stopped.error:
            case failures.LOGIN:
                return Troubled("login", stopped.text, "Run `codex login`.")
            case failures.OUTAGE:
                return Troubled("outage", stopped.text, f"See {STATUS_PAGE}.")
        return None

    def spending(self, folder: Folder) -> Spending | None:
        percent = figures.read(folder.path).context_percent
        return None if percent is None else Spending(percent)  # Codex tells no cost

    def context(self, folder: Folder) -> int:
        return figures.read(folder.path).context

    def usage(self, folder: Folder, transcripts: Iterable[str]) -> Usage:
        known = figures.read(folder.path)
        return Usage(round(known.context_percent or 0), sum(known.tokens.values()))

    def windows(self, launches: Path) -> Iterator[Window]:
        for file in launches.glob(f"*/{FIGURES}"):
            yield from figures.read(file.parent).windows
