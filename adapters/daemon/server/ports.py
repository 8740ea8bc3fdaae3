"""Puts the live adapters together. Nothing else in the daemon knows which ones they are."""

import os
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import anyio
import attrs

from actors.base import names
from actors.base.items import Raise
from actors.ports.judge import Interpret, Judge, Reading, Verdict
from actors.ports.terminal import FindBlocked, Notify, Rows
from adapters.daemon.digest import digest_port
from adapters.daemon.layout import Layout
from adapters.daemon.server import moving
from adapters.ports.herdr.client import UNREACHABLE
from adapters.ports.judge import chat as judge_chat
from adapters.ports.judge.answers import judge
from adapters.ports.trackers.registry import GITHUB, Tracker
from adapters.project.home import Home
from adapters.project.plans.model import Plan
from adapters.project.settings import DEFAULTS, Settings, read_settings
from adapters.views.tallies import UsageOf
from runtime import Done, Failed, Message
from runtime.live import Port


@attrs.frozen
class Ports:
    by_name: Mapping[str, Port]
    settings: Callable[[], Settings]
    add_plan: Callable[[Path], Awaitable[Plan]] | None  # None if the tracker takes no plan files
    diff: Callable[[int, str, str], Awaitable[str]]
    usage: UsageOf
    quicken_polls: Callable[[], None] = lambda: None
    reports: tuple[Raise, ...] = ()  # for the inbox, of what happened as they opened


@asynccontextmanager
async def open_ports(home: Home, tracker: Tracker | None) -> AsyncIterator[Ports]:
    """Their background tasks run until the exit. With no tracker, no milestone has ever run."""
    from adapters.ports.assistant.core.assistant import Assistant
    from adapters.ports.files.port import ProjectFiles
    from adapters.ports.git.repo import GitRepo
    from adapters.ports.herdr.terminal import HerdrTerminal
    from adapters.ports.judge.model import ModelJudge
    from adapters.ports.prompts.library import PromptLibrary
    from adapters.ports.telegram.chat import open_chat
    from adapters.ports.trackers.router import open_tracker

    def settings() -> Settings:
        if tracker is None and not home.config.exists():
            return DEFAULTS
        return attrs.evolve(read_settings(home, issues.latest_plan()), plans=issues.plan_files())

    repo = GitRepo(home, settings)
    router, issues = open_tracker(home, tracker or GITHUB, settings, repo.kept_tickets)
    prompts = PromptLibrary(home, settings)
    terminal = HerdrTerminal(home, settings)
    assistant = Assistant(home, settings, terminal, prompts)
    reports = await moving.save_drafts(home, assistant.draft_in_sandbox)
    model = ModelJudge(home, settings)
    by_name: dict[str, Port] = {
        names.ASSISTANT: assistant,
        names.DIGEST: partial(digest_port, home),
        names.FILES: ProjectFiles(home, settings, prompts),
        names.JUDGE: partial(judge_port, reconsider=model.reconsider, interpret=model.interpret),
        names.REPO: repo,
        names.TERMINAL: terminal,
        names.TRACKER: router,
    }
    async with (
        open_chat(home, settings, Layout(home).store / "telegram.json", os.environ) as chat,
        anyio.create_task_group() as background,
    ):
        by_name[names.CHAT] = chat
        for port in by_name.values():
            if run := getattr(port, "run", None):
                background.start_soon(run)
        yield Ports(
            by_name,
            settings,
            issues.add_plan,
            repo.diff,
            assistant.usage,
            router.quicken,
            tuple(reports),
        )
        background.cancel_scope.cancel()


async def judge_port(
    request: Message,
    reconsider: Callable[[Judge], Awaitable[Verdict]] | None = None,
    interpret: Callable[[Interpret], Awaitable[Reading]] | None = None,
) -> Message:
    if isinstance(request, Interpret):
        return await interpret(request) if interpret else judge_chat.interpret(request)
    if not isinstance(request, Judge):
        return Failed("the judge takes only words")
    verdict = judge(request)
    return await reconsider(request) if reconsider and verdict.meaning == "unsettled" else verdict


# Spares someone who only uses the board the news that herdr is missing.


@attrs.frozen
class OptionalTerminal:
    """With no tab open, nothing sits at a prompt, and a notification has nowhere to show."""

    terminal: Port
    has_tabs: Callable[[], bool]

    async def __call__(self, request: Message) -> Message:
        reply = await self.terminal(request)
        if isinstance(reply, Failed) and reply.code == UNREACHABLE and not self.has_tabs():
            match request:
                case Notify():
                    return Done()
                case FindBlocked():
                    return Rows(())
        return reply
