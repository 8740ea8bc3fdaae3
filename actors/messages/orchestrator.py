"""What an orchestrator can be asked."""

from actors.base import names
from actors.base.config import Config
from actors.base.items import RECOMMENDABLE, Question
from actors.ports.instructions import Brief
from runtime import Context, Cue, Message, Procedure, Step, Trouble, actor


class ClaimFiles(Message, tag="orchestrator.claim-files"):
    """Gives `Cleared` or `DropFiles`."""

    task: str
    files: tuple[str, ...]
    optional: tuple[str, ...] = ()
    clashes: tuple[str, ...] = ()  # the tickets with whose changes its own conflicts


class Cleared(Message, tag="orchestrator.cleared"):
    notes: tuple[str, ...]  # what the agent should know of the tickets that it shares files with


class DropFiles(Message, tag="orchestrator.drop-files"):
    files: tuple[str, ...]


class AwaitTurn(Message, tag="orchestrator.await-turn"):
    """Gives `TurnOver` when `earlier` lands, closes or no longer comes first."""

    abandonable = True

    later: str
    earlier: str
    for_close: bool  # it has landed, and only its issue is still open
    deadline: int  # of a wait that goes on; 0 for a new one


class TurnOver(Message, tag="orchestrator.turn-over"):
    deadline: int = 0


class ReportOn(Cue, tag="orchestrator.report-on"):
    """Asks for a `StageReport` when the ticket reaches work review, and when it is done."""

    task: str


class StageReport(Cue, tag="orchestrator.stage-report"):
    task: str


class ConfirmSwap(Message, tag="orchestrator.confirm-swap"):
    """Relays the user's pick. Gives `Confirmed`, `Rejected`, or `Refused` once it is too late."""

    abandonable = True

    later: str
    earlier: str


class Confirmed(Message, tag="orchestrator.confirmed"):
    pass


class Rejected(Message, tag="orchestrator.rejected"):
    pass


class Swapped(Cue, tag="orchestrator.swapped"):
    """The two have traded places, which their agents are to hear."""

    first: str
    second: str


class BaseBroken(Message, tag="orchestrator.base-broken"):
    """Gives `Done` if a repair is under way, else the board's refusal."""

    commit: str
    era: int
    evidence: str


class TicketsChanged(Message, tag="orchestrator.tickets-changed"):
    """The tracker has news for this milestone."""


class AddWork(Message, tag="orchestrator.add-work"):
    """Lines for a ticket's agent. Gives `Done`, or the board's refusal if it is too late."""

    task: str
    lines: tuple[str, ...]


class Advised(Message, tag="orchestrator.advised"):
    notes: tuple[str, ...]  # the answers, for the agent
    left: tuple[Question, ...]  # for the user


class AskAdvice(Message, tag="orchestrator.ask-advice"):
    """Gives `Advised`."""

    abandonable = True

    brief: Brief
    questions: tuple[Question, ...]


class MoveTo(Message, tag="orchestrator.move-to"):
    """From here on it picks the tickets of this milestone. Gives `Done`."""

    milestone: int


class AwaitLastTicket(Message, tag="orchestrator.await-last-ticket"):
    """Gives `Done` when the close can begin."""


class ReportDone(Message, tag="orchestrator.report-done"):
    """Gives the `RoundsReport` that says that the milestone is done."""

    abandonable = True


class Retire(Message, tag="orchestrator.retire"):
    """Gives `Done` as it ends, or `Busy`. With `drain`, it ends once its agents have."""

    drain: bool = False


class Busy(Message, tag="orchestrator.busy"):
    pass


def open_to_advice(questions: tuple[Question, ...], config: Config) -> tuple[Question, ...]:
    """The session never sees those that are the user's alone."""
    has_session = config.sessions.orchestrator
    return tuple(each for each in questions if has_session and each.kind in RECOMMENDABLE)


# Tells of new issues whoever can set them running.


class TellOrchestrator(Step, tag="announce.tell-orchestrator"):
    pass


@actor("announce")
class Announce(Procedure):
    """That is the slug's orchestrator, or else its operator, who starts one."""

    slug: str

    def start(self, ctx: Context) -> None:
        ctx.ask(names.orchestrator(self.slug), TicketsChanged(), then=TellOrchestrator())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        if isinstance(outcome, Trouble) and ctx.is_alive(operator := names.operator(self.slug)):
            ctx.send(operator, TicketsChanged())
        ctx.finish()
