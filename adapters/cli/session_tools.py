"""`huntaway session-tools`: the MCP server that each session with hooks starts."""

from pathlib import Path

import click

from adapters.cli.session_option import session_option


@click.command("session-tools", hidden=True)
@session_option
def session_tools(token: Path) -> None:
    """Serve a session's tools on standard input and output."""
    import anyio

    from adapters.claude.tools import serve

    anyio.run(serve, token)
