"""The daemon's life, from taking the lock to its last words."""

import logging
import os
import resource
import signal
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from logging.handlers import RotatingFileHandler

import anyio

from actors.base import names
from actors.session.tabs import TABS
from actors.system import SUPERVISOR, roots
from adapters.daemon import build, exit_reason, staying_down, storage, tracker_choice
from adapters.daemon.layout import Layout
from adapters.daemon.lock import locked
from adapters.daemon.server import id_ranges, moving, ports
from adapters.daemon.server.captions import keep_captions
from adapters.daemon.server.event_log import EventLog
from adapters.daemon.server.footing import Footing
from adapters.daemon.server.keep_awake import keep_awake, work_runs
from adapters.daemon.server.ports import OptionalTerminal
from adapters.daemon.server.service import Service, now
from adapters.daemon.server.socket import listening
from adapters.daemon.server.usage_windows import watch_windows
from adapters.project.home import Home
from adapters.project.settings import Settings
from adapters.support.durable import write_atomically
from adapters.support.errors import SetupError, explain_os_error
from runtime.kernel import Record
from runtime.live import Port, run_live
from runtime.store import Store, StoreError

LOG_BYTES = 4 * 1024 * 1024
LOGS_KEPT = 3

logger = logging.getLogger(__name__)

# A command that runs for a ticket holds about five: its pipes, its lifeline and its lock.
WANTED = 4096


def serve(home: Home, on_ready: Callable[[], None]) -> None:
    """Runs until it is told to stop. Whatever else ends it comes as a `SetupError`."""
    layout = Layout(home)
    with locked(home):
        staying_down.refuse_if_marked(home)  # a `down` that came before the lock found none to stop
        try:
            was_killed = layout.pid.exists()
            exit_reason.reserve(home)
            write_atomically(layout.pid, f"{os.getpid()}\n".encode())
            code = build.Running()
            write_atomically(layout.build, code.record())
            _open_log(layout)
            raise_limit()
            while moved := _serve_in_place(home, code, on_ready, was_killed=was_killed):
                home, was_killed = moved, False
            logger.info("stopped")
        except Exception as error:
            fault = _explain(home, error)
            exit_reason.leave(home, str(fault))
            if logging.getLogger().handlers:  # without the log, the traceback would be printed
                logger.exception("stopped on a fault")
            raise fault from error
        finally:
            layout.pid.unlink(missing_ok=True)


def _serve_in_place(
    home: Home, code: build.Running, on_ready: Callable[[], None], *, was_killed: bool
) -> Home | None:
    """Gives the new home, if it ends because the repository has moved."""
    logger.info("huntaway %s starts for %s", storage.release(), home.repository)
    moving.settle(home)
    place = moving.Whereabouts(home)
    footing = Footing(lambda: place.is_in_place() and code.is_installed())
    with storage.open_to_write(home) as store:
        store.verify(past=was_killed)
        id_ranges.note_opening(Layout(home), store)
        anyio.run(_run, home, footing, store, on_ready, backend="trio")
    if code.is_replaced:
        raise build.UpgradedError
    return place.new_home() if place.has_left else None


async def _run(home: Home, footing: Footing, store: Store, on_ready: Callable[[], None]) -> None:
    tracker = tracker_choice.current(home)
    actors = roots(tracker.web_address(home) if tracker else "")
    stop = anyio.Event()

    def with_herdr_optional(by_name: Mapping[str, Port]) -> dict[str, Port]:
        terminal = OptionalTerminal(by_name[names.TERMINAL], lambda: bool(live.state.rows(TABS)))
        return {**by_name, names.TERMINAL: terminal}

    def observe(record: Record) -> None:
        chronicle(record)  # the driver takes its first step only once this name is bound

    with (
        anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals,
        ExitStack() as after_the_last_step,
    ):

        async def stop_on_signal() -> None:
            if await anext(signals) == signal.SIGINT:  # the others come with a shutdown too
                staying_down.mark(home)
            stop.set()

        async def stop_on_a_shift() -> None:
            await footing.await_loss()
            stop.set()

        async with (
            ports.open_ports(home, tracker) as outside,
            run_live(
                store,
                actors,
                with_herdr_optional({n: footing.guard(p) for n, p in outside.by_name.items()}),
                supervisor=SUPERVISOR,
                observer=observe,
                wall_clock=time.time,
            ) as live,
        ):
            chronicle = EventLog(home, live.state, outside.usage)
            after_the_last_step.callback(chronicle.close)
            chronicle.tell("huntaway", "starts", now())
            service = Service(live, outside, chronicle, stop)
            async with listening(Layout(home).socket, service), anyio.create_task_group() as tasks:
                tasks.start_soon(stop_on_signal)
                tasks.start_soon(stop_on_a_shift)
                tasks.start_soon(
                    keep_awake, lambda: _keeps_awake(outside.settings) and work_runs(live.state)
                )
                tasks.start_soon(watch_windows, home, live.ask)
                tasks.start_soon(keep_captions, live, outside.by_name[names.TERMINAL])
                for report in outside.reports:
                    tasks.start_soon(live.ask, names.INBOX, report)
                on_ready()
                await stop.wait()
                tasks.cancel_scope.cancel()
            chronicle.stop(now())


def _keeps_awake(settings: Callable[[], Settings]) -> bool:
    try:
        return settings().setup.machine.keep_awake
    except SetupError:
        return False  # whoever needs the settings for work tells the user


def _open_log(layout: Layout) -> None:
    logging.raiseExceptions = False  # a full disk is for the store to report
    handler = RotatingFileHandler(
        layout.log, "a", LOG_BYTES, LOGS_KEPT, encoding="utf-8", errors="backslashreplace"
    )
    form = "%(asctime)s %(levelname)s %(name)s: %(message)s"
    logging.basicConfig(handlers=[handler], level=logging.INFO, format=form)
    logging.captureWarnings(True)


def _explain(home: Home, error: BaseException) -> SetupError:
    match error:
        case BaseExceptionGroup():
            return _explain(home, error.exceptions[0])
        case SetupError():
            return error
        case StoreError():
            return storage.explain(home, error)
        case OSError():
            return explain_os_error(error)
        case _:
            fix = f"`huntaway run` goes on where it stopped. Report the bug with {Layout(home).log}"
            return SetupError(f"a bug in huntaway: {error!r}", fix)


def raise_limit() -> None:
    """Makes room for a fleet's open files. macOS starts a process with a limit of 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = WANTED if hard == resource.RLIM_INFINITY else min(WANTED, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
