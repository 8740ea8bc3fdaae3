"""Delivers a worker's result, and only then has it recorded."""

from actors.assignments import news
from actors.assignments.desk.questions import voice_for
from actors.assignments.requests import Basis, PostResult
from actors.assignments.rows import ASSIGNMENTS
from actors.base import names
from actors.base.items import Choice, Question
from actors.board.refusals import Refused
from actors.consult import RETRY, Decided, describe
from runtime import Context, Message, Procedure, Step, Trouble, actor

_RECORD = Choice("record", "Record it undelivered", "It waits for its verdict in the inbox alone.")


class Deliver(Step, tag="posting.deliver"):
    post: PostResult


class AskAboutDelivery(Step, tag="posting.ask-about-delivery"):
    post: PostResult


class Record(Step, tag="posting.record"):
    pass


@actor("posting")
class DeliverResult(Procedure):
    """Finishes with `Done` if the result is recorded."""

    basis: Basis
    result: str

    def start(self, ctx: Context) -> None:
        ctx.rule("desk.result")
        announce = news.of_result(ctx.read(ASSIGNMENTS)[self.basis.task], self.result)
        post = PostResult(self.basis, self.result, (announce.revision, announce.generation))
        ctx.ask(names.DESK, announce, then=Deliver(post))

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        task = self.basis.task
        match step, outcome:
            case Deliver(post), Trouble():
                ctx.rule("failure.tell")
                event = f"The result of {task} did not reach its chat: {describe(outcome)}"
                choices = (RETRY, _RECORD)
                question = Question("user-only", f"{event}\n{self.result}", choices, RETRY.key)
                topic = f"could not deliver the result of {task}"
                voice_for(task).ask(ctx, topic, question, then=AskAboutDelivery(post))
            case AskAboutDelivery(), Decided("retry"):
                self.start(ctx)
            case Deliver(post) | AskAboutDelivery(post), _:
                ctx.ask(names.BOARD, post, then=Record())
            case Record(), Refused(reason=why) | Trouble(why):
                text = f"That result of {task} was not recorded: {why}."
                ctx.send(names.DESK, news.notice(ctx.read(ASSIGNMENTS)[task], text))
                ctx.finish(outcome)
            case Record(), _:
                ctx.finish()
