"""`notes_read` and `notes_write`."""

from actors.base.phases import LivePhase
from actors.board.tasks import ops
from actors.board.tasks.reads import notes
from adapters.daemon.board_tools.arguments import ItemId, OfItem, Operation, Select, Version
from adapters.daemon.board_tools.board_view import BoardView
from adapters.daemon.board_tools.ids import IdMaker


class Get(OfItem, frozen=True, kw_only=True):
    """One note, with its body."""

    key: str

    def read(self, board: BoardView) -> object:
        return notes.get(board, self.item_id, self.key)


class List(OfItem, frozen=True, kw_only=True):
    """The item's notes, or those of one role."""

    role: LivePhase | None = None

    def read(self, board: BoardView) -> object:
        return notes.listing(board, self.item_id, self.role)


class Upsert(Operation, frozen=True, kw_only=True):
    """Writes or replaces a note. With no role, it has the schema's, or else the item's."""

    item_id: ItemId
    key: str
    body: str
    role: LivePhase | None = None
    expected_version: Version | None = None

    def op(self, mint: IdMaker) -> ops.UpsertNote:
        return ops.UpsertNote(self.item_id, self.key, self.role, self.body, self.expected_version)


class Delete(Operation, frozen=True, kw_only=True):
    """Deletes a note."""

    item_id: ItemId
    key: str
    expected_version: Version | None = None

    def op(self, mint: IdMaker) -> ops.Op:
        return ops.DeleteNote(self.item_id, self.key, self.expected_version)


SELECTS: dict[str, type[Select]] = {"get": Get, "list": List}
OPS: dict[str, type[Operation]] = {"upsert": Upsert, "delete": Delete}
