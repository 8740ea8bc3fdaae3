"""Tells the terminal which ticket each session works on, and at what stage."""

import logging

import anyio

from actors.board.task import TASKS
from actors.ports.terminal import Caption, ShowCaptions
from actors.session.tabs import TABS
from adapters.daemon.driver import Driver
from runtime.live import Port
from runtime.state import State

LOOK_SECONDS = 1
REPEAT_SECONDS = 5  # for a pane that is new, or a terminal that has restarted

logger = logging.getLogger(__name__)


def captions_of(state: State) -> tuple[Caption, ...]:
    tasks = state.rows(TASKS)
    return tuple(
        Caption(session, f"{task.id} {task.stage.replace('_', ' ')} · {task.title}")
        for session, tab in state.rows(TABS).items()
        if (task := tasks.get(tab.seat.voice.task)) and task.number
    )


async def keep_captions(live: Driver, terminal: Port) -> None:
    """It goes past the actors and minds no failure: no work ever depends on a caption."""
    shown: tuple[Caption, ...] = ()
    repeat_at = 0.0
    while True:
        captions = captions_of(live.state)
        await live.saved()
        if captions and (captions != shown or anyio.current_time() >= repeat_at):
            try:
                await terminal(ShowCaptions(captions))
            except Exception:
                logger.exception("the sidebar is left as it is until the daemon's next start")
                return
            shown, repeat_at = captions, anyio.current_time() + REPEAT_SECONDS
        await anyio.sleep(LOOK_SECONDS)
