"""Serves the `assistant` port."""

from collections import defaultdict
from collections.abc import Callable

import anyio

from actors.ports.assistant import (
    AwaitClear,
    AwaitReport,
    AwaitResumed,
    AwaitTabState,
    AwaitWord,
    CheckIdle,
    Deliver,
    Exited,
    HandBack,
    Launch,
    Prepare,
    ReadTyped,
    ReadUsage,
    Resume,
    TabState,
    TryAgain,
    Typed,
    Usage,
)
from actors.ports.inquiry import AwaitReply
from adapters.ports.assistant.core.delivery import await_clear, deliver, post, try_again
from adapters.ports.assistant.core.events import HandedBack, Resumed
from adapters.ports.assistant.core.folder import Folder
from adapters.ports.assistant.core.kind import Kind, Spending, kind_named
from adapters.ports.assistant.core.launches import Launched, Launches
from adapters.ports.assistant.core.listening import (
    await_denial,
    await_reply,
    await_report,
    await_word,
    check_idle,
    next_scene,
)
from adapters.ports.assistant.core.monitor import LaunchMonitor, Timeouts
from adapters.ports.assistant.core.panes import PaneError, Panes
from adapters.ports.assistant.core.poller import LaunchPoller, listen_for_rings
from adapters.ports.assistant.core.screen import Screen
from adapters.ports.assistant.core.screen_watch import ScreenWatch
from adapters.ports.assistant.core.spending import carry_cost, spent_by
from adapters.ports.git.placeholders import keep_config_free
from adapters.ports.prompts.library import PromptLibrary
from adapters.ports.prompts.reports import ReportError
from adapters.ports.prompts.revision import How
from adapters.project.home import Home
from adapters.project.settings import Settings
from adapters.project.worktree_links import common_folder_of
from adapters.support.errors import SetupError
from runtime import SECOND, Done, Failed, Message, Unknown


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
        self._poller = LaunchPoller(panes, self._timeouts.poll, self._keep_config_free)
        self._turns: defaultdict[tuple[str, bool], anyio.Lock] = defaultdict(anyio.Lock)

    async def run(self) -> None:
        await listen_for_rings(self._launches.doorbell, self._poller.hear_ring)

    async def _keep_config_free(self) -> None:
        await keep_config_free(common_folder_of(self._home.repository))

    async def __call__(self, request: Message) -> Message:
        try:
            match request:
                case Prepare():
                    return await self._prepare(request)
                case Resume(session) if launched := self._kept(session):
                    return await self._resume(launched)
                case AwaitResumed(session) if launched := self._kept(session):
                    return await _await_resumed(self._monitor(launched))
                case Resume(session) | AwaitResumed(session):
                    return Failed(f"nothing is kept of {session}")
                case Deliver(session) if launched := self._launches.get(session):
                    return await self._deliver(request, launched)
                case AwaitReport(session, since=0) if launched := self._launches.get(session):
                    return await await_denial(self._monitor(launched))
                case AwaitReport(session) if launched := self._launches.get(session):
                    return await await_report(self._monitor(launched), request)
                case AwaitWord(session, denial) if launched := self._launches.get(session):
                    return await await_word(self._monitor(launched), denial)
                case AwaitReply(session, number) if launched := self._launches.get(session):
                    return await await_reply(self._monitor(launched), number)
                case CheckIdle(session) if launched := self._launches.get(session):
                    return await check_idle(self._monitor(launched))
                case Deliver() | AwaitReport() | AwaitWord() | AwaitReply() | CheckIdle():
                    return Exited()
                case AwaitClear() | TryAgain():
                    await self._follow_up(request)
                    return Done()
                case AwaitTabState():
                    return await self._await_scene(request)
                case HandBack(session):
                    self._hand_back(session)
                    return Done()
                case ReadUsage(session):
                    return await self._measure(session)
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

    async def draft_in_sandbox(self, session: str) -> str:
        """The screen of a confined session, if it shows text that the user has not sent."""
        if not (launched := self._kept(session)):
            return ""
        if not (await launched.kind.sandbox(self._home, self._settings())).works:
            return ""
        shown, known = await self._panes.screen(session), self._launches.folder(launched).history()
        ready = known.screens.ready or Screen.of(launched.kind.empty_input)
        return shown if Screen.of(shown).holds_draft(ready) else ""

    def _folder(self, session: str) -> Folder | None:
        launched = self._launches.get(session)
        return self._launches.folder(launched) if launched else None

    def _kept(self, session: str) -> Launched | None:
        launched = self._launches.get(session)
        return launched if launched and self._launches.folder(launched).exists else None

    async def _measure(self, session: str) -> Usage:
        if not (launched := self._launches.get(session)):
            return Usage()
        folder = self._launches.folder(launched)
        transcripts = tuple(folder.history().transcripts)
        return await anyio.to_thread.run_sync(launched.kind.usage, folder, transcripts)

    async def _await_scene(self, request: AwaitTabState) -> TabState:
        while True:  # once for each launch
            if launched := self._launches.get(request.session):
                watch = ScreenWatch(self._monitor(launched))
                while self._launches.get(request.session) is launched:
                    if (scene := await next_scene(watch, request.known)).mark != request.known:
                        return scene
            elif TabState().mark != request.known:
                return TabState()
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
            if folder.history().is_blank:
                self._configure(launched.request, folder)
            return Launch(launched.args)
        if self._launches.get(request.session) is not launched:  # a repeat has got ahead of us
            return await self._prepare(request)
        folder = self._launches.new_folder()
        self._configure(request, folder)
        args = kind_named(request.kind).arguments(
            request.session, self._launches.short_path(folder)
        )
        if launched:
            carry_cost(self._launches.folder(launched), launched.kind, folder)
        self._launches.replace(Launched(request, folder.path.name, args))
        return Launch(args)

    async def _still_serves(self, launched: Launched, request: Prepare) -> bool:
        """Whether that launch is yet to come, or runs."""
        folder = self._launches.folder(launched)
        if folder.exists and folder.history().is_blank and launched.request == request:
            return True
        return (await self._monitor(launched).look()).pane is not None

    def _configure(self, request: Prepare, folder: Folder) -> None:
        kind = kind_named(request.kind)
        how, command = _way_to_report(kind, folder)
        standing = self._prompts.standing(request.role, request.prompts, how, command)
        kind.configure(folder, request, standing, self._home, self._settings)

    async def _resume(self, launched: Launched) -> Launch | Failed:
        """The same folder and the same flags, in the conversation that it last had."""
        session, folder = launched.request.session, self._launches.folder(launched)
        history = folder.history()
        conversation = history.started and await launched.kind.conversation(history.started)
        if not conversation:
            return Failed(f"{session} has no conversation to resume")
        if history.has_live_process:
            return Failed(f"{session} is still in its conversation", transient=True)
        self._configure(launched.request, folder)  # the repository may have moved
        folder.record(Resumed())
        path = self._launches.short_path(folder)  # a reboot may have taken the link
        return Launch(launched.kind.arguments(session, path, resumes=conversation))

    async def _deliver(self, request: Deliver, launched: Launched) -> Message:
        monitor = self._monitor(launched)
        if not monitor.folder.exists:
            return Exited()
        if request.id not in monitor.folder.history().mail:
            how, command = _way_to_report(launched.kind, monitor.folder)
            body = self._prompts.render(request.instruction, request.prompts, how, command)
            post(request, body, monitor.folder, launched.request.role)
        mail = monitor.folder.history().mail[request.id]
        # A delivery that was given up ends when it sees the later message, and frees the turn.
        # Notices supersede nothing, so they must not wait in that line.
        async with self._turns[request.session, mail.posted.is_notice]:
            return await deliver(monitor, mail)

    async def _follow_up(self, request: AwaitClear | TryAgain) -> None:
        """If the message has gone with its launch, the next `Deliver` says so."""
        if not (launched := self._kept(request.session)):
            return
        monitor = self._monitor(launched)
        if not (mail := monitor.folder.history().mail.get(request.id)):
            return
        if isinstance(request, AwaitClear):
            await await_clear(monitor, mail, request.cause)
        else:
            await try_again(monitor, mail, types=request.types)

    def _monitor(self, launched: Launched) -> LaunchMonitor:
        session, folder = launched.request.session, self._launches.folder(launched)
        return LaunchMonitor(
            session, folder, launched.kind, self._panes, self._poller, self._timeouts
        )

    def _trouble(self, request: Message, error: str) -> Message:
        if isinstance(request, Deliver) and (launched := self._launches.get(request.session)):
            mail = self._launches.folder(launched).history().mail.get(request.id)
            if mail and mail.sent:
                return Unknown(error)
        return Failed(error, transient=True)


def _way_to_report(kind: Kind, folder: Folder) -> tuple[How, str]:
    return ("tool", "") if kind.has_hooks else ("command", folder.command("session-report"))


async def _await_resumed(monitor: LaunchMonitor) -> Done:
    """The asker sets the limit. No hook may fire before a dialog is answered."""
    while not monitor.folder.history().is_up and (await monitor.look()).pane != "blocked":
        pass
    return Done()
