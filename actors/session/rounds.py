"""A session looks back over its work, until a round finds nothing new."""

from actors.base import names
from actors.messages.session import Ended, RoundsReport
from actors.ports.files import Configured
from actors.ports.instructions import Findings, LookBack, Stop
from actors.session.instruction import Lost, RunInstruction
from actors.session.tabs import Seat
from runtime import Context, Message, Procedure, Step, Table, Trouble, actor

# By role: what finished rounds have found and nobody has got yet. It outlasts rounds cut short.
FOUND = Table("found", Findings, writers=["rounds", "session"])


def with_findings(reply: RoundsReport | Ended, session: str, ctx: Context) -> RoundsReport | Ended:
    """Hands over all that waits in `FOUND`."""
    waiting = _waiting(session, ctx)
    _store(session, (), ctx)
    return reply.adding(waiting) if waiting else reply


def _waiting(session: str, ctx: Context) -> tuple[str, ...]:
    row = ctx.read(FOUND).get(names.role_of(session))
    return row.findings if row else ()


def _store(session: str, findings: tuple[str, ...], ctx: Context) -> None:
    role = names.role_of(session)
    if findings:
        ctx.write(FOUND).put(role, Findings(tuple(dict.fromkeys(findings))))
    elif role in ctx.read(FOUND):
        ctx.write(FOUND).delete(role)


class AwaitRound(Step, tag="rounds.await-round"):
    number: int
    known: tuple[str, ...]


@actor("rounds")
class Rounds(Procedure):
    """Finishes with `RoundsReport`, or as the instruction of a round that gave no report."""

    seat: Seat
    configured: Configured
    limit: int  # with 0, a stop is only acknowledged
    stopping: bool

    def start(self, ctx: Context) -> None:
        first = Stop(look_back=self.limit > 0) if self.stopping else LookBack(())
        ctx.call(RunInstruction(self.seat, self.configured, first), then=AwaitRound(1, ()))

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        name = self.seat.name
        match step, outcome:
            case AwaitRound(number, known), Findings(findings):
                ctx.rule("rounds.repeat")
                _store(name, (*_waiting(name, ctx), *findings), ctx)
                found = tuple(dict.fromkeys((*known, *findings)))
                if found != known and number < self.limit:
                    next_round = RunInstruction(self.seat, self.configured, LookBack(found))
                    ctx.call(next_round, then=AwaitRound(number + 1, found))
                else:
                    ctx.finish(RoundsReport(min(number, self.limit), found))
            case AwaitRound(_, known), Lost() | Trouble():
                # Earlier rounds are no report of this one: a pane must not close on them.
                if known:
                    topic = "did not end its rounds, and leaves findings to you"
                    self.seat.voice.report(ctx, topic, "\n".join(known))
                    untold = tuple(each for each in _waiting(name, ctx) if each not in known)
                    _store(name, untold, ctx)
                ctx.finish(outcome)
