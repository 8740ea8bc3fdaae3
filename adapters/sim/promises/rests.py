"""promise.safe-close and promise.consent, for a session that is closed while it waits."""

from collections import defaultdict

from actors.base import names
from actors.base.items import USERS_MARKS
from actors.board.task import TASKS
from actors.messages.session import EndSession
from actors.ports.assistant import CheckIdle, Deliver
from actors.ports.instructions import Answers, Notice, TakeOver, TicketWork
from actors.session.tabs import TABS, ListedTab
from adapters.sim.promises.launches import running_mind
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.assistant import MINDS
from adapters.sim.twins.terminal import BY_SESSION, PANES
from adapters.support.observer import Observer
from runtime.state import Envelope


class RestPromise:
    """Only a session that is in no use rests, and one that follows it hears the user's answers."""

    def __init__(self, watch: Observer, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        self._seen_idle: set[str] = set()  # at a look that no message has followed
        self._rested: dict[str, int] = {}  # by session, the launch, until its next instruction
        self._answers: dict[str, set[str]] = defaultdict(set)  # all that a session was given
        self._unheard: dict[str, set[str]] = {}  # of those, what no notice has repeated since
        watch.on_message(CheckIdle, self._looked)
        watch.on_message(Deliver, self._delivered)
        watch.on_message(EndSession, self._stopped)
        watch.on_write(TABS, self._tab_changed)

    def _looked(self, look: CheckIdle, _: Envelope) -> None:
        """Nothing can notice what begins between the last look and the close."""
        if self._is_idle(look.session):
            self._seen_idle.add(look.session)

    def _is_idle(self, session: str) -> bool:
        pane = self._watch.read(PANES).first(BY_SESSION, session)
        if pane is None or pane.state(self._watch.record.at) != "idle":
            return False
        if (mind := running_mind(self._watch, session)) is None:
            return True
        return not (mind.unread or mind.owes_report or mind.is_with_user or mind.denial)

    def _tab_changed(self, old: ListedTab | None, new: ListedTab | None) -> None:
        if not (old and new and new.rest) or old.rest:
            return
        session, ticket = new.seat.name, self._watch.read(TASKS)[new.seat.voice.task]
        self._require(session in self._seen_idle, "safe-close", f"{session} rests while in use")
        is_needed = ticket.has_slot or ticket.taken
        self._require(not is_needed, "safe-close", f"{session} rests while {ticket.id} needs it")
        self._seen_idle.discard(session)
        if mind := self._watch.read(MINDS).get(session):
            self._rested[session] = mind.launch
            self._unheard[session] = set(self._answers[session])

    def _delivered(self, deliver: Deliver, _: Envelope) -> None:
        session = deliver.session
        self._seen_idle.discard(session)
        match deliver.instruction:
            case Answers(notes):
                self._answers[session] |= {note for note in notes if note.startswith(USERS_MARKS)}
            case Notice(lines) if session in self._unheard:
                self._unheard[session] -= set(lines)
            case TakeOver():
                self._forget(session)  # the handoff file stands for all of it
            case work if isinstance(work, TicketWork) and (launch := self._rested.pop(session, 0)):
                pane = self._watch.read(PANES).first(BY_SESSION, session)
                unheard = sorted(self._unheard.pop(session))
                is_told = pane is None or pane.launch == launch or not unheard
                self._require(is_told, "consent", f"{session} follows a rest, untold of {unheard}")

    def _stopped(self, _: EndSession, envelope: Envelope) -> None:
        for session in [each for each in self._answers if names.session_actor(each) == envelope.to]:
            self._forget(session)

    def _forget(self, session: str) -> None:
        for known in (self._answers, self._rested, self._unheard):
            known.pop(session, None)
