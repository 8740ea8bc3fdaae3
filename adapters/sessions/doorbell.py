"""The socket at which sessions say that their log has grown."""

import logging
from collections.abc import Callable
from pathlib import Path

import anyio

logger = logging.getLogger(__name__)


async def listen(path: Path, on_ring: Callable[[], None]) -> None:
    """A ring names nobody. The socket drops some in a rush, and the others then speak for them."""
    try:
        path.unlink(missing_ok=True)  # noqa: ASYNC240 (a killed daemon leaves it behind)
        socket = await anyio.create_unix_datagram_socket(local_path=path, local_mode=0o600)
    except OSError as error:
        logger.warning("cannot listen at %s, so sessions are heard late: %s", path, error)
        return
    async with socket:
        async for _ in socket:
            on_ring()
