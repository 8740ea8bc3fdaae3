"""Follows added work from the board's yes, through a session's plan, into its worktree."""

from collections import defaultdict

from actors.board.messages import Amend
from actors.ports.instructions import Implement, Implemented, Plan, WritePlan
from adapters.sim.twins.assistant import MINDS, Mind
from adapters.sim.twins.history import WORKTREES, Worktree
from adapters.support.observer import Observer
from runtime import Done
from runtime.state import Envelope

# A session that changes nothing, even when that is put to it, has found that nothing has to change.
CLAIMS = 2


class AddedWork:
    def __init__(self, watch: Observer) -> None:
        self._watch = watch
        self._unplanned: dict[int, set[str]] = defaultdict(set)
        self._unbuilt: dict[int, int] = {}  # with the claims since it was planned
        watch.on_message(Amend, self._amended)
        watch.on_write(MINDS, self._reported)
        watch.on_write(WORKTREES, self._committed)

    def is_unbuilt(self, ticket: int) -> bool:
        return bool(self._unplanned[ticket]) or self._unbuilt.get(ticket, CLAIMS) < CLAIMS

    def _amended(self, amend: Amend, _: Envelope) -> None:
        if any(isinstance(sent.body, Done) for sent in self._watch.record.sent):
            lines = (line for line in amend.lines if line.strip())
            self._unplanned[int(amend.task.removeprefix("#"))].update(lines)

    def _reported(self, old: Mind | None, new: Mind | None) -> None:
        if new is None or (old and old.report):
            return
        match new.instruction, new.report:
            case WritePlan(brief, feedback=feedback), Plan():
                if taken := self._unplanned[brief.number].intersection(feedback):
                    self._unplanned[brief.number] -= taken
                    self._unbuilt[brief.number] = 0
            case Implement(brief), Implemented() if brief.number in self._unbuilt:
                self._unbuilt[brief.number] += 1

    def _committed(self, old: Worktree | None, new: Worktree | None) -> None:
        if old and new and old.base == new.base and old.patch != new.patch:
            self._unbuilt.pop(new.ticket, None)
