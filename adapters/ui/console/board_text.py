"""How the board's rows read, at any width."""

from collections.abc import Callable, Sequence

import attrs
from textual.content import Content

from actors.board.stages import ENDED, HALTED, LIMITED, Stage
from adapters.support.text import ticket_list
from adapters.ui.console import styled
from adapters.views import shapes

FULL_CONTEXT = 80  # percent

_WIDE = 120
_BAR = 12
# Where plan, build, verify, review and landing begin. `Stage` is in the order of the pipeline.
_LEGS = (Stage.PROVISIONING, Stage.APPROVED, Stage.EXECUTED, Stage.REVIEWING, Stage.ACCEPTED)
_PIPELINE = list(Stage)[: list(Stage).index(Stage.FINISHED) + 1]
_TROUBLED = HALTED | {Stage.CLEANUP_FAILED}
_SHORT_NAMES: dict[str, str] = {
    Stage.WORKSPACE_READY: "set up",
    Stage.PROVISIONING: "setting up",
    Stage.AWAITING_PLAN_REVIEW: "planned",
    Stage.AWAITING_WORK_REVIEW: "verified",
    Stage.UPDATING_BRANCH: "updating",
    Stage.OPENING_PR: "opening PR",
    Stage.IN_PEER_REVIEW: "PR open",
    Stage.CLEANUP_FAILED: "not cleaned",
    "awaiting your word": "your word",
    **dict.fromkeys(LIMITED, "usage limit"),
}


@attrs.frozen
class _Column:
    head: str
    width: int
    of: Callable[[shapes.Ticket], Content]
    right: bool = False


def has_ended(ticket: shapes.Ticket) -> bool:
    return ticket.stage in ENDED


def heads(digits: int, width: int) -> Content:
    cells = (styled.cell(Content(c.head), c.width, right=c.right) for c in _columns(digits, width))
    return Content(" ").join(cells).stylize(styled.FAINT)


def ticket_row(ticket: shapes.Ticket, digits: int, width: int) -> Content:
    return Content(" ").join(
        styled.cell(c.of(ticket), c.width, right=c.right) for c in _columns(digits, width)
    )


def heading_row(title: str, count: int, width: int) -> Content:
    lead = styled.line(title, "bold") + " " + styled.line(str(count), styled.FAINT) + " "
    return lead + Content.styled("─" * max(width - lead.cell_length, 0), "$rule")


def milestones(status: shapes.Status) -> Content:
    return styled.joined("   ", map(_progress, status.milestones))


def lander(lander: shapes.Lander, width: int) -> Content:
    """What it does now, and how its last train ended, as far as there is room."""
    facts = []
    if train := lander.train:
        doing = f"train {train.number}: {train.doing_in_words} {ticket_list(train.tickets)}"
        facts.append(styled.line(doing, styled.ACCENT))
    if lander.queue:
        facts.append(styled.line(f"queue: {ticket_list(lander.queue)}"))
    facts += (
        styled.line(f"train {last.number}: {last.summary}", styled.FAINT)
        for last in lander.ended_trains[-1:]
    )
    return styled.cell(styled.line("Lander", "bold") + " " + styled.joined(" · ", facts), width)


def assignment_row(assignment: shapes.Assignment, width: int) -> Content:
    state = ", ".join(filter(None, (*assignment.labels, assignment.worker)))
    style = styled.BAD if "late" in assignment.labels else styled.FAINT
    lead = styled.line(assignment.id, styled.FAINT) + " " + styled.line(assignment.title)
    return styled.spread(lead, styled.line(state, style), width)


def trains_of(ticket: shapes.Ticket, lander: shapes.Lander) -> Content:
    own = (t for t in lander.ended_trains if ticket.number in (end.ticket for end in t.tickets))
    return styled.joined("\n", (styled.line(f"Train {t.number}: {t.summary}") for t in own))


def details(ticket: shapes.Ticket, tickets: Sequence[shapes.Ticket]) -> Content:
    """All that the row has no room for."""
    number = ticket.number
    relations = (
        ("blocked by", ticket.blocked_by),
        ("lands after", ticket.lands_after),
        ("blocks", [each.number for each in tickets if number in each.blocked_by]),
        ("lands before", [each.number for each in tickets if number in each.lands_after]),
    )
    facts = (
        ticket.slug,
        ticket.review or ticket.stage.replace("_", " "),
        f"in train {ticket.train}" if ticket.train else "",
        f"{styled.brief_span(ticket.seconds)} in all" if ticket.seconds else "",
        *(f"{relation} {ticket_list(others)}" for relation, others in relations if others),
    )
    return styled.joined(
        "\n",
        (
            styled.line(f"#{number} {ticket.label}", "bold"),
            styled.joined(" · ", (styled.line(fact, styled.FAINT) for fact in facts)),
            styled.line(ticket.waits_on and f"Waits on {ticket.waits_on}", _wait_style(ticket)),
        ),
    )


def _columns(digits: int, width: int) -> list[_Column]:
    """With room for numbers of so many digits."""
    is_wide = width >= _WIDE
    fixed = [
        _Column("stage", 17 if is_wide else 11, _stage_with_legs if is_wide else _stage),
        _Column("for", 5, _time, right=True),
        _Column("cost", 7 if is_wide else 6, _cost, right=True),
        _Column("ctx", 4, _context, right=True),
        _Column(" after", max(digits + 2, 12 if is_wide else 7), _order),
    ]
    lead = [_Column("", max(digits + 1, 5 if is_wide else 4), _number, right=True)]
    if is_wide:
        lead.append(_Column("", 6, lambda ticket: styled.line(ticket.slug, styled.FAINT)))
    room = width - sum(column.width + 1 for column in (*lead, *fixed)) - 1
    title = min(room * 5 // 9 if room < 50 else room * 4 // 9, 60)
    return [
        *lead,
        _Column("ticket", title, lambda each: styled.line(each.label, _faint_if_ended(each))),
        *fixed,
        _Column("waits on", room - title, _wait),
    ]


def _progress(milestone: shapes.Milestone) -> Content:
    name, done, count = (
        styled.line(milestone.slug, "bold"),
        milestone.finished_count,
        milestone.ticket_count,
    )
    if not count:
        return name + " " + styled.line(milestone.life, styled.FAINT)
    filled = _BAR * done // count
    bar = Content.assemble(("━" * filled, styled.GOOD), ("─" * (_BAR - filled), "$rule"))
    return styled.joined(" ", (name, bar, styled.line(f"{done}/{count}", styled.FAINT)))


def _faint_if_ended(ticket: shapes.Ticket) -> str:
    return styled.FAINT if has_ended(ticket) else ""


def _number(ticket: shapes.Ticket) -> Content:
    return Content.styled(f"#{ticket.number}", _faint_if_ended(ticket) or "bold")


def _stage_style(ticket: shapes.Ticket) -> str:
    if ticket.taken or ticket.with_you or ticket.parked:
        return styled.YOURS
    if ticket.stage in _TROUBLED:
        return styled.BAD
    if ticket.stage in (Stage.QUEUED, Stage.CANCELLED):
        return styled.FAINT
    return styled.GOOD if ticket.stage in (Stage.LANDED, Stage.FINISHED) else styled.ACCENT


def _stage(ticket: shapes.Ticket) -> Content:
    holders = {"taken": ticket.taken, "with you": ticket.with_you, "parked": ticket.parked}
    stage = ticket.review or ticket.stage
    name = f"train {ticket.train}" if ticket.train else _SHORT_NAMES.get(stage, stage)
    return styled.line(next(filter(holders.get, holders), name), _stage_style(ticket))


def _stage_with_legs(ticket: shapes.Ticket) -> Content:
    place = _PIPELINE.index(Stage(ticket.stage)) if ticket.stage in _PIPELINE else 0
    begun = sum(_PIPELINE.index(leg) <= place for leg in _LEGS)
    legs = (("■" * begun, _stage_style(ticket)), ("·" * (len(_LEGS) - begun), styled.FAINT))
    return Content.assemble(*legs, " ", _stage(ticket))


def _time(ticket: shapes.Ticket) -> Content:
    """In its stage. A ticket that has ended shows how long it took."""
    seconds = ticket.seconds if has_ended(ticket) else ticket.stage_seconds
    return styled.line(
        "" if seconds is None else styled.brief_span(seconds), _faint_if_ended(ticket)
    )


def _cost(ticket: shapes.Ticket) -> Content:
    if not (cost := ticket.cost_usd):
        return styled.NOTHING
    return styled.line(f"${cost:.{2 if cost < 100 else 0}f}", _faint_if_ended(ticket))


def _context(ticket: shapes.Ticket) -> Content:
    if not (percent := ticket.context_percent):
        return styled.NOTHING
    return styled.line(f"{percent:.0f}%", styled.BAD if percent >= FULL_CONTEXT else "")


def _order(ticket: shapes.Ticket) -> Content:
    blockers = (styled.line(f"#{number}", styled.BAD) for number in ticket.blocked_by)
    earlier = (styled.line(f"↑{number}", styled.ACCENT) for number in ticket.lands_after)
    return Content(" ") + styled.joined(" ", (*blockers, *earlier))


def _wait_style(ticket: shapes.Ticket) -> str:
    return styled.YOURS if ticket.waits_on.startswith("you") else ""


def _wait(ticket: shapes.Ticket) -> Content:
    """What matters most comes first, since the column may be narrow."""
    wait = ticket.waits_on.removeprefix("its ").removeprefix("the ").removeprefix("landing order: ")
    files, _, holders = wait.rpartition(", held by ")
    if wait.startswith("your answer"):
        wait = "your answer"
    elif files:
        wait = f"{holders} for {files}"
    return styled.line(wait, _wait_style(ticket) or styled.FAINT)
