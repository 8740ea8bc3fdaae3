"""Keeps the machine from falling asleep while work runs, if the user has asked for that."""

import logging
import shutil
import subprocess
from collections.abc import Callable

import anyio

from adapters.support.process import as_text
from adapters.views.snapshot import RunSnapshot
from runtime.state import State

LOOK_SECONDS = 2.0

# Each holds for as long as its command runs. `cat` ends with its input, so with the daemon too,
# however that dies.
HOLDERS = {
    "caffeinate": ("-i", "cat"),
    "systemd-inhibit": ("--what=idle:sleep", "--who=huntaway", "--why=Agents are at work", "cat"),
}

logger = logging.getLogger(__name__)


def work_runs(state: State) -> bool:
    """Whether anything would get further without the user."""
    return RunSnapshot(state).is_at_work()


async def keep_awake(is_wanted: Callable[[], bool], look: float = LOOK_SECONDS) -> None:
    """Runs until it is cancelled. A hold that fails is tried again with the next work."""
    while True:
        while not is_wanted():  # noqa: ASYNC110 (the settings' file gives no event)
            await anyio.sleep(look)
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(_hold)
            idle_looks = 0
            while idle_looks < 2:  # one may fall between two steps of the same work
                await anyio.sleep(look)
                idle_looks = 0 if is_wanted() else idle_looks + 1
            tasks.cancel_scope.cancel()


async def _hold() -> None:
    name = next(filter(shutil.which, HOLDERS), None)
    if name is None:
        logger.warning("machine.keep_awake needs %s on the PATH", " or ".join(HOLDERS))
        return
    try:
        holder = await anyio.open_process((name, *HOLDERS[name]), stdout=subprocess.DEVNULL)
        async with holder:
            said = b"".join([chunk async for chunk in holder.stderr]) if holder.stderr else b""
    except OSError as error:
        logger.warning("cannot run %s: %s", name, error)
    else:
        logger.warning("%s let go of the machine: %s", name, as_text(said).strip())
