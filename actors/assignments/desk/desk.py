"""Takes assignments from any front, and sees that each has its steward and its worker."""

from actors.assignments.desk import reading
from actors.assignments.desk.follow import FollowAssignment
from actors.assignments.desk.questions import voice_for
from actors.assignments.desk.worker import Worker
from actors.assignments.messages import Announce, DeskRead, Moved
from actors.assignments.requests import Staff
from actors.assignments.rows import ASSIGNMENTS, BY_WORKER, EVERY, UNSTAFFED, Assignment
from actors.assignments.verbs import Verb
from actors.base import names
from actors.board.messages import BASE_HEALTH, Changed, Subscribe
from actors.board.task import base_of
from actors.consult import describe
from actors.items.keeper import ensure_keeper
from actors.ports.files import Configured, ReadConfig
from actors.ports.request import request
from runtime import MINUTE, Actor, Context, Done, Message, Step, Trouble, actor

DELIVERY_WITHIN = 15 * MINUTE

_TOPICS = {"result": "has the result of", "closed": "has closed"}


class Configure(Step, tag="desk.configure"):
    pass


class Staffing(Step, tag="desk.staffing"):
    pass


class Announcing(Step, tag="desk.announcing"):
    news: Announce
    ask: int


@actor("desk")
class Desk(Actor):
    slots: int = 1  # as the config last had them
    is_reading_config: bool = False
    watches_pause: bool = False  # from its first assignment on, so milestones alone cost no step

    def receive(self, message: Message, ctx: Context) -> None:
        match message:
            case Verb():
                ensure_keeper(names.GENERAL, ctx)
                ctx.forward(names.BOARD, message)
            case DeskRead():
                ctx.reply(reading.serve(message, ctx))
            case Moved(task):
                self._follow(ctx.read(ASSIGNMENTS)[task], ctx)
            case Changed():
                if not base_of(ctx).paused:
                    self._resume(ctx)
            case Announce(task) if ctx.read(ASSIGNMENTS)[task].conversation:
                step = Announcing(message, ctx.asked)
                ctx.ask(names.RECEPTION, message, then=step, within=DELIVERY_WITHIN)
            case Announce(task, kind, text):
                voice_for(task).report(ctx, f"{_TOPICS.get(kind, 'has news of')} {task}", text)
                ctx.reply(Done())
            case _:
                super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Configure(), _:
                # Without a config the worker does not start, and its task then says why.
                if isinstance(outcome, Configured):
                    self.slots = outcome.config.desk.workers
                self.is_reading_config = False
                ctx.ask(names.BOARD, Staff(self.slots), then=Staffing())
            case Announcing(news, 0), Trouble():
                ctx.rule("failure.tell")
                text = f"{describe(outcome)} It was to say:\n{news.text}"
                voice_for(news.task).report(ctx, f"could not tell the chat of {news.task}", text)
            case Announcing(_, ask), _:
                ctx.reply(outcome, to=ask)

    def _follow(self, assignment: Assignment, ctx: Context) -> None:
        if not self.watches_pause:
            self.watches_pause = True
            ctx.send(names.BOARD, Subscribe((BASE_HEALTH,)))
        moved, steward = Moved(assignment.id), f"{ctx.name}/{assignment.id}"
        if ctx.is_alive(steward):
            ctx.send(steward, moved)
        elif assignment.is_open:
            ctx.spawn(steward, FollowAssignment(assignment.id))
        if ctx.is_alive(assignment.worker):
            ctx.send(assignment.worker, moved)
        elif assignment.worker:
            ctx.spawn(assignment.worker, Worker())
        if assignment.conversation:
            ctx.send(names.RECEPTION, moved)
        self._staff(ctx)

    def _resume(self, ctx: Context) -> None:
        for assignment in ctx.read(ASSIGNMENTS).scan(BY_WORKER, EVERY):
            if assignment.is_in_work and ctx.is_alive(assignment.worker):
                ctx.send(assignment.worker, Moved(assignment.id))
        self._staff(ctx)

    def _staff(self, ctx: Context) -> None:
        if ctx.read(ASSIGNMENTS).count(UNSTAFFED, EVERY) and not self.is_reading_config:
            self.is_reading_config = True
            request(ctx, ReadConfig(), then=Configure())
