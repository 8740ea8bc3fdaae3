"""The user's verbs. Each says one word to the inbox, and prints the reply."""

from typing import get_args

import click

from actors.base.words import (
    AbortTicket,
    Ask,
    BeginClose,
    CloseOnTracker,
    Correct,
    Dismiss,
    EndPlanning,
    HandOff,
    HoldTicket,
    ParkTicket,
    Pause,
    Prioritize,
    Priority,
    Recommend,
    RetryTicket,
    SteerStop,
    StopWord,
    SwapTickets,
    TakeTicket,
    Tell,
    Undo,
    UserWord,
)
from adapters.daemon import api, client
from adapters.ui.cli.arguments import WITH_WORDS, here, ticket_in, words_argument
from adapters.ui.cli.printing import echo_wrapped


def _say(word: UserWord) -> None:
    echo_wrapped(client.say(here(), api.Word(word)))


def _ticket_id(ctx: click.Context, parameter: click.Parameter, text: str) -> str:
    if (number := ticket_in(text)) is None:
        raise click.BadParameter(
            f"{text!r} is not a ticket's number, such as 12 or '#12', or a task's id"
        )
    return f"#{number}"


def _ticket_id_or_name(ctx: click.Context, parameter: click.Parameter, text: str) -> str:
    return f"#{number}" if (number := ticket_in(text)) else text


_ticket = click.argument("ticket", callback=_ticket_id)
_session = click.argument("session", callback=_ticket_id_or_name)


@click.command(context_settings=WITH_WORDS)
@_session
@words_argument
def tell(session: str, words: str) -> None:
    """Pass WORDS to SESSION. A ticket's number stands for its agent.

    For an agent between its turns they are added work, which is planned, built and reviewed.
    `huntaway ask` puts a question that changes nothing.
    """
    _say(Tell(session, words))


@click.command(context_settings=WITH_WORDS)
@_ticket
@words_argument
def ask(ticket: str, words: str) -> None:
    """Put a question to TICKET's agent. It changes nothing, and the ticket goes on meanwhile.

    The answer is printed if it comes within 90 seconds, and is in the inbox in any case.
    """
    _say(Ask(ticket, words))


@click.command(context_settings=WITH_WORDS)
@click.option("--new", "is_new", is_flag=True, help="It is a new requirement: file an issue.")
@_ticket
@words_argument
def correct(ticket: str, words: str, is_new: bool) -> None:
    """Change what TICKET is to build, by a comment on its issue that its agent gets."""
    if not is_new and "--new" in (words.split()[0], words.split()[-1]):
        raise click.UsageError("--new goes before the ticket, or it would be taken for your words")
    _say(Correct(ticket, words, is_new))


@click.command()
@_ticket
def undo(ticket: str) -> None:
    """Revert TICKET, which has landed. The revert is verified, and lands as a ticket of its own."""
    _say(Undo(ticket))


@click.command()
@_ticket
def park(ticket: str) -> None:
    """Set TICKET aside. Its work is kept, and its slot and files go to others."""
    _say(ParkTicket(ticket))


@click.command()
@_ticket
def retry(ticket: str) -> None:
    """Take up a parked, halted or cancelled TICKET again."""
    _say(RetryTicket(ticket))


@click.command()
@_ticket
def abort(ticket: str) -> None:
    """Cancel TICKET. Its worktree and branch are kept."""
    _say(AbortTicket(ticket))


@click.command()
@_ticket
def hold(ticket: str) -> None:
    """Put TICKET's issue on hold. If it is in flight, it is set aside with its work."""
    _say(HoldTicket(ticket, on=True))


@click.command()
@_ticket
def release(ticket: str) -> None:
    """End TICKET's hold. If its milestone has no orchestrator, one starts."""
    _say(HoldTicket(ticket, on=False))


@click.command()
@_ticket
@click.argument("level", type=click.Choice(get_args(Priority), case_sensitive=False))
def priority(ticket: str, level: Priority) -> None:
    """Set TICKET's priority, by which it gets a free slot.

    On GitHub that is a label. A plan file is not written: LEVEL stands until you change the
    ticket's priority there.
    """
    _say(Prioritize(int(ticket.removeprefix("#")), level))


@click.command()
@click.argument("later", callback=_ticket_id)
@click.argument("earlier", callback=_ticket_id)
def swap(later: str, earlier: str) -> None:
    """Let ticket LATER land before ticket EARLIER."""
    if later == earlier:
        raise click.UsageError("a swap takes two different tickets")
    _say(SwapTickets(later, earlier))


@click.command()
def pause() -> None:
    """Start nothing new. What is running goes on to its end."""
    _say(Pause(on=True))


@click.command()
def resume() -> None:
    """End the pause, or try again now under a usage limit."""
    _say(Pause(on=False))


@click.command()
@_ticket
def take(ticket: str) -> None:
    """Take TICKET over, with its worktree and session."""
    _say(TakeTicket(ticket, on=True))


@click.command("give-back")
@_ticket
def give_back(ticket: str) -> None:
    """Give TICKET back after `take`, or after you stepped into its tab."""
    _say(TakeTicket(ticket, on=False))


@click.command()
@click.argument("slug")
@click.argument("mode", type=click.Choice(["on", "off"]))
def recommend(slug: str, mode: str) -> None:
    """Let a milestone's roles take their own recommendations."""
    _say(Recommend(slug.lower(), on=mode == "on"))


@click.command("end-planning", context_settings=WITH_WORDS)
@click.argument("slug")
@click.argument("words", nargs=-1)
def end_planning(slug: str, words: tuple[str, ...]) -> None:
    """End a milestone's initial planning, and start on its issues."""
    # What is relayed as the user's must be what they typed, if only the command.
    said = " ".join(words) or f"end-planning {slug}"
    _say(EndPlanning(slug.lower(), said))


@click.command()
@click.argument("slug")
@click.option("--begin", is_flag=True, help="Begin the close, if no orchestrator will by itself.")
def close(slug: str, begin: bool) -> None:
    """Close a milestone on the tracker, once its work has ended."""
    _say(BeginClose(slug.lower()) if begin else CloseOnTracker(slug.lower()))


@click.command("hand-off")
@_session
def hand_off(session: str) -> None:
    """Replace SESSION by a fresh one. A ticket's number stands for its agent."""
    _say(HandOff(slug="", name=session))


@click.command()
@click.argument("name")
@click.option("--state", is_flag=True, help="Say what the session is doing.")
@click.option("--close", is_flag=True, help="Close its pane without the report.")
@click.option("--wait", is_flag=True, help="Wait on for the report.")
@click.option("--end", is_flag=True, help="End the stop, and leave the session open.")
def stop(name: str, state: bool, close: bool, wait: bool, end: bool) -> None:
    """Stop a role or a session, such as planner-m1.

    The options are for a stop that is under way, and waits for the session's report.
    """
    flags: dict[StopWord, bool] = {"state": state, "close": close, "wait": wait, "end": end}
    given = [word for word, is_set in flags.items() if is_set]
    if len(given) > 1:
        raise click.UsageError("give only one of --state, --close, --wait and --end")
    _say(SteerStop(name, given[0]) if given else Dismiss(slug="", name=name))
