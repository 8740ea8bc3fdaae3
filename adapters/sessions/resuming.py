"""Resumes a launch: the same folder and the same flags, in the conversation that it last had."""

from pathlib import Path

import anyio

from actors.ports.assistant import Launch
from actors.ports.resuming import AwaitResumed, Resume
from adapters.claude import launch as claude
from adapters.sessions.folder import Folder
from adapters.sessions.launches import Launches
from runtime import Done, Failed, Message

POLL_SECONDS = 0.1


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
