"""The option by which a session's commands know which session runs them."""

from pathlib import Path

import click

session_option = click.option(
    "--session",
    "token",
    required=True,
    type=click.Path(path_type=Path),
    metavar="TOKEN",
    help="The token that huntaway gave this session.",
)
