"""Runs a session in its tab: an app-server, and the program that shows it. They end together."""

import argparse
import os
import shutil
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import anyio
import msgspec
from anyio.abc import SocketListener, SocketStream, TaskStatus

from actors.ports.terminal import ModelChoice
from adapters.ports.assistant.codex import failures, sandbox
from adapters.ports.assistant.codex.binding import Binding, bind
from adapters.ports.assistant.codex.conversation import Conversation, Request
from adapters.ports.assistant.codex.file_names import INBOX, PROGRAM, RUNNER, SERVER
from adapters.ports.assistant.codex.launch import Plan, load_plan
from adapters.ports.assistant.codex.own_files import login_time
from adapters.ports.assistant.codex.server import Server, end, serving
from adapters.ports.assistant.core.events import Ended
from adapters.ports.assistant.core.folder import Folder
from adapters.ports.assistant.core.log import SCRATCH
from adapters.support.errors import SetupError, explain_os_error

REQUEST_BYTES = 64 * 2**20
LOGIN_POLL_SECONDS = 1


def run(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(RUNNER, description="Only huntaway runs this, in a tab.")
    parser.add_argument("--session", type=Path, required=True)
    for name in ("--resume", "--model", "--effort"):
        parser.add_argument(name, default="")
    given, code = parser.parse_args(arguments), 0
    try:
        anyio.run(_run, given.session, given.resume, ModelChoice(given.model, given.effort))
    except* (SetupError, OSError) as errors:
        error: BaseException = errors
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        with suppress(OSError):  # the tab may be gone
            print(explain_os_error(error) if isinstance(error, OSError) else error, file=sys.stderr)
        code = 1
    return code


async def _run(path: Path, resumes: str, choice: ModelChoice) -> None:
    with anyio.open_signal_receiver(signal.SIGHUP, signal.SIGTERM, signal.SIGINT) as signals:
        async with anyio.create_task_group() as tasks:

            async def session() -> None:
                await _hold_session(path, resumes, choice)
                tasks.cancel_scope.cancel()

            tasks.start_soon(session)
            await anext(signals)
            tasks.cancel_scope.cancel()


async def _hold_session(path: Path, resumes: str, choice: ModelChoice) -> None:
    plan, folder = load_plan(path), Folder(path)
    os.environ.update(plan.env)  # for the user's own hooks
    if plan.walls and await sandbox.lack(PROGRAM, Path(plan.cwd), os.environ):
        plan = msgspec.structs.replace(plan, walls=None)
    if plan.walls:
        plan.walls.mend()
    binding = await bind(path, plan, choice)
    (path / INBOX).unlink(missing_ok=True)
    try:
        async with (
            await anyio.create_unix_listener(path / INBOX, mode=0o600) as inbox,
            anyio.create_task_group() as tasks,
        ):
            thread = await tasks.start(_keep_a_server, inbox, folder, plan, binding, resumes)
            await _show(thread, path / SERVER, plan.cwd)
            tasks.cancel_scope.cancel()
    finally:
        shutil.rmtree(path / SCRATCH, ignore_errors=True)
        with suppress(OSError):  # a later launch may have taken the folder
            folder.record(Ended())
            folder.ring()


async def _keep_a_server(
    inbox: SocketListener,
    folder: Folder,
    plan: Plan,
    binding: Binding,
    thread: str,
    task_status: TaskStatus[str],
) -> None:
    """A server keeps the key that it first read, so a new login takes a new one.

    The screen joins that by itself.
    """
    while True:
        login = await login_time()
        async with (
            serving(folder.path, plan.cwd, binding.config) as server,
            anyio.create_task_group() as tasks,
        ):
            conversation = Conversation(server, folder, plan, binding)
            task_status.started(await conversation.begin(thread))
            task_status = anyio.TASK_STATUS_IGNORED
            tasks.start_soon(inbox.serve, partial(_serve, server))
            tasks.start_soon(conversation.follow)
            await _await_new_login(login, folder)
            thread = conversation.thread
            tasks.cancel_scope.cancel()


async def _await_new_login(login: int, folder: Folder) -> None:
    """Only after a turn that it could mend."""
    while True:
        await anyio.sleep(LOGIN_POLL_SECONDS)
        latest = await login_time()
        login = login or latest  # a server with none reads the first by itself
        stopped = folder.history().stopped if latest not in (0, login) else None
        if stopped and stopped.error in failures.OF_THE_ACCOUNT:
            return


async def _show(thread: str, socket: Path, cwd: str) -> None:
    """Until the user quits. With `--remote` it starts no shared server and no updater."""
    command = [PROGRAM, "resume", thread, "--remote", f"unix://{socket}"]
    screen = await anyio.open_process(command, cwd=cwd, stdin=None, stdout=None, stderr=None)
    try:
        await screen.wait()
    finally:
        await end(screen)


async def _serve(server: Server, stream: SocketStream) -> None:
    """A request waits in line behind all that the server has done before it."""
    with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
        async with stream:
            content = bytearray()
            async for chunk in stream:
                content += chunk
                if len(content) > REQUEST_BYTES:
                    return
            await server.call("thread/loaded/list")  # its answer comes after those news
            server.tell.send_nowait(request := Request(bytes(content)))
            await request.is_answered.wait()
            await stream.send(request.answer)
