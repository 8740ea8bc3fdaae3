"""Serves the `assistant` port."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import anyio

from actors.ports.assistant import (
    AwaitReport,
    AwaitScene,
    AwaitWord,
    Deliver,
    Exited,
    HandBack,
    Launch,
    Prepare,
    ReadTyped,
    ReadUsage,
    Scene,
    Typed,
    Usage,
)
from actors.ports.resuming import AwaitResumed, Resume
from adapters.claude import launch as claude
from adapters.claude.usage import Spending, measure
from adapters.project.durable import write_atomically
from adapters.project.errors import SetupError
from adapters.project.home import Home
from adapters.project.settings import Settings
from adapters.prompts.library import PromptLibrary
from adapters.prompts.reports import ReportError
from adapters.sessions.delivery import deliver, post
from adapters.sessions.events import HandedBack
from adapters.sessions.folder import Folder
from adapters.sessions.launches import Launched, Launches
from adapters.sessions.listening import await_denial, await_report, await_word, next_scene
from adapters.sessions.mailbox import HOW_TO_TELL_A_DENIAL
from adapters.sessions.monitor import LaunchMonitor, Timeouts
from adapters.sessions.panes import PaneError, Panes
from adapters.sessions.poller import LaunchPoller, listen_for_rings
from adapters.sessions.spending import carry_cost, spent_by
from runtime import SECOND, Done, Failed, Message, Unknown

POLL_SECONDS = 0.1


class Assistant:
    def __init__(
        self,
        home: Home,
        settings: Callable[[], Settings],
        panes: Panes,
        prompts: PromptLibrary,
        timeouts: Timeouts | None = None,
    ) -> None:
        self._home = home
        self._settings = settings
        self._panes = panes
        self._prompts = prompts
        self._timeouts = timeouts or Timeouts()
        self._launches = Launches(home)
        self._poller = LaunchPoller(panes, self._timeouts.poll)
        self._turns: defaultdict[tuple[str, bool], anyio.Lock] = defaultdict(anyio.Lock)

    async def run(self) -> None:
        await listen_for_rings(self._launches.doorbell, self._poller.hear_ring)

    async def __call__(self, request: Message) -> Message:
        try:
            match request:
                case Prepare():
                    return await self._prepare(request)
                case Resume() | AwaitResumed():
                    return await serve(request, self._launches)
                case Deliver(session) if launched := self._launches.get(session):
                    return await self._deliver(request, launched)
                case AwaitReport(session, since=0) if launched := self._launches.get(session):
                    return await await_denial(self._monitor(launched))
                case AwaitReport(session) if launched := self._launches.get(session):
                    return await await_report(self._monitor(launched), request)
                case AwaitWord(session, denial) if launched := self._launches.get(session):
                    return await await_word(self._monitor(launched), denial)
                case Deliver() | AwaitReport() | AwaitWord():
                    return Exited()
                case AwaitScene():
                    return await self._await_scene(request)
                case HandBack(session):
                    self._hand_back(session)
                    return Done()
                case ReadUsage(session):
                    folder = self._folder(session)
                    return await _usage(folder) if folder else Usage()
                case ReadTyped(session):
                    folder = self._folder(session)
                    return Typed(tuple(folder.history().typed) if folder else ())
                case _:
                    return Failed(f"the assistant does not serve {type(request).__name__}")
        except (SetupError, ReportError) as error:
            return Failed(str(error))
        except PaneError as error:
            return self._trouble(request, str(error))
        except OSError as error:
            cause = f"cannot use {error.filename or self._home.state}: {error.strerror}"
            return self._trouble(request, str(SetupError(cause, "check its disk and its rights")))

    def usage(self, session: str) -> Spending | None:
        return spent_by(self._launches, session)

    def _folder(self, session: str) -> Folder | None:
        launched = self._launches.get(session)
        return self._launches.folder(launched) if launched else None

    async def _await_scene(self, request: AwaitScene) -> Scene:
        while True:  # once for each launch
            if launched := self._launches.get(request.session):
                monitor = self._monitor(launched)
                while self._launches.get(request.session) is launched:
                    if (scene := await next_scene(monitor, request.known)).mark != request.known:
                        return scene
            elif Scene().mark != request.known:
                return Scene()
            else:
                await anyio.sleep(self._timeouts.poll / SECOND)

    def _hand_back(self, session: str) -> None:
        folder = self._folder(session)
        if folder and folder.history().visit.is_on:
            folder.record(HandedBack())
            folder.ring()

    async def _prepare(self, request: Prepare) -> Launch:
        launched = self._launches.get(request.session)
        if launched and await self._still_serves(launched, request):
            folder = self._launches.folder(launched)
            self._launches.short_path(folder)  # a reboot may have taken the link
            if _is_claude(launched.request) and folder.history().is_blank:
                self._configure(launched.request, folder)
            return Launch(launched.args)
        if self._launches.get(request.session) is not launched:  # a repeat has got ahead of us
            return await self._prepare(request)
        folder = self._launches.new_folder()
        args: tuple[str, ...] = ()
        if _is_claude(request):
            self._configure(request, folder)
            args = claude.arguments(request.session, self._launches.short_path(folder))
        else:
            briefing = self._standing(request, folder), HOW_TO_TELL_A_DENIAL.encode()
            write_atomically(folder.briefing, b"\n\n".join(briefing))
        if launched:
            carry_cost(self._launches.folder(launched), folder)
        self._launches.replace(Launched(request, folder.path.name, args))
        return Launch(args)

    async def _still_serves(self, launched: Launched, request: Prepare) -> bool:
        """Whether that launch is yet to come, or runs."""
        folder = self._launches.folder(launched)
        if folder.exists and folder.history().is_blank and launched.request == request:
            return True
        return (await self._monitor(launched).look()).pane is not None

    def _configure(self, request: Prepare, folder: Folder) -> None:
        standing, verify = self._standing(request, folder), self._settings().config.verify
        claude.configure(folder, request, standing, verify.commands, self._home)

    def _standing(self, request: Prepare, folder: Folder) -> bytes:
        how, command = _way_to_report(request, folder)
        return self._prompts.standing(request.role, request.prompts, how, command).encode()

    async def _deliver(self, request: Deliver, launched: Launched) -> Message:
        monitor = self._monitor(launched)
        if not monitor.folder.exists:
            return Exited()
        if request.id not in monitor.folder.history().mail:
            how, command = _way_to_report(launched.request, monitor.folder)
            body = self._prompts.render(request.instruction, request.prompts, how, command)
            post(request, body, monitor.folder, launched.request.role)
        mail = monitor.folder.history().mail[request.id]
        # A delivery that was given up ends when it sees the later message, and frees the turn.
        # Notices supersede nothing, so they must not wait in that line.
        async with self._turns[request.session, mail.posted.is_notice]:
            return await deliver(monitor, mail, expects_hooks=_is_claude(launched.request))

    def _monitor(self, launched: Launched) -> LaunchMonitor:
        session, folder = launched.request.session, self._launches.folder(launched)
        return LaunchMonitor(session, folder, self._panes, self._poller, self._timeouts)

    def _trouble(self, request: Message, error: str) -> Message:
        if isinstance(request, Deliver) and (launched := self._launches.get(request.session)):
            mail = self._launches.folder(launched).history().mail.get(request.id)
            if mail and mail.sent:
                return Unknown(error)
        return Failed(error, transient=True)


async def _usage(folder: Folder) -> Usage:
    transcripts = tuple(folder.history().transcripts)
    return await anyio.to_thread.run_sync(measure, folder.path, transcripts)


def _is_claude(request: Prepare) -> bool:
    return request.kind == claude.KIND


def _way_to_report(request: Prepare, folder: Folder) -> tuple[Literal["tool", "command"], str]:
    return ("tool", "") if _is_claude(request) else ("command", folder.command("session-report"))


async def serve(request: Resume | AwaitResumed, launches: Launches) -> Message:
    launched = launches.get(request.session)
    if launched is None or not (folder := launches.folder(launched)).exists:
        return Failed(f"nothing is kept of {request.session}")
    if isinstance(request, AwaitResumed):
        return await _await_resumed(folder, launched.resumed_at)
    history = folder.history()
    # Claude Code names a transcript after its conversation, and writes none before the first turn.
    transcript = Path(history.started.transcript if history.started else "")
    if not await anyio.Path(transcript).is_file():
        return Failed(f"{request.session} has no conversation to resume")
    if history.has_live_process:
        return Failed(f"{request.session} is still in its conversation", transient=True)
    launches.note_resume(launched)
    path = launches.short_path(folder)  # a reboot may have taken the link
    return Launch(claude.arguments(request.session, path, resumes=transcript.stem))


async def _await_resumed(folder: Folder, since: int) -> Done:
    """The asker sets the limit."""
    while True:
        history = folder.history()
        if history.started and min(history.started.at, history.tool_offered_at) >= since:
            return Done()
        await anyio.sleep(POLL_SECONDS)
