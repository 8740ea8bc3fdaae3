"""`huntaway run`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from adapters.daemon import api, client, control, tracker_choice
from adapters.daemon.layout import Layout
from adapters.ports.trackers.registry import PLANS, Tracker
from adapters.project.home import Home
from adapters.support.errors import SetupError
from adapters.ui.cli.arguments import here, ticket_in
from adapters.ui.cli.printing import echo, echo_wrapped
from adapters.ui.cli.starting import (
    examine,
    say_how_to_follow,
    start,
    tracker_for_issues,
    tracker_for_slug,
)

if TYPE_CHECKING:
    from adapters.project.plans.model import Plan

_PLAN_SUFFIXES = (".toml", ".json", ".jsonl", ".ndjson", ".md", ".markdown")


@click.command()
@click.argument("targets", metavar="[PLAN|SLUG|ISSUE...]", nargs=-1)
@click.option("--label", help="Run the open issues that have this label.")
@click.option("--milestone", "slug", metavar="SLUG", help="For a SLUG that looks like a number.")
@click.option("--yes", is_flag=True, help="Start without asking.")
@click.option("--plan", "plan_first", is_flag=True, help="Plan a SLUG that has open issues, too.")
@click.option(
    "--close/--no-close",
    default=None,
    help="Close a milestone unasked once nothing of it is left.  [default: not with --yes]",
)
@click.option(
    "--title", default="", help="The title of a new SLUG, or of a long-running one's next."
)
@click.option("--description", default="", help="The description of a SLUG that is new.")
def run(
    targets: tuple[str, ...],
    *,
    label: str | None,
    slug: str | None,
    yes: bool,
    plan_first: bool,
    close: bool | None,
    title: str,
    description: str,
) -> None:
    """Run a task list, a plan file, a GitHub milestone, or issues.

    SLUG is the first word of the milestone's title. Issues, by number or label, run with no planner
    and no close. With no argument, the daemon starts on what is under way. Repeating the command is
    harmless.
    """
    tickets = [(target, ticket_in(target)) for target in targets]
    numbers = tuple(number for _, number in tickets if number is not None)
    named = [target for target, number in tickets if number is None]
    if len(named) + bool(numbers) + (label is not None) + (slug is not None) > 1:
        raise click.UsageError("give one plan file, one milestone, one label, or issues' numbers")
    if label is not None and not label.strip():
        raise click.UsageError("--label needs the name of a label")
    if named and not _names_a_file(named[0]):
        slug = named.pop()
    if (plan_first or title or description) and slug is None:
        raise click.UsageError("--plan, --title and --description are for a GitHub milestone")
    if close is not None and slug is None and not named:
        raise click.UsageError("--close and --no-close are for a plan file or a milestone")
    home = here()
    control.refuse_another_build(home)
    if slug is not None:
        request = api.BeginSlug(slug.lower(), title, description, plan_first)
        _run_slug(home, request, yes=yes, close=close)
    elif named:
        _run_plan(home, Path(named[0]), yes=yes, close=close)
    elif numbers or label:
        _run_loose(home, numbers, (label or "").strip(), yes=yes)
    else:
        _go_on(home)
    say_how_to_follow()


def _names_a_file(target: str) -> bool:
    return "/" in target or target.lower().endswith(_PLAN_SUFFIXES) or Path(target).is_file()


def _go_on(home: Home) -> None:
    from adapters.ports.telegram.account import wants_chat

    if tracker := tracker_choice.current(home):
        examine(home, tracker)
    elif not (Layout(home).database.exists() or wants_chat(home)):
        raise SetupError("nothing is under way", "`huntaway run PLAN` or `huntaway run SLUG`")
    if not start(home, tracker):
        echo("The daemon is running already.")


def _run_plan(home: Home, path: Path, *, yes: bool, close: bool | None) -> None:
    plan, left_out = _read_as_it_will_run(home, path)
    examine(home, PLANS, path)
    for each in left_out:
        echo_wrapped(f"Left out: {each}.")
    if not any(milestone.tickets or milestone.draft for milestone in plan.milestones):
        echo("Nothing new starts.")
        if tracker_choice.current(home) == PLANS:
            start(home, PLANS)  # what has landed may have yet to finish
        return
    begun, to_close = _begun(home, PLANS), list(plan.milestones) if close else []
    if new := [milestone for milestone in plan.milestones if milestone.slug not in begun]:
        from adapters.ui.cli.preview import agree

        if closes := _closes_unasked(close, yes=yes):
            to_close = to_close or new
        agree(home, PLANS, new, path, yes=yes, closes=closes)
    start(home, PLANS)
    echo_wrapped(client.say(home, api.BeginPlan(str(path.resolve()))))
    _foresee_close(home, [milestone.slug for milestone in to_close])


def _read_as_it_will_run(home: Home, path: Path) -> tuple["Plan", tuple[str, ...]]:
    """The tasks of a list get their numbers from what has run here before."""
    import anyio

    from adapters.ports.git.repo import GitRepo
    from adapters.ports.plan_tracker import PlanTracker
    from adapters.project.settings import DEFAULTS
    from adapters.support.reading.place import InputError
    from adapters.ui.cli.errors import BadInputError

    taken = anyio.run(GitRepo(home, lambda: DEFAULTS).kept_tickets, backend="trio")
    try:
        return PlanTracker(home).preview(path, taken)
    except InputError as error:
        raise BadInputError(str(error)) from error


def _run_slug(home: Home, request: api.BeginSlug, *, yes: bool, close: bool | None) -> None:
    from actors.base.names import GENERAL, slug_of

    if not request.slug or request.slug != slug_of(request.slug):
        raise click.UsageError(f"{request.slug!r} is neither a plan file nor a slug of one word")
    if request.slug == GENERAL:
        raise click.UsageError(f"{GENERAL} is the slug of loose tickets: give numbers, or --label")
    tracker = tracker_for_slug(home, request.slug)
    examine(home, tracker)
    approvals = []
    if request.slug not in _begun(home, tracker):
        from adapters.ui.cli.preview import agree, read_milestone

        milestone, issues = read_milestone(
            home, tracker, request.slug, plan_first=request.plan_first
        )
        close = _closes_unasked(close, yes=yes)
        approvals = agree(home, tracker, [milestone], None, yes=yes, issues=issues, closes=close)
    start(home, tracker)
    for approval in approvals:
        client.say(home, api.Word(approval))
    echo_wrapped(client.say(home, request))
    if close:
        _foresee_close(home, [request.slug])


def _closes_unasked(flag: bool | None, *, yes: bool) -> bool:
    """With no flag, the user's word is their answer to the preview, which `--yes` does not read."""
    return not yes if flag is None else flag


def _foresee_close(home: Home, slugs: list[str]) -> None:
    from actors.base.words import CloseOnTracker

    for slug in slugs:
        try:
            client.say(home, api.Word(CloseOnTracker(slug, if_complete=True)))
        except SetupError as error:  # the run has begun all the same
            echo(f"{slug}: {error}", err=True)


def _run_loose(home: Home, numbers: tuple[int, ...], label: str, *, yes: bool) -> None:
    from actors.base.words import RunLoose
    from actors.ports.issues import FindIssues
    from adapters.ui.cli.preview import agree, as_milestone, read_selection

    tracker = tracker_for_issues(home, numbers)
    examine(home, tracker)
    selection = read_selection(home, tracker, FindIssues(numbers, label))
    tracker_choice.require_free_to_choose(home, tracker)
    for line in selection.passed_over:
        echo_wrapped(line)
    if not selection.taken:
        echo("Nothing new starts.")
        if tracker_choice.current(home) == tracker:
            start(home, tracker)  # what runs already may have been waiting for the daemon
        return
    issues = selection.taken
    approvals = agree(home, tracker, [as_milestone(issues)], None, yes=yes, issues=issues)
    start(home, tracker)
    for approval in approvals:
        client.say(home, api.Word(approval))
    # By number, so that an issue that gets the label only now does not start unseen.
    agreed = tuple(issue.number for issue in issues)
    echo_wrapped(client.say(home, api.Word(RunLoose(agreed))))


def _begun(home: Home, tracker: Tracker) -> set[str]:
    from adapters.ui.cli.status import read_status

    if tracker_choice.current(home) != tracker:
        tracker_choice.require_free_to_choose(home, tracker)
        return set()
    return {milestone.slug for milestone in read_status(home).milestones}
