"""Puts the user's question to a ticket's agent. The ticket itself hears nothing of it."""

from actors.base import names
from actors.base.items import FROM_THE_USER
from actors.base.words import Declined, Heard
from actors.board.task import TASKS, Task
from actors.messages.session import Inform
from actors.ports.assistant import TurnEnded
from actors.ports.inquiry import AwaitReply, Inquiry, Reply
from runtime import HOUR, Context, Message, Procedure, Step, Unknown, actor

TRIES = 2  # a model may answer in its chat, or be replaced before it has answered
PATIENCE = HOUR  # a session reads nothing while one of its commands runs


class Informing(Step, tag="inquiring.informing"):
    pass


class Listening(Step, tag="inquiring.listening"):
    pass


@actor("inquiring")
class Inquiring(Procedure):
    """Finishes with `Heard`, which holds the answer, or with `Declined`."""

    task: str
    words: str
    session: str = ""
    number: int = 0
    tries: int = 0

    def start(self, ctx: Context) -> None:
        ticket = ctx.read(TASKS)[self.task]
        if not ticket.is_active:
            ctx.finish(Declined(_why_nobody_answers(ticket)))
            return
        self.session, self.number, self.tries = ticket.agent, ctx.next_id(), self.tries + 1
        inform = Inform(Inquiry((FROM_THE_USER + self.words,), self.number))
        ctx.ask(names.session_actor(self.session), inform, then=Informing())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        session = self.session
        match step, outcome:
            case Informing(), _:  # one that was not seen to read it may yet do so
                listen = AwaitReply(session, self.number)
                ctx.ask(listen.port, listen, then=Listening(), within=PATIENCE)
            case Listening(), Reply(answer=answer):
                ctx.rule("review.ask")
                ctx.finish(Heard(f"You asked: {self.words}\n\n{session} answers:\n{answer}"))
            case Listening(), Unknown():
                ctx.finish(Declined(f"{session} has not answered within an hour. See its tab."))
            case _ if self.tries < TRIES:
                self.start(ctx)
            case Listening(), TurnEnded():
                ctx.finish(Declined(f"{session} ended its turn with no answer. See its tab."))
            case _:
                ctx.finish(Declined(_why_nobody_answers(ctx.read(TASKS)[self.task])))


def _why_nobody_answers(ticket: Task) -> str:
    show = f"`huntaway show {ticket.number}` has what there is of its plan and its change."
    if ticket.has_landed:
        return f"{ticket.id} has landed, and its session is closed. {show}"
    if ticket.has_ended or ticket.is_done:
        return f"{ticket.id} has ended, and its session is closed. {show}"
    if ticket.taken:
        return f"You have taken {ticket.id}. Ask in its tab, or give it back."
    if ticket.is_aside and ticket.started:
        return f"{ticket.id} is set aside, and has no session until it is taken up again. {show}"
    if not ticket.started:
        return f"{ticket.id} has not started, so it has no agent to ask yet."
    return f"{ticket.id} has no session just now. It gets one with its agent's next step. {show}"
