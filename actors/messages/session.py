"""What a session's actor can be asked."""

from actors.ports.assistant import Lift
from actors.ports.inquiry import Inquiry
from actors.ports.instructions import Notice
from runtime import AnyMessage, Message

LOST = "lost"  # the code of `Failed` when no session stayed to report


class Instruct(Message, tag="session.instruct"):
    """Gives the session's report, or `Failed`. A session is started if none runs."""

    abandonable = True

    instruction: AnyMessage


class RunRounds(Message, tag="session.run-rounds"):
    """Gives `RoundsReport`."""


class EndSession(Message, tag="session.end"):
    """Gives `Ended`. `at_once` stands for the user's word to close without a report.

    With `leave_open` the user has taken the session over: it is told nothing, and stays.
    """

    abandonable = True

    at_once: bool = False
    announce: bool = False
    leave_open: bool = False


class Inform(Message, tag="session.inform"):
    """Gives `Done` once the session has read the notice, or `Failed`. It starts no session."""

    notice: Notice | Inquiry
    lift: Lift | None = None


class HandOff(Message, tag="session.hand-off"):
    """Gives `Done` once the new session has taken over, or a `Failed` for the asker to tell."""


class SuggestHandoff(Message, tag="session.suggest-handoff"):
    """Asked of the operator, whose `Done` is the go. `Failed` says why not now."""

    session: str


class RoundsReport(Message, tag="session.rounds-report"):
    rounds: int = 0
    findings: tuple[str, ...] = ()
    repeated: bool = False

    @property
    def new_findings(self) -> tuple[str, ...]:
        return () if self.repeated else self.findings

    def adding(self, findings: tuple[str, ...]) -> "RoundsReport":
        return RoundsReport(self.rounds, tuple(dict.fromkeys((*findings, *self.new_findings))))


class Ended(Message, tag="session.ended"):
    closed: bool  # False if the user chose to leave it open
    findings: tuple[str, ...] = ()

    def adding(self, findings: tuple[str, ...]) -> "Ended":
        return Ended(self.closed, tuple(dict.fromkeys((*findings, *self.findings))))
