"""An item in flight while its sender gives it up and the user answers: the real keeper."""

from collections.abc import Iterator

from actors.base import names
from actors.base.items import ITEMS, Answered, Choice, Question, question_id
from actors.base.words import Declined, Say
from actors.consult import Voice
from actors.items.keeper import Arrived, Keeper
from adapters.sim.explore.scenarios.stubs import SLUG, GiveUp, Port, Whim, find
from runtime import Actor, Context, Done, Message, Step, Trouble, actor
from runtime.kernel import Record
from runtime.state import State
from runtime.walk import Facts, Scenario
from runtime.walk_moves import Budget

SENDER = names.agent(SLUG, 1)
KEEPER = names.keeper(SLUG)
_ITEM = f"{SENDER}-1"
_QUESTION = question_id(_ITEM, 1)
_TAKEN = "the answer was taken"


def item_in_flight(name: str, budget: Budget) -> Scenario:
    actors = {
        names.INBOX: User(),
        names.JUDGE: Port(),
        names.TERMINAL: Port(),
        KEEPER: Keeper(SLUG),
        SENDER: Sender(),
        "whim": Whim(SENDER),
    }
    return Scenario(name, actors, budget, _witness, _arrives_at_most_once, _arrives_or_is_told)


def _witness(record: Record) -> Iterator[str]:
    is_answer = isinstance(record.envelope.body, Answered)
    if is_answer and any(isinstance(sent.body, Done) for sent in record.sent):
        yield _TAKEN


def _arrives_at_most_once(state: State, facts: Facts) -> Iterator[str]:
    if facts.count(_TAKEN) > 1:
        yield "the answer arrived twice"
    if _TAKEN in facts and _is_reported_unsent(state):
        yield "the user was told that an answer was not sent, but it arrived"


def _arrives_or_is_told(state: State, facts: Facts) -> Iterator[str]:
    user, item = find(state, names.INBOX, User), state.rows(ITEMS).get(_ITEM)
    is_told = user.is_declined or _is_reported_unsent(state)
    if user.has_answered and not (_TAKEN in facts or is_told):
        yield "the answer did not arrive, and the user was not told"
    if (item is not None and item.is_open) != find(state, SENDER, Sender).is_waiting:
        yield "the item and its sender disagree on whether it is open"


def _is_reported_unsent(state: State) -> bool:
    reports = (item for _, item in state.rows(ITEMS).items() if item.is_report)
    return any(f"send your answer to {_QUESTION}" in item.first_line for item in reports)


class Asking(Step, tag="stub.asking"):
    pass


@actor("stub-sender")
class Sender(Actor):
    """Asks one question through the real `Consult`, and may give it up."""

    asking: int = 0

    @property
    def is_waiting(self) -> bool:
        return self.asking != 0

    def start(self, ctx: Context) -> None:
        choices = Choice("yes", "Yes", "It goes on."), Choice("no", "No", "It ends.")
        question = Question("user-only", "Go on?", choices, "yes")
        self.asking = Voice(SLUG, SENDER).ask(ctx, "has a question", question, then=Asking())

    def receive(self, message: Message, ctx: Context) -> None:
        if isinstance(message, GiveUp):
            ctx.cancel(self.asking)
            self.asking = 0

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        self.asking = 0


class Saying(Step, tag="stub.saying"):
    pass


@actor("stub-answerer")
class User(Actor):
    """Stands for the inbox and the user, who answers once, and again if a crash cuts that off."""

    outside = True

    has_answered: bool = False
    is_declined: bool = False

    def receive(self, message: Message, ctx: Context) -> None:
        if isinstance(message, Arrived) and not self.has_answered:
            self._answer(ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        self.is_declined = isinstance(outcome, Declined)
        if isinstance(outcome, Trouble):
            self._answer(ctx)

    def _answer(self, ctx: Context) -> None:
        self.has_answered = True
        ctx.ask(KEEPER, Say(_QUESTION, "a"), then=Saying())
