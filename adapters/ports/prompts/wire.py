"""Reports as a model writes them. Each type states its bounds and explains itself to the model."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, UnsetType

from actors.ports.issues import Priority
from adapters.support.reading.values import MAX_INTEGER

MAX_CHOICES = 8

Line = Annotated[str, Meta(min_length=1, max_length=200)]
Paragraph = Annotated[str, Meta(min_length=1, max_length=4000)]
Remark = Annotated[str, Meta(max_length=4000)]
Page = Annotated[str, Meta(max_length=30_000)]
Number = Annotated[int, Meta(ge=1, le=MAX_INTEGER)]
Numbers = Annotated[tuple[Number, ...], Meta(max_length=100)]
Paragraphs = Annotated[tuple[Paragraph, ...], Meta(max_length=50)]
Paths = Annotated[tuple[Annotated[str, Meta(max_length=1000)], ...], Meta(max_length=1000)]

_PATHS = Meta(description="Paths, folders or globs to change, from the repository's root")


class Part(msgspec.Struct, forbid_unknown_fields=True):
    pass


class Choice(Part):
    label: Line
    effect: Annotated[Remark, Meta(description="What happens if the user picks it")] = ""


class Question(Part):
    kind: Literal["plan", "design", "security", "scope"]
    question: Annotated[Paragraph, Meta(description="Clear to someone who has seen nothing else")]
    choices: Annotated[tuple[Choice, ...], Meta(max_length=MAX_CHOICES)] = ()
    recommended: Annotated[Remark, Meta(description="The label of one choice")] = ""


Questions = Annotated[
    tuple[Question, ...], Meta(max_length=10, description="asked, plan: what the user must decide")
]


class Dismissal(Part):
    finding: Annotated[Number, Meta(description="Its number in the message")]
    reason: Paragraph


class Upheld(Part):
    finding: Annotated[Number, Meta(description="Its number among the disputed findings")]
    reason: Annotated[Paragraph, Meta(description="Why the author's reason does not hold")]


Decisions = Annotated[Page, Meta(description="implemented, dismissals: what you chose, and why")]
FollowUps = Annotated[Paragraphs, Meta(description="implemented, dismissals: for other tickets")]
Replaces = Annotated[
    bool, Meta(description="implemented, dismissals: `decisions` is the whole text")
]
Untested = Annotated[Paragraphs, Meta(description="implemented, dismissals: what no test covers")]
Title = Annotated[
    str, Meta(max_length=200, description="implemented, dismissals: the commit's subject")
]
Description = Annotated[Page, Meta(description="implemented, dismissals: the pull request's body")]


class Draft(Part):
    title: Line
    body: Page = ""
    files: Annotated[Paths, _PATHS] = ()
    after: Annotated[Numbers, Meta(description="Drafts that must land first, counted from 1")] = ()
    blocked_by: Annotated[Numbers, Meta(description="Existing issues that must land first")] = ()
    priority: Priority = "none"


class Proposal(Part):
    action: Literal["post", "merge", "drop"]
    title: Line
    body: Annotated[Page, Meta(description="The issue, the comment, or why it is dropped")] = ""
    files: Annotated[Paths, _PATHS] = ()
    priority: Priority = "none"
    kind: Literal["fix", "feature", "design", "scope", "security"] = "fix"
    into: Annotated[int, Meta(ge=0, le=MAX_INTEGER, description="The issue of a merge")] = 0


class Ruling(Part):
    question: Annotated[Number, Meta(description="Its number in the message")]
    reason: Annotated[Paragraph, Meta(description="What settles it; with no choices, the answer")]
    choice: Annotated[int, Meta(ge=0, le=MAX_CHOICES, description="Its number, if any")] = 0


class Asked(Part):
    questions: Questions


class Plan(Part):
    text: Annotated[Page, Meta(description="plan: the whole plan; its first line sums it up")]
    files: Annotated[Paths, Meta(description="plan: every path to change, from the root")]
    optional: Annotated[Paths, Meta(description="plan: files that it could do without")] = ()
    questions: Questions = ()


class Implemented(Part):
    decisions: Decisions = ""
    follow_ups: FollowUps = ()
    untested: Untested | UnsetType = UNSET
    replaces: Replaces = False
    title: Title = ""
    description: Description = ""


class Findings(Part):
    findings: Annotated[Paragraphs, Meta(description="findings: one entry each; [] for none")]
    upheld: Annotated[
        tuple[Upheld, ...], Meta(max_length=50, description="findings: disputed ones that stand")
    ] = ()


class Dismissals(Part):
    dismissals: Annotated[
        tuple[Dismissal, ...], Meta(max_length=50, description="dismissals: the false findings")
    ]
    decisions: Decisions = ""
    follow_ups: FollowUps = ()
    untested: Untested | UnsetType = UNSET
    replaces: Replaces = False
    title: Title = ""
    description: Description = ""


class Resolution(Part):
    resolved: Annotated[bool, Meta(description="resolution: whether the rebase is complete")]
    note: Annotated[Remark, Meta(description="resolution: what you did, or what stopped you")] = ""


class Drafts(Part):
    drafts: Annotated[tuple[Draft, ...], Meta(max_length=100, description="drafts: new issues")]
    planning_ends: Annotated[bool, Meta(description="drafts: true only if the user said so")] = (
        False
    )


class Proposals(Part):
    proposals: Annotated[
        tuple[Proposal, ...], Meta(max_length=200, description="proposals: one for each finding")
    ]


class Rulings(Part):
    rulings: Annotated[
        tuple[Ruling, ...], Meta(max_length=50, description="rulings: the questions you settle")
    ]


class Outcome(Part):
    status: Annotated[Literal["done", "needs-input", "unreachable"], Meta(description="outcome")]
    result: Annotated[Page, Meta(description="outcome: the result, or where the work stands")]
    next_step: Annotated[Remark, Meta(description="outcome: unless done, what is needed")] = ""
    options: Annotated[
        tuple[Line, ...], Meta(max_length=MAX_CHOICES, description="outcome: answers to pick from")
    ] = ()
    lessons: Annotated[Paragraphs, Meta(description="outcome: what later work should know")] = ()


class Handover(Part):
    prompt: Annotated[Page, Meta(description="handover: all that your successor needs to know")]


class Reply(Part):
    to: Annotated[Number, Meta(description="reply: the number that the message gave")]
    answer: Annotated[Page, Meta(description="reply: your answer to the user's question")]


class Ready(Part):
    pass


KINDS: dict[str, type[Part]] = {
    shape.__name__.lower(): shape
    for shape in (
        *(Plan, Implemented, Findings, Dismissals, Resolution),
        *(Drafts, Proposals, Rulings, Outcome, Handover, Ready, Reply, Asked),
    )
}


def flat_schema() -> dict[str, Any]:
    """The fields of all kinds in one object: a tool's input may not be a union."""
    _, definitions = msgspec.json.schema_components(KINDS.values(), ref_template="{name}")

    def inline(node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            return inline({k: v for k, v in definitions[node["$ref"]].items() if k != "title"})
        return {key: inline(value) for key, value in node.items()}

    about = "As the message asks, or `asked`. Give only the fields of that kind"
    properties = {"kind": {"type": "string", "enum": list(KINDS), "description": about}}
    for shape in KINDS.values():
        properties |= inline(definitions[shape.__name__]["properties"])
    return {"type": "object", "properties": properties, "required": ["kind"]}
