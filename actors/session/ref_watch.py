"""Puts to the user each ref that a session has moved though it is not its own.

It stands apart from the sessions, so that its questions hold no ticket up and outlast any. Only
the lander waits, for a question about the base.
"""

import attrs

from actors.base import names
from actors.base.items import Choice, Question
from actors.base.wording import bullets
from actors.consult import Decided, Voice, describe
from actors.ports.repo import FindStrayMoves, SettleMoves, StrayMove, StrayMoves
from actors.ports.request import request
from actors.session.tabs import TABS, Seat
from runtime import Actor, Context, Cue, Done, Message, Procedure, Step, Trouble, actor

MOVES_LISTED = 30

_BASE = "base"  # in place of a session, for the moves of the base by any

_PUT_BACK = Choice("put-back", "Put it back", "Only the refs move, and no file changes.")
_MENDED = Choice("mended", "I have put it right", "huntaway looks again.")
_LEAVE = Choice("leave", "Leave it", "It counts as your own doing.")


class CheckRefs(Cue, tag="refs.check"):
    """That session has ended a step, or has ended."""

    slug: str
    session: str


class AwaitSoundBase(Message, tag="refs.await-sound-base"):
    """Gives `Done` once no session's move of the base is unsettled."""

    slug: str


def check_refs(seat: Seat, ctx: Context) -> None:
    ctx.send(names.REFS, CheckRefs(seat.voice.slug, seat.name))


class Checking(Step, tag="refs.checking"):
    check: CheckRefs


class Settling(Step, tag="refs.settling"):
    whose: str


@actor("ref-watch")
class RefWatch(Actor):
    waiting: list[int] = attrs.Factory(list)  # the asks for a sound base

    def receive(self, message: Message, ctx: Context) -> None:
        match message:
            case CheckRefs():
                request(ctx, FindStrayMoves(), then=Checking(message))
            case AwaitSoundBase(slug):
                ctx.rule("refs.base")
                self.waiting.append(ctx.asked)
                self._settle(slug, _BASE, ctx)
            case _:
                super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Checking(check), StrayMoves(moves):
                # Another session may be in mid-step, and about to take its own stash off again.
                for whose in dict.fromkeys(map(_whose, moves)):
                    if whose == check.session or whose not in ctx.read(TABS):
                        self._settle(check.slug, whose, ctx)
            case Checking(check), Trouble():
                ctx.rule("failure.tell")
                topic = f"could not check what {check.session} has moved"
                text = f"{describe(outcome)} The next check makes up for it."
                Voice(check.slug, names.REFS).report(ctx, topic, text)
            case Settling(whose), _ if whose == _BASE:
                while self.waiting:
                    ctx.reply(outcome, to=self.waiting.pop())

    def _settle(self, slug: str, whose: str, ctx: Context) -> None:
        if not ctx.is_alive(name := f"{ctx.name}/{whose}"):
            settle = AskAboutMoves(Voice(slug, names.REFS), whose)
            ctx.call(settle, then=Settling(whose), name=name)


class Look(Step, tag="refs.look"):
    pass


class AskUser(Step, tag="refs.ask-user"):
    moves: tuple[StrayMove, ...]


class CarryOut(Step, tag="refs.carry-out"):
    pass


@actor("ask-about-moves")
class AskAboutMoves(Procedure):
    """Finishes once none of them is left, or with the trouble on which the user has given up."""

    voice: Voice
    whose: str

    def start(self, ctx: Context) -> None:
        self.voice.ask_or_escalate(ctx, FindStrayMoves(), "read the moved refs", then=Look())

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Look(), StrayMoves(moves):
                if ours := tuple(move for move in moves if _whose(move) == self.whose):
                    self._ask(ours[:MOVES_LISTED], ctx)
                else:
                    ctx.finish()
            case AskUser(moves), Decided("put-back" | "leave" as choice):
                settle = SettleMoves(moves, put_back=choice == _PUT_BACK.key)
                self.voice.ask_or_escalate(ctx, settle, "settle the moved refs", then=CarryOut())
            case _, Decided() | Done():
                self.start(ctx)
            case _:
                ctx.finish(outcome)

    def _ask(self, moves: tuple[StrayMove, ...], ctx: Context) -> None:
        ctx.rule("refs.own")
        deeds = [_in_words(move) for move in moves]
        lines = [
            bullets(deeds, MOVES_LISTED) if deeds[1:] else deeds[0],
            "Each of these commits is kept under refs/huntaway-kept.moved.*",
        ]
        if self.whose == _BASE:
            lines.append("What it put there was not checked, so nothing lands until you answer.")
        first = _PUT_BACK if any(move.can_go_back for move in moves) else _MENDED
        question = Question("user-only", "\n".join(lines), (first, _LEAVE), first.key)
        what = "the base" if self.whose == _BASE else "what is not its own"
        topic = f"saw {moves[0].session} move {what}"
        self.voice.ask(ctx, topic, question, then=AskUser(moves))


def _whose(move: StrayMove) -> str:
    return _BASE if move.is_base else move.session


def _in_words(move: StrayMove) -> str:
    ref, before, after = move.ref, move.before[:12], move.after[:12]
    if ref == "refs/stash":
        deed = f"took {before} off the stash" if before else f"left {after} on the stash"
    elif before and after:
        deed = f"moved {ref} from {before} to {after}"
    else:
        deed = f"deleted {ref}, which was at {before}" if before else f"made {ref} at {after}"
    limit = "" if move.can_go_back else " huntaway cannot put that back."
    return f"{move.session} {deed}, by `git {move.command}`.{limit}"
