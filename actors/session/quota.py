"""A usage limit is an account's, and each kind of assistant has an account.

One actor knows them all. It says which kind a new session takes, lets the sessions go on that have
met a limit, and tells the board what has to wait.
"""

import attrs
from msgspec import field
from msgspec.structs import replace

from actors.base import names
from actors.base.config import Config, SessionRole
from actors.base.items import Choice, Question, Raise
from actors.board.messages import HoldReviews, HoldStarts, KeepReserve
from actors.consult import Decided, Voice
from actors.ports.assistant import Limited
from actors.ports.files import Configured, ReadConfig
from actors.ports.request import request
from runtime import (
    DAY,
    HOUR,
    MINUTE,
    Abandoned,
    Actor,
    Context,
    Cue,
    Data,
    Done,
    Message,
    Step,
    Trouble,
    actor,
)

STAGGER = MINUTE  # after the reset, and between two sessions
PROBE = 15 * MINUTE  # between two tries while the reset is not known
FULL = 100  # percent

_PAID = Choice("paid", "Go on, with credits", "You have added them. The sessions resume in turn.")


class Window(Data, tag="reserve.window"):
    name: str  # "five-hour" or "weekly"
    percent: int
    resets_at: int  # milliseconds since the epoch


class WindowsShown(Message, tag="reserve.windows-shown"):
    """What a session has last shown of the usage of its kind's account."""

    kind: str
    windows: tuple[Window, ...]


class ChooseKind(Message, tag="quota.choose-kind"):
    """Gives the `UseKind` for a new session."""

    kinds: tuple[str, ...]


class UseKind(Message, tag="quota.use-kind"):
    kind: str


class MetLimit(Message, tag="quota.met-limit"):
    """Gives `UseKind` if one of the `others` is free, and else `Done`, at once."""

    slug: str
    limit: Limited
    kind: str
    config: Config
    others: tuple[str, ...] = ()  # on which a new session could do its step


class AwaitQuota(MetLimit, tag="quota.await"):
    """Gives `Done` when it is this session's turn to try again, or `UseKind` before that."""

    abandonable = True


class TryNow(Cue, tag="quota.try-now"):
    """The user says to go on. They may have a larger limit by now, or another config."""


class ReadReserve(Step, tag="reserve.read-reserve"):
    pass


class WindowResets(Step, tag="reserve.window-resets"):
    pass


class Due(Step, tag="quota.due"):
    kind: str


class AskForCredits(Step, tag="quota.ask-for-credits"):
    kind: str


class Waiter(Data, tag="quota.waiter"):
    ask: int
    kind: str
    others: tuple[str, ...] = ()


class Account(Data, tag="quota.account"):
    is_limited: bool = False
    due: int = 0  # when it is tried again
    timer: int = 0
    question: int = 0  # about credits
    quiet_until: int = 0  # of a limit with no known end, which new sessions keep meeting

    windows: dict[str, Window] = field(default_factory=dict)
    waived: dict[str, int] = field(default_factory=dict)  # by window, until when
    is_reserved: bool = False  # what is left is for the tickets that are nearest to landing

    def full_windows(self, above: int, now: int) -> list[Window]:
        return [
            window
            for name, window in sorted(self.windows.items())
            if window.percent > above and self.waived.get(name, 0) <= now < window.resets_at
        ]


@actor("quota")
class Quota(Actor):
    accounts: dict[str, Account] = attrs.Factory(dict)  # by kind
    waiting: list[Waiter] = attrs.Factory(list)
    config: Config = Config()  # the latest that it has seen
    reserve_timer: int = 0
    holds_starts: bool = False  # this and the next two are as the board was told
    holds_reviews: bool = False
    keeps_reserve: bool = False

    def receive(self, message: Message, ctx: Context) -> None:
        match message:
            case ChooseKind(kinds):
                ctx.reply(UseKind(self._best_of(kinds)))
            case MetLimit():
                self._take_in(message, ctx)
            case Abandoned():
                self._drop_needless_questions(ctx)
            case WindowsShown(kind, windows):
                shown = {window.name: window for window in windows}
                self._change(kind, windows=self._account(kind).windows | shown)
                request(ctx, ReadConfig(), then=ReadReserve())
                ctx.reply(Done())
            case TryNow():
                self._try_now(ctx)
            case _:
                super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step:
            case AskForCredits(kind):
                self._change(kind, question=0)
                self._set_timer(kind, ctx.now + (0 if isinstance(outcome, Decided) else PROBE), ctx)
            case Due(kind):
                if not self.accounts[kind].question:
                    self._let_one_go_on(kind, ctx)
            case ReadReserve() if isinstance(outcome, Trouble) and self.config == Config():
                pass  # the roles' kinds are unknown, and each later reading tries again
            case _:
                if isinstance(outcome, Configured):
                    self.config = outcome.config
                self._settle_reserves(ctx)

    def _account(self, kind: str) -> Account:
        return self.accounts.get(kind) or Account()

    def _change(self, kind: str, **fields: object) -> None:
        self.accounts[kind] = replace(self._account(kind), **fields)

    # Which kind

    def _shortage(self, kind: str) -> tuple[bool, bool]:
        """Whether it is limited, and whether it is nearly so."""
        account = self._account(kind)
        return account.is_limited, account.is_reserved and not account.is_limited

    def _best_of(self, kinds: tuple[str, ...]) -> str:
        return min(kinds, key=self._shortage)

    def _accounts_of(self, role: SessionRole) -> list[Account]:
        return [self._account(kind) for kind in self.config.sessions.kinds_of(role)]

    def _tell_the_board(self, ctx: Context) -> None:
        """A ticket begins with its agent, so only that role's kinds hold its start."""
        agents = self._accounts_of("agent")
        starts = all(each.is_limited for each in agents)
        # With the agents held too, nobody could use the slot that a ticket would give up.
        reviews = not starts and all(each.is_limited for each in self._accounts_of("reviewer"))
        reserve = any(each.is_reserved for each in agents) and all(
            each.is_reserved or each.is_limited for each in agents
        )
        for news, known in (
            (HoldStarts(starts), self.holds_starts),
            (HoldReviews(reviews), self.holds_reviews),
            (KeepReserve(reserve), self.keeps_reserve),
        ):
            if news.on != known:
                ctx.send(names.BOARD, news)
        self.holds_starts, self.holds_reviews, self.keeps_reserve = starts, reviews, reserve

    # At the limit

    def _take_in(self, met: MetLimit, ctx: Context) -> None:
        ctx.rule("ticket.quota")
        before, limit, voice = self._account(met.kind), met.limit, Voice.of_operator(met.slug)
        self.config = met.config
        self._change(met.kind, is_limited=True)
        self._tell_the_board(ctx)
        instead = self._best_of((met.kind, *met.others))
        falls_back = instead != met.kind

        if not falls_back and isinstance(met, AwaitQuota):
            self.waiting.append(Waiter(ctx.asked, met.kind, met.others))
            if limit.needs_credits:
                self._ask_for_credits(voice, met.kind, ctx)
                return
        else:
            ctx.reply(UseKind(instead) if falls_back else Done())
        wait = limit.resets_at + STAGGER - ctx.now if _has_an_end(limit, ctx.now) else PROBE
        self._set_timer(met.kind, max(before.due, ctx.now + wait), ctx)
        if not before.is_limited and (falls_back or not limit.needs_credits):
            self._tell_of_limit(voice, met, falls_back, ctx)

    def _ask_for_credits(self, voice: Voice, kind: str, ctx: Context) -> None:
        if not self.accounts[kind].question:
            event = f"The usage limit is reached for {kind}, and only credits will lift it."
            question = Question("user-only", f"{event} {self._effect(kind)}", (_PAID,), _PAID.key)
            asked = voice.ask(ctx, "needs credits", question, then=AskForCredits(kind))
            self._change(kind, question=asked)

    def _drop_needless_questions(self, ctx: Context) -> None:
        self.waiting = [each for each in self.waiting if ctx.is_open(each.ask)]
        for kind, account in sorted(self.accounts.items()):
            if account.question and not any(each.kind == kind for each in self.waiting):
                ctx.cancel(account.question)
                self._change(kind, question=0)
                self._set_timer(kind, account.due, ctx)

    def _let_one_go_on(self, kind: str, ctx: Context) -> None:
        """Its own sessions come first, and then those that can leave another kind for it."""
        ctx.rule("ticket.quota")
        waiting = [each for each in self.waiting if ctx.is_open(each.ask)]
        own = (each for each in waiting if each.kind == kind)
        movable = (each for each in waiting if kind in each.others)
        if waiter := next(own, None) or next(movable, None):
            ctx.reply(Done() if waiter.kind == kind else UseKind(kind), to=waiter.ask)
            self.waiting.remove(waiter)
            # After the last one too: if it is still limited, that is the same limit.
            self._set_timer(kind, ctx.now + STAGGER, ctx)
        else:
            self._change(kind, is_limited=False)
            self._tell_the_board(ctx)
        self._drop_needless_questions(ctx)

    def _try_now(self, ctx: Context) -> None:
        keeps_any = any(account.is_reserved for account in self.accounts.values())
        for kind, account in sorted(self.accounts.items()):
            if account.is_reserved:
                full = account.full_windows(self.config.limits.reserve, ctx.now)
                self._change(kind, waived=account.waived | {w.name: w.resets_at for w in full})
            if account.is_limited:
                self._set_timer(kind, ctx.now, ctx)
        if keeps_any:  # or else the config that a reserve is judged by may be unread
            self._settle_reserves(ctx)

    def _set_timer(self, kind: str, due: int, ctx: Context) -> None:
        ctx.cancel(self.accounts[kind].timer)
        self._change(kind, due=due, timer=ctx.at(due, then=Due(kind)))

    def _tell_of_limit(self, voice: Voice, met: MetLimit, falls_back: bool, ctx: Context) -> None:
        account, limit = self.accounts[met.kind], met.limit
        if _has_an_end(limit, ctx.now):
            after = "new sessions then use it again" if falls_back else "the sessions then resume"
            outlook = f"It resets in {_span(limit.resets_at - ctx.now)}, and {after}."
        elif not falls_back:
            outlook = f"One session tries again every {PROBE // MINUTE} minutes."
        elif ctx.now < account.quiet_until:
            return
        else:
            self._change(met.kind, quiet_until=ctx.now + DAY)
            credits = "Only credits will lift it. " if limit.needs_credits else ""
            outlook = f"{credits}New sessions try it again after {PROBE // MINUTE} minutes."
        topic = f"says that the usage limit is reached for {met.kind}"
        voice.report(ctx, topic, f"{self._effect(met.kind)} {outlook}")

    def _effect(self, kind: str) -> str:
        if self.holds_starts:
            return "No ticket starts."
        sessions = self.config.sessions
        roles = sessions.roles_by_kind().get(kind, [])
        best = {role: self._best_of(sessions.kinds_of(role)) for role in roles}
        moved = (
            f"{role.title()}s go on with {each}." for role, each in best.items() if each != kind
        )
        reviews = "Reviews wait." if self.holds_reviews else ""
        return " ".join(filter(None, (*moved, reviews, "Tickets still start.")))

    # Before the limit

    def _settle_reserves(self, ctx: Context) -> None:
        above, known = self.config.limits.reserve, dict(sorted(self.accounts.items()))
        last: dict[str, Window] = {}  # of each kind's full windows, the last to reset
        for kind, account in known.items():
            if full := account.full_windows(above, ctx.now):
                last[kind] = max(full, key=lambda window: window.resets_at)
            if bool(full) != account.is_reserved:
                ctx.rule("week.reserve")
                self._change(kind, is_reserved=bool(full))
        ctx.cancel(self.reserve_timer)
        if last:
            first = min(window.resets_at for window in last.values())
            self.reserve_timer = ctx.at(first, then=WindowResets())
        self._tell_the_board(ctx)
        for kind, window in last.items():
            if not known[kind].is_reserved and kind in self.config.sessions.roles_by_kind():
                ctx.send(names.INBOX, self._notice_of(kind, window, ctx.now))

    def _notice_of(self, kind: str, window: Window, now: int) -> Raise:
        effect = (
            "No ticket starts, and those nearest to landing finish first."
            if self.keeps_reserve
            else "New sessions take another kind if their role lists one."
        )
        resets = f"It resets in {_span(window.resets_at - now)}."
        topic = f"says that {window.percent}% of the {window.name} usage limit is used for {kind}"
        rest = " `huntaway resume` uses the rest now." if window.percent < FULL else ""
        return Raise(names.operator(names.GENERAL), topic, f"{effect} {resets}{rest}")


def _has_an_end(limit: Limited, now: int) -> bool:
    return limit.resets_at > now and not limit.needs_credits


def _span(length: int) -> str:
    hours, minutes = divmod(round(length / MINUTE), HOUR // MINUTE)
    return f"{hours}h {minutes:02}m"
