"""Keeps track of the tracker's rate limit, so that no other limit runs out while it holds."""

from actors.base import names
from runtime import (
    HOUR,
    MINUTE,
    Actor,
    Context,
    Data,
    Message,
    Patience,
    Postponed,
    Table,
    actor,
)

# GitHub's quotas last an hour, so one reset and the next both fit.
LONGEST_WAIT = 2 * HOUR
RATE_LIMITS = Patience(LONGEST_WAIT, tells=names.RATE_LIMIT)
_SAME_SPELL = MINUTE  # a limit that comes back so soon has never really ended


class Spell(Data, tag="rate-limit.spell"):
    """The latest time under a limit."""

    resumes: int = 0  # the time of day. The others are on the clock of the time awake
    began: int = 0
    ends: int = 0
    stopped: int = 0  # how long the clock has stood in all, once this spell is over

    @property
    def clock_restarts(self) -> int:
        return min(self.ends, self.began + LONGEST_WAIT)


SPELLS = Table("rate-limits", Spell, writers=["rate-limit"])


def unlimited_time(ctx: Context) -> int:
    """`ctx.awake`, but it also stands still under a rate limit, for `LONGEST_WAIT` at most."""
    spell = ctx.read(SPELLS).get(names.TRACKER) or Spell()
    return max(ctx.awake, spell.clock_restarts) - spell.stopped


@actor("rate-limit")
class RateLimit(Actor):
    """The kernel holds each postponed request, and asks again. This only hears of it."""

    def receive(self, message: Message, ctx: Context) -> None:
        if not isinstance(message, Postponed):
            super().receive(message, ctx)
            return
        ctx.rule("forge.rate-limit")
        last = ctx.read(SPELLS).get(names.TRACKER)
        began = last.began if last and ctx.awake <= last.ends + _SAME_SPELL else ctx.awake
        resumes = max(last.resumes if last else 0, ctx.now + message.lasts)
        ends = max(last.ends if last else 0, ctx.awake + message.lasts)
        restarts = max(ctx.awake, Spell(resumes, began, ends).clock_restarts)
        spell = Spell(resumes, began, ends, stopped=restarts - unlimited_time(ctx))
        ctx.write(SPELLS).put(names.TRACKER, spell)
