"""Carries out the acts of one message in order, and tells its sender how each went."""

from msgspec.structs import replace

from actors.assignments import verbs
from actors.assignments.messages import ListAssignments, Listed, ReadStandup, Standup
from actors.assignments.rows import ASSIGNMENTS, Assignment, Speaker, chat_of
from actors.assignments.verbs import Recorded
from actors.base import names, words
from actors.board.refusals import Refused
from actors.chat import buttons, wording
from actors.chat.acts import Ask, Open, Reply, ShowResult
from actors.chat.intake import Fetched, Fetching, Intake
from actors.chat.posting import Posting, fresh_key, report
from actors.chat.rows import (
    DOUBTS,
    DOUBTS_BY_AGE,
    DOUBTS_KEPT,
    MARKS,
    QUESTIONS,
    About,
    Doubt,
    keep,
)
from actors.ports.chat import Button, Said
from actors.ports.digest import DigestText, ReadDigest
from actors.ports.request import request
from runtime import MINUTE, AnyMessage, Context, Message, Procedure, Step, Trouble, actor

RELAY_WITHIN = 5 * MINUTE

_STALE = ("stale", "stale_result")


class AwaitAttachments(Step, tag="reception.await-attachments"):
    steer: verbs.Steer


class AwaitOutcome(Step, tag="reception.await-outcome"):
    act: AnyMessage


class AwaitTelling(Step, tag="reception.await-telling"):
    text: str


@actor("chat-performing")
class Performing(Procedure):
    update: str
    said: Said
    speaker: Speaker
    acts: list[AnyMessage]
    verbs_sent: int = 0

    def start(self, ctx: Context) -> None:
        if not self.acts:
            ctx.finish()
            return
        match act := self.acts.pop(0):
            case Reply(text, task):
                self._tell(text, ctx, About(task))
            case Ask(text, options):
                doubt = Doubt(fresh_key(ctx), ctx.next_id(), self.said, text, options)
                keep(ctx, DOUBTS, DOUBTS_BY_AGE, doubt, DOUBTS_KEPT)
                about = About(asks="doubt", doubt=doubt.key)
                self._tell(text, ctx, about, buttons.for_doubt(doubt))
            case ShowResult(task):
                self._show_result(task, ctx)
            case Open():
                ctx.call(Intake(self._key(), self.speaker, self.said, act), then=AwaitOutcome(act))
            case verbs.Steer() if self.said.attachments:
                ctx.call(Fetching(self.said.attachments), then=AwaitAttachments(act))
            case verbs.Verb():
                self._ask_desk(act, ctx)
            case ListAssignments() | ReadStandup():
                ctx.ask(names.DESK, act, then=AwaitOutcome(act))
            case ReadDigest():
                request(ctx, act, then=AwaitOutcome(act))
            case _:
                ctx.ask(names.RELAY, act, then=AwaitOutcome(act), within=RELAY_WITHIN)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case AwaitAttachments(steer), Fetched(paths):
                self._ask_desk(replace(steer, attachments=paths), ctx)
                return
            case AwaitAttachments(act) | AwaitOutcome(act), Trouble(why):
                self._fail(act, f"That did not work: {why.rstrip('.')}.", ctx)
            case AwaitOutcome(act), Refused(code, why):
                self._fail(act, f"{why[:1].upper()}{why[1:].rstrip('.')}.", ctx, code in _STALE)
            case AwaitOutcome(), Recorded():
                self._acknowledge(outcome, ctx)
            case AwaitOutcome(), Listed():
                self._first(wording.status(outcome))
            case AwaitOutcome(), DigestText(text):
                self._first(text)
            case AwaitOutcome(), Standup():
                self._first(wording.standup(outcome))
            case AwaitOutcome(), words.Heard(text) | words.Declined(text) if text:
                self._first(text)
            case AwaitTelling(text), Trouble(error):
                lost = f"{error}\nThe reply to {self.speaker.id} was:\n{text}"
                report(ctx, f"could not reply in {self.said.place.chat}", lost)
        self.start(ctx)

    def _key(self) -> str:
        self.verbs_sent += 1
        return f"{self.update}/{self.verbs_sent}"

    def _ask_desk(self, verb: verbs.Verb, ctx: Context) -> None:
        signed = replace(verb, key=self._key(), by=self.speaker)
        ctx.ask(names.DESK, signed, then=AwaitOutcome(verb))

    def _first(self, text: str, task: str = "") -> None:
        self.acts.insert(0, Reply(text, task))

    def _tell(self, text: str, ctx: Context, about: About, keys: tuple[Button, ...] = ()) -> None:
        posting = Posting(self.said.place, text, about, keys, self.said.message)
        ctx.call(posting, then=AwaitTelling(text))

    def _acknowledge(self, recorded: Recorded, ctx: Context) -> None:
        """Its card or an announcement may have said it already, but only where the task is."""
        task = ctx.read(ASSIGNMENTS)[recorded.task]
        is_here = task.conversation == self.said.place.key
        starts_now = recorded.created and not (recorded.position or recorded.is_held)
        is_said = recorded.is_announced or starts_now
        if recorded.created and not is_here:
            self._first(f"{recorded.text} It has a thread of its own.", task.id)
        elif not (recorded.is_repeat or (is_here and is_said)):
            self._first(recorded.text, task.id)

    def _fail(self, act: Message, why: str, ctx: Context, is_stale: bool = False) -> None:
        """What follows a verb rests on it. Separate tasks do not rest on each other."""
        verb = act.along_with if isinstance(act, Open) else act
        if isinstance(act, Open):
            why = f"Not recorded: {wording.shortened(act.wish.words)}\n{why}"
        if verb is not None and self.acts:
            self.acts.clear()
            why += " The rest of your message was not acted on."
        if is_stale and isinstance(verb, verbs.TaskVerb):
            self.acts.append(ShowResult(verb.task))
        self._first(why)

    def _show_result(self, task_id: str, ctx: Context) -> None:
        task = ctx.read(ASSIGNMENTS).get(task_id)
        decision = task.decision if task and task.is_visible_to(self.speaker) else None
        if not (task and decision and decision.purpose == "result"):
            self.start(ctx)
        elif self._may_show(task, ctx):
            about = About(task.id, "result", task.revision, decision.generation)
            text = f"The result of {task.handle}, revision {task.revision}:\n{task.result}"
            self._tell(text, ctx, about, buttons.for_decision(about))
        else:
            text = f"{task.id} is not this chat's. Say that to me in private to see its result."
            self._tell(text, ctx, About())

    def _may_show(self, task: Assignment, ctx: Context) -> bool:
        """In a group, others read along. A press does not say whether its chat is private."""
        chat = self.said.place.chat
        was_shown_here = ctx.read(MARKS).count(QUESTIONS, (chat, task.id)) > 0
        return chat_of(task.conversation) == chat or self.said.is_private or was_shown_here
