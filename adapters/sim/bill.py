"""What the sessions of a simulated run have cost."""

from collections import Counter
from typing import NamedTuple

from actors.board.runs.rows import MICRODOLLARS
from adapters.sim.twins.assistant.mind import MINDS, Mind
from adapters.support.observer import Observer


class MeterReading(NamedTuple):
    context_percent: float
    cost_usd: float


class Bill:
    """Counts from when it is made, over all launches of each session."""

    def __init__(self, watch: Observer) -> None:
        self._watch = watch
        self._microdollars: Counter[str] = Counter()  # by session
        watch.on_write(MINDS, self._mind_changed)

    @property
    def dollars(self) -> float:
        return self._microdollars.total() / MICRODOLLARS

    def usage_of(self, session: str) -> MeterReading | None:
        mind = self._watch.read(MINDS).get(session)
        if mind is None:
            return None
        return MeterReading(mind.usage.context, self._microdollars[session] / MICRODOLLARS)

    def _mind_changed(self, old: Mind | None, new: Mind | None) -> None:
        before = old.usage.microdollars if old and new and old.launch == new.launch else 0
        # Only an instruction costs anything, and it begins a turn.
        if new and new.ending and new.usage.microdollars > before:
            self._microdollars[new.ending.session] += new.usage.microdollars - before
