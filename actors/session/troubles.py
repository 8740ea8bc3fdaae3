"""What keeps sessions from their work through no fault of theirs. Each cause is told once.

A session waits in `SitOutTrouble`. One actor gathers those of a kind that have the same cause,
keeps one question open about them, and lets one try again from time to time.
"""

import attrs
from msgspec.structs import replace

from actors.base import names
from actors.consult import Decided, Voice
from actors.ports.assistant import AwaitClear, Troubled, TryAgain
from actors.ports.request import request
from actors.session import trouble_words
from actors.session.tabs import TABS
from runtime import (
    MINUTE,
    SECOND,
    Abandoned,
    Actor,
    Context,
    Data,
    Done,
    Message,
    Step,
    Table,
    Trouble,
    Unknown,
    actor,
)

GATHER = 5 * SECOND  # for the sessions that meet the same cause at about the same time
PAUSES = (MINUTE, 2 * MINUTE, 5 * MINUTE, 10 * MINUTE)  # between tries; the last one repeats
PROOF = 90 * SECOND  # a try that has not failed by then has worked
STUCK_FOR = 10 * MINUTE  # after which a session that has stopped reading is given up
PAUSE_AFTER_TROUBLE = MINUTE

_SHARED = ("login", "outage", "opening", "unread")  # the next session of its kind would fare alike
_MAY_PASS = ("login", "outage", "unread")  # and only a try tells that it has


class Sufferer(Data, tag="troubles.sufferer"):
    session: str
    kind: str
    voice: Voice
    trouble: Troubled

    @property
    def is_one_of_many(self) -> bool:
        return self.trouble.cause in _SHARED

    @property
    def case(self) -> str:
        return f"{self.trouble.cause}/{self.kind if self.is_one_of_many else self.session}"


SUFFERERS = Table("sufferers", Sufferer, writers=["troubles"])  # by the ask that waits
SUFFERERS_BY_TASK = SUFFERERS.index(lambda each: (each.voice.task,) if each.voice.task else ())


class AwaitRelief(Message, tag="troubles.await-relief"):
    """Gives `Relief` when the session is to try again."""

    abandonable = True

    sufferer: Sufferer


class Relief(Message, tag="troubles.relief"):
    types: bool = False  # the user says to type in spite of the screen


class Gathered(Step, tag="troubles.gathered"):
    case: str


class Asking(Step, tag="troubles.asking"):
    case: str


class TryDue(Step, tag="troubles.try-due"):
    case: str


class Proved(Step, tag="troubles.proved"):
    case: str


class Case(Data, tag="troubles.case"):
    """One cause, for as long as it holds any session."""

    waiting: tuple[int, ...] = ()  # asks, oldest first
    question: int = 0  # or the timer before it
    named: tuple[str, ...] = ()  # the sessions of which the question speaks
    timer: int = 0  # of the next try, or of its proof
    tries: int = 0
    trying: str = ""  # the session


@actor("troubles")
class Troubles(Actor):
    cases: dict[str, Case] = attrs.Factory(dict)

    def receive(self, message: Message, ctx: Context) -> None:
        match message:
            case AwaitRelief(sufferer):
                self._take_in(sufferer, ctx)
            case Abandoned():
                for key in sorted(self.cases):
                    self._settle(key, ctx)
            case _:
                super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Gathered(key), _:
                self._ask(key, ctx)
            case Asking(key), Decided(choice):
                self._end(key, ctx, types=choice == trouble_words.TYPE.key)
            case Asking(key), _:  # its keeper is gone, so another has to take it
                self._gather(key, PAUSE_AFTER_TROUBLE, ctx)
            case TryDue(key), _:
                self._let_one_try(key, ctx)
            case Proved(key), _:
                self._end(key, ctx)

    def _take_in(self, sufferer: Sufferer, ctx: Context) -> None:
        ctx.rule("session.trouble")
        key, case = sufferer.case, self.cases.setdefault(sufferer.case, Case())
        self._change(key, waiting=(*case.waiting, ctx.asked))
        ctx.write(SUFFERERS).put(str(ctx.asked), sufferer)
        if not case.question:
            self._gather(key, GATHER if sufferer.is_one_of_many else 0, ctx)
        has_no_try = case.trying == sufferer.session or not case.timer
        if sufferer.trouble.cause in _MAY_PASS and has_no_try:
            ctx.cancel(case.timer)
            pause = PAUSES[min(case.tries, len(PAUSES) - 1)]
            self._change(key, timer=ctx.after(pause, then=TryDue(key)), trying="")
        self._settle(key, ctx)

    def _gather(self, key: str, span: int, ctx: Context) -> None:
        self._change(key, question=ctx.after(span, then=Gathered(key)), named=())

    def _ask(self, key: str, ctx: Context) -> None:
        if not (sufferers := self._sufferers(key, ctx).values()):
            self._change(key, question=0)  # the one that is trying has it asked, if it comes back
            return
        first = min(sufferers, key=lambda each: each.session)
        named = tuple(sorted({each.session for each in sufferers}))
        shared = Voice.of_operator(first.voice.slug)
        voice = shared if first.is_one_of_many else replace(first.voice, blocks=False)
        topic, question = trouble_words.question(first.kind, first.trouble, named)
        self._change(key, question=voice.ask(ctx, topic, question, then=Asking(key)), named=named)

    def _settle(self, key: str, ctx: Context) -> None:
        """Lets go of those that no longer wait, and of a question that speaks only of them."""
        for ask in self.cases[key].waiting:
            if not ctx.is_open(ask):
                self._release(key, ask, Relief(), ctx)
        case = self.cases[key]
        left = {case.trying, *(each.session for each in self._sufferers(key, ctx).values())} - {""}
        if not left:
            self._end(key, ctx)
        elif case.named and left.isdisjoint(case.named):
            ctx.cancel(case.question)
            self._gather(key, GATHER, ctx)

    def _let_one_try(self, key: str, ctx: Context) -> None:
        ctx.rule("session.trouble")
        ask, oldest = next(iter(self._sufferers(key, ctx).items()))
        proof, tries = ctx.after(PROOF, then=Proved(key)), self.cases[key].tries + 1
        self._change(key, timer=proof, tries=tries, trying=oldest.session)
        self._release(key, ask, Relief(), ctx)

    def _end(self, key: str, ctx: Context, *, types: bool = False) -> None:
        """Those that meet the cause again begin a new case."""
        case = self.cases[key]
        for ask, each in self._sufferers(key, ctx).items():
            self._release(key, ask, Relief(types and each.session in case.named), ctx)
        for wait in filter(ctx.is_open, (case.question, case.timer)):
            ctx.cancel(wait)
        del self.cases[key]

    def _sufferers(self, key: str, ctx: Context) -> dict[int, Sufferer]:
        return {ask: ctx.read(SUFFERERS)[str(ask)] for ask in self.cases[key].waiting}

    def _release(self, key: str, ask: int, relief: Relief, ctx: Context) -> None:
        self._change(key, waiting=tuple(each for each in self.cases[key].waiting if each != ask))
        ctx.write(SUFFERERS).delete(str(ask))
        ctx.reply(relief, to=ask)

    def _change(self, key: str, **fields: object) -> None:
        self.cases[key] = replace(self.cases[key], **fields)


def is_its_own(trouble: Troubled) -> bool:
    """Whether other sessions can work meanwhile."""
    return trouble.cause not in _SHARED


class Suffering(Step, tag="sit-out-trouble.suffering"):
    pass


class Watching(Step, tag="sit-out-trouble.watching"):
    pass


class Pause(Step, tag="sit-out-trouble.pause"):
    pass


class Retrying(Step, tag="sit-out-trouble.retrying"):
    pass


class GivingUp(Step, tag="sit-out-trouble.giving-up"):
    pass


@actor("sit-out-trouble")
class SitOutTrouble(Actor):
    """Finishes with `Done` when the session is to be tried again, or `Unknown` if it is given up.

    It waits for the user's word and for the tab at once, so is no `Procedure`.
    """

    session: str
    voice: Voice
    trouble: Troubled
    message: int = 0  # the one that it keeps from the session, if it does

    def start(self, ctx: Context) -> None:
        if self.trouble.cause != "prompt":  # of which the tab's watch has told
            listed = ctx.read(TABS).get(self.session)
            kind = (listed and listed.kind) or "the assistant"
            sufferer = Sufferer(self.session, kind, self.voice, self.trouble)
            ctx.ask(names.TROUBLES, AwaitRelief(sufferer), then=Suffering())
        if self.trouble.cause == "stuck":
            ctx.after(STUCK_FOR, then=GivingUp())
        if self.message:
            self._watch(ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Suffering(), Relief(types) if self.message:
                request(ctx, TryAgain(self.session, self.message, types), then=Retrying())
            case Watching(), Trouble():
                ctx.after(PAUSE_AFTER_TROUBLE, then=Pause())
            case Pause(), _:
                self._watch(ctx)
            case GivingUp(), _:
                ctx.finish(Unknown(f"it gave no receipt in {STUCK_FOR // MINUTE} minutes"))
            case _:
                ctx.finish(Done())

    def _watch(self, ctx: Context) -> None:
        watch = AwaitClear(self.session, self.message, self.trouble.cause)
        ctx.ask(watch.port, watch, then=Watching(), retry=watch.retry)
