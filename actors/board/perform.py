"""Which function carries out each op of a batch."""

from collections.abc import Callable
from typing import Any

from actors.board import ops
from actors.board.call import Call
from actors.board.refusals import invalid
from actors.board.runs import decisions, seats, steering
from actors.board.runs import ops as run_ops
from actors.board.writes import advance, edges, notes, tasks, trees
from runtime import Message

_HANDLERS: dict[type[ops.Op], Callable[[Any, Call], Message]] = {
    ops.CreateTask: tasks.create,
    ops.UpdateTask: tasks.update,
    ops.Repin: tasks.repin,
    ops.CreateTree: trees.create_tree,
    ops.CompleteTree: trees.complete_tree,
    ops.DeleteTask: trees.delete,
    ops.UpsertNote: notes.upsert,
    ops.DeleteNote: notes.delete,
    ops.AddEdge: edges.create,
    ops.Linear: edges.linear,
    ops.FanOut: edges.fan_out,
    ops.FanIn: edges.fan_in,
    ops.DeleteEdge: edges.delete,
    ops.Advance: advance.transition,
    ops.ClaimTask: advance.claim,
    ops.ReleaseClaim: advance.release,
    ops.Heartbeat: advance.heartbeat,
    run_ops.OpenRun: steering.open_run,
    run_ops.UpdateRun: steering.update_run,
    run_ops.CloseRun: steering.close_run,
    run_ops.PauseRun: steering.pause_run,
    run_ops.ResumeRun: steering.resume_run,
    run_ops.Assign: seats.assign,
    run_ops.EndSeat: seats.end,
    run_ops.RaiseDecision: decisions.raise_decision,
    run_ops.Acknowledge: decisions.acknowledge,
    run_ops.Withdraw: decisions.withdraw,
    run_ops.AnswerDecision: decisions.answer,
}


def perform(op: ops.Op, call: Call) -> Message:
    """Gives the op's result, or raises `RefusalError`."""
    if type(op) not in _HANDLERS:
        raise invalid("op", f"the board has no op {type(op).__name__}")
    return _HANDLERS[type(op)](op, call)
