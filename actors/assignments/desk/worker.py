"""One worker, from its start to its stop. What it does next depends on the record alone."""

from collections.abc import Iterable
from typing import Literal

from actors.assignments import news, requests
from actors.assignments.desk.questions import voice_for
from actors.assignments.desk.result import DeliverResult
from actors.assignments.messages import Moved
from actors.assignments.rows import (
    ASSIGNMENTS,
    BY_WORKER,
    Assignment,
    HistoryEntry,
    Speaker,
    entries_of,
)
from actors.assignments.verbs import AddEntry
from actors.base import names
from actors.base.items import FROM_THE_USER
from actors.board.task import base_of
from actors.consult import describe
from actors.messages.session import Ended, EndSession, Inform, Instruct
from actors.ports.instructions import CarryOut, Notice, Outcome
from actors.ports.repo import OpenWorkspace, Workspace
from actors.ports.request import request
from actors.ports.terminal import FindRows, Rows
from actors.session.session import ensure_session
from actors.session.tabs import Seat
from runtime import Context, Cue, Done, Message, Procedure, Step, Trouble, actor

HISTORY_ENTRIES = 100
HISTORY_CHARACTERS = 100_000

SET_ASIDE = Notice(
    ("Your task is set aside for now. Stop work, keep what you have, and end your turn.",)
)


# What a worker is told of its assignment.


def instruction(assignment: Assignment, ctx: Context) -> CarryOut:
    """It holds all that a session needs which has never seen the task."""
    entries = entries_of(assignment, ctx, after=assignment.entries - HISTORY_ENTRIES)
    history = _latest(map(_line, entries))
    return CarryOut(
        assignment.id,
        assignment.title,
        assignment.brief,
        assignment.done,
        assignment.requester.shown,
        assignment.attachments,
        history,
        left_out=assignment.entries - len(history),
        own_session=assignment.own_session,
    )


def steering(assignment: Assignment, heard: int, ctx: Context) -> Notice:
    unheard = entries_of(assignment, ctx, after=heard)
    return Notice(tuple(_line(entry) for entry in unheard if entry.kind == "steer"))


def _line(entry: HistoryEntry) -> str:
    """Each begins with words of huntaway's, so that no name can pass for the user's mark."""
    if entry.by is None:
        return entry.text if entry.kind == "steer" else f"Noted: {entry.text}"
    if entry.kind != "steer":
        return f"Noted as {entry.kind} by {entry.by.shown}: {entry.text}"
    if entry.by.is_admin:
        return FROM_THE_USER + entry.text
    return f"Said by {entry.by.shown}: {entry.text}"


def _latest(lines: Iterable[str]) -> tuple[str, ...]:
    kept, room = [], HISTORY_CHARACTERS
    for line in reversed(list(lines)):
        if (room := room - len(line)) < 0:
            break
        kept.append(line)
    return tuple(reversed(kept))


# Takes follow-ups to a worker that is at work.


class Steered(Cue, tag="steering.steered"):
    fate: Literal["read", "unread", "gone"]
    through: int  # the last entry


class Send(Step, tag="steering.send"):
    pass


class LookForWorker(Step, tag="steering.look-for-worker"):
    pass


@actor("steering")
class Steering(Procedure):
    """Tells the worker's shift how it went."""

    worker: str
    notice: Notice
    through: int

    def start(self, ctx: Context) -> None:
        ctx.rule("desk.steer")
        ctx.ask(names.session_actor(self.worker), Inform(self.notice), then=Send())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Send(), Done():
                self._end(Steered("read", self.through), ctx)
            case Send(), _:
                # A worker in a long command reads nothing either, and must not be replaced for it.
                request(ctx, FindRows(self.worker), then=LookForWorker())
            case LookForWorker(), Rows([]):
                self._end(Steered("gone", self.through), ctx)
            case LookForWorker(), _:
                if assignment := ctx.read(ASSIGNMENTS).first(BY_WORKER, self.worker):
                    text = f"The worker of {assignment.id} has not read that yet, and works on."
                    ctx.send(names.DESK, news.notice(assignment, text))
                self._end(Steered("unread", self.through), ctx)

    def _end(self, steered: Steered, ctx: Context) -> None:
        ctx.send(self.worker, steered)
        ctx.finish()


class Idle(Step, tag="shift.idle"):
    interrupts = (Moved,)


class Open(Step, tag="shift.open"):
    task: str


class Work(Step, tag="shift.work"):
    interrupts = (Moved, Steered)

    task: str


class Post(Step, tag="shift.post"):
    interrupts = (Moved,)

    task: str
    result: str


class Record(Step, tag="shift.record"):
    pass


class Stop(Step, tag="shift.stop"):
    pass


class Release(Step, tag="shift.release"):
    pass


@actor("shift")
class Worker(Procedure):
    """It bears the name of its worker."""

    heard: int = 0  # the last entry that the worker has read, with all before it
    sent: int = 0  # the last that was sent to it
    steering: str = ""  # the child that is out with follow-ups

    def start(self, ctx: Context) -> None:
        self._go_on(ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        assignment = ctx.read(ASSIGNMENTS).first(BY_WORKER, ctx.name)
        if assignment is None:
            ctx.finish()
            return
        match step, outcome:
            case Open(), Workspace(folder) if _may_begin(assignment, ctx):
                self._instruct(assignment, folder, ctx)
            case Open(task) | Work(task), Trouble():
                lost = requests.LoseWorker(task, ctx.name, describe(outcome))
                ctx.ask(names.BOARD, lost, then=Record())

            case Work(task), Moved() if task == assignment.id and assignment.is_in_work:
                self._steer(assignment, ctx)
            case Work(), Moved():
                if assignment.is_open and assignment.decision and not assignment.is_worker_leaving:
                    self._send(SET_ASIDE, 0, ctx)
                self._go_on(ctx)
            case Work(), Steered():
                self._follow_steering(outcome, assignment, ctx)
            case Work(task), Outcome():
                self._take(outcome, task, assignment, ctx)

            case Post(task), Moved() if task == assignment.id and assignment.is_open:
                pass
            case Post(task, result), _ if not isinstance(outcome, Done | Moved):
                self._note(task, "progress", f"A result that was not recorded: {result}", ctx)
                self._go_on(ctx)

            case Stop(), _:
                is_left_open = not (isinstance(outcome, Ended) and outcome.closed)
                ctx.ask(names.BOARD, requests.ReleaseWorker(ctx.name, is_left_open), then=Release())
            case _:
                self._go_on(ctx)

    def _go_on(self, ctx: Context) -> None:
        assignment = ctx.read(ASSIGNMENTS).first(BY_WORKER, ctx.name)
        session = names.session_actor(ctx.name)
        if assignment is None:
            ctx.finish()
        elif _may_begin(assignment, ctx):
            request(ctx, OpenWorkspace(assignment.workspace), then=Open(assignment.id))
        elif assignment.is_open and not assignment.is_worker_leaving:
            ctx.listen(then=Idle())
        elif ctx.is_alive(session):
            ctx.ask(session, EndSession(), then=Stop())
        else:
            ctx.ask(names.BOARD, requests.ReleaseWorker(ctx.name, False), then=Release())

    def _instruct(self, assignment: Assignment, folder: str, ctx: Context) -> None:
        voice = voice_for(assignment.id, ctx.name)
        seat = Seat(ctx.name, "worker", voice, folder, effort=assignment.effort)
        session = ensure_session(ctx, seat)
        self.heard = self.sent = assignment.entries
        self.steering = ""
        ctx.ask(session, Instruct(instruction(assignment, ctx)), then=Work(assignment.id))

    def _steer(self, assignment: Assignment, ctx: Context) -> None:
        if assignment.steered > self.sent and not self.steering:
            self.sent = assignment.entries
            self._send(steering(assignment, self.heard, ctx), self.sent, ctx)

    def _send(self, notice: Notice, through: int, ctx: Context) -> None:
        self.steering = f"{ctx.name}/steering-{ctx.next_id()}"
        ctx.spawn(self.steering, Steering(ctx.name, notice, through))

    def _follow_steering(self, steered: Steered, assignment: Assignment, ctx: Context) -> None:
        if ctx.sender != self.steering:
            return  # an instruction has taken its place
        self.steering = ""
        if steered.fate == "gone":
            ctx.rule("desk.steer")
            self._go_on(ctx)  # the session's actor finds it gone, and starts another
            return
        if steered.fate == "read":
            self.heard = steered.through
        self._steer(assignment, ctx)

    def _take(self, report: Outcome, task: str, assignment: Assignment, ctx: Context) -> None:
        basis = requests.Basis(task, ctx.name, self.heard)
        if report.lessons:
            self._note(task, "lesson", "\n".join(report.lessons), ctx)
        if task != assignment.id or not assignment.is_in_work or assignment.steered > self.heard:
            ctx.rule("desk.result")
            text = f"A report from before the latest words, which did not count: {report.text}"
            self._note(task, "progress", text, ctx)
            self._go_on(ctx)
        elif report.status == "done":
            ctx.call(DeliverResult(basis, report.text), then=Post(task, report.text))
        else:
            is_unreachable = report.status == "unreachable"
            terms = report.text, report.next_step, report.options, is_unreachable
            ctx.ask(names.BOARD, requests.PostStall(basis, *terms), then=Record())

    def _note(
        self, task: str, kind: Literal["progress", "lesson"], text: str, ctx: Context
    ) -> None:
        worker = Speaker(ctx.name, "session")
        ctx.send(names.BOARD, AddEntry(str(ctx.next_id()), worker, task, kind, text))


def _may_begin(assignment: Assignment, ctx: Context) -> bool:
    """A pause lets a worker end what it does, and gives it no new instruction."""
    return assignment.is_in_work and not base_of(ctx).paused
