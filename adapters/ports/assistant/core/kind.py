"""All that differs from one kind of assistant to the next. `kinds.py` lists the kinds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import msgspec

from actors.ports.assistant import DenialHints, Limited, Prepare, Troubled, Usage
from actors.ports.terminal import ModelChoice
from actors.session.quota import Window
from adapters.ports.assistant.core.events import Started, Stopped
from adapters.ports.assistant.core.folder import Folder
from adapters.ports.assistant.kinds import ANY_OTHER, KINDS
from adapters.project.home import Home
from adapters.support.check_results import CheckResult

if TYPE_CHECKING:  # `huntaway status` needs no settings, and they are slow to import
    from adapters.ports.assistant.core.confinement import Reach, Sandbox
    from adapters.project.settings import Settings, Tools
    from adapters.support.process import Ran


class InboxError(Exception):
    """A session's inbox did not take a message, so a line is typed instead."""


class Spending(msgspec.Struct, frozen=True):
    """None where it is not known."""

    context_percent: float | None = None
    cost_usd: float | None = None


class Kind(ABC):
    """A kind keeps no state: what it knows of a launch is in that launch's folder.

    It must say how it is launched and checked. The other methods say that nothing is known,
    until a kind with hooks overrides them.
    """

    # Whether it writes `events` to its launch's log, and reports by tool and not by command.
    has_hooks: ClassVar[bool]
    tells_cost: ClassVar[bool] = False  # in its `spending` and `usage`
    is_typed_to: ClassVar[bool] = True  # where it has no inbox, or that fails
    empty_input: ClassVar[str] = ""  # its input line as it shows with no draft, if that is fixed
    denial_hints: ClassVar[DenialHints] = DenialHints()

    def __init__(self, name: str) -> None:
        self.name = name

    # Launching

    @abstractmethod
    async def check(self, home: Home, settings: "Settings") -> list[CheckResult]:
        """For the doctor, and before each run: whether sessions can be launched. Only reads."""

    @abstractmethod
    def configure(
        self,
        folder: Folder,
        request: Prepare,
        standing: str,
        home: Home,
        settings: Callable[[], "Settings"],
    ) -> None:
        """Writes the launch's files, with its `standing` prompt. It may be called again."""

    @abstractmethod
    def arguments(self, session: str, folder: Path, resumes: str = "") -> tuple[str, ...]:
        """Those that bind a session to its folder. `resumes` is a `conversation` to go on with."""

    @abstractmethod
    def with_model(self, choice: ModelChoice, args: tuple[str, ...]) -> tuple[str, ...]:
        """All that herdr types after the program's name, given the launch's `arguments`."""

    def program_folder(self, tools: "Tools", repository: Path) -> Path | None:
        """To put first on the PATH, since herdr starts a kind by its bare name."""
        return None

    def runner(self) -> str:
        """What the tab runs in place of the program, for a kind that needs a helper process.

        It takes the program's arguments, and is the parent of both. So the helper has the tab's
        environment, and ends with the tab whether or not a daemon runs.
        """
        return ""

    async def conversation(self, started: Started) -> str:
        """The id under which the launch can be resumed, if there is one."""
        return ""

    # Confining

    async def sandbox(self, home: Home, settings: "Settings") -> "Sandbox":
        """Tries whether this kind can confine a session here. It is quick, and only reads."""
        from adapters.ports.assistant.core.confinement import Sandbox

        return Sandbox(
            lack=f"huntaway knows no sandbox of {self.name}",
            prompts=f"whatever {self.name}'s own settings say",
        )

    async def run_confined(
        self,
        command: str,
        reach: "Reach",
        env: Mapping[str, str],
        seconds: float,
        home: Home,
        settings: "Settings",
    ) -> "Ran":
        """Runs a shell command as a session with that reach would, at no cost in tokens.

        Only for a kind whose `sandbox` works. Both streams are in `stdout`. Raises `SetupError`
        if the command could not be tried.
        """
        raise NotImplementedError

    # Delivering and hearing

    async def post(self, inbox: str, text: str, attempt: int) -> None:
        """Sends to the inbox that `Started` named. Raises `InboxError`."""
        raise InboxError(f"{self.name} has no inbox")

    def status(self, started: Started) -> str:
        """As the session says itself: "idle", "busy", or "waiting" at a dialog."""
        return ""

    def catch_up(self, folder: Folder, started: Started) -> None:
        """Called at each look during a turn, to record the events of which no hook tells."""
        return

    def limit(self, folder: Folder, stopped: Stopped) -> Limited | None:
        """The usage limit on which that turn ended, if it did."""
        return None

    def trouble(self, folder: Folder, stopped: Stopped) -> Troubled | None:
        """The expired login or the outage on which that turn ended, if it did."""
        return None

    # Measuring

    def spending(self, folder: Folder) -> Spending | None:
        """As the launch last showed it. It is read for every status, so it must be quick."""
        return None

    def context(self, folder: Folder) -> int:
        """How many tokens its last request sent, which a resume sends again."""
        return 0

    def usage(self, folder: Folder, transcripts: Iterable[str]) -> Usage:
        """Over all conversations of the launch. It runs in a thread, and may be slow."""
        return Usage()

    def windows(self, launches: Path) -> Iterable[Window]:
        """As shown by any launch in that folder. They are read anew once the folder is touched."""
        return ()


@cache
def kind_named(name: str) -> Kind:
    module, _, attribute = KINDS.get(name, ANY_OTHER).partition(":")
    implementation: type[Kind] = getattr(import_module(module), attribute)
    return implementation(name)


def known_kinds() -> list[Kind]:
    return [kind_named(name) for name in KINDS]
