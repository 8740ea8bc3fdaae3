"""The console's work in the background, and how it ends when a screen is left."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import anyio
from textual.dom import DOMNode
from textual.message import Message
from textual.screen import Screen

Job = Callable[..., Awaitable[object]]

LAST_SEND_SECONDS = 2  # a request that has left by then needs no console to have its effect

_SENDING = "sending"


class ScreenWithJobs(Screen[None]):
    async def finish_sending(self) -> None:
        """Before it is left: a key that came just before the one to leave still counts."""
        with anyio.move_on_after(LAST_SEND_SECONDS):
            for job in [each for each in self.workers if each.group == _SENDING]:
                while not job.is_finished:  # noqa: ASYNC110 (its `wait` refuses a pending job)
                    await anyio.sleep(0.01)

    async def on_prune(self, _: Message) -> None:
        """Textual would end a job only after it has removed the widgets that the job paints."""
        for node in self.walk_children(with_self=True):
            self.workers.cancel_node(node)


def in_background(owner: DOMNode, job: Job, *arguments: object, group: str = "") -> None:
    """Leaves the keys free. The job ends with its owner, or when another of its `group` starts."""
    _start(owner, job, arguments, group, exclusive=bool(group))


def send_in_background(owner: DOMNode, job: Job, *arguments: object) -> None:
    """For a job that carries the user's word, which its screen waits for before it is left."""
    _start(owner, job, arguments, _SENDING, exclusive=False)


def _start(
    owner: DOMNode, job: Job, arguments: tuple[object, ...], group: str, *, exclusive: bool
) -> None:
    work: Any = partial(job, *arguments)  # no coroutine fits the annotation of `run_worker`
    owner.run_worker(work, group=group, exclusive=exclusive)
