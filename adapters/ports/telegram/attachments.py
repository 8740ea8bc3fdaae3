"""Fetches the files that people send, each into a folder of its own."""

import re
from pathlib import Path

import anyio

from actors.ports import chat as port
from adapters.ports.telegram import wire
from adapters.ports.telegram.api import BotApi
from adapters.ports.telegram.errors import TelegramError
from adapters.project.attachments import folder_for
from adapters.project.home import Home
from adapters.support.durable import write_atomically

MEGABYTE = 1024 * 1024
NAME_CHARACTERS = 60  # of up to four bytes each


def safe_name(name: str) -> str:
    """No path, no hidden file, no option, and nothing that a shell or terminal would read."""
    plain = re.sub(r"[^\w.-]+", "_", re.split(r"[/\\]", name)[-1])
    return plain[-NAME_CHARACTERS:].lstrip(".-") or "file"


async def download(
    api: BotApi, attachment: port.Attachment, home: Home, megabytes: int
) -> port.Downloaded:
    target = folder_for(home, attachment.id) / safe_name(attachment.name)
    if not target.exists():
        content = await _fetch(api, attachment, megabytes)
        await anyio.to_thread.run_sync(_keep, target, content)
    return port.Downloaded(str(target))


async def _fetch(api: BotApi, attachment: port.Attachment, megabytes: int) -> bytes:
    file = await api.call("getFile", wire.File, file_id=attachment.id)
    _require_within(megabytes, file.file_size)
    if file.file_path.startswith("/") and api.is_on_this_machine:
        # A server with `--local` serves no files. It names them on its disk.
        async with await anyio.open_file(file.file_path, "rb") as stored:
            content = await stored.read(megabytes * MEGABYTE + 1)
    else:
        content = await api.download(file.file_path, megabytes * MEGABYTE)
    _require_within(megabytes, len(content))
    return content


def _require_within(megabytes: int, size: int) -> None:
    if size > megabytes * MEGABYTE:
        raise TelegramError(f"the file is over the limit of {megabytes} MB", code=port.TOO_LARGE)


def _keep(target: Path, content: bytes) -> None:
    target.parent.mkdir(mode=0o700, exist_ok=True)
    write_atomically(target, content)
