"""The way into a phase, which is the same for a trigger and for a cascade."""

from msgspec.structs import replace

from actors.board import claims, gates, leases
from actors.board.graph import unmet
from actors.board.ledger import Ledger
from actors.board.phases import STAGE_OF, Phase
from actors.board.refusals import RefusalError, Violation
from actors.board.rows import Reader, notes_of
from actors.board.runs import ticket_gates
from actors.board.schemas import schema_of
from actors.board.stages import Stage
from actors.board.task import Task


def gate_of(board: Reader, task: Task, phases: tuple[Phase, ...]) -> gates.Gate:
    if task.number:
        return ticket_gates.next_gate(board, task)
    return gates.check(schema_of(board, task), notes_of(board, task.id), phases)


def pass_gates(
    ledger: Ledger, task: Task, target: Phase, gated: tuple[Phase, ...]
) -> tuple[Violation, ...]:
    """Checks its blockers, then the notes of the `gated` phases. Gives what it only warns of."""
    if target != "queue" and (blockers := unmet(ledger.tasks, task)):
        ledger.ctx.rule("board.dependencies")
        reason = f"{task.id} waits for {', '.join(blockers)}"
        raise RefusalError("dependency_unmet", reason, blockers=blockers)
    gate = gate_of(ledger, task, gated)
    gates.require_open(ledger.ctx, task.id, gate)
    return gate.warnings


def enter(ledger: Ledger, task: Task, phase: Phase, event: str, summary: str = "") -> None:
    if phase == "work":
        leases.take(ledger, task)
    else:
        leases.give_back(ledger, task)
    if phase == "terminal":
        claims.drop(ledger, task.id)
    stage = Stage.CANCELLED if event == "cancel" else STAGE_OF[phase]
    ledger.put(replace(task, stage=stage, block=None), event, summary)
