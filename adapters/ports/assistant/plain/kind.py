"""The kind with no hooks, of which only the screen is known."""

import shutil
from collections.abc import Callable
from pathlib import Path

from actors.ports.assistant import DenialHints, Prepare
from actors.ports.terminal import ModelChoice
from adapters.ports.assistant.core.folder import Folder
from adapters.ports.assistant.core.kind import Kind
from adapters.ports.assistant.core.mailbox import HOW_TO_TELL_A_DENIAL
from adapters.project.home import Home
from adapters.project.settings import Settings
from adapters.support.check_results import CheckResult, ok, warning
from adapters.support.durable import write_atomically


class Plain(Kind):
    has_hooks = False
    # Nothing is known of this assistant, so these are the hints for the commonest one.
    denial_hints = DenialHints("https://status.claude.com/", "in Claude Code, with `!` before it")

    async def check(self, home: Home, settings: Settings) -> list[CheckResult]:
        if program := shutil.which(self.name):
            return [ok(self.name, program)]
        # Only herdr knows which program a kind stands for.
        fix = "install it, or correct its name in [sessions]"
        return [warning(self.name, f"{self.name} is not on the PATH", fix)]

    def configure(
        self,
        folder: Folder,
        request: Prepare,
        standing: str,
        home: Home,
        settings: Callable[[], Settings],
    ) -> None:
        write_atomically(folder.briefing, f"{standing}\n\n{HOW_TO_TELL_A_DENIAL}".encode())

    def arguments(self, session: str, folder: Path, resumes: str = "") -> tuple[str, ...]:
        return ()

    def with_model(self, choice: ModelChoice, args: tuple[str, ...]) -> tuple[str, ...]:
        """A guess at the flags. A program that takes others needs a kind of its own."""
        model = ("--model", choice.model) if choice.model else ()
        effort = ("--effort", choice.effort) if choice.effort else ()
        return (*model, *effort, *args)
