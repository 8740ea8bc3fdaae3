"""The orchestrator's session answers what it can of an agent's questions, before the user."""

from collections import Counter

from actors.base import names
from actors.base.items import FROM_THE_USER, Question
from actors.consult import Voice, describe
from actors.messages.orchestrator import Advised, AskAdvice
from actors.messages.session import Instruct
from actors.ports.files import AddToNote, Entry, Notes, ReadNotes
from actors.ports.instructions import Advise, Ruling, Rulings
from actors.ports.request import request
from runtime import MINUTE, Context, Message, Procedure, Step, Trouble, actor

PATIENCE = 15 * MINUTE  # for the session's start, the questions before these, and its answer


class Remember(Step, tag="advice.remember"):
    pass


class AwaitRulings(Step, tag="advice.await-rulings"):
    pass


class TakeNote(Step, tag="advice.take-note"):
    advised: Advised


@actor("advice")
class Advice(Procedure):
    """Finishes with `Advised`, whatever goes wrong."""

    voice: Voice
    asked: AskAdvice
    questions: tuple[Question, ...]  # those that are open to advice

    @property
    def ticket(self) -> str:
        return names.ticket_id(self.asked.brief.number)

    def start(self, ctx: Context) -> None:
        ctx.rule("ticket.stop")
        request(ctx, ReadNotes(self.voice.slug), then=Remember())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Remember(), Notes(texts):
                advise = Instruct(Advise(self.asked.brief, self.questions, texts))
                session = names.session_actor(self.voice.name)
                ctx.ask(session, advise, then=AwaitRulings(), within=PATIENCE)
            case AwaitRulings(), Rulings(rulings):
                self._take(_sound(rulings, self.questions), ctx)
            case TakeNote(advised), _:
                if isinstance(outcome, Trouble):
                    ctx.rule("failure.tell")
                    topic = f"could not note its rulings on {self.ticket}"
                    self.voice.report(ctx, topic, describe(outcome))
                ctx.finish(advised)
            case _, Trouble(error):
                # Without its notes too: it could rule against what it has ruled before.
                ctx.rule("failure.tell")
                self.voice.report(ctx, f"leaves the questions on {self.ticket} to you", error)
                ctx.finish(Advised((), self.asked.questions))

    def _take(self, ruled: dict[Question, Ruling], ctx: Context) -> None:
        left = tuple(each for each in self.asked.questions if each not in ruled)
        if not ruled:
            ctx.finish(Advised((), left))
            return
        entries = tuple(_entry(question, ruling) for question, ruling in ruled.items())
        lines = tuple(f"{entry.heading} Its reason: {entry.line}" for entry in entries)
        hint = f"If you disagree, `huntaway correct {self.asked.brief.number}` changes the ticket."
        topic = f"has answered questions on the plan for {self.ticket}"
        self.voice.report(ctx, topic, "\n".join((*lines, hint)))
        advised = Advised(tuple(f"Question: {line}" for line in lines), left)
        brief = self.asked.brief
        note = AddToNote(self.voice.slug, brief.number, brief.title, entries)
        request(ctx, note, then=TakeNote(advised))


def _sound(rulings: tuple[Ruling, ...], questions: tuple[Question, ...]) -> dict[Question, Ruling]:
    """A ruling is a claim. Where it is doubtful in any way, the user gets the question."""
    times = Counter(ruling.question for ruling in rulings)
    single = {ruling.question: ruling for ruling in rulings if times[ruling.question] == 1}
    return {
        question: single[number]
        for number, question in enumerate(questions, 1)
        if number in single and _settles(single[number], question)
    }


def _settles(ruling: Ruling, question: Question) -> bool:
    reason = _one_line(ruling.reason).casefold()
    picks = bool(question.choice(ruling.choice)) if question.choices else not ruling.choice
    return picks and bool(reason) and FROM_THE_USER.strip().casefold() not in reason


def _entry(question: Question, ruling: Ruling) -> Entry:
    choice = question.choice(ruling.choice)
    outcome = f"chose “{choice.label}”" if choice else "answered"
    heading = f"{question.event} The orchestrator, not the user, {outcome}."
    return Entry(_one_line(heading), _one_line(ruling.reason))


def _one_line(text: str) -> str:
    return " ".join(text.split())
