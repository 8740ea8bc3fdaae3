"""`huntaway herdr-plugin`."""

import os
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

import anyio
import click
import platformdirs

from adapters.cli.printing import echo
from adapters.daemon.control import console_script
from adapters.herdr import client, plugin
from adapters.herdr.server import Server
from adapters.project.errors import SetupError

T = TypeVar("T")

_BINDING = """\
[[keys.command]]
key = "prefix+i"
type = "plugin_action"
command = "huntaway.console"
description = "huntaway console"\
"""


@click.group("herdr-plugin")
def herdr_plugin() -> None:
    """Add or remove the herdr plugin that opens the console."""


@herdr_plugin.command()
def install() -> None:
    """Link the plugin into the herdr that is running."""
    folder, program = Path(platformdirs.user_data_dir("huntaway"), "herdr-plugin"), console_script()
    _in_herdr(lambda server: plugin.install(server, folder, program))
    echo("herdr has the plugin. Try it: `herdr plugin action invoke huntaway.console`")
    echo(f"For a key, add this to herdr's config.toml:\n\n{_BINDING}")


@herdr_plugin.command()
def remove() -> None:
    """Take the plugin out of herdr."""
    echo("The plugin is removed." if _in_herdr(plugin.remove) else "herdr has no such plugin.")


@herdr_plugin.command("open", hidden=True)
def open_console() -> None:
    """The plugin's action."""
    folder = plugin.folder_in_front(os.environ.get("HERDR_PLUGIN_CONTEXT_JSON", ""))
    _in_herdr(lambda server: plugin.open_console(server, folder))


def _in_herdr(act: Callable[[Server], Awaitable[T]]) -> T:
    async def run() -> T:
        socket = client.socket_path("")
        await client.check_version(socket)
        return await act(Server(socket))

    try:
        return anyio.run(run, backend="trio")
    except client.HerdrError as error:
        if error.code == client.UNREACHABLE:  # a plugin is no repository's, so no config counts
            cause = str(error).partition("\n")[0]
            raise SetupError(cause, "start herdr, and run this in one of its panes") from error
        raise SetupError(str(error)) from error
