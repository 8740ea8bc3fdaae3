"""How a role turns to the user: with a report, a question, or a failure that they may retry."""

import attrs
from msgspec.structs import replace

from actors.base import names
from actors.base.items import Answer, Answered, Choice, Question, Raise
from actors.board.messages import Trigger
from actors.board.task import TASKS
from actors.ports.files import ReadConfig
from actors.ports.request import Request, request
from runtime import (
    SECOND,
    AnyMessage,
    Context,
    Data,
    Done,
    Elapsed,
    Message,
    Procedure,
    Step,
    Trouble,
    Unknown,
    actor,
)

RETRY = Choice("retry", "Try again", "The same step runs again.")


class Voice(Data, tag="voice"):
    """In whose name items are raised, and which task they hold up."""

    slug: str
    name: str
    task: str = ""
    blocks: bool = False

    @classmethod
    def of_operator(cls, slug: str) -> "Voice":
        return cls(slug, names.operator(slug))

    def report(self, ctx: Context, topic: str, text: str = "") -> None:
        ctx.send(names.keeper(self.slug), Raise(self.name, topic, text, task=self.task))

    def ask(
        self, ctx: Context, topic: str, *questions: Question, then: Step, draft: str = ""
    ) -> int:
        """`then` gets `Decided`. Leaving the step withdraws the questions."""
        ask = ctx.ask(names.keeper(self.slug), AwaitDecision(), then=then)
        ctx.spawn(consult_of(ctx.name, ask), Consult(self, topic, questions, draft, ask))
        return ask

    def ask_or_escalate(self, ctx: Context, message: Request, purpose: str, *, then: Step) -> int:
        """`then` gets the port's reply, or its trouble once the user has given up."""
        return ctx.call(AskOrEscalate(self, message, purpose), then=then)

    def read_config(self, ctx: Context, *, then: Step) -> int:
        """`then` gets `Configured`, or the trouble once the user has given up."""
        return self.ask_or_escalate(ctx, ReadConfig(), "read the config", then=then)


class Decided(Message, tag="consult.decided"):
    choice: str  # of the first question
    answers: tuple[Answer, ...]


class AwaitDecision(Message, tag="consult.await-decision"):
    """Asked of the keeper, although a `Consult` replies.

    So the keeper hears if the role gives up, even while the decision is in its mailbox. Of a call
    that is given up after its child has finished, nobody would hear.
    """

    abandonable = True


def consult_of(role: str, ask: int) -> str:
    return f"{role}/consult-{ask}"


def describe(trouble: Trouble) -> str:
    doubt = " It is not known whether it took effect." if isinstance(trouble, Unknown) else ""
    stop = "" if trouble.error.endswith("\n") else "."  # a quoted screen ends its line
    return f"{trouble.error.rstrip('.')}{stop}{doubt}"


def only_for_the_user(questions: tuple[Question, ...]) -> tuple[Question, ...]:
    """The same questions, out of the reach of recommendation mode."""
    return tuple(replace(question, kind="user-only") for question in questions)


def notes_on(questions: tuple[Question, ...], answers: tuple[Answer, ...]) -> tuple[str, ...]:
    """Answers as lines for a session. Only the user's own words carry the user's name."""
    notes: list[str] = []
    for question, answer in zip(questions, answers, strict=True):
        choice = question.choice(answer.choice)
        if answer.by == "sender" or not (choice or answer.words):
            outcome = "It is yours to decide."
        elif answer.picked:
            outcome = ""
        elif choice:
            outcome = f"Chosen: {choice.label}"
        else:
            outcome = "The answer follows."
        notes += f"Question: {question.event} {outcome}".rstrip(), *answer.relayed
    return tuple(notes)


class AwaitAnswers(Step, tag="consult.await-answers"):
    interrupts = (Answered,)

    blocks: bool


class RaiseAgain(Step, tag="consult.raise-again"):
    pass


class Resume(Step, tag="consult.resume"):
    pass


@actor("consult")
class Consult(Procedure):
    """Raises one item and gives `Decided` to `ask` when each question has an answer."""

    voice: Voice
    topic: str
    questions: tuple[Question, ...]
    draft: str
    ask: int
    answers: dict[int, Answer] = attrs.Factory(dict)

    def start(self, ctx: Context) -> None:
        if not ctx.is_open(self.ask):
            ctx.finish()
            return
        voice = self.voice
        task = ctx.read(TASKS).get(voice.task)
        blocks = voice.blocks and task is not None and not task.block and not task.has_ended
        item = Raise(voice.name, self.topic, "", self.questions, self.draft, voice.task, blocks)
        ctx.rule("item.no-wait")
        ctx.ask(names.keeper(voice.slug), item, then=AwaitAnswers(blocks))

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case _ if not ctx.is_open(self.ask):
                ctx.finish()
            case AwaitAnswers(blocks), Answered(answer=answer):
                ctx.reply(Done())
                self.answers[answer.number] = answer
                if len(self.answers) < len(self.questions):
                    return
                if blocks:
                    ctx.ask(names.BOARD, Trigger(self.voice.task, "resume"), then=Resume())
                else:
                    self._decide(ctx)
            case AwaitAnswers(blocks=True), Trouble():
                ctx.after(SECOND, then=RaiseAgain())  # the task changed, so its block was refused
            case AwaitAnswers(), Trouble():
                self._finish(outcome, ctx)
            case RaiseAgain(), Elapsed():
                self.start(ctx)
            case Resume(), _:
                self._decide(ctx)

    def _decide(self, ctx: Context) -> None:
        answers = tuple(self.answers[number] for number in sorted(self.answers))
        self._finish(Decided(answers[0].choice, answers), ctx)

    def _finish(self, outcome: Message, ctx: Context) -> None:
        ctx.reply(outcome, to=self.ask)
        ctx.finish()


class Try(Step, tag="insist.try"):
    pass


class AskRetry(Step, tag="insist.ask-retry"):
    trouble: AnyMessage


@actor("insist")
class AskOrEscalate(Procedure):
    """Asks a port, and after a failure asks the user whether to try again."""

    voice: Voice
    message: AnyMessage
    purpose: str

    def start(self, ctx: Context) -> None:
        if not isinstance(self.message, Request):
            raise TypeError(f"{self.message!r} is not for a port")
        request(ctx, self.message, then=Try())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Try(), Trouble():
                ctx.rule("failure.unknown" if isinstance(outcome, Unknown) else "failure.tell")
                give_up = Choice("give-up", "Give up", "Nothing that depends on it happens.")
                event = f"Could not {self.purpose}: {describe(outcome)}"
                question = Question("user-only", event, (RETRY, give_up), "retry")
                self.voice.ask(ctx, f"could not {self.purpose}", question, then=AskRetry(outcome))
            case Try(), _:
                ctx.finish(outcome)
            case AskRetry(), Decided("retry"):
                self.start(ctx)
            case AskRetry(trouble), _:
                ctx.finish(trouble)
