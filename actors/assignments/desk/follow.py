"""Keeps one assignment's question, check and place in line in step with its record."""

from actors.assignments.desk.questions import pose, verb_for, voice_for
from actors.assignments.limits import MAX_CHECKS
from actors.assignments.messages import Moved
from actors.assignments.requests import LeaveLine, LinkQuestion, RecordCheck
from actors.assignments.rows import ASSIGNMENTS, Assignment, AssignmentDecision, is_assignment
from actors.base import names
from actors.base.items import BY_REPLY_TO, ITEMS, question_id
from actors.board.messages import Changed, Subscribe
from actors.board.refusals import Refused
from actors.board.task import TASKS
from actors.consult import Decided, consult_of, describe
from actors.ports.files import Configured, ReadConfig
from actors.ports.repo import Checked, CloseWorkspace, Kept, RunCheck
from actors.ports.request import request
from runtime import (
    DAY,
    MINUTE,
    SECOND,
    Actor,
    Context,
    Done,
    Message,
    Procedure,
    Step,
    Trouble,
    actor,
)


class Asking(Step, tag="steward.asking"):
    decision: AssignmentDecision


class LookForItem(Step, tag="steward.look-for-item"):
    generation: int
    ask: int


class Answering(Step, tag="steward.answering"):
    generation: int


class AskAgain(Step, tag="steward.ask-again"):
    generation: int


class Unheeded(Step, tag="steward.unheeded"):
    """The outcome shows in the record."""


class Leaving(Step, tag="steward.leaving"):
    pass


@actor("steward")
class FollowAssignment(Actor):
    task: str
    posed: int = 0  # the generation of the decision that it asks about
    question: int = 0  # that ask
    checked: int = 0  # the revision that it checks
    checking: int = 0  # that call
    watched: str = ""  # the task ahead, if that is no assignment
    is_leaving: bool = False

    def start(self, ctx: Context) -> None:
        self._look(ctx)

    def receive(self, message: Message, ctx: Context) -> None:
        if isinstance(message, Moved | Changed):
            self._look(ctx)
        else:
            super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Asking(decision), Decided(answers=[answer]):
                if verb := verb_for(self.task, decision, answer, f"inbox/{ctx.next_id()}"):
                    ctx.ask(names.BOARD, verb, then=Answering(decision.generation))
                else:
                    self._ask_again(decision.generation, ctx)
            case Asking(decision), _:
                ctx.after(MINUTE, then=AskAgain(decision.generation))
            case AskAgain(generation), _:
                self._ask_again(generation, ctx)
            case Answering(generation), Refused(reason=why) | Trouble(why):
                topic = f"says that nothing came of your answer on {self.task}"
                voice_for(self.task).report(ctx, topic, why)
                self._ask_again(generation, ctx)
            case LookForItem(generation, ask), _ if ctx.is_open(ask):
                if item := ctx.read(ITEMS).first(BY_REPLY_TO, consult_of(ctx.name, ask)):
                    link = LinkQuestion(self.task, generation, question_id(item.id, 1))
                    ctx.ask(names.BOARD, link, then=Unheeded())
                else:
                    ctx.after(SECOND, then=step)
            case Leaving(), _:
                ctx.finish()

    def _look(self, ctx: Context) -> None:
        assignment = ctx.read(ASSIGNMENTS)[self.task]
        self._follow_decision(assignment, ctx)
        self._follow_check(assignment, ctx)
        self._follow_line(assignment, ctx)
        if not (assignment.is_open or assignment.worker or self.is_leaving):
            self.is_leaving = True
            ctx.call(ClearWorkspace(self.task), then=Leaving())

    def _ask_again(self, generation: int, ctx: Context) -> None:
        if self.posed == generation:
            self.posed = 0
            self._look(ctx)

    def _follow_decision(self, assignment: Assignment, ctx: Context) -> None:
        decision = assignment.decision
        if self.posed == (generation := decision.generation if decision else 0):
            return
        ctx.cancel(self.question)  # which withdraws it, if it was answered elsewhere
        self.posed = generation
        if decision:
            topic, question = pose(assignment, decision)
            self.question = voice_for(self.task).ask(ctx, topic, question, then=Asking(decision))
            # The keeper gives the item its id, and says nothing until there is an answer.
            ctx.after(SECOND, then=LookForItem(generation, self.question))

    def _follow_check(self, assignment: Assignment, ctx: Context) -> None:
        if self.checked == (revision := assignment.revision if assignment.is_to_be_checked else 0):
            return
        ctx.cancel(self.checking)
        self.checked = revision
        if revision:
            checking = Checking(self.task, revision, assignment.check, assignment.workspace)
            self.checking = ctx.call(checking, then=Unheeded())

    def _follow_line(self, assignment: Assignment, ctx: Context) -> None:
        ahead = "" if is_assignment(assignment.after) else assignment.after
        if ahead != self.watched:
            self.watched = ahead
            ctx.send(names.BOARD, Subscribe((ahead,) if ahead else ()))
        task = ctx.read(TASKS).get(ahead)
        if ahead and (task is None or task.has_ended):
            ctx.ask(names.BOARD, LeaveLine(self.task), then=Unheeded())


class Configure(Step, tag="checking.configure"):
    pass


class Run(Step, tag="checking.run"):
    pass


class Record(Step, tag="checking.record"):
    passed: bool


class Rest(Step, tag="checking.rest"):
    pass


@actor("checking")
class Checking(Procedure):
    """Runs the check of one revision: at once, and then daily."""

    task: str
    revision: int
    command: str
    workspace: str
    runs: int = 0

    def start(self, ctx: Context) -> None:
        self.runs += 1
        request(ctx, ReadConfig(), then=Configure())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Configure(), Configured(config):
                request(ctx, RunCheck(self.command, self.workspace, config.verify.env), then=Run())
            case Run(), Checked(passed, output):
                self._record(passed, output, ctx)
            case Configure() | Run(), Trouble(error):
                self._record(False, f"it could not be run ({error})", ctx)
            case Record(passed=False), Done() if self.runs < MAX_CHECKS:
                ctx.after(DAY, then=Rest())
            case Record(), _:
                ctx.finish()
            case Rest(), _:
                self.start(ctx)

    def _record(self, passed: bool, output: str, ctx: Context) -> None:
        run = RecordCheck(self.task, self.revision, passed, output)
        ctx.ask(names.BOARD, run, then=Record(passed))


# Removes a closed assignment's worktree if it holds nothing, and else tells where the work is.


class Remove(Step, tag="clearing.remove"):
    pass


@actor("clearing")
class ClearWorkspace(Procedure):
    task: str

    def start(self, ctx: Context) -> None:
        assignment = ctx.read(ASSIGNMENTS)[self.task]
        if assignment.is_workspace_in_use and assignment.workspace:
            self.on(Remove(), Kept("A session that was left open may still work there."), ctx)
        elif assignment.workspace:
            request(ctx, CloseWorkspace(assignment.workspace), then=Remove())
        else:
            ctx.finish()

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        voice = voice_for(self.task)
        match outcome:
            case Kept(why):
                voice.report(ctx, f"keeps the worktree and the branch of {self.task}", why)
            case Trouble():
                ctx.rule("failure.tell")
                topic = f"could not remove the worktree of {self.task}"
                voice.report(ctx, topic, describe(outcome))
        ctx.finish()
