"""promise.one-session for the limits: never more tickets at work than they allow."""

from actors.base import names
from actors.base.config import Limits
from actors.board.task import TASKS
from actors.ports.files import Configured
from actors.ports.instructions import TicketWork
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.assistant import MINDS, Mind
from adapters.sim.twins.terminal import BY_SESSION, PANES
from adapters.support.observer import Observer
from runtime.state import Envelope


class SlotPromise:
    """It counts the sessions that are in a turn, whatever the board says of slots."""

    def __init__(self, watch: Observer, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        self._limits: set[Limits] = set()  # of every config that was read
        self._in_a_turn: dict[str, int] = {}  # by session, its ticket
        watch.on_message(Configured, self._configured)
        watch.on_write(MINDS, self._mind_changed)

    def _configured(self, configured: Configured, _: Envelope) -> None:
        self._limits.add(configured.config.limits)

    def _mind_changed(self, old: Mind | None, new: Mind | None) -> None:
        session = next(write.key for write in self._watch.record.writes if write.new is new)
        # What the user sets going in a tab is their own doing.
        if new and new.is_working and isinstance(new.instruction, TicketWork) and not new.typed:
            self._in_a_turn[session] = new.instruction.brief.number
            if old is None or old.instruction != new.instruction:
                self._check(session)
        else:
            self._in_a_turn.pop(session, None)

    def _runs(self, session: str) -> bool:
        """The launch that took the turn, and not a successor that has been told nothing yet."""
        launch = self._watch.read(MINDS)[session].launch
        panes = self._watch.read(PANES).scan(BY_SESSION, session)
        return any(pane.launch == launch for pane in panes)

    def _check(self, session: str) -> None:
        tasks = self._watch.read(TASKS)
        running = {ticket for name, ticket in self._in_a_turn.items() if self._runs(name)}
        tickets = (tasks[names.ticket_id(number)] for number in running)
        slugs = [each.slug for each in tickets if each.is_active and not each.repair]
        own = slugs.count(tasks[names.ticket_id(self._in_a_turn[session])].slug)
        is_allowed = any(
            own <= limits.agents and len(slugs) <= (limits.total_agents or len(slugs))
            for limits in self._limits
        )
        self._require(is_allowed, "one-session", f"{session} is one more than the limits allow")
