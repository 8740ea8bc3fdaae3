"""The herdr plugin, whose one action opens the console for the repository in front."""

import json
import re
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import msgspec

from adapters.ports.herdr.client import HerdrError
from adapters.ports.herdr.server import Pane, Server
from adapters.project.home import Home
from adapters.support.durable import write_atomically
from adapters.support.errors import SetupError

MANIFEST = "herdr-plugin.toml"

# As the manifest has them.
ID = "huntaway"
PANE = "console"
PANE_TITLE = "huntaway console"

_PROGRAM = re.compile(r'^(command = .*?)"huntaway"', re.MULTILINE)


class _Context(msgspec.Struct):
    focused_pane_cwd: str | None = None
    workspace_cwd: str | None = None


class _Opened(msgspec.Struct):
    pane: Pane


async def install(server: Server, folder: Path, program: Path) -> None:
    """Links a copy that names `program` in full, since herdr's PATH need not be the user's."""
    shipped = files("adapters.ports.herdr").joinpath(MANIFEST).read_text(encoding="utf-8")
    quoted = json.dumps(str(program), ensure_ascii=False)
    _write(folder, _PROGRAM.sub(lambda found: found[1] + quoted, shipped))
    await server.call("plugin.link", path=str(folder), enabled=True)


async def remove(server: Server) -> bool:
    """Whether it was installed."""
    return await server.get("removed", bool, "plugin.unlink", plugin_id=ID)


def folder_in_front(context: str) -> Path:
    """From what herdr tells an action. Outside of one, it is the current folder."""
    try:
        told = msgspec.json.decode(context or "{}", type=_Context)
    except msgspec.DecodeError as error:
        raise SetupError(f"cannot read the context that herdr gave: {error}") from error
    folder = Path(told.focused_pane_cwd or told.workspace_cwd or Path.cwd())
    with suppress(SetupError):  # outside a repository, the console's pane will say so
        return Home.find(folder).repository
    return folder


async def open_console(server: Server, folder: Path) -> None:
    """Goes to the console that is open for this folder, if there is one."""
    for pane in (await server.snapshot()).panes:
        if pane.label == PANE_TITLE and pane.is_in(str(folder)):
            with suppress(HerdrError):  # after a restart it is a mere shell
                await server.call("plugin.pane.focus", pane_id=pane.pane_id)
                return
    params = {"plugin_id": ID, "entrypoint": PANE, "cwd": str(folder), "focus": True}
    opened = await server.get("plugin_pane", _Opened, "plugin.pane.open", **params)
    await server.call("tab.rename", tab_id=opened.pane.tab_id, label=PANE)


def _write(folder: Path, manifest: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(folder / MANIFEST, manifest.encode())
