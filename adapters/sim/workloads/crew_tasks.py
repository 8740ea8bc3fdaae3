"""The crew's schemas, and its moves on tasks, notes, edges and claims."""

from typing import get_args

from msgspec.structs import replace

from actors.base.board_settings import (
    BoardSettings,
    Independence,
    NoteSpec,
    Registered,
    Resource,
    SeatSpec,
    TaskType,
    Trait,
)
from actors.base.phases import TriggerName
from actors.board.rows import notes_of
from actors.board.schemas import schema_of
from actors.board.tasks import ops
from adapters.sim.workloads.crew_view import RESOURCES, Batch, Batches, CrewView
from runtime import HOUR, MINUTE

SEATS = ("builder", "checker")

_FEATURE = TaskType(
    notes=(
        NoteSpec("spec", "queue", True),
        NoteSpec("build", "work", True, seat="builder"),
        NoteSpec("aside", "work"),
        NoteSpec("verdict", "review", True, seat="checker", independent_of=("builder",)),
    ),
    seats=(SeatSpec("builder", "work", enters=True), SeatSpec("checker", "review", enters=True)),
)
_CHORE = TaskType(notes=(NoteSpec("log", "work", True),))
_TRIGGERS: tuple[TriggerName, ...] = ("start", "start", "complete", *get_args(TriggerName))
_SIGN_OFF = NoteSpec("sign-off", "work", True)


def board_settings(independence: Independence, lease: int) -> BoardSettings:
    database, staging = RESOURCES
    schemas = {
        "feature": _FEATURE,
        "chore": _CHORE,
        "migration": replace(_CHORE, default_traits=("stores",)),
        "epic": TaskType("manual"),
        "shelf": TaskType("none"),
    }
    traits = {
        "stores": Trait(resources=(Resource(database),)),
        "deploys": Trait(resources=(Resource(staging, ttl=2 * HOUR), Resource(database))),
        "audited": Trait(
            (NoteSpec("audit", "review", True),), (), (Resource(staging, "advisory"),)
        ),
    }
    return BoardSettings(independence, schemas, traits, {database: Registered(ttl=lease)})


def tightened(settings: BoardSettings) -> BoardSettings:
    """Chores need one more note. Those that exist keep the schema that they have pinned."""
    chore = replace(_CHORE, notes=(*_CHORE.notes, _SIGN_OFF))
    return replace(settings, schemas=settings.schemas | {"chore": chore})


def _kind(view: CrewView) -> str:
    return view.luck.mostly(view.luck.pick(("feature", "chore", "migration")), "", "epic", "shelf")


def _traits(view: CrewView) -> tuple[str, ...]:
    return tuple(trait for trait in sorted(view.settings.traits) if view.luck.chance(0.25))


def _new(view: CrewView) -> ops.CreateTask:
    return ops.CreateTask(view.new_id(), "A job", _kind(view), traits=_traits(view))


def _create(view: CrewView) -> Batch:
    parent = view.task().id if view.tasks and view.luck.chance(0.3) else ""
    return view.agent(), [replace(_new(view), parent=parent)]


def _plant(view: CrewView) -> Batch:
    nodes = tuple(ops.Node(ref, _new(view)) for ref in "rab")
    edges = (ops.Edge("a", "b"),) if view.luck.chance(0.5) else ()
    return view.agent(), [ops.CreateTree(nodes, edges, (ops.UpsertNote("r", "spec", None, "So."),))]


def _work(view: CrewView) -> Batch:
    """As it should be done: the notes of the phase, and then on."""
    task = view.task()
    if task.block:
        return view.in_charge_of(task), [ops.Advance(task.id, "resume")]
    written = notes_of(view.ctx, task.id)
    specs = schema_of(view.ctx, task).notes
    due = [spec for spec in specs if spec.role == task.phase and spec.key not in written]
    notes = [ops.UpsertNote(task.id, spec.key, None, "It is so.") for spec in due]
    seat = next((spec.seat for spec in due if spec.seat), "")
    return view.in_charge_of(task, seat), [*notes, ops.Advance(task.id, "start")]


def _trigger(view: CrewView) -> Batch:
    task = view.task()
    trigger = view.luck.pick(_TRIGGERS)
    version = view.luck.mostly(None, task.version, task.version - 1)
    return view.in_charge_of(task), [ops.Advance(task.id, trigger, expected_version=version)]


def _note(view: CrewView) -> Batch:
    task, luck = view.task(), view.luck
    spec = luck.pick((*schema_of(view.ctx, task).notes, _SIGN_OFF))
    bodies = ("It is so.", " ", "independence: temporal-only")
    writes = [ops.UpsertNote(task.id, spec.key, None, body) for body in bodies]
    op = luck.pick((*writes, ops.DeleteNote(task.id, spec.key)))
    return view.in_charge_of(task, spec.seat), [op]


def _link(view: CrewView) -> Batch:
    one, other, third = (view.task().id for _ in range(3))
    add = ops.AddEdge(one, other, until=view.luck.pick((None, "work", "review")))
    others = ops.Linear((one, other, third)), ops.AddEdge(one, other, "relates_to")
    return view.agent(), [view.luck.pick((add, add, ops.DeleteEdge(one, other), *others))]


def _claim(view: CrewView) -> Batch:
    task, ttl = view.task().id, view.luck.pick((MINUTE, HOUR))
    claims = ops.ClaimTask(task, ttl=ttl), ops.ClaimTask(select=ops.Selection(), ttl=ttl)
    return view.agent(), [view.luck.pick((*claims, *claims, ops.ReleaseClaim(), ops.Heartbeat()))]


def _reshape(view: CrewView) -> Batch:
    task, luck = view.task(), view.luck
    changes = (
        ops.Repin(task.id),
        ops.UpdateTask(task.id, kind=_kind(view)),
        ops.UpdateTask(task.id, traits=_traits(view)),
        ops.UpdateTask(task.id, parent=luck.pick(("", view.task().id))),
        ops.CompleteTree(task.parent or task.id, luck.mostly("complete", "cancel")),
        ops.DeleteTask(task.id, recursive=luck.chance(0.5)),
    )
    return view.in_charge_of(task), [luck.pick(changes)]


BATCHES: Batches = {
    "create": (5, _create),
    "plant": (2, _plant),
    "work": (14, _work),
    "trigger": (8, _trigger),
    "note": (4, _note),
    "link": (3, _link),
    "claim": (3, _claim),
    "reshape": (4, _reshape),
}
