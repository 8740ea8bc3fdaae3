"""The stop rule: a plan's questions are answered, and the answers noted on the issue."""

from actors.agent.work.job import Job
from actors.base import names
from actors.base.items import RECOMMENDABLE, Answer, Question, users_words
from actors.board.task import Unposted
from actors.consult import Decided, describe, notes_on
from actors.messages.orchestrator import Advised, AskAdvice, open_to_advice
from actors.ports.issues import Comment, Commented
from actors.ports.request import request
from actors.scope.notes import HEADING, Noted, Noting
from actors.session.asking import Asking, Revised, settled_by
from actors.session.visits import talk_about
from runtime import Context, Message, Step, Trouble, actor


class SeekAdvice(Step, tag="questions.seek-advice"):
    asked: tuple[Question, ...]


class AskUser(Step, tag="questions.ask-user"):
    questions: tuple[Question, ...]
    advice: tuple[str, ...]


@actor("questions")
class Questioning(Job):
    """Ends as soon as it has the answers, so that they are on the board before anything slow."""

    def start(self, ctx: Context) -> None:
        ctx.rule("ticket.stop")
        questions = self.task(ctx).work.questions
        if asked := open_to_advice(questions, self.charge.config):
            advice = AskAdvice(self.brief(ctx), asked)
            ctx.ask(names.orchestrator(self.charge.voice.slug), advice, then=SeekAdvice(asked))
        else:
            self._ask_user(questions, (), ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        work = self.task(ctx).work
        match step, outcome:
            case SeekAdvice(asked), Advised(notes, left):
                withheld = (each for each in work.questions if each not in asked)
                if unsettled := (*left, *withheld):
                    self._ask_user(unsettled, notes, ctx)
                else:
                    self._record(notes, (), ctx, replans=False)
            case SeekAdvice(), _:
                self._ask_user(work.questions, (), ctx)
            case AskUser(questions, advice), Decided(answers=answers):
                ctx.rule("word.relay")
                settled = tuple(
                    note
                    for question, answer in zip(questions, answers, strict=True)
                    if question.kind not in RECOMMENDABLE
                    for note in notes_on((question,), (answer,))
                )
                notes = (*advice, *notes_on(questions, answers))
                replans = any(map(_leaves_the_choices, questions, answers))
                self._record(notes, settled, ctx, replans=replans)
            case AskUser(questions, advice), Revised(report):
                notes = tuple(
                    f"Question: {question.event} The user has settled it in your tab."
                    for question in settled_by(report, questions)
                )
                # Nothing goes on the issue: what was said in a tab was not meant for it.
                talk = talk_about(self.charge.task, ctx)
                self.end(ctx, None, questions=(), answers=(*advice, *notes, *talk))
            case _, Trouble():
                self.halt(ctx, "get the plan approved", outcome)

    def _ask_user(
        self, questions: tuple[Question, ...], advice: tuple[str, ...], ctx: Context
    ) -> None:
        topic = f"has questions on its plan for {self.charge.task}"
        voice = self.charge.voice
        ctx.call(Asking(voice.name, voice, topic, questions), then=AskUser(questions, advice))

    def _record(
        self, notes: tuple[str, ...], settled: tuple[str, ...], ctx: Context, *, replans: bool
    ) -> None:
        work = self.task(ctx).work
        changes_scope = any(question.kind == "scope" for question in work.questions)
        self.end(
            ctx,
            None,
            questions=(),
            answers=notes if replans else (),
            settled=(*work.settled, *(settled if replans else notes)),
            unposted=Unposted(work.plans, notes, changes_scope),
        )


def _leaves_the_choices(question: Question, answer: Answer) -> bool:
    """The plan has reckoned with the choices that it offers, and with nothing else."""
    return bool(question.choices and answer.own_words) and (
        answer.by == "sender" or not question.choice(answer.choice)
    )


class Post(Step, tag="post-answers.post"):
    answers: Unposted


class NoteOthers(Step, tag="post-answers.note-others"):
    pass


@actor("post-answers")
class PostingAnswers(Job):
    """A failure is told and passed over."""

    def start(self, ctx: Context) -> None:
        task = self.task(ctx)
        answers = task.work.unposted
        if answers is None:
            raise ValueError(f"{task.id} has no answers to post")
        text = "\n\n".join((HEADING if answers.changes_scope else "## Design gap", *answers.notes))
        verbatim = users_words(answers.notes)
        comment = Comment(f"{task.id} plan {answers.plan}", task.number, text, verbatim)
        request(ctx, comment, then=Post(answers))

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        task, voice = self.charge.task, self.charge.voice
        match step, outcome:
            case Post(answers), Commented(link) if answers.changes_scope:
                ctx.call(Noting(task, "\n\n".join(answers.notes), link), then=NoteOthers())
                return
            case NoteOthers(), Noted(lines) if lines:
                voice.report(ctx, f"tells other issues of the change to {task}", "\n".join(lines))
            case _, Trouble():
                ctx.rule("failure.tell")
                voice.report(ctx, f"could not note your answers on {task}", describe(outcome))
        self.end(ctx, None, unposted=None)
