"""Keeps the last part of each usage window for the tickets that are nearest to landing."""

import attrs

from actors import names
from actors.board.messages import KeepReserve
from actors.items import Raise
from actors.ports.files import Configured, ReadConfig
from actors.ports.request import request
from runtime import HOUR, MINUTE, Context, Data, Message, Step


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
