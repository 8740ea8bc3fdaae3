"""The board as one caller sees it at one moment."""

from typing import Any

import attrs

from actors.board.rows import Row
from actors.board.task import BY_PREFIX, SHORT_ID, TASKS
from actors.board.tasks.ops import Caller
from adapters.daemon.board_tools.envelope import Json
from runtime import Table, View
from runtime.state import State

_NAMING_A_TASK = ("id", "itemId", "parentId", "rootId", "holderItemId", "from", "to")


@attrs.frozen
class BoardView:
    state: State
    now: int
    caller: Caller

    def read(self, table: Table[Row]) -> View[Row]:
        return self.state.rows(table)

    def name_of(self, task_id: str) -> Json:
        task = self.read(TASKS).get(task_id)  # a later op of the same batch may have deleted it
        return {"itemId": task_id, "title": task.title if task else None}

    def compact(self, data: object, key: str = "") -> Any:
        """With each task's id cut short, unless another begins the same."""
        match data:
            case dict():
                return {name: self.compact(value, name) for name, value in data.items()}
            case list() | tuple():
                return [self.compact(value) for value in data]
            case str() if key in _NAMING_A_TASK:
                is_alone = self.read(TASKS).count(BY_PREFIX, data[:SHORT_ID]) == 1
                return data[:SHORT_ID] if is_alone else data
        return data
