"""promise.consent, for a visit: a session with the user is left alone, save on their word."""

from actors.items import FROM_THE_USER, ITEMS, Answered
from actors.ports.assistant import AwaitScene, Deliver, HandBack
from actors.ports.instructions import Answers, Notice
from actors.ports.terminal import FindRows
from actors.session.tab_watch import GO_ON
from actors.session.tabs import TABS
from actors.words import TakeTicket
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.assistant import MINDS, Mind
from adapters.sim.watching import Watch
from runtime.state import Envelope


class VisitPromise:
    def __init__(self, watch: Watch, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        self._given_back: set[str] = set()  # tasks
        self._go_ons: list[str] = []  # the questions that were answered so
        self._seen_alone: set[str] = set()  # by a look that followed the search for its pane
        watch.on_message(TakeTicket, self._took)
        watch.on_message(Answered, self._answered)
        watch.on_message(FindRows, lambda find, _: self._seen_alone.discard(find.title))
        watch.on_message(AwaitScene, self._looked)
        watch.on_message(Deliver, self._delivered)
        watch.on_message(HandBack, self._handed_back)

    def check_close(self, session: str, mind: Mind) -> None:
        """Nothing can notice a visit that begins between the last look and the close."""
        is_free = not mind.is_with_user or session in self._seen_alone
        self._require(is_free, "safe-close", f"{session} was closed while it was with the user")

    def _took(self, word: TakeTicket, _: Envelope) -> None:
        if not word.on:
            self._given_back.add(word.task)

    def _answered(self, answered: Answered, _: Envelope) -> None:
        item, answer = self._watch.read(ITEMS).get(answered.item), answered.answer
        if item and answer.choice == GO_ON.key and answer.by != "recommendation":
            self._go_ons.append(item.posed[answer.number - 1].question.event)

    def _looked(self, look: AwaitScene, _: Envelope) -> None:
        if not look.known and not self._is_with_user(look.session):
            self._seen_alone.add(look.session)

    def _delivered(self, deliver: Deliver, _: Envelope) -> None:
        taken = self._minds_written(deliver.session)
        if not any(new.is_with_user and deliver.id in new.unread for new in taken):
            return
        match deliver.instruction:
            case Answers(lines) | Notice(lines):
                is_theirs = any(line.startswith(FROM_THE_USER) for line in lines)
            case _:
                is_theirs = False
        detail = f"{deliver.session} got a message while it was with the user"
        self._require(is_theirs, "consent", detail)

    def _handed_back(self, back: HandBack, _: Envelope) -> None:
        session, listed = back.session, self._watch.read(TABS).get(back.session)
        if listed and self._minds_written(session):
            was_asked = any(f"{session}," in event for event in self._go_ons)
            said = was_asked or listed.seat.voice.task in self._given_back
            self._require(said, "consent", f"{session} was taken from the user unasked")

    def _minds_written(self, session: str) -> list[Mind]:
        writes = self._watch.record.writes
        return [w.new for w in writes if w.key == session and isinstance(w.new, Mind)]

    def _is_with_user(self, session: str) -> bool:
        mind = self._watch.read(MINDS).get(session)
        return mind is not None and mind.is_with_user
