"""`huntaway task add`, `note`, `advance`, `depend`, `release` and `cancel`."""

import sys
from typing import get_args

import click

from actors.assignments.verbs import Cancel
from actors.base.board_settings import MAX_NOTE
from actors.base.phases import PROGRESS, BlockReason, LivePhase, TriggerName
from actors.board.limits import MAX_COMPLEXITY
from actors.ports.issues import Priority
from adapters.support.text import one_line
from adapters.ui.cli.arguments import WITH_WORDS, json_option, words_argument
from adapters.ui.cli.printing import echo, echo_json
from adapters.ui.cli.tasks import asking, assignments, cards
from adapters.ui.cli.tasks.asking import short, task_argument, task_name

_BYTES_PER_CHARACTER = 4


@click.command()
@click.argument("words", metavar="TITLE…", nargs=-1, required=True)
@click.option("--description")
@click.option("--type", "kind", help="A type of huntaway.toml brings its required notes.")
@click.option("--parent", metavar="TASK", type=task_name)
@click.option("--priority", type=click.Choice(get_args(Priority)))
@click.option("--complexity", type=click.IntRange(1, MAX_COMPLEXITY))
@click.option("--tag", "tags", multiple=True)
@click.option("--trait", "traits", multiple=True)
@json_option
def add(
    words: tuple[str, ...], kind: str | None, parent: str | None, as_json: bool, **fields: object
) -> None:
    """Put a task on the board. Nobody starts it: for that, see `huntaway assign`."""
    title = " ".join(words)
    result = asking.write(
        "items_write", "create", title=title, type=kind, parentId=parent, **fields
    )
    if as_json:
        echo_json(result)
        return
    echo(f"Added {short(result['id'])}.")
    if kind and not result.get("schemaVersion"):
        echo(one_line(f"huntaway.toml has no type {kind}, so the task has no gates."))
    if notes := result["expectedNotes"]:
        echo(f"  Notes: {one_line(', '.join(each['key'] for each in notes))}")


@click.command(context_settings=WITH_WORDS)
@click.option("--role", type=click.Choice(get_args(LivePhase)), help="By default, the schema's.")
@task_argument
@click.argument("key")
@words_argument
def note(role: str | None, name: str, key: str, words: str) -> None:
    """Write or replace the note KEY of TASK. With - for WORDS, it reads the standard input."""
    if words == "-":
        # One byte more than any note can take, so that one that is too long is refused.
        words = sys.stdin.buffer.read(MAX_NOTE * _BYTES_PER_CHARACTER + 1).decode(errors="replace")
    result = asking.write("notes_write", "upsert", itemId=name, key=key, role=role, body=words)
    wanted = result.get("guidanceKey")
    echo(one_line(f"Noted {key}. Still missing: {wanted}" if wanted else f"Noted {key}."))


@click.command()
@task_argument
@click.argument("trigger", type=click.Choice(get_args(TriggerName)), default="start")
@click.option("--summary", help="For its history.")
@click.option("--reason", type=click.Choice(get_args(BlockReason)), help="Of a block or hold.")
@click.option("--decision", metavar="ID", help="The question that a block waits on.")
@json_option
def advance(name: str, decision: str | None, as_json: bool, **fields: object) -> None:
    """Move TASK on, with start unless another trigger is given."""
    result = asking.write("advance", "transition", itemId=name, decisionId=decision, **fields)
    if as_json:
        echo_json(result)
    else:
        cards.print_transition(result)


@click.command()
@task_argument
@click.argument("blockers", metavar="BLOCKER…", nargs=-1, required=True, type=task_name)
@click.option("--until", type=click.Choice(PROGRESS), help="The role that is enough for them.")
@click.option("--remove", is_flag=True, help="Let it no longer wait for BLOCKER.")
def depend(name: str, blockers: tuple[str, ...], until: str | None, remove: bool) -> None:
    """Let TASK wait until each BLOCKER has ended."""
    if not remove:
        asking.write("deps_write", "fan_in", fromIds=blockers, to=name, unblockAt=until)
    elif until or len(blockers) > 1:
        raise click.UsageError("--remove takes one BLOCKER, and no --until")
    else:
        asking.write("deps_write", "delete", to=name, type="blocks", **{"from": blockers[0]})
    echo(short(f"{name} {'no longer waits' if remove else 'waits'} for {', '.join(blockers)}."))


@click.command()
@task_argument
def release(name: str) -> None:
    """End the claim on TASK, whoever holds it."""
    asking.write("advance", "release", itemId=name)
    echo(short(f"Nobody has a claim on {name} now."))


@click.command(context_settings=WITH_WORDS)
@task_argument
@words_argument
def cancel(name: str, words: str) -> None:
    """Cancel TASK. WORDS say why."""
    if asking.is_for_the_desk(name):
        assignments.say(Cancel(asking.new_key(), asking.speaker(), name, words))
    else:
        result = asking.write("advance", "transition", itemId=name, trigger="cancel", summary=words)
        cards.print_transition(result)


COMMANDS = (add, note, advance, depend, release, cancel)
