"""The top of the screen: the three answers in one line, and whatever holds everything up."""

from collections.abc import Iterator

from textual.content import Content

from actors.board.stages import Stage
from adapters.support.text import counted
from adapters.ui.console import styled
from adapters.ui.console.backend import Backend, Finish
from adapters.ui.console.board_text import has_ended
from adapters.ui.console.run_client import RunClient, explained

_ROOMY = 110
_WEEK = 7


def headline(client: RunClient, width: int) -> Content:
    """Where room is short, the last facts give way."""
    finish = _finish(client).truncate(max(width * 3 // 5, 1), ellipsis=True)
    facts = (
        [styled.line(client.backend.name, "bold")] if width >= _ROOMY or not client.is_known else []
    )
    facts += _facts(client) if client.is_known else ()
    while (
        facts[1:]
        and (styled.BRAND + styled.joined(" · ", facts) + finish).cell_length + styled.GAP > width
    ):
        facts.pop()
    return styled.spread(styled.BRAND + styled.joined(" · ", facts), finish, width)


def banner(client: RunClient) -> Content:
    if away := client.away:
        shown = "This is its last state." if client.is_known else ""
        lead = styled.line(f"The daemon is away, and the console waits for it. {shown}", "bold")
        return (lead + "\n" + styled.line(explained(away))).stylize(styled.BAD)
    status = client.status
    paused = (each for each in status.budgets if each.state == "paused")
    holds = (
        "Paused: nothing new starts until you press P." if status.paused else "",
        *(f"{each.kind} is at its usage limit." for each in status.usage_limits),
        "No ticket starts until the usage window resets." if status.keeps_reserve else "",
        *(f"{each.title or each.run} is paused at {each.spending}." for each in paused),
    )
    return styled.joined(
        "\n", (styled.line(status.problem, styled.BAD), styled.line(" ".join(holds), styled.YOURS))
    )


def _facts(client: RunClient) -> Iterator[Content]:
    status, questions = client.status, len(client.inbox.questions)
    yield styled.line(
        counted(questions, "question"), f"bold {styled.YOURS}" if questions else styled.FAINT
    )
    if changes := sum(each.is_review for each in client.inbox.questions):
        yield styled.line(f"{changes} to review", styled.YOURS)
    flying = (each for each in status.tickets if not has_ended(each) and each.stage != Stage.QUEUED)
    yield styled.line(f"{len([*flying])} in flight")
    if status.cost:
        yield styled.line(f"${status.cost.usd:,.2f}")
    for window in status.usage_windows:
        yield styled.line(f"{status.label_of(window)} {window.percent}%", styled.FAINT)


def _finish(client: RunClient) -> Content:
    if client.away or not client.status.tickets:
        return styled.NOTHING
    if not client.has_work_left:
        return styled.line("every ticket has ended", styled.GOOD)
    if client.status.paused:
        return styled.line("paused", styled.YOURS)
    if not isinstance(finish := client.finish, Finish):
        return styled.line(finish, styled.FAINT)
    if finish.likely < client.backend.now():
        return styled.line("later than forecast", styled.FAINT)
    early, likely, late = (
        _moment(client.backend, at) for at in (finish.early, finish.likely, finish.late)
    )
    caveats = (
        "assumed" if finish.is_assumed else "",
        f"{finish.left_out} left out" if finish.left_out else "",
    )
    band = ", ".join(filter(None, (f"{early}–{late}", *caveats)))
    return styled.joined(
        " ",
        (
            styled.line(f"done ~{likely}", f"bold {styled.GOOD}"),
            styled.line(f"({band})", styled.FAINT),
        ),
    )


def _moment(backend: Backend, at: int) -> str:
    moment = backend.time_of_day(at)
    days = (moment.date() - backend.time_of_day(backend.now()).date()).days
    return f"{moment:%H:%M}" if days == 0 else f"{moment:{'%a %H:%M' if days < _WEEK else '%d %b'}}"
