"""Carries one ticket: reads the board, does the one next thing, records it, and reads again."""

import attrs
from msgspec.structs import replace

from actors.agent.landing.consent import AskConsent
from actors.agent.next_step import COMMANDS, next_step, steps_aside
from actors.agent.old_sessions import StopOldSessions, left_behind
from actors.agent.work.approval import Approval
from actors.agent.work.dispute import AskAboutFindings
from actors.agent.work.job import Charge, Job, Result
from actors.agent.work.questions import PostingAnswers, Questioning
from actors.agent.work.reread_issue import RereadIssue, is_newly_closed
from actors.base import names
from actors.board.messages import (
    BASE_HEALTH,
    Changed,
    GiveUpSlot,
    Move,
    Park,
    Refused,
    Subscribe,
    Trigger,
)
from actors.board.rows import BoardReader
from actors.board.stages import LIMITED, WITH_A_SESSION, Stage
from actors.board.task import TASKS, Task, base_of
from actors.board.tickets.delay import Delay, Reason
from actors.consult import Decided, describe
from actors.messages.lander import Offer
from actors.messages.orchestrator import AwaitTurn, TurnOver
from actors.messages.session import EndSession
from actors.ports.files import Configured, ReadConfig
from actors.ports.request import request
from actors.session.session import ensure_session
from actors.session.slot import RegainSlot
from actors.session.tabs import TABS
from actors.session.visits import PROMPTS, VISITS
from runtime import MINUTE, SECOND, Context, Done, Elapsed, Message, Procedure, Step, Trouble, actor

# The board's refusals of a landing that something has got ahead of.
_NOT_YET = ("dependency_unmet", "base_broken", "work_added")
# These gates gather or post answers, and are not cut short by a change of the ticket.
_WITH_ANSWERS = (Questioning, PostingAnswers, Approval, AskAboutFindings, AskConsent)
# A take waits for these to end, or what they have made would be on no record.
_BEFORE_A_TAKE = (Stage.PROVISIONING, Stage.PUSHING, Stage.OPENING_PR)
# Under these nobody could use the slot.
_HOLD_ALL_ALIKE = (Reason.PAUSE, Reason.BROKEN_BASE)
# The board has no news when the user steps in on the ticket that another gives way to.
_LOOK_AT_TABS = 10 * MINUTE


class Subscribing(Step, tag="agent.subscribing"):
    pass


class Vacate(Step, tag="agent.vacate"):
    interrupts = (Changed,)


class AskBoard(Step, tag="agent.ask-board"):
    pass


class Record(Step, tag="agent.record"):
    result: Result
    stage: Stage


class RecordLater(Step, tag="agent.record-later"):
    result: Result
    stage: Stage


class Work(Step, tag="agent.work"):
    """A command runs to its end, unless a change of the ticket cuts it short."""

    interrupts = (Changed,)

    stage: Stage


class ReadFirst(Work, tag="agent.read-first"):
    """The issue, before a command that may start a session."""


class AtGate(Step, tag="agent.at-gate"):
    interrupts = (Changed,)

    stage: Stage
    revision: int


class InLine(Step, tag="agent.in-line"):
    interrupts = (Changed,)

    earlier: str
    revision: int


class AwaitSlot(Step, tag="agent.await-slot"):
    interrupts = (Changed,)

    revision: int


class Wait(Step, tag="agent.wait"):
    interrupts = (Changed,)


class Reconfigure(Step, tag="agent.reconfigure"):
    pass


class Leave(Step, tag="agent.leave"):
    sessions: tuple[str, ...]


@actor("agent")
class Agent(Procedure):
    charge: Charge
    deadlines: dict[str, int] = attrs.Factory(dict)  # of the wait for each earlier ticket
    has_halted: bool = False

    def start(self, ctx: Context) -> None:
        task = ctx.read(TASKS)[self.charge.task]
        topics = tuple(filter(None, (task.id, task.work.parent, BASE_HEALTH)))
        ctx.ask(names.BOARD, Subscribe(topics), then=Subscribing())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        task = ctx.read(TASKS)[self.charge.task]
        match step, outcome:
            case Record() | AskBoard() | AwaitSlot(), Done():
                self._go_on(task, ctx)
            case ReadFirst(stage), Result(None, task.work):
                self._go_on(task, ctx, has_read=stage == task.stage)
            case Work(stage) | AtGate(stage), Result():
                self._record(outcome, stage, task, ctx)
            case Record(result, stage), Refused("version_conflict" | "blocked"):
                ctx.after(SECOND, then=RecordLater(result, stage))
            case Record(), Refused(code) if code in _NOT_YET:
                self._go_on(task, ctx)
            case RecordLater(result, stage), Elapsed():
                self._record(result, stage, task, ctx)

            case Work(), Changed():
                if _is_cut_short(task) or (_works_in_vain(task) and type(step) is Work):
                    self._go_on(task, ctx)
            case InLine(), Changed() if base_of(ctx).paused:
                self._go_on(task, ctx)  # or its wait would run out on a ticket that may not move
            case AtGate(revision=revision) | InLine(revision=revision) | AwaitSlot(
                revision
            ), Changed():
                if task.revision != revision:
                    self._go_on(task, ctx)
            case InLine(earlier), TurnOver(deadline):
                self.deadlines[earlier] = deadline
                self._go_on(task, ctx)

            case Work() | AtGate(), Decided("park"):
                ctx.ask(names.BOARD, Park(task.id), then=AskBoard())
            case Work() | AtGate(), Decided("abort"):
                ctx.ask(names.BOARD, Trigger(task.id, "cancel"), then=AskBoard())
            case Work(stage) | AtGate(stage), Trouble() if not task.work.trouble:
                failed = Result("fail", replace(task.work, trouble=describe(outcome)))
                self._record(failed, stage, task, ctx)

            case Subscribing(), _:
                self._vacate(task, ctx)
            case Vacate(), Changed():
                if _is_let_go(task):
                    self._go_on(task, ctx)
            case Vacate(), _:
                self._go_on(task, ctx)
            case Reconfigure(), _:
                if isinstance(outcome, Configured):
                    self.charge = replace(self.charge, config=outcome.config)
                self._go_on(task, ctx)
            case Leave(sessions), _:
                self._leave(sessions, task, ctx)
            case _, Trouble() | Refused() if not isinstance(step, AskBoard):
                ctx.finish(outcome)
            case AskBoard() | Wait(), _:
                self._go_on(task, ctx)

    def _vacate(self, task: Task, ctx: Context) -> None:
        voice = self.charge.voice
        if not _is_let_go(task) and (sessions := left_behind(voice, ctx)):
            ctx.call(StopOldSessions(sessions, voice), then=Vacate())
        else:
            self._go_on(task, ctx)

    def _go_on(self, task: Task, ctx: Context, *, has_read: bool = False) -> None:
        if self.has_halted and not task.work.trouble:
            # The user has taken it up again, and the config may be what they mended.
            self.has_halted = False
            request(ctx, ReadConfig(), then=Reconfigure())
            return
        self.has_halted = bool(task.work.trouble)
        base = base_of(ctx)
        attended = attended_tickets(ctx) if base.reserved else ()
        match next_step(ctx.read(TASKS), task, base, self.charge.config.landing, attended):
            case Result() as move:
                self._record(move, task.stage, task, ctx)
            case Delay() as delay:
                self._wait(delay, task, ctx)
            case "offer":
                ctx.send(names.LANDER, Offer(task.id, self.charge.config.landing))
                ctx.listen(then=Wait())
            case "merging":
                ctx.listen(then=Wait())
            case "leave":
                self._wind_down(task, ctx)
            case _ if task.stage in WITH_A_SESSION and not has_read:
                ctx.call(RereadIssue(self.charge), then=ReadFirst(task.stage))
            case job:
                self._run(job, task, ctx)

    def _wait(self, delay: Delay, task: Task, ctx: Context) -> None:
        if task.has_slot and not task.repair and delay.reason not in _HOLD_ALL_ALIKE:
            ctx.send(names.BOARD, GiveUpSlot(task.id))
        match delay.reason:
            case Reason.SLOT:
                regain = RegainSlot(task.id, self.charge.config.limits)
                ctx.call(regain, then=AwaitSlot(task.revision))
            case Reason.BLOCKER_TO_LAND | Reason.LANDING_ORDER:
                earlier = ctx.read(TASKS)[delay.on[0]]
                deadline = self.deadlines.pop(earlier.id, 0)
                turn = AwaitTurn(task.id, earlier.id, earlier.has_landed, deadline)
                ctx.ask(names.orchestrator(task.slug), turn, then=InLine(earlier.id, task.revision))
            case Reason.GIVING_WAY:
                ctx.rule("week.reserve")
                ctx.after(_LOOK_AT_TABS, then=Wait())
            case _:
                ctx.listen(then=Wait())

    def _run(self, job: type[Job], task: Task, ctx: Context) -> None:
        # Sessions outlive the jobs that use them, so their actors are the agent's children.
        if task.work.worktree:
            ensure_session(ctx, self.charge.author(task))
        reviewer = self.charge.reviewer(task)
        if task.stage == Stage.REVIEWING or reviewer.name in ctx.read(TABS):
            ensure_session(ctx, reviewer)
        runs_to_its_end = task.stage in COMMANDS or job in _WITH_ANSWERS
        step = Work(task.stage) if runs_to_its_end else AtGate(task.stage, task.revision)
        ctx.call(job(self.charge), then=step)

    def _record(self, result: Result, stage: Stage, task: Task, ctx: Context) -> None:
        begins_command = stage not in COMMANDS and result.work == task.work
        if task.stage != stage or (steps_aside(task) and begins_command):
            self._go_on(task, ctx)
        else:
            move = Move(task.id, task.revision, result.event, result.work)
            ctx.ask(names.BOARD, move, then=Record(result, stage))

    def _wind_down(self, task: Task, ctx: Context) -> None:
        sessions: list[str] = []
        if task.stage != Stage.FINISHED:
            for seat in (self.charge.reviewer(task), self.charge.author(task)):
                if ctx.is_alive(names.session_actor(seat.name)) or seat.name in ctx.read(TABS):
                    sessions.append(ensure_session(ctx, seat))
        if task.stage == Stage.CANCELLED and task.work.worktree:
            topic = f"has stopped {task.id}, and keeps its work in {task.work.worktree}"
            pull = task.work.pull_url and f"Its pull request is left as it is: {task.work.pull_url}"
            self.charge.voice.report(ctx, topic, pull)
        elif task.on_hold and not task.has_ended:
            ctx.rule("ticket.outside")
            topic = f"sets {task.id} aside, since its issue is on hold"
            self.charge.voice.report(ctx, topic, "Its work is kept.")
        self._leave(tuple(sessions), task, ctx)

    def _leave(self, sessions: tuple[str, ...], task: Task, ctx: Context) -> None:
        if sessions:
            end = EndSession(at_once=task.stage == Stage.CANCELLED, leave_open=task.taken)
            ctx.ask(sessions[0], end, then=Leave(sessions[1:]))
        else:
            ctx.finish()


def attended_tickets(tables: BoardReader) -> set[str]:
    """Those in whose tabs the user is, or is wanted."""
    visits, prompts = tables.read(VISITS), tables.read(PROMPTS)
    tabs = tables.read(TABS).items()
    return {tab.seat.voice.task for name, tab in tabs if name in visits or name in prompts}


def _is_let_go(task: Task) -> bool:
    return task.has_ended or steps_aside(task)


def _works_in_vain(task: Task) -> bool:
    """The command begins anew with the question, so a session that has died gets no successor."""
    return task.dropped and task.stage in WITH_A_SESSION and is_newly_closed("dropped", task)


def _is_cut_short(task: Task) -> bool:
    waits = task.block or task.slot_asks or task.stage in LIMITED
    is_wanted = task.taken and task.stage not in _BEFORE_A_TAKE
    return task.has_ended or (steps_aside(task) and bool(waits or is_wanted))
