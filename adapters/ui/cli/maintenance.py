"""Setting up and tidying up: `huntaway init`, `herdr-plugin` and `clean`."""

import os
import sys
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import anyio
import attrs
import click
import platformdirs

from adapters.daemon.control import console_script
from adapters.ports.herdr import client, plugin
from adapters.ports.herdr.server import Server
from adapters.project.home import Home
from adapters.project.settings import DEFAULTS, read_settings
from adapters.support.errors import SetupError
from adapters.ui.cli.arguments import here, json_option
from adapters.ui.cli.printing import echo, echo_json, echo_wrapped
from adapters.ui.setup.clean.remnants import Cleaned
from adapters.ui.setup.init.survey import Survey, survey

T = TypeVar("T")

_LISTS = {
    "copy": "Ignored files to copy into each worktree",
    "setup": "Commands that set a new worktree up",
    "lock_files": "Files whose change runs the set-up again",
    "verify": "Commands that must pass before a ticket lands",
    "env": "Variables that those commands may see",
    "exclusive": "Paths that only one ticket at a time may change",
    "shareable": "Paths that hold no ticket up, even where they conflict",
}
_MODES = click.Choice(("auto", "direct", "pull-request"))

_KEY_BINDING = """\
[[keys.command]]
key = "prefix+i"
type = "plugin_action"
command = "huntaway.console"
description = "huntaway console"\
"""


@click.command()
@click.option("--yes", is_flag=True, help="Accept every proposal without asking.")
@click.option("--force", is_flag=True, help="Replace a huntaway.toml that exists.")
def init(yes: bool, force: bool) -> None:
    """Write huntaway.toml for this repository.

    In a terminal, each proposal is yours to accept or change.
    """
    from adapters.ui.setup.init.first_config import first_config
    from adapters.ui.setup.init.protected import with_protection

    home = here()
    if not force and (home.config.exists() or home.config.is_symlink()):
        raise SetupError(f"{home.config} exists", "edit it, or replace it with --force")
    found = anyio.run(survey, home.repository, backend="trio")
    asks = not yes and sys.stdin.isatty()
    if asks:
        base = click.prompt("Base branch", found.base, value_proc=_branch_name)
        found = attrs.evolve(found, base=base)
    found = anyio.run(with_protection, found, backend="trio")
    if asks:
        found = _go_through(found)
    home.config.write_text(first_config(found), encoding="utf-8")
    echo(_summary(home, found))


def _branch_name(typed: str) -> str:
    if len(typed.split()) != 1:
        raise click.BadParameter("a branch's name is one word")
    return typed.strip()


def _go_through(found: Survey) -> Survey:
    chosen: dict[str, Any] = {
        key: _choose(title, getattr(found, key))
        for key, title in _LISTS.items()
        if key != "env" or found.env
    }
    if found.github:
        echo(f"\nProtection of {found.base}: {found.protection}")
        chosen["mode"] = click.prompt("Landing", found.mode, type=_MODES)
        chosen["has_ci"] = click.confirm("Await CI after each landing?", found.has_ci)
    kind, other = attrs.astuple(found.assistants)
    if other and not click.confirm(f"\nHave {other} review the work of {kind}?", default=True):
        chosen["assistants"] = attrs.evolve(found.assistants, other="")
    echo()
    return attrs.evolve(found, **chosen)


def _choose(title: str, proposed: tuple[str, ...]) -> tuple[str, ...]:
    echo(f"\n{title}:", bold=True)
    for each in proposed or ("(none)",):
        echo(f"  {each}")
    if click.confirm("Accept?", default=True):
        return proposed
    echo("Type yours, one on each line. An empty line ends the list.")
    return tuple(iter(lambda: click.prompt(" ", "", show_default=False).strip(), ""))


def _summary(home: Home, found: Survey) -> str:
    rows = {
        "base branch": found.base,
        "remote": found.remote or "none; changes land on the local branch",
        "fork": found.fork,
        "GitHub": found.github or "none",
        "protection": found.protection,
        "landing": found.mode,
        "projects": ", ".join(found.projects),
        "copy": ", ".join(found.copy),
        "set-up": "\n".join(found.setup),
        "lock files": ", ".join(found.lock_files),
        "verify": "\n".join(found.verify) or "no test command found; set verify.commands",
        "exclusive": ", ".join(found.exclusive),
        "shareable": ", ".join(found.shareable),
        "CI": "awaited after each landing" if found.has_ci else "none to read",
        "agents": found.assistants.kind,
        "reviewers": ", or else ".join(found.assistants.reviewers),
        "not covered": "\n".join(found.gaps),
    }
    table = "\n".join(
        f"  {'' if number else name:<12} {line}"
        for name, value in rows.items()
        for number, line in enumerate(value.splitlines())
    )
    return f"Wrote {home.config}\n{table}\nRead it over, then run `huntaway doctor`."


@click.group("herdr-plugin")
def herdr_plugin() -> None:
    """Add or remove the herdr plugin that opens the console."""


@herdr_plugin.command()
def install() -> None:
    """Link the plugin into the herdr that is running."""
    folder, program = Path(platformdirs.user_data_dir("huntaway"), "herdr-plugin"), console_script()
    _in_herdr(lambda server: plugin.install(server, folder, program))
    echo("herdr has the plugin. Try it: `herdr plugin action invoke huntaway.console`")
    echo(f"For a key, add this to herdr's config.toml:\n\n{_KEY_BINDING}")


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


@click.command()
@click.option("--dry-run", is_flag=True, help="Say what would go, and remove nothing.")
@json_option
def clean(*, dry_run: bool, as_json: bool) -> None:
    """Remove what finished runs left behind, and list what holds unlanded work."""
    from adapters.ui.setup.clean.sweep import sweep

    home = here()
    repo = (read_settings(home) if home.config.exists() else DEFAULTS).setup.repo
    cleaned = anyio.run(partial(sweep, home, repo, os.environ, dry_run=dry_run), backend="trio")
    if as_json:
        echo_json(cleaned)
    else:
        _print_cleaned(cleaned)
    if cleaned.failed:
        raise SystemExit(1)


def _print_cleaned(cleaned: Cleaned) -> None:
    if not cleaned.removed:
        echo("There is nothing to remove.")
    sections = {
        "Would remove:" if cleaned.dry_run else "Removed:": cleaned.removed,
        "Kept, since it may hold work that has not landed:": cleaned.kept,
        "In use:": cleaned.in_use,
        "Could not be cleaned:": cleaned.failed,
    }
    for heading, findings in sections.items():
        if findings:
            echo(heading, bold=True)
        for finding in findings:
            echo(f"  {finding.kind:<10}  {finding.where}")
            for why in finding.why:
                echo_wrapped(why, " " * 14)
