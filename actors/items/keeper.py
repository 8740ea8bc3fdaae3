"""Keeps one slug's items: takes them in, announces them, and sends their answers on."""

import attrs
from msgspec.structs import replace

from actors.base import names
from actors.base.approvals import approving_choice
from actors.base.items import (
    BY_ASK,
    BY_REPLY_TO,
    FROM_THE_USER,
    ITEMS,
    LETTERS,
    OPEN,
    RECOMMENDABLE,
    SHELF,
    Answer,
    Answered,
    Found,
    Item,
    ItemWritten,
    Question,
    Raise,
    change_question,
    cue_relay,
    file_item,
    find_question,
    question_id,
)
from actors.base.names import front_of
from actors.base.words import Declined, Heard, Recommend, Say
from actors.board.messages import Refused, Transition, Trigger
from actors.consult import RETRY, AwaitDecision, Decided, Voice, consult_of, describe
from actors.messages.operator import ItemArrived
from actors.messages.session import Inform
from actors.ports.instructions import Notice
from actors.ports.judge import Judge, Verdict
from actors.ports.request import PASSING_FAULTS, request
from actors.ports.terminal import Notify
from actors.session.tabs import TABS, session_of
from runtime import (
    Abandoned,
    Actor,
    Context,
    Cue,
    Done,
    Failed,
    Message,
    Step,
    Trouble,
    actor,
)


class Arrived(Cue, tag="keeper.arrived"):
    """Tells the inbox to look."""


class SenderBack(Message, tag="keeper.sender-back"):
    name: str


class OperatorEnded(Message, tag="keeper.operator-ended"):
    pass


class Blocking(Step, tag="keeper.blocking"):
    item: str


class Notifying(Step, tag="keeper.notifying"):
    pass


class Judging(Step, tag="keeper.judging"):
    say: Say
    ask: int


class Sending(Step, tag="keeper.sending"):
    question: str


class AskToResend(Step, tag="keeper.ask-to-resend"):
    question: str


def ensure_keeper(slug: str, ctx: Context) -> str:
    """Only for an actor that never ends: a report on its way to a keeper would be lost with it."""
    if not ctx.is_alive(name := names.keeper(slug)):
        ctx.spawn(name, Keeper(slug))
    return name


@actor("keeper")
class Keeper(Actor):
    slug: str
    recommending: bool = False
    notifications_fail: bool = False
    sending: list[str] = attrs.Factory(list)

    def receive(self, message: Message, ctx: Context) -> None:
        items = ctx.read(ITEMS)
        match message:
            case Raise():
                self._take_in(message, ctx, reply_to=ctx.sender, ask=ctx.asked)
            case ItemWritten(name):
                if (item := items.get(name)) and item.is_open:
                    self._announce(item, ctx)
            case AwaitDecision():
                pass  # its `Consult` replies
            case Abandoned(ask) if item := items.first(BY_ASK, ask):
                self._withdraw(item, ctx)
            case Abandoned(ask):
                self._give_up(consult_of(ctx.sender, ask), ctx)
            case Say(question, words):
                if isinstance(found := open_question(question, ctx), Declined):
                    ctx.reply(found)
                elif (say := _with_its_choice(message, found.posed.question)).choice:
                    ctx.reply(self._hear(say, Verdict("settled", say.choice), ctx))
                else:
                    request(ctx, for_the_judge(found, words), then=Judging(message, ctx.asked))
            case SenderBack(name):
                for item in items.find(SHELF, (OPEN, self.slug)):
                    for number in item.numbers("answered") if item.reply_to == name else ():
                        self._send(item, number, ctx)
            case OperatorEnded():
                self.recommending = False
            case Recommend(on=on):
                self.recommending = on
                ctx.reply(Heard(f"Recommendation mode is {'on' if on else 'off'}."))
            case _:
                super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        items = ctx.read(ITEMS)
        match step, outcome:
            case Blocking(item), Transition() if item in items and items[item].is_open:
                self._announce(items[item], ctx)
            case Blocking(item), Refused() | Trouble() if item in items:
                ctx.reply(Failed(f"{items[item].task} could not be blocked"), to=items[item].ask)
                ctx.write(ITEMS).delete(item)

            case Notifying(), Trouble() if not self.notifications_fail:
                self.notifications_fail = True
                self._tell("could not raise a notification", describe(outcome), ctx)
            case Notifying(), Done():
                self.notifications_fail = False

            case Judging(say, ask), Verdict():
                ctx.reply(self._hear(say, outcome, ctx), to=ask)
            case Judging(_, ask), Trouble(error):
                ctx.rule("failure.tell")
                reason = f"Your words could not be read: {error.rstrip('.')}. Say them again."
                ctx.reply(Declined(reason), to=ask)
            case Sending(question), _:
                self.sending.remove(question)
                if found := find_question(items, question):
                    self._sent(*found, outcome, ctx)
            case AskToResend(question), Decided():
                if found := find_question(items, question):
                    self._send(*found, ctx)
            case Informing(question), Trouble():
                ctx.rule("item.send-fails")
                text = f"{describe(outcome)} They go with your answer."
                self._tell(f"could not pass on your words to {question}", text, ctx)

    def _take_in(self, raised: Raise, ctx: Context, *, reply_to: str = "", ask: int = 0) -> None:
        ctx.rule("item.form")
        ctx.rule("item.question" if raised.questions else "item.report")
        item = file_item(raised, self.slug, ctx, reply_to=reply_to, ask=ask)
        item = self._recommend(item, ctx) if self.recommending else item
        if raised.blocks and (waiting := item.numbers("open")):
            decision = question_id(item.id, waiting[0])
            block = Trigger(item.task, "block", "awaiting_decision", decision)
            ctx.ask(names.BOARD, block, then=Blocking(item.id))
        elif item.is_report or item.numbers("open"):
            self._announce(item, ctx)

    def _recommend(self, item: Item, ctx: Context) -> Item:
        for number, posed in enumerate(item.posed, 1):
            question = posed.question
            if question.kind in RECOMMENDABLE and (choice := question.choice(question.recommended)):
                ctx.rule("item.recommend")
                item = self._answer(item, Answer(number, choice.key, (), "recommendation"), ctx)
                text = f"{question.event}\n{choice.label}: {choice.effect}"
                self._take_in(Raise(item.sender, "took its own recommendation", text), ctx)
        return item

    def _announce(self, item: Item, ctx: Context) -> None:
        ctx.rule("item.notify")
        ctx.write(ITEMS).put(item.id, replace(item, arrival="due"))
        cue_relay(item.id, ctx)
        ctx.send(names.INBOX, Arrived())
        if ctx.is_alive(front := front_of(self.slug)):
            ctx.send(front, ItemArrived(item.id))
        request(ctx, Notify(f"{names.operator(self.slug)}: new item {item.id}"), then=Notifying())

    def _withdraw(self, item: Item, ctx: Context) -> None:
        if item.is_report:  # what it tells of is over
            ctx.write(ITEMS).put(item.id, replace(item, arrival="shown"))
        for number in item.numbers("open"):
            ctx.rule("item.withdraw")
            item = change_question(item, number, ctx, state="withdrawn")
        for number in item.numbers("answered"):
            if question_id(item.id, number) not in self.sending:
                item = self._drop_answer(item, number, ctx)

    def _give_up(self, consult: str, ctx: Context) -> None:
        """The role never got the decision, even if its `Consult` has taken every answer."""
        ctx.stop(consult)
        for item in ctx.read(ITEMS).find(BY_REPLY_TO, consult):
            ctx.write(ITEMS).put(item.id, replace(item, is_given_up=True))
            for number in item.numbers("sent"):
                self._tell_of_unused(item, number, ctx)

    def _tell_of_unused(self, item: Item, number: int, ctx: Context) -> None:
        if (answer := item.posed[number - 1].answer) and answer.words:
            ctx.rule("item.withdraw")
            topic = f"says that nothing came of your answer to {question_id(item.id, number)}"
            self._tell(topic, f"{item.sender} stopped waiting before it could act on it.", ctx)

    def _drop_answer(self, item: Item, number: int, ctx: Context) -> Item:
        ctx.rule("item.withdraw")
        name = question_id(item.id, number)
        self._tell(f"did not send your answer to {name}, which no longer mattered", "", ctx)
        return change_question(item, number, ctx, state="withdrawn")

    def _hear(self, say: Say, verdict: Verdict, ctx: Context) -> Heard | Declined:
        if isinstance(found := open_question(say.question, ctx), Declined):
            return found  # it has closed while the judge read
        answer, heard = hear(found, say, verdict, ctx)
        if answer:
            self._answer(found.item, answer, ctx)
        return heard

    def _answer(self, item: Item, answer: Answer, ctx: Context) -> Item:
        item = change_question(item, answer.number, ctx, state="answered", answer=answer)
        self._send(item, answer.number, ctx)
        return item

    def _send(self, item: Item, number: int, ctx: Context) -> None:
        question, posed = question_id(item.id, number), item.posed[number - 1]
        if posed.state == "answered" and posed.answer and question not in self.sending:
            ctx.rule("item.answer")
            self.sending.append(question)
            answered = Answered(item.id, item.ref, posed.answer, item.numbers("open"))
            ctx.ask(item.reply_to, answered, then=Sending(question), retry=PASSING_FAULTS)

    def _sent(self, item: Item, number: int, outcome: Message, ctx: Context) -> None:
        name = question_id(item.id, number)
        if not isinstance(outcome, Trouble):
            ctx.rule("item.open")
            change_question(item, number, ctx, state="sent")
            if item.is_given_up:
                self._tell_of_unused(item, number, ctx)
        elif item.ask and not ctx.is_open(item.ask):
            self._drop_answer(item, number, ctx)
        else:
            self._tell_of_unsent(item, name, outcome, ctx)

    def _tell_of_unsent(self, item: Item, name: str, trouble: Trouble, ctx: Context) -> None:
        ctx.rule("item.send-fails")
        topic = f"could not send your answer to {name}"
        if ctx.is_alive(item.reply_to):
            # A sender that is still there never comes back, so nothing else would send it.
            question = Question("user-only", describe(trouble), (RETRY,), "retry")
            Voice.of_operator(self.slug).ask(ctx, topic, question, then=AskToResend(name))
        else:
            self._tell(topic, f"{describe(trouble)} It goes out when {item.sender} is back.", ctx)

    def _tell(self, topic: str, text: str, ctx: Context) -> None:
        self._take_in(Raise(names.operator(self.slug), topic, text), ctx)


# What the user's words to a question come to, once the judge has read them.


class Informing(Step, tag="keeper.informing"):
    question: str


def open_question(question: str, ctx: Context) -> Found | Declined:
    found = find_question(ctx.read(ITEMS), question)
    if found is None or (found.item.arrival == "held" and found.item.is_open):
        return Declined(f"There is no question {question}.")
    if found.posed.state == "open":
        return found
    if found.posed.state == "withdrawn":
        ctx.rule("item.withdraw")
        why = f"{found.item.sender} no longer waits for the answer"
        return Declined(f"{question} was withdrawn: {why}.")
    return Declined(f"{question} has its answer already.")


def _with_its_choice(say: Say, question: Question) -> Say:
    """A letter on a line of its own picks its choice, whatever the lines after it say."""
    letter, _, words = say.words.partition("\n")
    choice = dict(zip(LETTERS, question.choices, strict=False)).get(letter.lower())
    if say.choice or not (choice and words.strip()):
        return say
    return replace(say, words=words, choice=choice.key)


def for_the_judge(found: Found, words: str) -> Judge:
    posed = found.posed
    # Only the first unsettled words are met with the offer to let the sender decide.
    was_asked = len(posed.said) == 1 and posed.question.reads_words
    return Judge(posed.question, words, asked_who_decides=was_asked)


def hear(
    found: Found, say: Say, verdict: Verdict, ctx: Context
) -> tuple[Answer | None, Heard | Declined]:
    """Gives the answer, if the words settle the question, and what the user is told."""
    (item, number), posed = found, found.posed
    name, question, said = question_id(item.id, number), posed.question, (*posed.said, say.words)
    leaves_it = verdict.meaning == "sender-decides"
    if leaves_it and approving_choice(question) and not (posed.said and question.on_words):
        ctx.rule("item.unsettled")
        return None, Declined("No agent decides on its own change, so pick one yourself.")
    if leaves_it and (question.reads_words or not posed.said):
        ctx.rule("item.sender-decides")
        choice = question.on_words if posed.said and question.on_words else question.recommended
        return Answer(number, choice, said, "sender"), Heard(f"{item.sender} decides {name}.")
    picks = question.choice(verdict.choice) if verdict.meaning == "settled" else None
    if picks or not question.choices:
        if posed.said:
            ctx.rule("item.sender-decides")
        read_as = f", “{picks.label}”," if picks else ""  # so that a misreading shows at once
        news = f"Your answer to {name}{read_as} goes to {item.sender}."
        # Words that come with their choice picked nothing, so even "no" is meant for the sender.
        is_bare = picks and (say.words == picks.label if say.choice else picks.is_all_of(say.words))
        picked = picks.label if picks and is_bare else ""
        return Answer(number, verdict.choice, said, picked=picked), Heard(news)
    item = change_question(item, number, ctx, said=said)
    if posed.said and not leaves_it:
        return None, _inform(Found(item, number), ctx)
    ctx.rule("item.unsettled")
    kept = f"That picks no choice, so {name} stays open. Your words are kept for your answer."
    return None, Heard(f"{kept} {_next_step(question, item.sender)}")


def _next_step(question: Question, sender: str) -> str:
    if not question.reads_words:
        return "Pick one yourself."
    choice = question.choice(question.on_words)
    effect = f"which then means “{choice.label}”" if choice else f"to leave it to {sender}"
    return f"Now answer with a letter, or with “you decide”, {effect}."


def _inform(found: Found, ctx: Context) -> Heard:
    ctx.rule("item.information")
    sender, posed, name = found.item.sender, found.posed, question_id(found.item.id, found.number)
    session = names.session_actor(sender)
    if not (ctx.is_alive(session) and session_of(ctx, sender) in ctx.read(TABS)):
        return Heard(f"{name} stays open. Your words go to {sender} with your answer.")
    lead = f"This question stays open, and no answer to it follows here: {posed.question.event}"
    notice = Notice((lead, *(FROM_THE_USER + words for words in posed.said)))
    ctx.ask(session, Inform(notice), then=Informing(name))
    return Heard(f"Your words go to {sender} as information, and {name} stays open.")
