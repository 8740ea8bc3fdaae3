"""promise.gates."""

from collections import defaultdict
from collections.abc import Iterator

from actors.board.rows import NOTES, Note
from actors.board.stages import Stage
from actors.board.task import TASKS, Task
from actors.board.tasks.ops import Advance, CompleteTree, CreateTree, UpsertNote, Write
from actors.ports.instructions import Plan, WritePlan
from actors.ports.repo import Revert
from adapters.sim.promises.demands import TaskDemands
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.assistant import MINDS, Mind
from adapters.sim.twins.history import WORKTREES, work_at
from adapters.sim.twins.repo import CommitsByHand
from adapters.support.observer import Observer

_LEFT = {Stage.QUEUED: "queue", Stage.EXECUTING: "work", Stage.AWAITING_WORK_REVIEW: "review"}
_FORWARD = (*_LEFT, Stage.FINISHED)


class GatePromise:
    def __init__(self, watch: Observer, violations: Violations, demands: TaskDemands) -> None:
        self._watch = watch
        self._require = violations.require
        self._demands = demands
        self._notes: dict[str, dict[str, str]] = defaultdict(dict)  # bodies, by task and key
        self._planned: set[int] = set()  # the tickets for which a session gave a plan
        # What the user has built by hand, or git by a revert, needs no plan from a session.
        watch.on_message(CommitsByHand, lambda commit, _: self._planned.add(commit.ticket))
        watch.on_message(Revert, lambda revert, _: self._planned.add(revert.ticket))
        watch.on_write(NOTES, self._note_changed)
        watch.on_write(TASKS, self._task_changed)
        watch.on_write(MINDS, self._reported)

    def _reported(self, _: Mind | None, mind: Mind | None) -> None:
        if mind and isinstance(mind.report, Plan) and isinstance(mind.instruction, WritePlan):
            self._planned.add(mind.instruction.brief.number)

    def _note_changed(self, old: Note | None, new: Note | None) -> None:
        if old:
            self._notes[old.task].pop(old.key, None)
        if new and new.body.strip() and self._was_sent(new):
            self._notes[new.task][new.key] = new.body

    def _was_sent(self, note: Note) -> bool:
        """A note that the board has made up opens no gate. Those of tickets are its to write."""
        if not isinstance(self._watch.record.envelope.body, Write):
            return note.task.startswith("#")
        return any((op.key, op.body) == (note.key, note.body) for op in self._upserts())

    def _upserts(self) -> Iterator[UpsertNote]:
        for op in self._ops():
            if isinstance(op, UpsertNote):
                yield op
            elif isinstance(op, CreateTree):
                yield from op.notes

    def _ops(self) -> tuple[object, ...]:
        batch = self._watch.record.envelope.body
        return batch.ops if isinstance(batch, Write) else ()

    def _task_changed(self, old: Task | None, new: Task | None) -> None:
        if old is None or new is None or old.stage == new.stage:
            return
        if not new.number:
            self._check_task(old, new)
        elif (old.stage, new.stage) == (Stage.AWAITING_WORK_REVIEW, Stage.ACCEPTED):
            self._check_ticket(new)

    def _check_ticket(self, ticket: Task) -> None:
        notes, head = self._notes[ticket.id], ticket.work.head
        # An update that was sent again after a crash may have moved the branch, but not its patch.
        accepted, latest = (
            work_at(head, self._watch),
            self._watch.read(WORKTREES)[str(ticket.number)],
        )
        is_its_change = accepted is not None and accepted.patch == latest.patch
        self._require(is_its_change, "gates", f"{ticket.id} was accepted at an outdated head")
        written = {key: head in notes.get(key, "").split() for key in ("verify", "review")}
        written["plan"] = "plan" in notes and ticket.number in self._planned
        for key, is_written in written.items():
            self._require(is_written, "gates", f"{ticket.id} was accepted without its {key} note")

    def _check_task(self, old: Task, new: Task) -> None:
        if old.stage not in _LEFT or new.stage not in _FORWARD[_FORWARD.index(old.stage) + 1 :]:
            return
        phases = self._gated(old, new)
        for key, phase in self._demands.of(new).notes.items():
            holds = phase not in phases or key in self._notes[new.id]
            self._require(holds, "gates", f"{new.id} moved on without its note {key!r}")

    def _gated(self, old: Task, new: Task) -> tuple[str, ...]:
        """A start needs the notes of the phase that it leaves, and any other finish all notes."""
        triggers = [op for op in self._ops() if isinstance(op, Advance | CompleteTree)]
        if new.stage != Stage.FINISHED:
            return (_LEFT[old.stage],)
        if self._follows_a_cancel(new) and any(op.trigger == "cancel" for op in triggers):
            return ()
        is_started = any(op.trigger == "start" and new.id.startswith(op.task) for op in triggers)
        return (_LEFT[old.stage],) if is_started else tuple(_LEFT.values())

    def _follows_a_cancel(self, parent: Task) -> bool:
        """A parent whose last child is cancelled ends with no gate, and so may its own parent."""
        rows = (
            write.new for write in self._watch.record.writes if write.table is TASKS and write.new
        )
        return any(
            row.parent == parent.id
            and (row.stage == Stage.CANCELLED or self._follows_a_cancel(row))
            for row in rows
            if row.stage in (Stage.CANCELLED, Stage.FINISHED)
        )
