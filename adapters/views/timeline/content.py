"""What the page shows, as the data that its script reads. Times count from the run's start."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import pairwise

from msgspec import Struct

from adapters.support.text import lines, one_line
from adapters.views.saved_forecasts import Band, SavedForecast
from adapters.views.timeline import facts
from adapters.views.timeline.board import Kind
from adapters.views.timeline.critical import critical_path
from adapters.views.timeline.facts import AnyFact
from adapters.views.timeline.history import Past
from adapters.views.timeline.lanes import Lane, lanes_of


class Bar(Struct, frozen=True, array_like=True):
    start: int
    end: int
    kind: Kind
    label: str
    causes: tuple[str, ...]  # the tickets that it waited for


class Line(Struct, frozen=True, array_like=True):
    """A message. All but its time are places in `Content.texts`."""

    at: int
    sender: int
    to: int
    kind: int
    text: int


class Ticket(Struct, frozen=True):
    id: str
    slug: str
    title: str
    stage: str
    is_open: bool
    files: list[str]
    bars: list[Bar]
    messages: list[Line]


class Stretch(Struct, frozen=True):
    """Of the critical path."""

    ticket: str
    start: int
    end: int
    kind: Kind
    label: str
    frees: Kind | None


class Question(Struct):
    ticket: str
    slug: str
    start: int
    end: int
    text: str
    choices: list[str]
    answer: str | None = None  # None while it is open, and empty if it was withdrawn


class Train(Struct):
    number: int
    start: int
    end: int
    tickets: list[str]
    steps: list[tuple[int, str]]  # when it began to do each thing
    ends: list[str] | None = None  # None while it is under way
    is_fault: bool = False


class Note(Struct, frozen=True):
    ticket: str
    at: int
    text: str
    is_fault: bool


class Gap(Struct, frozen=True):
    start: int
    end: int
    text: str


class Cost(Struct, frozen=True):
    ticket: str
    at: int
    usd: float  # more than before


class Forecast(Struct, frozen=True):
    slug: str  # empty for all milestones together
    at: int
    band: tuple[int, int, int]
    assumes: bool
    finish: int | None  # what came of it


class Content(Struct, frozen=True):
    title: str
    subtitle: str
    epoch: int | None  # of the start. A simulation has no time of day
    length: int
    tickets: list[Ticket]
    path: list[Stretch]
    trains: list[Train]
    questions: list[Question]
    notes: list[Note]
    gaps: list[Gap]
    costs: list[Cost]
    forecasts: list[Forecast]
    texts: list[str]


def content_of(
    past: Past,
    title: str,
    subtitle: str,
    now: int,
    *,
    is_live: bool,
    kept: Iterable[SavedForecast] = (),
) -> Content:
    lanes = lanes_of(past.facts, now)
    times = [fact.at for fact in past.facts if fact.slug]
    origin = min(times, default=now)
    end = max((*times, *(lane.spans[-1].end for lane in lanes.values())), default=now)
    shown = [fact for fact in past.facts if origin <= fact.at <= end]
    messages, texts = _messages(past.messages, origin)
    in_order = sorted(lanes.values(), key=lambda lane: lane.task.number)
    return Content(
        one_line(title),
        one_line(subtitle),
        origin if is_live else None,
        end - origin,
        [_ticket(lane, messages.get(lane.task.id, []), origin) for lane in in_order],
        _path(lanes, origin),
        _trains(shown, origin, end),
        _questions(shown, origin, end),
        [
            Note(fact.ticket, fact.at - origin, lines(fact.text), fact.is_fault)
            for fact in shown
            if isinstance(fact, facts.Noted)
        ],
        _gaps(shown, origin),
        _costs(shown, origin),
        [each for one in kept if one.at >= origin for each in _forecasts(one, lanes, origin)],
        texts,
    )


def _messages(sent: Iterable[facts.Sent], origin: int) -> tuple[dict[str, list[Line]], list[str]]:
    """Most texts recur, so each is in the page once."""
    texts: list[str] = []

    @cache
    def place(text: str) -> int:
        texts.append(lines(text))
        return len(texts) - 1

    by_ticket: dict[str, list[Line]] = {}
    for each in sent:
        line = Line(each.at - origin, *map(place, (each.sender, each.to, each.kind, each.text)))
        by_ticket.setdefault(each.ticket, []).append(line)
    return by_ticket, texts


def _ticket(lane: Lane, messages: list[Line], origin: int) -> Ticket:
    task, bars = lane.task, []
    for span in lane.spans:
        causes = span.doing.on or ((span.release.ticket,) if span.release else ())
        label = one_line(span.doing.label)
        bars.append(Bar(span.start - origin, span.end - origin, span.doing.kind, label, causes))
    slug, title, files = one_line(task.slug), one_line(task.title), list(map(one_line, task.files))
    return Ticket(task.id, slug, title, task.stage.value, lane.is_open, files, bars, messages)


def _path(lanes: Mapping[str, Lane], origin: int) -> list[Stretch]:
    return [
        Stretch(
            piece.ticket,
            piece.start - origin,
            piece.end - origin,
            piece.doing.kind,
            one_line(piece.doing.label),
            piece.frees.kind if piece.frees else None,
        )
        for piece in critical_path(lanes)
    ]


def _trains(history: Sequence[AnyFact], origin: int, end: int) -> list[Train]:
    trains: list[Train] = []
    for fact in history:
        at = fact.at - origin
        under_way = trains[-1] if trains and trains[-1].ends is None else None
        if isinstance(fact, facts.Lined) and fact.train:
            if under_way and under_way.number != fact.train:
                under_way.end, under_way.ends = at, ["Its end was lost in a crash"]
            if under_way is None or under_way.ends:
                trains.append(under_way := Train(fact.train, at, end - origin, [], []))
            under_way.tickets = list(fact.aboard)
            if not under_way.steps or under_way.steps[-1][1] != fact.doing:
                under_way.steps.append((at, fact.doing))
        elif isinstance(fact, facts.TrainEnded) and under_way:
            under_way.end, under_way.tickets = at, list(fact.tickets)
            under_way.ends, under_way.is_fault = list(map(one_line, fact.ends)), fact.is_fault
    return trains


def _questions(history: Sequence[AnyFact], origin: int, end: int) -> list[Question]:
    asked: list[Question] = []
    unsettled: dict[str, Question] = {}
    for fact in history:
        at = fact.at - origin
        if isinstance(fact, facts.Asked):
            slug, text, choices = one_line(fact.slug), lines(fact.text), map(one_line, fact.choices)
            asked.append(Question(fact.ticket, slug, at, end - origin, text, list(choices)))
            unsettled[fact.id] = asked[-1]
        elif isinstance(fact, facts.Settled) and (question := unsettled.pop(fact.id, None)):
            question.end, question.answer = at, lines(fact.answer)
        elif isinstance(fact, facts.Resumed):
            for question in map(unsettled.pop, unsettled.keys() - fact.questions):
                question.end, question.answer = at, "(lost in a crash)"
    return asked


def _gaps(history: Sequence[AnyFact], origin: int) -> list[Gap]:
    gaps = []
    for before, fact in pairwise(history):
        at = fact.at - origin
        if isinstance(fact, facts.Slept):
            gaps.append(Gap(max(at - fact.lasted, 0), at, "The machine sleeps"))
        elif isinstance(fact, facts.Resumed) and isinstance(before, facts.Stopped):
            gaps.append(Gap(before.at - origin, at, "huntaway is down"))
        elif isinstance(fact, facts.Resumed):
            gaps.append(Gap(at, at, "huntaway starts again, after it was cut off"))
    return gaps


def _costs(history: Sequence[AnyFact], origin: int) -> list[Cost]:
    costs, so_far = [], dict[str, float]()
    for fact in history:
        if isinstance(fact, facts.Spent) and (more := fact.usd - so_far.get(fact.ticket, 0)) > 0:
            so_far[fact.ticket] = fact.usd
            costs.append(Cost(fact.ticket, fact.at - origin, round(more, 6)))
    return costs


def _forecasts(kept: SavedForecast, lanes: Mapping[str, Lane], origin: int) -> list[Forecast]:
    def beside_the_finish(name: str, band: Band, slugs: Iterable[str]) -> Forecast:
        finish = _finish([lane for lane in lanes.values() if lane.task.slug in slugs])
        times = (band.p10 - origin, band.p50 - origin, band.p90 - origin)
        actual = None if finish is None else finish - origin
        return Forecast(one_line(name), kept.at - origin, times, kept.assumes, actual)

    each = (beside_the_finish(slug, band, (slug,)) for slug, band in kept.milestones.items())
    return [beside_the_finish("", kept.finish, kept.milestones), *each]


def _finish(lanes: Sequence[Lane]) -> int | None:
    """A forecast leaves out the tickets that are set aside, and so does this."""
    counted = [lane for lane in lanes if not (lane.is_open and lane.task.is_aside)]
    if any(lane.is_open for lane in counted):
        return None
    return max((lane.spans[-1].end for lane in counted), default=None)
