"""The processes that serve: `huntaway daemon`, `down` and `mcp`."""

import os
import re
import sys
from pathlib import Path

import click

from adapters.daemon import control, exit_reason, staying_down
from adapters.daemon.api import USER, Who
from adapters.daemon.layout import Layout
from adapters.project.home import SESSION_VARIABLE, Home
from adapters.ui.cli.arguments import here
from adapters.ui.cli.printing import echo


@click.command(hidden=True)
@click.option("--detach", is_flag=True, hidden=True)
def daemon(detach: bool) -> None:
    """Run the daemon in the foreground, until Ctrl-C or `huntaway down`."""
    from adapters.daemon.server.process import serve

    home = here()

    def on_ready() -> None:
        if detach:
            # The command that started it stops reading now.
            os.dup2(sys.stdout.fileno(), sys.stderr.fileno())
        else:
            echo(f"The daemon runs. Its log is {Layout(home).log}", err=True)

    if not detach:
        staying_down.unmark(home)
    serve(home, on_ready)


@click.command()
def down() -> None:
    """Stop the daemon, and leave the sessions running."""
    home = here()
    staying_down.mark(home)  # first, since a client whose call is cut off starts another
    if control.stop(home):
        echo("The daemon has stopped. Its sessions go on, and `huntaway run` adopts them.")
    else:
        echo("The daemon is not running.")
    if words := exit_reason.read(home):
        echo(words, err=True)


def _principal(ctx: click.Context, parameter: click.Parameter, name: str | None) -> str:
    if name is not None and not re.fullmatch(r"[\w.@-]{1,64}", name):
        raise click.BadParameter("a name is up to 64 letters, digits and marks of . @ _ -")
    if name == USER.name:
        raise click.BadParameter(f"{name!r} is the name of whoever types `huntaway task`")
    return name or ""


@click.command()
@click.option(
    "--as",
    "name",
    metavar="NAME",
    callback=_principal,
    help="Who holds its claims and tokens. By default, a name that no other server has.",
)
@click.option("--director", is_flag=True, help="It reads and answers decisions, and moves nothing.")
@click.option(
    "--repository",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=".",
    help="For a client that starts it elsewhere.",
)
def mcp(name: str, director: bool, repository: Path) -> None:
    """Serve the board to an MCP client, on standard input and output."""
    import anyio

    from adapters.ui.mcp.server import serve

    who = Who(name, "director" if director else "agent")
    # A repository's .mcp.json also starts this in every session of huntaway's.
    if session := os.environ.get(SESSION_VARIABLE):
        who = Who(session, "session")
    anyio.run(serve, Home.find(repository), who)
