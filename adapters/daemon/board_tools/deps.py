"""`deps_read` and `deps_write`."""

from typing import Annotated

from msgspec import Meta, field

from actors.base.phases import Phase
from actors.board.tasks import ops
from actors.board.tasks.reads import edges
from adapters.daemon.board_tools.arguments import Id, ItemId, Operation, Select
from adapters.daemon.board_tools.board_view import BoardView
from adapters.daemon.board_tools.ids import IdMaker

Threshold = Annotated[
    Phase, Meta(description="The role that the blocker must reach or pass. By default, terminal.")
]


class List(Select, frozen=True, kw_only=True):
    """The edges to and from an item."""

    is_compact = True

    item: ItemId

    def read(self, board: BoardView) -> object:
        return edges.listing(board, self.item)


class Graph(List, frozen=True):
    """All items that edges connect with it, and those edges."""

    def read(self, board: BoardView) -> object:
        return edges.graph(board, self.item)


class _Linking(Operation, frozen=True, kw_only=True):
    type: ops.EdgeKind = "blocks"
    unblock_at: Threshold | None = None


class CreateEdge(_Linking, frozen=True, kw_only=True):
    """One edge: `from` blocks `to`."""

    source: Id = field(name="from")
    to: Id

    def edge(self) -> ops.Edge:
        return ops.Edge(self.source, self.to, self.type, self.unblock_at)

    def op(self, mint: IdMaker) -> ops.Op:
        return ops.AddEdge(self.source, self.to, self.type, self.unblock_at)


class Delete(Operation, frozen=True, kw_only=True):
    """Deletes an edge. With no type, both types."""

    source: Id = field(name="from")
    to: Id
    type: ops.EdgeKind | None = None

    def op(self, mint: IdMaker) -> ops.Op:
        return ops.DeleteEdge(self.source, self.to, self.type)


class Linear(_Linking, frozen=True, kw_only=True):
    """A chain: each blocks the next."""

    ids: tuple[Id, ...]

    def op(self, mint: IdMaker) -> ops.Op:
        return ops.Linear(self.ids, self.type, self.unblock_at)


class FanOut(_Linking, frozen=True, kw_only=True):
    """One blocks many."""

    source: Id = field(name="from")
    to_ids: tuple[Id, ...]

    def op(self, mint: IdMaker) -> ops.Op:
        return ops.FanOut(self.source, self.to_ids, self.type, self.unblock_at)


class FanIn(_Linking, frozen=True, kw_only=True):
    """Many block one."""

    from_ids: tuple[Id, ...]
    to: Id

    def op(self, mint: IdMaker) -> ops.Op:
        return ops.FanIn(self.from_ids, self.to, self.type, self.unblock_at)


SELECTS: dict[str, type[Select]] = {"list": List, "graph": Graph}
OPS: dict[str, type[Operation]] = {
    "create": CreateEdge,
    "delete": Delete,
    "linear": Linear,
    "fan_out": FanOut,
    "fan_in": FanIn,
}
