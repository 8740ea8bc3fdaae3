"""A task list, whichever format it was read from."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import attrs

from adapters.project.plans.model import Priority

TaskState = Literal["open", "held", "done", "dropped"]


@attrs.frozen
class ListedTask:
    title: str
    id: str = ""  # the list's own, if it has any
    body: str = ""
    state: TaskState = "open"
    priority: Priority = "none"
    after: tuple[int, ...] = ()  # the positions in the list of those that it waits for
    section: tuple[str, ...] = ()  # the headings and parents above it
    about: str = ""  # what those say, for its agent
    # It is no work of its own, and is done once all of `after` are.
    is_group: bool = False

    @property
    def is_left(self) -> bool:
        return self.state in ("open", "held")

    @property
    def is_ticket(self) -> bool:
        return self.is_left and not self.is_group


@attrs.frozen
class TaskList:
    format: str  # as the user reads it
    name: str  # which gives its milestone's slug
    tasks: tuple[ListedTask, ...]  # the done ones too
    specs: tuple[Path, ...] = ()
    tag: str = ""  # which list it is, in a file of several
    titles_by_tag: Mapping[str, frozenset[str]] = attrs.Factory(dict)  # of the whole file
    has_lasting_ids: bool = False  # most tools number their tasks anew when one is added
    advice: str = ""  # for each agent
    left_out: tuple[str, ...] = ()  # what looks like a task, and counts as none

    def blockers(self, position: int) -> tuple[int, ...]:
        """The tickets that a task waits for. To wait for a group is to wait for its parts."""
        seen, due = set[int](), list(self.tasks[position].after)
        while due:
            if (other := due.pop()) not in seen:
                seen.add(other)
                task = self.tasks[other]
                due += task.after if task.is_group and task.is_left else ()
        return tuple(sorted(other for other in seen if self.tasks[other].is_ticket))
