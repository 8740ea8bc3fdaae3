"""`huntaway task list`, `show`, `next`, `lease` and `runs`."""

from typing import get_args

import click

from actors.assignments.messages import ListAssignments, Listed
from actors.base.phases import Phase
from actors.board.limits import MAX_PAGE
from adapters.daemon import api, control
from adapters.daemon.board_tools.envelope import Json
from adapters.support.errors import SetupError
from adapters.support.text import one_line
from adapters.ui.cli.arguments import here, json_option
from adapters.ui.cli.printing import echo, echo_json, echo_wrapped
from adapters.ui.cli.tasks import asking, assignments, cards
from adapters.ui.cli.tasks.asking import task_argument, task_name

_WHY_NONE = {
    "claim_held": "Nothing is ready: what is left is claimed.",
    "dependency_unmet": "Nothing is ready: what is left waits on a blocker.",
}

_under_option = click.option("--under", metavar="TASK", type=task_name, help="Only below this one.")


@click.command("list")
@click.option("--role", type=click.Choice(get_args(Phase)), help="Only those in this role.")
@click.option("--tag", help="Only those with this tag.")
@_under_option
@click.option("--all", "with_ended", is_flag=True, help="Also those that have ended.")
@json_option
def list_tasks(
    role: str | None, tag: str | None, under: str | None, with_ended: bool, as_json: bool
) -> None:
    """List the tasks that have not ended."""
    every = asking.read_all("items_read", "list", role=role, tag=tag, ancestorId=under)
    items = [each for each in every if with_ended or role or each["role"] != "terminal"]
    if any(each.get("type") == "assignment" for each in items):
        listed = asking.ask_desk(ListAssignments(asking.speaker(), limit=MAX_PAGE), Listed)
        labels = {line.task: {"labels": line.labels} for line in listed.lines}
        items = [each | labels.get(each["id"], {}) for each in items]
    if as_json:
        echo_json({"items": items})
    elif items:
        _print_items(items)
    else:
        echo("No tasks. `huntaway task add TITLE` makes one.")


@click.command()
@task_argument
@click.option("--notes", "with_notes", is_flag=True, help="Print its notes as well.")
@json_option
def show(name: str, with_notes: bool, as_json: bool) -> None:
    """Show where TASK stands, and what it needs to move on."""
    if asking.is_for_the_desk(name) and asking.who() == api.USER:
        assignments.show(name, as_json=as_json)
        return
    context = asking.read("items_read", "context", itemId=name)
    notes = asking.read("notes_read", "list", itemId=name)["items"] if with_notes else []
    if as_json:
        echo_json(context | ({"notes": notes} if with_notes else {}))
        return
    cards.print_card(context)
    for note in notes:
        echo(
            one_line(f"{note['key']} ({note['role']}), by {note.get('author', 'nobody')}"),
            bold=True,
        )
        echo_wrapped(note["body"], "  | ")


@click.command("next")
@click.option("-n", "limit", type=click.IntRange(1, MAX_PAGE), default=1, help="How many.")
@click.option("--role", type=click.Choice(get_args(Phase)), default="queue", show_default=True)
@_under_option
@json_option
def next_tasks(limit: int, role: str, under: str | None, as_json: bool) -> None:
    """Name the best task that is ready."""
    found = asking.read("items_read", "next", limit=limit, role=role, ancestorId=under)
    if as_json:
        echo_json(found)
    elif found["items"]:
        _print_items(found["items"])
    else:
        echo(_WHY_NONE.get(found.get("reason", ""), f"No task is in {role}."))


@click.command()
@click.option("--clear", "key", metavar="KEY", help="Take this resource from its holder.")
@json_option
def lease(key: str | None, as_json: bool) -> None:
    """List the resources that are held, or clear one."""
    if key is not None:
        if asking.who() != api.USER:
            raise SetupError("only the user clears a lease, and this is a session of huntaway's")
        said = control.call(here(), api.ClearLease(key), api.Said).text
        if not as_json:
            echo(one_line(said))
            return
    leases = asking.read("items_read", "leases")["items"]
    if as_json:
        echo_json({"items": leases})
    else:
        echo("\n".join(map(cards.lease_in_words, leases)) or "No resource is held.")


@click.command()
@click.option("--close", "run", metavar="RUN", help="Cancel this run, and end its seats.")
@json_option
def runs(run: str | None, as_json: bool) -> None:
    """List the runs that are not closed, or close one whose coordinator has gone."""
    if run is not None:
        closed = asking.write("runs_write", "close", runId=run, reason="cancelled")
        if not as_json:
            echo(f"Closed the run {asking.short(closed['runId'])}.")
            return
    found = [
        each
        for state in ("paused", "open")
        for each in asking.read_all("runs_read", "list", state=state)
    ]
    if as_json:
        echo_json({"items": found})
    elif found:
        cards.print_runs(found)
    else:
        echo("No run is open.")


def _print_items(items: list[Json]) -> None:
    rows = [
        (
            each["id"],
            each["role"],
            "" if each["priority"] == "none" else each["priority"],
            each.get("parentId", ""),
            ", ".join(each.get("labels", ())) or each.get("stage", "").replace("_", " "),
            each["title"],
        )
        for each in items
    ]
    cards.print_table(("task", "role", "priority", "parent", "state", "title"), rows)


COMMANDS = (list_tasks, show, next_tasks, lease, runs)
