"""`huntaway task` and `assign`."""

import shutil
from pathlib import Path
from typing import get_args

import click

from actors.assignments.verbs import Assign, Order
from actors.ports.judge import Effort
from adapters.project.attachments import folder_for
from adapters.ui.cli.arguments import here, json_option
from adapters.ui.cli.tasks import assignments, reading, writing
from adapters.ui.cli.tasks.asking import in_full, new_key, speaker, task_name
from adapters.ui.cli.tasks.assignments import due_option, say

_FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)


@click.group(commands=[*reading.COMMANDS, *writing.COMMANDS, *assignments.COMMANDS])
def task() -> None:
    """Read and move the board's tasks, and steer assignments.

    TASK is the first 8 digits of an id, a ticket such as '#12', or an assignment's id or handle.
    """


@click.command()
@click.argument("words", metavar="WORK…", nargs=-1, required=True)
@click.option("--done", required=True, metavar="TEXT", help="What will be true once it is done.")
@click.option("--check", metavar="CMD", default="", help="Closes it, if it exits 0 on a result.")
@click.option("--approver", metavar="WHO", default="", help="Who alone may confirm it.")
@due_option
@click.option("--after", metavar="TASK", type=task_name, default="", help="Start when that ends.")
@click.option("--effort", type=click.Choice(list(filter(None, get_args(Effort)))))
@click.option("--session", is_flag=True, help="Give it a session of its own, to talk with.")
@click.option("--proposal", is_flag=True, help="Start only after consent in the inbox.")
@click.option("--title", default="", help="By default, the first line of WORK.")
@click.option("--attach", "attachments", multiple=True, type=_FILE, help="A file for the worker.")
@click.option("--claim", "claims", metavar="TASK", multiple=True, type=task_name, help="Its proof.")
@click.option("--tag", "tags", multiple=True)
@click.option("--duty", metavar="NAME:KEY", default="", help="For a script: one task for each key.")
@json_option
def assign(
    words: tuple[str, ...],
    done: str,
    check: str,
    approver: str,
    due: int | None,
    after: str,
    effort: Effort | None,
    session: bool,
    proposal: bool,
    title: str,
    attachments: tuple[Path, ...],
    claims: tuple[str, ...],
    tags: tuple[str, ...],
    duty: str,
    as_json: bool,
) -> None:
    """Hand WORK to a worker. Its result comes to the inbox."""
    order = Order(
        " ".join(words),
        done,
        title=title,
        check=check,
        approver=approver,
        due=due or 0,
        after=in_full(after),
        attachments=tuple(map(_attach, attachments)),
        effort=effort or "",
        own_session=session,
        tags=tags,
        is_proposal=proposal,
        dedupe_key=duty,
        claims=tuple(map(in_full, claims)),
    )
    say(Assign(new_key(), speaker(duty.partition(":")[0]), order), as_json=as_json)


def _attach(path: Path) -> str:
    """A worker may read this copy without asking, and it stays as it was at the time."""
    folder = folder_for(here(), new_key())
    folder.mkdir(mode=0o700)
    return str(shutil.copyfile(path, folder / path.name))
