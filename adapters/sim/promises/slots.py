"""promise.one-session for the limits: never more tickets at work than they allow."""

from actors.base import names
from actors.base.config import Config, Limits
from actors.base.items import ITEMS, Answered
from actors.board.task import TASKS
from actors.ports.assistant import Deliver
from actors.ports.instructions import Notice, TicketWork
from actors.session.tabs import TABS
from adapters.sim.promises.launches import running_mind
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.assistant import MINDS, AnswersPrompt, Mind
from adapters.support.observer import Observer
from runtime.state import Envelope


class SlotPromise:
    """It counts the sessions that are in a turn, whatever the board says of slots."""

    def __init__(self, watch: Observer, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        self._limits: set[Limits] = set()  # of every config that was read
        self._in_a_turn: dict[str, int] = {}  # by session, its ticket
        self._let_be: set[str] = set()  # by the user's doing, until their next instruction
        watch.on_config(self._configured)
        watch.on_message(Answered, self._answered)
        watch.on_message(AnswersPrompt, self._let_go_on)
        watch.on_message(Deliver, self._delivered)
        watch.on_write(MINDS, self._mind_changed)

    def _configured(self, config: Config) -> None:
        self._limits.add(config.limits)

    def _answered(self, answered: Answered, _: Envelope) -> None:
        item = self._watch.read(ITEMS).get(answered.item)
        if item and answered.answer.choice == "leave":
            self._let_be.add(item.posed[0].question.event.partition(" was not stopped.")[0])

    def _let_go_on(self, answer: AnswersPrompt, _: Envelope) -> None:
        """Nothing can keep the user from the prompt of a ticket that has halted."""
        listed = self._watch.read(TABS).get(answer.session)
        ticket = self._watch.read(TASKS).get(listed.seat.voice.task) if listed else None
        if ticket and ticket.work.trouble:
            self._let_be.add(answer.session)

    def _delivered(self, deliver: Deliver, _: Envelope) -> None:
        if not isinstance(deliver.instruction, Notice):
            self._let_be.discard(deliver.session)

    def _mind_changed(self, old: Mind | None, new: Mind | None) -> None:
        session = self._watch.key
        # What the user sets going in a tab is their own doing.
        if new and new.is_working and isinstance(new.instruction, TicketWork) and not new.typed:
            self._in_a_turn[session] = new.instruction.brief.number
            if old is None or old.instruction != new.instruction:
                self._check(session)
        else:
            self._in_a_turn.pop(session, None)

    def _counts(self, session: str) -> bool:
        return session not in self._let_be and running_mind(self._watch, session) is not None

    def _allow(self, own: int, total: int) -> bool:
        return any(
            own <= limits.agents and total <= (limits.total_agents or total)
            for limits in self._limits
        )

    def _check(self, session: str) -> None:
        if self._allow(len(self._in_a_turn), len(self._in_a_turn)):
            return  # even if all of them count
        tasks = self._watch.read(TASKS)
        running = {ticket for name, ticket in self._in_a_turn.items() if self._counts(name)}
        tickets = (tasks[names.ticket_id(number)] for number in running)
        slugs = [each.slug for each in tickets if each.is_active and not each.repair]
        own = slugs.count(tasks[names.ticket_id(self._in_a_turn[session])].slug)
        is_allowed = self._allow(own, len(slugs))
        self._require(is_allowed, "one-session", f"{session} is one more than the limits allow")
