"""`huntaway init`."""

import sys
from typing import Any

import anyio
import attrs
import click

from adapters.cli.arguments import here
from adapters.cli.printing import echo
from adapters.project.errors import SetupError
from adapters.project.first_config import first_config
from adapters.project.home import Home
from adapters.project.protected import with_protection
from adapters.project.survey import Survey, survey

_LISTS = {
    "copy": "Ignored files to copy into each worktree",
    "setup": "Commands that set a new worktree up",
    "lock_files": "Files whose change runs the set-up again",
    "verify": "Commands that must pass before a ticket lands",
    "env": "Variables that those commands may see",
    "shareable": "Paths that tickets may change side by side",
}
_MODES = click.Choice(("auto", "direct", "pull-request"))


@click.command()
@click.option("--yes", is_flag=True, help="Accept every proposal without asking.")
@click.option("--force", is_flag=True, help="Replace a huntaway.toml that exists.")
def init(yes: bool, force: bool) -> None:
    """Write huntaway.toml for this repository.

    In a terminal, each proposal is yours to accept or change.
    """
    home = here()
    if not force and (home.config.exists() or home.config.is_symlink()):
        raise SetupError(f"{home.config} exists", "edit it, or replace it with --force")
    found = anyio.run(survey, home.repository, backend="trio")
    asks = not yes and sys.stdin.isatty()
    if asks:
        base = click.prompt("Base branch", found.base, value_proc=_name)
        found = attrs.evolve(found, base=base)
    found = anyio.run(with_protection, found, backend="trio")
    if asks:
        found = _go_through(found)
    home.config.write_text(first_config(found), encoding="utf-8")
    echo(_summary(home, found))


def _name(typed: str) -> str:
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
        "GitHub": found.github or "none",
        "protection": found.protection,
        "landing": found.mode,
        "copy": ", ".join(found.copy),
        "set-up": "; ".join(found.setup),
        "lock files": ", ".join(found.lock_files),
        "verify": "; ".join(found.verify) or "no test command found; set verify.commands",
        "shareable": ", ".join(found.shareable),
        "CI": "awaited after each landing" if found.has_ci else "none to read",
    }
    table = "\n".join(f"  {name:<12} {value}" for name, value in rows.items() if value)
    return f"Wrote {home.config}\n{table}\nRead it over, then run `huntaway doctor`."
