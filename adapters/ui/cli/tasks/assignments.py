"""The commands of `huntaway task` that are for assignments."""

import time
from typing import Literal

import click

from actors.assignments import verbs
from actors.assignments.messages import Line, ReadStandup, ShowAssignment, Shown, Standup
from adapters.ports.judge.terms import TermError, read_due
from adapters.support.text import one_line
from adapters.ui.cli.arguments import WITH_WORDS, json_option, words_argument
from adapters.ui.cli.printing import echo, echo_json, echo_wrapped
from adapters.ui.cli.tasks import cards
from adapters.ui.cli.tasks.asking import ask_desk, in_full, new_key, speaker, task_name
from adapters.views import assignments as views
from runtime import SECOND

_assignment_argument = click.argument("name", metavar="ASSIGNMENT")


def _due(ctx: click.Context, parameter: click.Parameter, text: str | None) -> int | None:
    if text is None:
        return None
    try:
        return 0 if text == "none" else read_due(text, round(time.time() * SECOND))
    except TermError as error:
        raise click.BadParameter(one_line(str(error))) from None


due_option = click.option(
    "--due", metavar="WHEN", callback=_due, help="Such as Friday, 2031-05-17 or 'in 3 days'."
)


def say(verb: verbs.Verb, *, as_json: bool = False) -> None:
    recorded = ask_desk(verb, verbs.Recorded)
    if as_json:
        echo_json(views.recorded(recorded))
    else:
        echo_wrapped(recorded.text)


def show(name: str, *, as_json: bool) -> None:
    shown = ask_desk(ShowAssignment(speaker(), name), Shown)
    if as_json:
        echo_json(views.shown(shown))
        return
    task, closure, decision = shown.assignment, shown.assignment.closure, shown.assignment.decision
    cards.print_fields(
        task.title,
        (
            ("Id", f"{task.id}, {task.handle}"),
            ("State", one_line(", ".join(shown.labels))),
            ("For", one_line(task.requester.shown)),
            ("Done", one_line(task.done)),
            ("Check", one_line(task.check)),
            ("Approver", one_line(task.approver)),
            ("Due", task.due and cards.moment(task.due)),
            ("After", task.after),
            ("Worker", task.worker),
            ("Status", decision and one_line(decision.status)),
            ("Next", decision and one_line(decision.next_step)),
            ("Question", decision and decision.question),
            ("Closed", closure and one_line(f"{closure.by}, by {closure.actor}: {closure.reason}")),
        ),
    )
    if task.result:
        echo(f"\nResult, revision {task.revision}:", bold=True)
        echo_wrapped(task.result, "  | ")
    if shown.entries:
        echo()
    for entry in shown.entries:
        by = f" ({entry.by.shown})" if entry.by else ""
        echo_wrapped(one_line(f"{entry.kind}{by}: {entry.text}"), f"{cards.moment(entry.at)}  ")
    if task.result and task.is_open:
        echo(
            f"\nTo accept it: huntaway task confirm {task.id} --revision {task.revision}", dim=True
        )


@click.command()
@click.option("--days", type=click.IntRange(1, 366), default=7, help="How far back closures count.")
@json_option
def standup(days: int, as_json: bool) -> None:
    """List promised, late and waiting assignments by person."""
    found = ask_desk(ReadStandup(speaker(), days), Standup)
    if as_json:
        echo_json(views.standup(found))
        return
    for person in found.people:
        echo(one_line(person.name or person.id), bold=True)
        _print_lines({"late": person.late, "promised": person.promised, "waiting": person.waiting})
    if not found.people:
        echo("No assignment is open.")
    if any(found.closed.values()):
        echo(f"Closed in the last {days} days", bold=True)
        _print_lines(found.closed)


def _print_lines(groups: dict[str, tuple[Line, ...]]) -> None:
    for label, lines in groups.items():
        for line in lines:
            due = f" (due {cards.moment(line.due)})" if line.due else ""
            echo_wrapped(f"{line.task} {one_line(line.title)}{due}", f"  {label:<11}")


@click.command()
@_assignment_argument
@click.argument("words", nargs=-1)
@click.option("--revision", type=click.IntRange(0, 10**9), help="Of the result that you have read.")
@click.option("--no-result", is_flag=True, help="It is done, although it has no result.")
@click.option("--then", "brief", metavar="WORK", help="The next phase, which keeps its session.")
@click.option("--done", metavar="TEXT", help="The definition of done of --then.")
def confirm(
    name: str,
    words: tuple[str, ...],
    revision: int | None,
    no_result: bool,
    brief: str | None,
    done: str | None,
) -> None:
    """Accept a result, and close its assignment."""
    if (revision is None) != no_result:
        raise click.UsageError(
            "give the --revision that `huntaway task show` names, or --no-result"
        )
    if (brief is None) != (done is None):
        raise click.UsageError("--then and --done go together")
    then = None if brief is None or done is None else verbs.Order(brief, done)
    said = " ".join(words) or "Confirmed in the terminal."
    say(verbs.Confirm(new_key(), speaker(), name, revision, said, no_result, then))


@click.command(context_settings=WITH_WORDS)
@_assignment_argument
@words_argument
def steer(name: str, words: str) -> None:
    """Pass WORDS to the worker. They also answer a stall, or send a result back."""
    say(verbs.Steer(new_key(), speaker(), name, words))


@click.command()
@_assignment_argument
@click.option("--done", metavar="TEXT", help="A new definition. It clears result and check.")
@click.option("--check", metavar="CMD", help="A new check; '' for none.")
@click.option("--approver", metavar="WHO", help="A new approver; '' for none.")
@due_option
def revise(
    name: str, done: str | None, check: str | None, approver: str | None, due: int | None
) -> None:
    """Change an assignment's terms. `--due none` takes its date away."""
    if (done, check, approver, due) == (None, None, None, None):
        raise click.UsageError("give --done, --check, --approver or --due")
    if approver is not None or due is not None:
        say(verbs.Amend(new_key(), speaker(), name, due, approver))
    if done is not None:
        say(verbs.Redefine(new_key(), speaker(), name, done, check or ""))
    elif check is not None:
        say(verbs.SetCheck(new_key(), speaker(), name, check))


@click.command(context_settings=WITH_WORDS)
@_assignment_argument
@words_argument
def lesson(name: str, words: str) -> None:
    """Add a lesson to an assignment's history. To correct one, add another."""
    say(verbs.AddEntry(new_key(), speaker(), name, "lesson", words))


@click.command(context_settings=WITH_WORDS)
@click.option("--as", "kind", type=click.Choice(("progress", "decision", "approval")))
@_assignment_argument
@words_argument
def record(kind: Literal["progress", "decision", "approval"] | None, name: str, words: str) -> None:
    """Add a line to an assignment's history, and leave its worker undisturbed."""
    say(verbs.AddEntry(new_key(), speaker(), name, kind or "progress", words))


@click.command(context_settings=WITH_WORDS)
@_assignment_argument
@click.argument("words", nargs=-1)
def park(name: str, words: tuple[str, ...]) -> None:
    """Set an assignment aside until you steer it."""
    say(verbs.Park(new_key(), speaker(), name, " ".join(words)))


@click.command()
@_assignment_argument
def restart(name: str) -> None:
    """Stop an assignment's worker, and start a fresh one."""
    say(verbs.Restart(new_key(), speaker(), name))


@click.command()
@click.argument("name", metavar="[ASSIGNMENT]", default="")
@click.option("--claim", metavar="TASK", type=task_name, help="A linked task that is complete.")
@click.option("--duty", metavar="NAME:KEY", help="The duty that opened it is resolved.")
def prove(name: str, claim: str | None, duty: str | None) -> None:
    """Close an assignment on a claim that holds, or for the duty that opened it."""
    if bool(claim) == bool(duty) or (claim and not name):
        raise click.UsageError("give ASSIGNMENT with --claim, or give --duty")
    by = speaker((duty or "").partition(":")[0])
    say(verbs.Prove(new_key(), by, name, in_full(claim or ""), duty or ""))


COMMANDS = (standup, confirm, steer, revise, lesson, record, park, restart, prove)
