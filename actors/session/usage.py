"""What a session uses: readings for the board's budget, and the wait at a usage limit."""

from actors.base import names
from actors.base.config import Budget, Config
from actors.board.messages import EnterLimit, LeaveLimit
from actors.board.runs.messages import Spent
from actors.board.runs.rows import RUNS, RUNS_BY_SLUG, Spend
from actors.ports.assistant import Limited, ReadTyped, ReadUsage, Typed, Usage
from actors.ports.files import Configured, ReadConfig
from actors.ports.request import read_once, request
from actors.session import recap
from actors.session.quota import AwaitQuota, MetLimit, UseKind
from actors.session.tabs import TABS, Seat
from actors.session.visits import relayed
from runtime import AnyMessage, Context, Done, Message, Procedure, Step, actor


def is_metered(seat: Seat, config: Config, ctx: Context) -> bool:
    """Where there is no budget, nothing is read.

    The run may have a budget that is newer than the session's config, or the other way round.
    """
    listed, run = ctx.read(TABS).get(seat.name), ctx.read(RUNS).first(RUNS_BY_SLUG, seat.voice.slug)
    if not (listed and listed.launch and run):
        return False
    return config.budget != Budget() or run.budget.spend != Spend()


def read_meter(seat: Seat, ctx: Context, *, then: Step) -> None:
    read_once(ctx, ReadUsage(seat.name), then=then)


def pass_on_reading(seat: Seat, reading: Message, ctx: Context) -> None:
    """Each reading is a running total, so the next one makes up for one that failed."""
    listed, voice = ctx.read(TABS).get(seat.name), seat.voice
    if listed and isinstance(reading, Usage):
        total = Spend(reading.tokens, reading.microdollars)
        ctx.send(names.BOARD, Spent(voice.slug, voice.task, seat.name, listed.launch, total))


class ReadKinds(Step, tag="limit.read-kinds"):
    pass


class LookForAnother(Step, tag="limit.look-for-another"):
    wait: AwaitQuota


class AwaitTurn(Step, tag="limit.await-turn"):
    pass


class RestoreStage(Step, tag="limit.restore-stage"):
    word: AnyMessage = Done()


class KeepTalk(Step, tag="limit.keep-talk"):
    word: UseKind


@actor("sit-out-limit")
class SitOutLimit(Procedure):
    """Waits for the end of a usage limit. The session's ticket shows that meanwhile.

    Finishes with `UseKind` as soon as a session of another kind can take the step over.
    """

    seat: Seat
    limit: Limited
    config: Config  # if the latest cannot be read
    is_replaceable: bool  # in this step

    def start(self, ctx: Context) -> None:
        read_once(ctx, ReadConfig(), then=ReadKinds())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        task = self.seat.voice.task
        match step, outcome:
            case ReadKinds(), _:
                self._tell(outcome.config if isinstance(outcome, Configured) else self.config, ctx)
            case LookForAnother(), UseKind():
                self._end(outcome, ctx)
            case LookForAnother(wait), _:
                self._wait(wait, ctx)
            case AwaitTurn(), _ if task:
                ctx.ask(names.BOARD, LeaveLimit(task), then=RestoreStage(outcome))
            case (AwaitTurn(), word) | (RestoreStage(word), _):
                self._end(word, ctx)
            case KeepTalk(word), _:
                if isinstance(outcome, Typed):
                    recap.keep(self.seat.name, relayed(outcome.said), ctx)
                ctx.finish(word)

    def _tell(self, config: Config, ctx: Context) -> None:
        seat, kinds = self.seat, config.sessions.kinds_of(self.seat.role)
        listed = ctx.read(TABS).get(seat.name)
        kind = listed.kind if listed else kinds[0]
        others = tuple(each for each in kinds if each != kind and self.is_replaceable)
        terms = seat.voice.slug, self.limit, kind, config, others
        if others:  # a ticket that goes on at once never shows as halted
            ctx.ask(names.QUOTA, MetLimit(*terms), then=LookForAnother(AwaitQuota(*terms)))
        else:
            self._wait(AwaitQuota(*terms), ctx)

    def _wait(self, wait: AwaitQuota, ctx: Context) -> None:
        if task := self.seat.voice.task:
            ctx.send(names.BOARD, EnterLimit(task, self.limit.needs_credits))
        ctx.ask(names.QUOTA, wait, then=AwaitTurn())

    def _end(self, word: Message, ctx: Context) -> None:
        # What is typed in a ticket's tabs is kept as it is said.
        if isinstance(word, UseKind) and not self.seat.works_on_a_ticket:
            request(ctx, ReadTyped(self.seat.name), then=KeepTalk(word))
        else:
            ctx.finish(word)
