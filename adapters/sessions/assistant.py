"""Serves the `assistant` port."""

from collections import defaultdict
from collections.abc import Callable
from typing import Literal

import anyio
from msgspec.structs import replace

from actors.ports.assistant import (
    TALKING_ROLES,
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
from actors.ports.instructions import Notice, Stop
from actors.ports.resuming import AwaitResumed, Resume
from adapters.claude import launch as claude
from adapters.claude.usage import Shown, measure
from adapters.panes import PaneError, Panes
from adapters.project.durable import write_atomically
from adapters.project.errors import SetupError
from adapters.project.home import Home
from adapters.project.settings import Settings
from adapters.prompts.library import PromptLibrary
from adapters.prompts.reports import ReportError, expected_kind
from adapters.sessions import doorbell, own_denial, resuming, wording
from adapters.sessions.delivery import deliver
from adapters.sessions.events import HandedBack, Posted
from adapters.sessions.folder import Folder
from adapters.sessions.hearing import await_denial, await_report, await_word
from adapters.sessions.launches import Launched, Launches
from adapters.sessions.patience import Patience
from adapters.sessions.patrol import Patrol
from adapters.sessions.scene import next_scene
from adapters.sessions.spending import carry_cost, spent_by
from adapters.sessions.watch import Watch
from runtime import SECOND, Done, Failed, Message, Unknown


class Assistant:
    def __init__(
        self,
        home: Home,
        settings: Callable[[], Settings],
        panes: Panes,
        prompts: PromptLibrary,
        patience: Patience | None = None,
    ) -> None:
        self._home = home
        self._settings = settings
        self._panes = panes
        self._prompts = prompts
        self._patience = patience or Patience()
        self._launches = Launches(home)
        self._patrol = Patrol(panes, self._patience.poll)
        self._turns: defaultdict[tuple[str, bool], anyio.Lock] = defaultdict(anyio.Lock)

    async def run(self) -> None:
        await doorbell.listen(self._launches.doorbell, self._patrol.hear_ring)

    async def __call__(self, request: Message) -> Message:
        try:
            match request:
                case Prepare():
                    return await self._prepare(request)
                case Resume() | AwaitResumed():
                    return await resuming.serve(request, self._launches)
                case Deliver(session) if launched := self._launches.get(session):
                    return await self._deliver(request, launched)
                case AwaitReport(session, since=0) if launched := self._launches.get(session):
                    return await await_denial(self._watch(launched))
                case AwaitReport(session) if launched := self._launches.get(session):
                    return await await_report(self._watch(launched), request)
                case AwaitWord(session, denial) if launched := self._launches.get(session):
                    return await await_word(self._watch(launched), denial)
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

    def usage(self, session: str) -> Shown | None:
        return spent_by(self._launches, session)

    def _folder(self, session: str) -> Folder | None:
        launched = self._launches.get(session)
        return self._launches.folder(launched) if launched else None

    async def _await_scene(self, request: AwaitScene) -> Scene:
        while True:  # once for each launch
            if launched := self._launches.get(request.session):
                watch = self._watch(launched)
                while self._launches.get(request.session) is launched:
                    if (scene := await next_scene(watch, request.known)).mark != request.known:
                        return scene
            elif Scene().mark != request.known:
                return Scene()
            else:
                await anyio.sleep(self._patience.poll / SECOND)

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
            briefing = self._standing(request, folder), own_denial.HOW.encode()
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
        return (await self._watch(launched).look()).pane is not None

    def _configure(self, request: Prepare, folder: Folder) -> None:
        standing, verify = self._standing(request, folder), self._settings().config.verify
        claude.configure(folder, request, standing, verify.commands, self._home)

    def _standing(self, request: Prepare, folder: Folder) -> bytes:
        how, command = _way_to_report(request, folder)
        return self._prompts.standing(request.role, request.prompts, how, command).encode()

    async def _deliver(self, request: Deliver, launched: Launched) -> Message:
        watch = self._watch(launched)
        if not watch.folder.exists:
            return Exited()
        if request.id not in watch.folder.history().mail:
            self._post(request, launched, watch.folder)
        mail = watch.folder.history().mail[request.id]
        # A delivery that was given up ends when it sees the later message, and frees the turn.
        # Notices supersede nothing, so they must not wait in that line.
        async with self._turns[request.session, mail.posted.is_notice]:
            return await deliver(watch, mail, expects_hooks=_is_claude(launched.request))

    def _post(self, request: Deliver, launched: Launched, folder: Folder) -> None:
        instruction, history = request.instruction, folder.history()
        ticket = wording.ticket_of(instruction)
        posted = Posted(
            request.id,
            expected_kind(instruction),
            ticket,
            request.id,
            is_notice=isinstance(instruction, Notice),
            is_stop=isinstance(instruction, Stop),
            lift=request.lift,
            on_users_word=request.on_users_word,
            takes_visits=launched.request.role not in TALKING_ROLES,
        )
        how, command = _way_to_report(launched.request, folder)
        body = self._prompts.render(instruction, request.prompts, how, command)
        if history.last_read and not (
            posted.expects or posted.is_notice
        ):  # the earlier instruction stands
            earlier = history.last_read.posted
            posted = replace(
                posted,
                expects=earlier.expects,
                ticket=earlier.ticket,
                instruction=earlier.instruction,
                is_stop=earlier.is_stop,
            )
            if history.forgotten == earlier.message:
                body = wording.with_recap(body, folder.load_message(earlier.instruction))
        heading = wording.heading(request.id, instruction, posted.ticket)
        folder.save_message(request.id, f"{heading}\n{body}")
        folder.record(posted)

    def _watch(self, launched: Launched) -> Watch:
        session, folder = launched.request.session, self._launches.folder(launched)
        return Watch(session, folder, self._panes, self._patrol, self._patience)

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
