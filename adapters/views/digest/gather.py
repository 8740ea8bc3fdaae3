"""Works the digest out from the board, the items and the history. No model has a part in it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from actors.assignments.news import labels
from actors.assignments.rows import ASSIGNMENTS
from actors.base.items import ITEMS, Answer, Posed, Question, question_id
from actors.board.findings import DISMISSED, UNSETTLED
from actors.board.stages import ON_BASE, Stage
from actors.board.task import Task
from actors.board.tickets.delay import Reason
from actors.session.tabs import TABS
from adapters.support.text import unlinked
from adapters.views.costs import cost_since
from adapters.views.digest import shapes
from adapters.views.digest.tick_off import Unticked, to_tick
from adapters.views.inbox import peek
from adapters.views.snapshot import RunSnapshot
from adapters.views.story import chosen
from adapters.views.tallies import Tally
from adapters.views.timeline import facts
from adapters.views.timeline.facts import AnyFact
from adapters.views.waits import waits_on
from runtime import DAY
from runtime.state import State

# Whatever else a ticket wants of the user is a question or a prompt.
_IN_THE_USERS_HANDS = (Reason.TAKEN, Reason.PARKED, Reason.VISITED)
_CLOSED = {"check": "closed by its check", "confirmed": "confirmed", "cancelled": "cancelled"}


def default_since(tallies: Mapping[str, Tally], now: int) -> int:
    """A day before the last work, so that Monday's digest still has Friday night.

    0 if the work is younger than that, so that no time is named at which nothing ran.
    """
    last = max((each.stage_since or each.ended or 0 for each in tallies.values()), default=0)
    since = max(min(last or now, now) - DAY, 0)
    return 0 if tallies and all(each.started >= since for each in tallies.values()) else since


def digest_of(
    state: State,
    tallies: Mapping[str, Tally],
    history: Sequence[AnyFact],
    since: int,
    now: int,
    *,
    running: bool,
    unticked: Iterable[Unticked] = (),
) -> shapes.Digest:
    """`history` is that of the period. A ticket that was open in it brings all its notes."""
    snapshot = RunSnapshot(state)
    every = [task for _, task in snapshot.tasks.items() if task.number and task.slug]
    every.sort(key=lambda task: task.number)
    tickets = [task for task in every if _was_open(task, tallies.get(task.id), since)]
    landed = _landed(tickets, every, tallies, history)
    needs = tuple(_needs(state, tickets))
    with_the_user = {need.ticket for need in needs}
    return shapes.Digest(
        since=since,
        until=now,
        running=running,
        landed=landed,
        landed_earlier=sum(map(_is_on_the_base, every)) - len(landed),
        dropped=tuple(_dropped(tickets)),
        decisions=(*_by_agents(tickets), *_by_answers(snapshot, tickets, history, since)),
        disputes=tuple(_disputes(tickets)),
        untested=tuple(
            shapes.Untested(task.number, text)
            for task in tickets
            if task.stage != Stage.CANCELLED
            for text in task.work.untested
        ),
        assignments=tuple(_assignments(snapshot, since, now)),
        unfinished=tuple(
            shapes.Unfinished(
                t.number, t.slug, t.title, t.stage.value, waits_on(t, snapshot), t.own_id
            )
            for t in tickets
            if not (_is_over(t) or t.number in with_the_user)
        ),
        needs_you=needs,
        unread_reports=sum(item.is_report for item in snapshot.open_items()),
        cost=cost_since(tallies, since),
        cost_in_all=cost_since(tallies, 0),
        to_tick=tuple(to_tick(unticked, every)),
    )


def _is_over(task: Task) -> bool:
    return task.has_ended or (task.is_done and not task.agent)


def _is_on_the_base(task: Task) -> bool:
    return task.has_landed and bool(task.work.merged)


def _was_open(task: Task, tally: Tally | None, since: int) -> bool:
    """One whose end the history has lost is shown rather than hidden, if it ever started."""
    if not _is_over(task):
        return True
    if tally and tally.ended is not None:
        return tally.ended >= since
    return bool(task.started)


def _landed(
    tickets: list[Task], every: list[Task], tallies: Mapping[str, Tally], history: Iterable[AnyFact]
) -> tuple[shapes.Landed, ...]:
    times: dict[str, int] = {}
    for fact in history:
        if isinstance(fact, facts.Moved) and fact.stage in ON_BASE:
            times.setdefault(fact.ticket, fact.at)
    undone = {task.reverts: task.number for task in every if _is_on_the_base(task)}
    landed = (
        shapes.Landed(
            task.number,
            task.slug,
            task.title,
            task.work.merged,
            times.get(task.id),
            tally.cost_usd if (tally := tallies.get(task.id)) else None,
            undone.get(task.id),
            task.own_id,
        )
        for task in filter(_is_on_the_base, tickets)
    )
    return tuple(sorted(landed, key=lambda each: each.at or 0))


def _dropped(tickets: list[Task]) -> Iterator[shapes.Dropped]:
    for task in tickets:
        if task.stage == Stage.CANCELLED:
            yield shapes.Dropped(task.number, task.slug, task.title, "cancelled", task.own_id)
        elif task.stage == Stage.FINISHED and not task.work.merged:
            yield shapes.Dropped(task.number, task.slug, task.title, "no-change", task.own_id)


def _by_agents(tickets: list[Task]) -> Iterator[shapes.Decision]:
    for task in tickets:
        for text in task.work.decisions:
            yield shapes.Decision(task.number, task.slug, "agent", "", text)


def _by_answers(
    snapshot: RunSnapshot, tickets: list[Task], history: Iterable[AnyFact], since: int
) -> Iterator[shapes.Decision]:
    """The history has no time for a question that was never shown, so that goes with its work."""
    settled = {fact.id for fact in history if isinstance(fact, facts.Settled)}
    at_work = {name for task in tickets for name in (task.id, task.slug)}
    items = [item for _, item in snapshot.read(ITEMS).items() if not item.is_given_up]
    for item in sorted(items, key=lambda item: item.order):
        for number, posed in enumerate(item.posed, 1):
            if not posed.answer or posed.state == "withdrawn":
                continue
            goes_with_its_work = posed.answer.by == "recommendation" and (
                (item.task or item.slug) in at_work
            )
            if goes_with_its_work or not since or question_id(item.id, number) in settled:
                ticket, event = _number(item.task, snapshot), _subject(posed.question)
                yield shapes.Decision(ticket, item.slug, _decider(posed), event, chosen(posed))


def _subject(question: Question) -> str:
    """What was decided on. The question on a change only says that it waits, and then lists why."""
    if question.kind != "change" or not question.choice("land"):
        return question.event
    reasons = (line[2:] for line in question.event.splitlines() if line.startswith("- "))
    return f"Its change ({'; '.join(reasons)})"


def _decider(posed: Posed) -> shapes.Decider:
    """A bare "you decide" takes the recommendation."""
    match posed.answer:
        case Answer(by="recommendation") | Answer(by="sender", words=[_]):
            return "recommendation"
    return "user"


def _disputes(tickets: list[Task]) -> Iterator[shapes.Dispute]:
    """Also a finding that the user has waived: its author may have said nothing to it."""
    for task in tickets:
        for each in task.work.findings:
            if each.reason or each.state in DISMISSED:
                is_too_late = each.state in UNSETTLED and (task.has_landed or task.has_ended)
                state = "unsettled" if is_too_late else each.state
                yield shapes.Dispute(task.number, each.text, each.reason, each.reply, state)


def _needs(state: State, tickets: list[Task]) -> Iterator[shapes.Need]:
    """The questions that hold most tickets up come last, where the eye rests."""
    snapshot = RunSnapshot(state)
    if snapshot.base.paused:
        yield shapes.Need(None, "", "", "The run is paused until `huntaway resume`")
    for task in tickets:
        if (delay := snapshot.delay_of(task)) and delay.reason in _IN_THE_USERS_HANDS:
            text = waits_on(task, snapshot).removeprefix("you: ")
            yield shapes.Need(task.number, task.slug, "", f"{text[:1].upper()}{text[1:]}")
    for session, prompt in snapshot.open_prompts().items():
        if tab := snapshot.read(TABS).get(session):
            voice, text = tab.seat.voice, f"A prompt waits in the tab {session}: {prompt}"
            yield shapes.Need(_number(voice.task, snapshot), voice.slug, "", text)
    for question in sorted(peek(state).questions, key=lambda each: len(each.holds_up)):
        item = snapshot.read(ITEMS)[question.item]
        ticket = _number(item.task, snapshot)
        others = tuple(number for number in question.holds_up if number != ticket)
        is_on_a_change = ticket and any(each.question.kind == "change" for each in item.posed)
        holds = snapshot.tasks[item.task].work.unapproved if is_on_a_change else ()
        reasons = tuple(f"{hold.path} {hold.why}".strip() for hold in holds)
        yield shapes.Need(ticket, item.slug, question.id, unlinked(question.text), others, reasons)


def _assignments(snapshot: RunSnapshot, since: int, now: int) -> Iterator[shapes.Assignment]:
    every = (each for _, each in snapshot.read(ASSIGNMENTS).items())
    for each in sorted(every, key=lambda each: each.number):
        if each.closure is None:
            yield shapes.Assignment(each.id, each.title, True, ", ".join(labels(each, now)))
        elif each.closure.at >= since:
            yield shapes.Assignment(each.id, each.title, False, _CLOSED[each.closure.by])


def _number(task: str, snapshot: RunSnapshot) -> int | None:
    return (found.number or None) if (found := snapshot.tasks.get(task)) else None
