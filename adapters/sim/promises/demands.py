"""What the config demands of each task of the wire, worked out apart from the board's schemas."""

from typing import NamedTuple

from actors.base.board_settings import BoardSettings, NoteSpec, Registered, TaskType
from actors.board.limits import LEASE_TTL, MAX_TTL, MIN_TTL
from actors.board.task import TASKS, Task
from actors.board.tasks.ops import Repin, Write
from adapters.support.observer import Observer


class Demands(NamedTuple):
    notes: dict[str, str]  # the phase of each required one
    leases: dict[str, int]  # how long each exclusive resource is held


_NONE = Demands({}, {})


class TaskDemands:
    """A task keeps those of the config that it was created, retyped or pinned anew under."""

    def __init__(self, watch: Observer) -> None:
        self._watch = watch
        self._demands: dict[str, Demands] = {}
        watch.on_write(TASKS, self._task_changed)

    def of(self, task: Task) -> Demands:
        return self._demands.get(task.id, _NONE)

    def _task_changed(self, old: Task | None, new: Task | None) -> None:
        batch = self._watch.record.envelope.body
        if new is None or not isinstance(batch, Write):
            return
        is_retyped = old is None or (old.kind, old.traits) != (new.kind, new.traits)
        is_repinned = old and old.schema != new.schema and Repin in map(type, batch.ops)
        if is_retyped or is_repinned:
            self._demands[new.id] = _demands(batch.config.board, new)


def _demands(settings: BoardSettings, task: Task) -> Demands:
    kind = settings.schemas.get(task.kind, TaskType())
    traits = [settings.traits[name] for name in (*kind.default_traits, *task.traits)]
    specs: dict[str, NoteSpec] = {}
    for spec in (*kind.notes, *(spec for trait in traits for spec in trait.notes)):
        specs.setdefault(spec.key, spec)
    leases: dict[str, int] = {}
    for resource in (each for trait in traits for each in trait.resources):
        ttl = resource.ttl or settings.resources.get(resource.key, Registered()).ttl or LEASE_TTL
        if resource.mode == "exclusive":
            leases.setdefault(resource.key, min(max(ttl, MIN_TTL), MAX_TTL))
    return Demands({key: spec.role for key, spec in specs.items() if spec.required}, leases)
