"""Claude Code as a `Kind`. `huntaway status` loads this, so what it does not need comes late."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from actors.ports.assistant import DenialHints, Limited, Prepare, Troubled, Usage
from actors.ports.terminal import ModelChoice
from actors.session.quota import Window
from adapters.ports.assistant.claude import usage
from adapters.ports.assistant.claude.file_names import STATUS
from adapters.ports.assistant.claude.status import read_status, status_in
from adapters.ports.assistant.core.events import Started, Stopped
from adapters.ports.assistant.core.folder import Folder
from adapters.ports.assistant.core.kind import Kind, Spending
from adapters.project.home import Home
from adapters.support.check_results import CheckResult

if TYPE_CHECKING:  # `huntaway status` needs no settings, and they are slow to import
    from adapters.ports.assistant.core.confinement import Reach, Sandbox
    from adapters.project.settings import Settings, Tools
    from adapters.support.process import Ran


class ClaudeCode(Kind):
    has_hooks = True
    tells_cost = True
    denial_hints = DenialHints("https://status.claude.com/", "in Claude Code, with `!` before it")

    async def check(self, home: Home, settings: "Settings") -> list[CheckResult]:
        from adapters.ports.assistant.claude import checks

        return await checks.check_installation(home, settings.setup.tools)

    def configure(
        self,
        folder: Folder,
        request: Prepare,
        standing: str,
        home: Home,
        settings: Callable[[], "Settings"],
    ) -> None:
        from adapters.ports.assistant.claude import launch

        launch.configure(folder, request, standing, home, settings())

    def arguments(self, session: str, folder: Path, resumes: str = "") -> tuple[str, ...]:
        from adapters.ports.assistant.claude import launch

        return launch.arguments(session, folder, resumes)

    def with_model(self, choice: ModelChoice, args: tuple[str, ...]) -> tuple[str, ...]:
        model = ("--model", choice.model) if choice.model else ()
        effort = ("--effort", choice.effort) if choice.effort else ()
        return (*model, *effort, *args)

    def program_folder(self, tools: "Tools", repository: Path) -> Path | None:
        from adapters.ports.assistant.core.program import program_folder

        return program_folder(self.name, tools.claude, repository)

    async def conversation(self, started: Started) -> str:
        import anyio

        # A transcript is named after its conversation, and there is none before the first turn.
        transcript = anyio.Path(started.transcript)
        return transcript.stem if await transcript.is_file() else ""

    async def sandbox(self, home: Home, settings: "Settings") -> "Sandbox":
        import anyio

        from adapters.ports.assistant.claude.probe import probe

        return await anyio.to_thread.run_sync(probe, home, settings)

    async def run_confined(
        self,
        command: str,
        reach: "Reach",
        env: Mapping[str, str],
        seconds: float,
        home: Home,
        settings: "Settings",
    ) -> "Ran":
        from adapters.ports.assistant.claude import one_command

        return await one_command.run(command, reach, env, seconds, home, settings)

    async def post(self, inbox: str, text: str, attempt: int) -> None:
        from adapters.ports.assistant.claude.inbox import post

        await post(inbox, text, attempt)

    def status(self, started: Started) -> str:
        return status_in(started.listing)

    def catch_up(self, folder: Folder, started: Started) -> None:
        from adapters.ports.assistant.claude.denials import note_decline

        note_decline(folder, started.transcript)

    def limit(self, folder: Folder, stopped: Stopped) -> Limited | None:
        match stopped.error:
            case "billing_error":
                return Limited(0, needs_credits=True)
            case "rate_limit":
                status = read_status(folder.path / STATUS)
                return Limited(status.reset_after(stopped.at) if status else 0)
        return None

    def trouble(self, folder: Folder, stopped: Stopped) -> Troubled | None:
        match stopped.error:
            case "authentication_failed" | "oauth_org_not_allowed":
                return Troubled("login", stopped.text, "Run `claude auth login`, or mend its key.")
            case "server_error" | "overloaded":
                return Troubled("outage", stopped.text, f"See {self.denial_hints.status_page}")
        return None

    def spending(self, folder: Folder) -> Spending | None:
        return usage.shown(folder.path)

    def context(self, folder: Folder) -> int:
        status = read_status(folder.path / STATUS)
        return round(status.context_window.total_input_tokens or 0) if status else 0

    def usage(self, folder: Folder, transcripts: Iterable[str]) -> Usage:
        return usage.measure(folder.path, transcripts)

    def windows(self, launches: Path) -> Iterator[Window]:
        for status in filter(None, map(read_status, launches.glob(f"*/{STATUS}"))):
            yield from status.windows
