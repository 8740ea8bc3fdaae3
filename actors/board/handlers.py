"""Every module that registers a request, an op or a step. To import this is to register them."""

# ruff: noqa: F401

from actors.board import envelope
from actors.board.assignments import dispatch, reports, slots, upkeep
from actors.board.runs import decisions, milestones, questions, seats, steering
from actors.board.writes import advance, edges, notes, tasks, trees
