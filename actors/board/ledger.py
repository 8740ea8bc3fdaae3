"""The board's access to its tables during one step."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace

from actors.board.limits import MAX_HISTORY
from actors.board.messages import PICKING
from actors.board.refusals import RefusalError
from actors.board.rows import HISTORIES, Change, Row, TaskHistory
from actors.board.stages import FROM_WORK_REVIEW, HALTED, Stage
from actors.board.task import TASKS, Task
from runtime import Context, Table, View


class Ledger:
    """Writes the board's tables in a way that can be undone, and notes which topics changed."""

    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self.tasks = ctx.read(TASKS)
        self.changed: dict[str, None] = {}
        self.by = ""  # the principal for whom it writes

    @property
    def now(self) -> int:
        return self.ctx.now

    def read(self, table: Table[Row]) -> View[Row]:
        return self.ctx.read(table)

    def store(self, table: Table[Row], key: str, row: Row | None) -> None:
        """Puts a row, or deletes one with None."""
        if row is None:
            self.ctx.write(table).delete(key)
        else:
            self.ctx.write(table).put(key, row)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """A refusal that leaves this block undoes what was written and sent in it."""
        changed = dict(self.changed)
        try:
            with self.ctx.attempt():
                yield
        except RefusalError:
            self.changed = changed
            raise

    def __getitem__(self, task_id: str) -> Task:
        task = self.tasks.get(task_id)
        if task is None:
            raise RefusalError("not_found", f"the board has no task {task_id}")
        return task

    def at(self, task_id: str, revision: int) -> Task:
        task = self[task_id]
        if task.revision != revision:
            raise RefusalError("version_conflict", f"{task_id} has changed since it was read")
        return task

    def change(self, task_id: str, **fields: Any) -> Task:
        return self.put(replace(self.tasks[task_id], **fields))

    def put(self, task: Task, event: str = "", summary: str = "") -> Task:
        """An event goes into the task's history, as does any change of its phase."""
        old = self.tasks.get(task.id)
        if task == old:
            return task
        if old and (old.stage != task.stage or _for_agent(old) != _for_agent(task)):
            task = replace(task, revision=old.revision + 1)
        if old and task.number and task.has_landed and not old.has_landed:
            task = replace(task, landed=self.ctx.next_id())
        if old and not task.number:
            task = replace(task, version=old.version + 1, created=old.created, serial=old.serial)
        elif not task.number:
            task = replace(task, created=self.now, serial=self.ctx.next_id())
        self.store(TASKS, task.id, task)
        if old and old.phase != task.phase:
            change = Change(
                self._stamp(task), event or "moved", self.by, old.phase, task.phase, summary
            )
            self.record(task.id, change)
        elif event:
            self.record_event(task.id, event, summary)
        self.changed[task.id] = None
        if task.number and (old is None or _for_picking(old) != _for_picking(task)):
            self.changed[PICKING] = None
        return task

    def record_event(self, task_id: str, event: str, summary: str = "") -> None:
        at = self._stamp(self.tasks[task_id])
        self.record(task_id, Change(at, event, self.by, summary=summary))

    def record(self, task_id: str, change: Change) -> None:
        """Adds to a task's history."""
        history = self.read(HISTORIES).get(task_id) or TaskHistory()
        changes = (*history.changes, change)
        dropped = history.dropped + max(len(changes) - MAX_HISTORY, 0)
        self.store(HISTORIES, task_id, TaskHistory(changes[-MAX_HISTORY:], dropped))

    def _stamp(self, task: Task) -> int:
        # A ticket's times are in the journal. Here they would keep an exhaustive walk from
        # ever meeting a state twice.
        return 0 if task.number else self.now


def _for_agent(task: Task) -> object:
    # Added work does not answer the question of a halt, so it must not withdraw it.
    owes_a_refine = task.stage not in HALTED and task.owes_a_refine
    # Nobody reads the issue again before the user merges a pull request.
    has_news = task.stage == Stage.IN_PEER_REVIEW and task.has_news
    return task.slug, task.is_aside, task.work, owes_a_refine, has_news


def _for_picking(task: Task) -> object:
    progress = task.stage in FROM_WORK_REVIEW, task.has_landed, task.has_ended, task.closed
    aside = task.parked, task.taken, task.on_hold, task.yields
    room = task.agent, task.has_slot, bool(task.block), task.work.conflicts
    return room, task.slug, task.files, task.blocked_by, task.repair, progress, aside
