"""Which patches reviewers were given, and which they passed. An author's word passes none."""

from actors.ports.instructions import Findings, Review
from adapters.sim.twins.assistant import MINDS, Mind
from adapters.sim.twins.history import work_at
from adapters.support.observer import Observer


class Reviews:
    def __init__(self, watch: Observer) -> None:
        self._watch = watch
        self.passed: set[str] = set()  # patches with no finding left
        self.latest: dict[int, str] = {}  # by ticket, the patch that was last reviewed
        watch.on_write(MINDS, self._reported)

    def patch_given(self, review: Review) -> str:
        """Empty unless the two commits that the reviewer is to compare enclose a whole change."""
        work = work_at(review.head, self._watch)
        return work.patch if work and work.base == review.brief.base else ""

    def _reported(self, old: Mind | None, mind: Mind | None) -> None:
        if mind is None or (old and (old.turn, old.report) == (mind.turn, mind.report)):
            return  # it only read a notice
        match mind.instruction, mind.report:
            case Review(brief) as review, Findings(findings, upheld):
                patch = self.latest[brief.number] = self.patch_given(review)
                (self.passed.discard if findings or upheld else self.passed.add)(patch)
