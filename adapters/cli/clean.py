"""`huntaway clean`."""

import os
from functools import partial

import anyio
import click

from adapters.clean.findings import Cleaned
from adapters.clean.sweep import sweep
from adapters.cli.arguments import here, json_option
from adapters.cli.printing import echo, echo_json, echo_wrapped
from adapters.project.settings import DEFAULTS, read_settings


@click.command()
@click.option("--dry-run", is_flag=True, help="Say what would go, and remove nothing.")
@json_option
def clean(*, dry_run: bool, as_json: bool) -> None:
    """Remove what finished runs left behind, and list what holds unlanded work."""
    home = here()
    repo = (read_settings(home) if home.config.exists() else DEFAULTS).setup.repo
    cleaned = anyio.run(partial(sweep, home, repo, os.environ, dry_run=dry_run), backend="trio")
    if as_json:
        echo_json(cleaned)
    else:
        _print(cleaned)
    if cleaned.failed:
        raise SystemExit(1)


def _print(cleaned: Cleaned) -> None:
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
