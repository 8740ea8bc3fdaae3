"""The nine tools, and the forms that a call of one may take."""

from collections.abc import Mapping
from typing import Generic

import attrs

from adapters.daemon.board_tools import advance, deps, items, notes, runs
from adapters.daemon.board_tools.arguments import A, Operation, Select, parse, unknown_parameter
from adapters.daemon.board_tools.envelope import Json, at_field


@attrs.frozen
class Tool(Generic[A]):
    purpose: str
    verb: str  # the field that says which of `kinds` is meant
    kinds: Mapping[str, type[A]]

    def parse(self, given: object) -> A:
        """The arguments stand beside the verb, or under `args`."""
        if not isinstance(given, dict):
            raise at_field("invalid_request", "", f"it must be an object with {self.verb}")
        rest = dict(given)
        name = rest.pop(self.verb, None)
        if not isinstance(name, str) or name not in self.kinds:
            fault = f"it must be one of {', '.join(self.kinds)}"
            raise at_field("invalid_request", f"/{self.verb}", fault)
        if not isinstance(args := rest.pop("args", {}), dict):
            raise at_field("invalid_request", "/args", "it must be an object")
        if twice := sorted(rest.keys() & args.keys()):
            raise at_field("invalid_request", f"/{twice[0]}", "it is given in args as well")
        return parse(rest | args, self.kinds[name])


@attrs.frozen
class Batch:
    elements: list[object]
    atomic: bool
    seat_token: str = attrs.field(repr=False)

    @classmethod
    def of(cls, given: Json) -> "Batch":
        """A single op needs no list round it."""
        rest = dict(given)
        atomic, token = rest.pop("atomic", False), rest.pop("seatToken", None)
        if not isinstance(atomic, bool):
            raise at_field("invalid_request", "/atomic", "it must be true or false")
        if token is not None and not (isinstance(token, str) and token):
            raise at_field("invalid_request", "/seatToken", "it must be a token, or left out")
        elements = [rest] if "op" in rest and "ops" not in rest else rest.pop("ops", None)
        if not isinstance(elements, list) or not elements:
            raise at_field("invalid_request", "/ops", "it must be a list of one op or more")
        if rest and elements[0] is not rest:
            raise unknown_parameter(f"/{next(iter(rest))}", ("ops", "atomic", "seatToken"))
        return cls(elements, atomic, token or "")


READS: dict[str, Tool[Select]] = {
    "items_read": Tool("Reads the board's work items.", "select", items.SELECTS),
    "notes_read": Tool("Reads an item's notes.", "select", notes.SELECTS),
    "deps_read": Tool("Reads the edges between items.", "select", deps.SELECTS),
    "runs_read": Tool("Reads runs, their seats, and decisions.", "select", runs.SELECTS),
}
WRITES: dict[str, Tool[Operation]] = {
    "items_write": Tool("Creates and changes work items. `advance` moves them.", "op", items.OPS),
    "advance": Tool(
        "Moves an item between roles, or claims it. start goes queue > work > review (if its"
        " schema has review notes) > terminal, and needs the required notes of the role that it"
        " leaves. complete goes to terminal, and needs those of every role. block and hold set it"
        " aside until resume. rework goes from review to work, reopen from terminal to queue.",
        "op",
        advance.OPS,
    ),
    "notes_write": Tool("Writes notes. Required ones gate `advance`.", "op", notes.OPS),
    "deps_write": Tool("Links items. A pattern writes all its edges or none.", "op", deps.OPS),
    "runs_write": Tool(
        "Runs a set of items with a coordinator, seats and a budget, and raises and answers"
        " decisions. A token is shown once: keep it, and send it as seatToken. It works only for"
        " the principal that it was made for, and yours is {principal}.",
        "op",
        runs.OPS,
    ),
}

# All that a session of huntaway's has of the board, and only for its own task.
OF_A_SESSION = ("items_read", "notes_read", "notes_write")
# The operator's session has these selects, and nothing that writes.
OF_THE_OPERATOR = {
    "items_read": ("get", "blocked", "search"),
    "runs_read": ("get", "list", "frontier", "decisions", "decision"),
}
