"""promise.consent, for a replacement: it gets no instruction before the user's words on it."""

import attrs

from actors.items import FROM_THE_USER
from actors.ports.assistant import Deliver
from actors.ports.instructions import Answers, Asked, Notice, Remind, TakeOver
from actors.session.messages import EndSession
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.assistant import MINDS, Mind
from adapters.sim.twins.terminal import PANES, Pane
from adapters.sim.watching import Watch
from runtime import Message
from runtime.state import Envelope


@attrs.define
class _Errand:
    instruction: Message
    tender: str  # the session's actor
    answers: set[str] = attrs.Factory(set)
    unheard: set[str] = attrs.Factory(set)  # by the session that runs now


class RecapPromise:
    def __init__(self, watch: Watch, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        self._errands: dict[str, _Errand] = {}  # by session, until its report or its stop
        watch.on_message(Deliver, self._delivered)
        watch.on_message(EndSession, self._stopped)
        watch.on_write(PANES, self._pane_changed)
        watch.on_write(MINDS, self._mind_changed)

    def _delivered(self, deliver: Deliver, envelope: Envelope) -> None:
        session, errand = deliver.session, self._errands.get(deliver.session)
        match deliver.instruction:
            case Answers(notes) if errand:
                errand.answers |= {note for note in notes if note.startswith(FROM_THE_USER)}
            case Notice(lines) if errand:
                errand.unheard -= set(lines)
            case Answers() | Notice() | Remind() | TakeOver():
                pass
            case instruction if errand and instruction == errand.instruction:
                detail = f"{session} was replaced, and not told {sorted(errand.unheard)}"
                self._require(not errand.unheard, "consent", detail)
            case instruction:
                self._errands[session] = _Errand(instruction, envelope.sender.rpartition("/")[0])

    def _pane_changed(self, old: Pane | None, new: Pane | None) -> None:
        """A resumed session keeps its launch, and with it all that it was told."""
        if not (old and new) or old.session:
            return
        errand, mind = self._errands.get(new.session), self._watch.read(MINDS).get(new.session)
        if errand and not (mind and mind.launch == new.launch):
            errand.unheard = set(errand.answers)

    def _stopped(self, _: EndSession, envelope: Envelope) -> None:
        errands = self._errands.items()
        self._errands = {name: each for name, each in errands if each.tender != envelope.to}

    def _mind_changed(self, old: Mind | None, new: Mind | None) -> None:
        report = new.report if new else None
        if report and not isinstance(report, Asked) and not (old and old.report):
            session = next(write.key for write in self._watch.record.writes if write.new is new)
            self._errands.pop(session, None)
