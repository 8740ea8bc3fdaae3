"""Work that must not hold up the keys."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from textual.dom import DOMNode


def start(
    owner: DOMNode, job: Callable[..., Awaitable[object]], *arguments: object, group: str = ""
) -> None:
    """The job ends with its owner, or when another of its `group` starts."""
    work: Any = partial(job, *arguments)  # no coroutine fits the annotation of `run_worker`
    owner.run_worker(work, group=group, exclusive=bool(group))
