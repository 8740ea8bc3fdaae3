"""`items_read` and `items_write`."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType, to_builtins

from actors.base.phases import Phase
from actors.board import limits
from actors.board.task import TASKS
from actors.board.tasks import ops
from actors.board.tasks.guards import require_no_director
from actors.board.tasks.lookup import resolve
from actors.board.tasks.reads import items, lists
from actors.board.tasks.reads.runs import decisions_of_task
from actors.ports.issues import Priority
from adapters.daemon.board_tools.arguments import (
    PAGE,
    Arguments,
    Cursor,
    Id,
    ItemId,
    Limit,
    NewId,
    OfItem,
    Operation,
    Paged,
    Select,
    Version,
)
from adapters.daemon.board_tools.board_view import BoardView
from adapters.daemon.board_tools.deps import CreateEdge
from adapters.daemon.board_tools.ids import IdMaker
from adapters.daemon.board_tools.notes import Upsert
from adapters.daemon.board_tools.run_views import decision_view

Ancestor = Annotated[str, Meta(description="Only the items below this one.")]
Kind = Annotated[str, Meta(description="A type of the config brings its schema; others have none.")]
Complexity = Annotated[int, Meta(ge=0, le=limits.MAX_COMPLEXITY, description="0 is unrated.")]


class Get(OfItem, frozen=True):
    """One item, with blockedReason and decisionId if it is blocked."""

    def read(self, board: BoardView) -> object:
        return items.get(board, self.item_id)


class Context(OfItem, frozen=True):
    """Read it before you advance: role, canAdvance, missing notes, guidance, leases, decisions."""

    def read(self, board: BoardView) -> object:
        task = resolve(board.read(TASKS), self.item_id)
        require_no_director(board, board.caller, "read a task's context", task)
        context = items.context(board, self.item_id)
        item, decisions = context.item, decisions_of_task(board, context.item.id)
        return {
            "role": item.role,
            "blockedReason": item.blocked_reason,
            "decisionId": item.decision_id or None,
            **to_builtins(context),
            "decisions": [decision_view(board, each) for each in decisions],
        }


class Schema(OfItem, frozen=True):
    """The notes, seats and resources that the item pins, or schemaFree."""

    def read(self, board: BoardView) -> object:
        return items.schema(board, self.item_id)


class History(OfItem, frozen=True, kw_only=True):
    """The item's transitions, the latest first."""

    limit: Limit = PAGE
    cursor: Cursor = ""

    def read(self, board: BoardView) -> object:
        return items.history(board, self.item_id, self.limit, self.cursor)


class Related(Select, frozen=True, kw_only=True):
    """Its ancestors, its children, and the items at the ends of its edges."""

    is_compact = True

    item_id: ItemId

    def read(self, board: BoardView) -> object:
        return items.related(board, self.item_id)


class Search(Paged, frozen=True, kw_only=True):
    """Finds items and notes by their words."""

    query: Annotated[str, Meta(min_length=1, max_length=limits.MAX_TITLE)]
    kinds: Annotated[tuple[Literal["item", "note"], ...], Meta(min_length=1)] = ("item", "note")

    def read(self, board: BoardView) -> object:
        return lists.search(board, self.query, self.kinds, self.limit, self.cursor)


class Selection(Arguments, frozen=True, kw_only=True):
    role: Phase = "queue"
    order_by: ops.Order = "priority"
    ancestor_id: Ancestor = ""

    def selection(self) -> ops.Selection:
        return ops.Selection(self.role, self.order_by, self.ancestor_id)


class Next(Select, frozen=True, kw_only=True):
    """The best ready items. An empty answer with a reason means wait; with none, nothing fits."""

    is_compact = True

    role: Phase = "queue"
    order_by: ops.Order = "priority"
    ancestor_id: Ancestor = ""
    limit: Limit = 1

    def read(self, board: BoardView) -> object:
        selection = ops.Selection(self.role, self.order_by, self.ancestor_id)
        return lists.next_up(board, selection, self.limit)


class Blocked(Paged, frozen=True, kw_only=True):
    """Items that are blocked or wait for a blocker, and whether each is resumable."""

    ancestor_id: Ancestor = ""

    def read(self, board: BoardView) -> object:
        return lists.blocked(board, self.ancestor_id, self.limit, self.cursor)


class List(Paged, frozen=True, kw_only=True):
    """Items that match every filter given."""

    role: Phase | Literal["none"] | None = None
    type: str = ""
    parent_id: str = ""
    ancestor_id: Ancestor = ""
    tag: str = ""
    priority: Priority | None = None

    def read(self, board: BoardView) -> object:
        wanted = lists.Filter(
            self.role or "", self.type, self.parent_id, self.ancestor_id, self.tag, self.priority
        )
        return lists.listing(board, wanted, self.limit, self.cursor)


class Overview(Paged, frozen=True, kw_only=True):
    """The top items, each with the counts of its children by role."""

    ancestor_id: Ancestor = ""

    def read(self, board: BoardView) -> object:
        return lists.overview(board, self.ancestor_id, self.limit, self.cursor)


class Leases(Select, frozen=True):
    """Each resource that is held, with its holder and expiry."""

    is_compact = True

    def read(self, board: BoardView) -> object:
        return lists.leases(board)


class Create(Operation, frozen=True, kw_only=True):
    """A new item, in queue."""

    title: str
    description: str = ""
    type: Kind = ""
    parent_id: str = ""
    priority: Priority = "none"
    complexity: Complexity = 0
    tags: tuple[str, ...] = ()
    traits: tuple[str, ...] = ()
    id: NewId | None = None

    def op(self, mint: IdMaker) -> ops.CreateTask:
        return ops.CreateTask(
            mint.id(self.id),
            self.title,
            self.type,
            self.parent_id,
            self.description,
            self.priority,
            self.complexity,
            self.tags,
            self.traits,
        )


class Update(Operation, frozen=True, kw_only=True):
    """Changes the fields given. An empty parentId makes it a top item."""

    id: ItemId
    expected_version: Version | None = None
    title: str | None = None
    description: str | None = None
    type: Kind | None = None
    parent_id: str | UnsetType | None = UNSET
    priority: Priority | None = None
    complexity: Complexity | None = None
    tags: tuple[str, ...] | None = None
    traits: tuple[str, ...] | None = None

    def op(self, mint: IdMaker) -> ops.Op:
        return ops.UpdateTask(
            self.id,
            self.expected_version,
            self.title,
            self.type,
            None if self.parent_id is UNSET else self.parent_id or "",
            self.description,
            self.priority,
            self.complexity,
            self.tags,
            self.traits,
        )


class Delete(Operation, frozen=True, kw_only=True):
    """Deletes an item with its notes and edges. One with children needs recursive."""

    id: ItemId
    expected_version: Version | None = None
    recursive: bool = False

    def op(self, mint: IdMaker) -> ops.Op:
        return ops.DeleteTask(self.id, self.expected_version, self.recursive)


class Repin(Operation, frozen=True, kw_only=True):
    """Gives an item the schema that the config now has for its type."""

    id: ItemId
    expected_version: Version | None = None

    def op(self, mint: IdMaker) -> ops.Op:
        return ops.Repin(self.id, self.expected_version)


class Node(Create, frozen=True, kw_only=True):
    ref: Annotated[Id, Meta(description="Stands for its id in later items, in deps and in notes.")]


class CreateTree(Operation, frozen=True, kw_only=True):
    """Items, edges and notes, all or none. The first item is the parent of those that name none."""

    items: Annotated[tuple[Node, ...], Meta(min_length=1)]
    deps: tuple[CreateEdge, ...] = ()
    notes: tuple[Upsert, ...] = ()

    def op(self, mint: IdMaker) -> ops.Op:
        return ops.CreateTree(
            tuple(ops.Node(node.ref, node.op(mint)) for node in self.items),
            tuple(edge.edge() for edge in self.deps),
            tuple(note.op(mint) for note in self.notes),
        )


class CompleteTree(Operation, frozen=True, kw_only=True):
    """Ends an item and all below it, and lists those that a gate held back."""

    id: ItemId
    trigger: Literal["complete", "cancel"] = "complete"
    summary: str = ""

    def op(self, mint: IdMaker) -> ops.Op:
        return ops.CompleteTree(self.id, self.trigger, self.summary)


SELECTS: dict[str, type[Select]] = {
    "get": Get,
    "context": Context,
    "schema": Schema,
    "history": History,
    "related": Related,
    "search": Search,
    "next": Next,
    "blocked": Blocked,
    "list": List,
    "overview": Overview,
    "leases": Leases,
}
OPS: dict[str, type[Operation]] = {
    "create": Create,
    "update": Update,
    "delete": Delete,
    "repin": Repin,
    "create_tree": CreateTree,
    "complete_tree": CompleteTree,
}
