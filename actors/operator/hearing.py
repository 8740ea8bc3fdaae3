"""What the user's words to a question come to, once the judge has read them."""

from actors import names
from actors.items import FROM_THE_USER, ITEMS, Answer, Found, find_question, question_id
from actors.operator.filing import change_question
from actors.ports.instructions import Notice
from actors.ports.judge import Judge, Verdict
from actors.session.messages import Inform
from actors.session.tabs import TABS, session_of
from actors.words import Declined, Heard
from runtime import Context, Step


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


def for_the_judge(found: Found, words: str) -> Judge:
    posed = found.posed
    # Only the first unsettled words are met with the question who decides.
    was_asked = len(posed.said) == 1 and posed.question.reads_words
    return Judge(posed.question, words, asked_who_decides=was_asked)


def hear(found: Found, words: str, verdict: Verdict, ctx: Context) -> tuple[Answer | None, Heard]:
    """Gives the answer, if the words settle the question, and what the user is told."""
    (item, number), posed = found, found.posed
    name, question, said = question_id(item.id, number), posed.question, (*posed.said, words)
    leaves_it = verdict.meaning == "sender-decides"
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
        return Answer(number, verdict.choice, said), Heard(news)
    item = change_question(item, number, ctx, said=said)
    if posed.said and not leaves_it:
        return None, _inform(Found(item, number), ctx)
    ctx.rule("item.unsettled")
    sequel = f"Does {item.sender} decide?" if question.reads_words else "Pick one yourself."
    return None, Heard(f"That picks no choice, so {name} stays open. {sequel}")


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
