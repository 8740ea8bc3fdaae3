"""The usage limit is the account's, so one actor holds starts and lets the sessions go on."""

import attrs

from actors.base import names
from actors.base.items import Choice, Question, Raise
from actors.board.messages import HoldStarts, KeepReserve
from actors.consult import Decided, Voice
from actors.ports.assistant import Limited
from actors.ports.files import Configured, ReadConfig
from actors.ports.request import request
from runtime import HOUR, MINUTE, Abandoned, Actor, Context, Cue, Data, Done, Message, Step, actor

STAGGER = MINUTE  # after the reset, and between two sessions
PROBE = 15 * MINUTE  # between two tries while the reset is not known

_PAID = Choice("paid", "Go on, with credits", "You have added them. The sessions resume in turn.")


# Keeps the last part of each usage window for the tickets that are nearest to landing.


class Window(Data, tag="reserve.window"):
    name: str  # "five-hour" or "weekly"
    percent: int
    resets_at: int  # milliseconds since the epoch


class WindowsShown(Message, tag="reserve.windows-shown"):
    """What a session has last shown of the account's usage."""

    windows: tuple[Window, ...]


class ReadReserve(Step, tag="reserve.read-reserve"):
    pass


class WindowResets(Step, tag="reserve.window-resets"):
    pass


@attrs.define
class Reserve:
    """The part of the quota actor that acts before the limit is reached."""

    windows: dict[str, Window] = attrs.Factory(dict)
    waived: dict[str, int] = attrs.Factory(dict)  # by window, until when
    above: int = 100  # percent
    is_kept: bool = False
    timer: int = 0

    def note(self, shown: WindowsShown, ctx: Context) -> None:
        self.windows |= {window.name: window for window in shown.windows}
        request(ctx, ReadConfig(), then=ReadReserve())

    def waive(self, ctx: Context) -> None:
        if self.is_kept:
            self.waived |= {window.name: window.resets_at for window in self._full(ctx.now)}
            self.settle(ctx)

    def on(self, outcome: Message, ctx: Context) -> None:
        if isinstance(outcome, Configured):
            self.above = outcome.config.limits.reserve
        self.settle(ctx)

    def settle(self, ctx: Context) -> None:
        ctx.cancel(self.timer)
        last = max(self._full(ctx.now), key=lambda window: window.resets_at, default=None)
        if last:
            self.timer = ctx.at(last.resets_at, then=WindowResets())
        if bool(last) != self.is_kept:
            ctx.rule("week.reserve")
            self.is_kept = bool(last)
            ctx.send(names.BOARD, KeepReserve(self.is_kept))
            if last:
                ctx.send(names.INBOX, _notice(last, ctx.now))

    def _full(self, now: int) -> list[Window]:
        return [
            window
            for name, window in sorted(self.windows.items())
            if window.percent > self.above and self.waived.get(name, 0) <= now < window.resets_at
        ]


def _notice(window: Window, now: int) -> Raise:
    hours, rest = divmod(window.resets_at - now, HOUR)
    text = (
        f"No ticket starts, and those nearest to landing finish first. It resets in {hours}h "
        f"{rest // MINUTE:02}m. `huntaway resume` uses the rest now."
    )
    topic = f"says that {window.percent}% of the {window.name} usage limit is used"
    return Raise(names.operator(names.GENERAL), topic, text)


class AwaitQuota(Message, tag="quota.await"):
    """Gives `Done` when it is this session's turn to try again."""

    abandonable = True

    slug: str
    limit: Limited


class TryNow(Cue, tag="quota.try-now"):
    """The user says to go on. They may have a larger limit by now."""


class Due(Step, tag="quota.due"):
    pass


class AskForCredits(Step, tag="quota.ask-for-credits"):
    pass


@actor("quota")
class Quota(Actor):
    waiting: list[int] = attrs.Factory(list)
    holds_starts: bool = False
    due: int = 0
    timer: int = 0
    question: int = 0
    reserve: Reserve = attrs.Factory(Reserve)

    def receive(self, message: Message, ctx: Context) -> None:
        match message:
            case AwaitQuota(slug, limit):
                self.waiting.append(ctx.asked)
                self._take_in(Voice.of_operator(slug), limit, ctx)
            case Abandoned() if self.question and not any(map(ctx.is_open, self.waiting)):
                ctx.cancel(self.question)
                self.question = 0
                self._set_timer(self.due, ctx)
            case WindowsShown():
                self.reserve.note(message, ctx)
                ctx.reply(Done())
            case TryNow():
                self.reserve.waive(ctx)
                if self.holds_starts:
                    self._set_timer(ctx.now, ctx)
            case _:
                super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        if isinstance(step, ReadReserve | WindowResets):
            self.reserve.on(outcome, ctx)
        elif isinstance(step, AskForCredits):
            self.question = 0
            self._set_timer(ctx.now + (0 if isinstance(outcome, Decided) else PROBE), ctx)
        elif not self.question:
            self._let_one_go_on(ctx)

    def _take_in(self, voice: Voice, limit: Limited, ctx: Context) -> None:
        ctx.rule("ticket.quota")
        wait = limit.resets_at + STAGGER - ctx.now if limit.resets_at > ctx.now else PROBE
        if not limit.needs_credits:
            self._set_timer(max(self.due, ctx.now + wait), ctx)
            if not self.holds_starts:
                voice.report(ctx, "says that the usage limit is reached", _outlook(limit, ctx.now))
        elif not self.question:
            event = "The usage limit is reached, and only credits will lift it. No ticket starts."
            question = Question("user-only", event, (_PAID,), _PAID.key)
            self.question = voice.ask(ctx, "needs credits", question, then=AskForCredits())
        self._hold_starts(ctx, on=True)

    def _let_one_go_on(self, ctx: Context) -> None:
        ctx.rule("ticket.quota")
        self.waiting = [ask for ask in self.waiting if ctx.is_open(ask)]
        if self.waiting:
            ctx.reply(Done(), to=self.waiting.pop(0))
            # After the last one too: if it is still limited, that is the same limit.
            self._set_timer(ctx.now + STAGGER, ctx)
        else:
            self._hold_starts(ctx, on=False)

    def _set_timer(self, due: int, ctx: Context) -> None:
        ctx.cancel(self.timer)
        self.due, self.timer = due, ctx.at(due, then=Due())

    def _hold_starts(self, ctx: Context, *, on: bool) -> None:
        if on != self.holds_starts:
            self.holds_starts = on
            ctx.send(names.BOARD, HoldStarts(on))


def _outlook(limit: Limited, now: int) -> str:
    if limit.resets_at <= now:
        return f"No ticket starts. One session tries again every {PROBE // MINUTE} minutes."
    hours, minutes = divmod(round((limit.resets_at - now) / MINUTE), 60)
    return f"No ticket starts. It resets in {hours}h {minutes:02}m, and the sessions then resume."
