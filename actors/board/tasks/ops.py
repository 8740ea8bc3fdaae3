"""A batch of writes, and its ops on tasks, notes, edges and claims.

Wherever an op names a task that exists, a prefix of its id will do.
"""

from typing import ClassVar, Literal

from msgspec.structs import replace

from actors.base.config import Config
from actors.base.phases import BlockReason, LivePhase, Phase, TriggerName
from actors.board.limits import CLAIM_TTL
from actors.board.messages import Cascade
from actors.board.refusals import Refused
from actors.ports.issues import Priority
from runtime import AnyMessage, Data, Message

EdgeKind = Literal["blocks", "relates_to"]
Order = Literal["priority", "oldest", "newest"]


class Caller(Data, tag="board.caller"):
    principal: str
    profile: Literal["human", "director", "agent"] = "agent"
    seat_token: str = ""  # its hash: the journal must not hold a token
    task: str = ""  # of a session that huntaway started, which may write on that task alone
    verified: bool = True  # False if the principal is only what the caller calls itself


class Op(Message, kw_only=True):
    # The fields that the door makes up, and so makes anew when a call is repeated.
    minted: ClassVar[tuple[str, ...]] = ()

    idempotency_key: str = ""

    def essence(self) -> "Op":
        """What must be the same for a repeated key to replay."""
        return replace(self, **dict.fromkeys(self.minted, ""))


class Write(Message, tag="board.write"):
    """Gives `Written`, or `Refused` if the batch is empty or too large."""

    caller: Caller
    ops: tuple[AnyMessage, ...]
    atomic: bool = False
    config: Config = Config()


class Element(Data, tag="board.element"):
    result: AnyMessage  # the op's own, or `Refused`
    replayed: bool = False


class Written(Message, tag="board.written"):
    """An atomic batch that was undone has only its refusal, of the op at `undone_at`."""

    elements: tuple[Element, ...]
    undone_at: int | None = None

    @property
    def failed(self) -> int:
        return sum(isinstance(element.result, Refused) for element in self.elements)


class CreateTask(Op, tag="board.create-task"):
    """Gives `Saved`."""

    minted = ("id",)

    id: str  # a new UUID
    title: str
    kind: str = ""  # the wire's `type`
    parent: str = ""
    body: str = ""
    priority: Priority = "none"
    complexity: int = 0
    tags: tuple[str, ...] = ()
    traits: tuple[str, ...] = ()


class UpdateTask(Op, tag="board.update-task"):
    """Gives `Saved`. None leaves a field as it is; an empty parent makes the task a root."""

    task: str
    expected_version: int | None = None
    title: str | None = None
    kind: str | None = None
    parent: str | None = None
    body: str | None = None
    priority: Priority | None = None
    complexity: int | None = None
    tags: tuple[str, ...] | None = None
    traits: tuple[str, ...] | None = None


class Repin(Op, tag="board.repin"):
    """Gives `Saved`."""

    task: str
    expected_version: int | None = None


class Saved(Message, tag="board.saved"):
    task: str
    version: int
    role: str
    schema: str = ""  # the version that it pins
    expected_notes: tuple[str, ...] = ()
    cascades: tuple[Cascade, ...] = ()
    unblocked: tuple[str, ...] = ()


class DeleteTask(Op, tag="board.delete-task"):
    """Gives `Deleted`."""

    task: str
    expected_version: int | None = None
    recursive: bool = False


class Deleted(Message, tag="board.deleted"):
    tasks: tuple[str, ...]
    cascades: tuple[Cascade, ...] = ()
    unblocked: tuple[str, ...] = ()


class UpsertNote(Op, tag="board.upsert-note"):
    """Gives `Noted`. The version of a note that does not exist yet is 0."""

    task: str
    key: str
    role: LivePhase | None  # None takes it from the schema, or else from the task's phase
    body: str
    expected_version: int | None = None


class DeleteNote(Op, tag="board.delete-note"):
    """Gives `Noted`, with version 0."""

    task: str
    key: str
    expected_version: int | None = None


class Noted(Message, tag="board.noted"):
    task: str
    key: str
    version: int
    guidance_key: str = ""  # the next required note of the task's phase


class Edge(Data, tag="board.edge"):
    """The source blocks the target until it reaches a phase, or only relates to it."""

    source: str
    target: str
    kind: EdgeKind = "blocks"
    until: Phase | None = None  # terminal, for an edge that blocks


class AddEdge(Op, tag="board.add-edge"):
    """Gives `Edges`, as the three patterns do."""

    source: str
    target: str
    kind: EdgeKind = "blocks"
    until: Phase | None = None


class Linear(Op, tag="board.linear"):
    tasks: tuple[str, ...]
    kind: EdgeKind = "blocks"
    until: Phase | None = None


class FanOut(Op, tag="board.fan-out"):
    source: str
    targets: tuple[str, ...]
    kind: EdgeKind = "blocks"
    until: Phase | None = None


class FanIn(Op, tag="board.fan-in"):
    sources: tuple[str, ...]
    target: str
    kind: EdgeKind = "blocks"
    until: Phase | None = None


class DeleteEdge(Op, tag="board.delete-edge"):
    """Gives `Edges`. With no kind, it deletes both kinds."""

    source: str
    target: str
    kind: EdgeKind | None = None


class Edges(Message, tag="board.edges"):
    edges: tuple[Edge, ...]
    unblocked: tuple[str, ...] = ()


class Node(Data, tag="board.node"):
    """Its ref stands for its id in the edges and notes of its tree, and in later nodes."""

    ref: str
    task: CreateTask


class CreateTree(Op, tag="board.create-tree"):
    """Gives `Planted`. The first node is the root, and the parent of those that name none."""

    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...] = ()
    notes: tuple[UpsertNote, ...] = ()

    def essence(self) -> "Op":
        nodes = tuple(Node(node.ref, replace(node.task, id="")) for node in self.nodes)
        return replace(self, nodes=nodes)


class Planted(Message, tag="board.planted"):
    tasks: dict[str, str]  # ids by ref
    edges: tuple[Edge, ...] = ()


class CompleteTree(Op, tag="board.complete-tree"):
    """Ends a task and all below it, children and blockers first. Gives `Completed`."""

    task: str
    trigger: Literal["complete", "cancel"] = "complete"
    summary: str = ""


class Skipped(Data, tag="board.skipped"):
    task: str
    refused: Refused


class Completed(Message, tag="board.completed"):
    ended: tuple[str, ...]
    skipped: tuple[Skipped, ...] = ()


class Advance(Op, tag="board.advance"):
    """The wire's `transition`. Gives `Transition`."""

    task: str
    trigger: TriggerName
    summary: str = ""
    reason: BlockReason | None = None
    decision: str = ""
    expected_version: int | None = None


class Selection(Data, tag="board.selection"):
    """Which tasks `next` ranks, and how."""

    phase: Phase = "queue"
    order: Order = "priority"
    ancestor: str = ""


class ClaimTask(Op, tag="board.claim-task"):
    """Claims a task, or the first that a selection gives. Gives `Claimed`."""

    task: str = ""
    select: Selection | None = None
    ttl: int = CLAIM_TTL


class ReleaseClaim(Op, tag="board.release-claim"):
    """Gives `Claimed`, with no holder. With no task, it is the one that the caller holds."""

    task: str = ""


class Usage(Data, tag="board.usage"):
    """All that a seat has used so far."""

    tokens: int = 0
    dollars: float = 0.0


class Heartbeat(Op, tag="board.heartbeat"):
    """Renews the caller's claim, and tells its run that its seat is alive. Gives `Claimed`."""

    task: str = ""
    usage: Usage | None = None


class Claimed(Message, tag="board.claimed"):
    task: str = ""  # empty if a selection gave nothing
    holder: str = ""
    expires: int = 0
    released: str = ""  # the task that the holder had before
    reason: str = ""  # why a selection gave nothing although tasks match it
    pause_reason: str = ""  # of the run in which a heartbeat's seat is
    pause_decision: str = ""
