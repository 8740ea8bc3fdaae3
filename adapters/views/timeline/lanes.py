"""Plays the facts back, and cuts each ticket's time into spans of work and waiting."""

from collections.abc import Iterable, Sequence

import attrs

from actors.board.graph import is_blocked_by
from actors.board.stages import FROM_WORK_REVIEW, Stage
from actors.board.task import ALL, IN_FLIGHT, Task
from adapters.views.timeline import facts
from adapters.views.timeline.board import FOR_A_SLOT, FOR_A_VERIFY, FOR_THE_PICK, Board, Doing
from adapters.views.timeline.facts import AnyFact
from runtime import SECOND

# A span is a blink if it is shorter than both of these. It joins the one before it.
BLINK = 2 * SECOND
BLINKS_IN_A_RUN = 2000


@attrs.frozen
class Release:
    """When another ticket ended a wait. For a wait that goes on, that is the present."""

    ticket: str
    at: int


@attrs.define
class Span:
    start: int
    end: int
    doing: Doing
    release: Release | None = None


@attrs.define
class Lane:
    task: Task  # as it stands at the end
    spans: list[Span]
    is_open: bool


def lanes_of(history: Sequence[AnyFact], now: int) -> dict[str, Lane]:
    player = Player(Board({f.ticket for f in history if isinstance(f, facts.Described)}))
    for fact in history:
        player.play(fact)
    for span in player.open.values():
        span.end = max(now, span.start)
        if span.doing.on:
            span.release = Release(span.doing.on[0], span.end)
    starts = [spans[0].start for spans in player.spans.values()]
    last = max((spans[-1].end for spans in player.spans.values()), default=0)
    blink = min(BLINK, (last - min(starts, default=0)) // BLINKS_IN_A_RUN)
    return {
        ticket: Lane(player.board.tasks[ticket], _tidied(spans, blink), ticket in player.open)
        for ticket, spans in player.spans.items()
    }


class Player:
    def __init__(self, board: Board) -> None:
        self.board = board
        self.spans: dict[str, list[Span]] = {}
        self.open: dict[str, Span] = {}
        self._now = 0
        self._is_bound = False

    def play(self, fact: AnyFact) -> None:
        board, self._now = self.board, max(self._now, fact.at)
        if fact.ticket and fact.ticket not in board.tasks:
            return
        match fact:
            case facts.Described():
                old = board.tasks[fact.ticket]
                board.describe(fact)
                if fact.ticket in self.open:  # a new one has no stage before its first move
                    self._changed(old)
            case facts.Moved():
                old, turn = board.tasks[fact.ticket], board.turn_of(fact.ticket)
                board.move(fact)
                self._changed(old)
                if fact.turn != turn:
                    self._look_at(self._in_flight(), fact.ticket)
            case facts.Lined():
                ahead = board.line.awaited or next(iter(board.line.aboard), "")
                board.line_up(fact)
                self._look_at(self._in_flight(), ahead)
            case facts.Limited():
                board.limit(fact)
                self._look_at(self.open)
            case facts.Switched():
                board.switch(fact)
                self._look_at(self.open.keys() & {fact.ticket} if fact.ticket else self.open)
            case facts.Asked() | facts.Settled() if fact.ticket:
                asked = board.questions[fact.ticket]
                (asked.add if isinstance(fact, facts.Asked) else asked.discard)(fact.id)
                self._look_at(self.open.keys() & {fact.ticket})
            case facts.Resumed():
                for asked in board.questions.values():
                    asked.intersection_update(fact.questions)
                self._look_at(self.open)

    def _in_flight(self) -> list[str]:
        return [task.id for task in self.board.tasks.scan(IN_FLIGHT, ALL)]

    def _changed(self, old: Task) -> None:
        task = self.board.tasks[old.id]
        self._look_at((task.id,))
        if old.stage == Stage.VERIFYING != task.stage:
            self._pass_on_verify(task)
        if self._is_bound != (is_bound := self.board.is_at_the_bound(task)):
            self._is_bound = is_bound
            self._look_at(list(self.open), task.id)
        if _bearing(old) == _bearing(task):
            return
        if old.has_slot and not task.has_slot:
            self._pass_on_slot(task)
        if task.has_landed and not old.has_landed:
            # Those that land after it stop waiting by a move of their own, a moment from now.
            # Its files stay held until it has finished.
            for span in self.open.values():
                if task.id in span.doing.on and span.doing.kind != "files":
                    span.release = Release(task.id, self._now)
        claims = task.is_active and (not old.is_active or old.files != task.files)
        affected = [key for key in self.open if self._minds(key, task, claims=claims)]
        self._look_at(affected, task.id)

    def _pass_on_slot(self, giver: Task) -> None:
        """Whoever gets a slot has it from the last ticket that gave one up."""
        board, release = self.board, Release(giver.id, self._now)
        for ticket, span in self.open.items():
            if span.doing == FOR_A_SLOT and board.share_slots(board.tasks[ticket], giver):
                span.release = release

    def _pass_on_verify(self, giver: Task) -> None:
        """The next verify may begin a moment before the board hears that this one has ended."""
        for task in self.board.tasks.scan(IN_FLIGHT, ALL):
            for span in self.spans.get(task.id, [])[-2:]:
                end = self._now if span is self.open.get(task.id) else span.end
                if span.doing == FOR_A_VERIFY and self._now - end <= BLINK and task is not giver:
                    span.release = Release(giver.id, end)

    def _minds(self, ticket: str, changed: Task, *, claims: bool) -> bool:
        """Whether a change may alter what a ticket waits for. Most of a long queue is spared."""
        task, doing = self.board.tasks[ticket], self.open[ticket].doing
        if task.agent or changed.id in doing.on or changed.repair or doing == FOR_THE_PICK:
            return True
        is_unblocked = doing == FOR_A_SLOT
        if not self.board.is_of_the_first_release(changed):
            if is_blocked_by(task, changed.id):  # it can be stacked on only while it is in review
                return True
            is_unblocked = is_unblocked or doing.kind == "files"
        may_clash = claims and is_unblocked and task.slug == changed.slug
        return may_clash and bool(self.board.shared_files(task, changed))

    def _look_at(self, tickets: Iterable[str], cause: str = "") -> None:
        for ticket in list(tickets):
            doing, span = self.board.doing(self.board.tasks[ticket]), self.open.get(ticket)
            if span and span.doing == doing:
                continue
            if span:
                span.end = self._now
                if cause in span.doing.on:
                    span.release = Release(cause, self._now)
                del self.open[ticket]
            if doing:
                self.open[ticket] = Span(self._now, self._now, doing)
                self.spans.setdefault(ticket, []).append(self.open[ticket])


def _bearing(task: Task) -> object:
    """What of a ticket bears on the others."""
    standing = (
        task.agent,
        task.has_slot,
        task.work.conflicts,
        task.is_active,
        task.is_done,
        task.has_landed,
    )
    return *standing, task.stage in FROM_WORK_REVIEW, task.files


def _tidied(spans: list[Span], blink: int) -> list[Span]:
    kept: list[Span] = []
    for span in spans:
        before = kept[-1] if kept and kept[-1].end == span.start else None
        if before and before.doing == span.doing:
            before.end, before.release = span.end, span.release or before.release
        elif before and span.end - span.start <= blink and span is not spans[-1]:
            before.end = span.end
        elif before and before.end - before.start <= blink:
            kept[-1] = attrs.evolve(span, start=before.start)
        else:
            kept.append(span)
    return kept
