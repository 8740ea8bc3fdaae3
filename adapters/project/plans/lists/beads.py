"""beads' `issues.jsonl`, as `bd export` writes it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import attrs

from adapters.project.plans.lists import specs
from adapters.project.plans.lists.fields import Record, as_id, as_record, text_of, texts_of
from adapters.project.plans.lists.model import ListedTask, TaskList, TaskState
from adapters.project.plans.model import Priority
from adapters.support.reading.place import Place
from adapters.support.reading.values import as_choice, as_list

_PRIORITIES: dict[str, Priority] = {
    "0": "urgent",
    "1": "high",
    "2": "medium",
    "3": "low",
    "4": "low",
}
# As `bd ready` has it: any other status is somebody else's work, or put off.
_STATES: dict[str, TaskState] = {
    "open": "open",
    **dict.fromkeys(("closed", "done", "completed"), "done"),
    "tombstone": "dropped",
}
_NO_WORK = frozenset(
    ("agent", "convoy", "event", "merge-request", "message", "milestone", "rig", "role")
)
_BLOCKING = ("blocks", "waits-for", "conditional-blocks")
_TEXTS = {
    "description": "",
    "design": "Design",
    "acceptance_criteria": "Acceptance criteria",
    "notes": "Notes",
    "spec_id": "Spec",
}


@attrs.frozen
class _Bead:
    task: ListedTask
    kind: str
    spec: str
    blockers: tuple[str, ...]
    parents: tuple[str, ...]
    is_put_off: bool  # and so is all below it
    is_other_work: bool  # it is open and blocks, but no ticket will ever close it


def is_beads(values: Sequence[object]) -> bool:
    records = (each for each in _entries(values) if isinstance(each, dict) and "number" not in each)
    return any(
        isinstance(each.get("id"), str)
        and "title" in each
        and ("issue_type" in each or isinstance(each.get("priority"), int))
        for each in records
    )


def read_beads(values: Sequence[object], path: Path, place: Place) -> TaskList:
    beads: dict[str, _Bead] = {}
    for position, entry in enumerate(_entries(values), 1):
        record = as_record(entry, place.part(f"entry {position}"))
        if record.get("_type", "issue") == "issue" and "_schema" not in record:
            own_id = as_id(record.get("id"), place.part(f"entry {position}").key("id"))
            bead = _bead(own_id, record, place.part(own_id))
            if beads.setdefault(own_id, bead) != bead:
                raise place.error(
                    f"{own_id} is there twice, and the two differ; run `bd export` to write it anew"
                )
    root = path.resolve().parent.parent if path.resolve().parent.name == ".beads" else path.parent
    named = (root / each.spec for each in beads.values() if each.task.is_left and each.spec)
    documents = specs.documents(root, (each for each in named if each.suffix in (".md", ".txt")))
    listed = TaskList(
        "beads export", "beads", tuple(_linked(beads)), documents, has_lasting_ids=True
    )
    left_out = (
        f"the epic {task.id}, whose tasks are all closed"
        for position, task in enumerate(listed.tasks)
        if task.is_group and task.is_left and not listed.blockers(position)
    )
    return attrs.evolve(listed, left_out=tuple(left_out))


def _entries(values: Sequence[object]) -> Iterator[object]:
    return (entry for value in values for entry in as_list(value))


def _links(own_id: str, record: Record, place: Place) -> defaultdict[str, list[str]]:
    """The beads that it depends on, by the kind of link."""
    links: defaultdict[str, list[str]] = defaultdict(list)
    for entry in as_list(record.get("dependencies", [])):
        link = as_record(entry, place)
        # `bd export`, `bd show` and files written by hand each name the other end their own way.
        ends = [
            as_id(link[key], place) for key in ("depends_on_id", "id", "issue_id") if key in link
        ]
        if not (other := next((each for each in ends if each != own_id), None)):
            raise place.error("one has no `depends_on_id` that names another bead")
        links[str(link.get("type", link.get("dependency_type", "blocks")))].append(other)
    return links


def _bead(own_id: str, record: Record, place: Place) -> _Bead:
    links = _links(own_id, record, place.key("dependencies"))
    blockers = tuple(other for kind in _BLOCKING for other in links[kind])
    kind, status = text_of(record, "issue_type", place), text_of(record, "status", place).lower()
    state = _STATES.get(status or "open", "held")
    is_other_work = kind in _NO_WORK and state in ("open", "held")
    if kind in _NO_WORK or any(record.get(key) for key in ("ephemeral", "is_template", "pinned")):
        state = "dropped"
    # Only beads or a person can tell when these may start.
    is_gated = links["conditional-blocks"] or any(b.startswith("external:") for b in blockers)
    is_put_off = bool(is_gated) or kind == "gate" or status == "deferred" or _is_deferred(record)
    comments = (as_record(each, place) for each in as_list(record.get("comments", [])))
    remarks = (text for each in comments for text in texts_of(each, {"text": "Comment"}, place))
    level = as_choice(record.get("priority", 2), _PRIORITIES, place.key("priority"))
    body = "\n\n".join((*texts_of(record, _TEXTS, place), *remarks))
    task = ListedTask(text_of(record, "title", place), own_id, body, state, _PRIORITIES[level])
    spec = text_of(record, "spec_id", place)
    return _Bead(
        task, kind, spec, blockers, tuple(links["parent-child"]), is_put_off, is_other_work
    )


def _is_deferred(record: Record) -> bool:
    with suppress(ValueError, OverflowError):
        until = datetime.fromisoformat(str(record.get("defer_until")))
        return until.astimezone(UTC) > datetime.now(UTC)
    return False


def _linked(beads: Mapping[str, _Bead]) -> Iterator[ListedTask]:
    """A parent waits for its children, and they for whatever blocks it."""
    positions = {own_id: position for position, own_id in enumerate(beads)}
    above = {own_id: _ancestors(own_id, beads) for own_id in beads}
    below: defaultdict[str, list[str]] = defaultdict(list)
    for own_id, ancestors in above.items():
        for ancestor in ancestors:
            below[ancestor].append(own_id)
    for own_id, bead in beads.items():
        parents = [beads[each] for each in above[own_id] if beads[each].task.is_left]
        # People also link a parent and its child with `blocks`, either way round.
        family = {own_id, *above[own_id]}
        inherited = (b for each in parents for b in each.blockers if b not in below[each.task.id])
        after = dict.fromkeys((*bead.blockers, *inherited, *below[own_id]))
        is_held = any(each.is_put_off for each in (bead, *parents)) or any(
            beads[each].is_other_work for each in after if each in beads
        )
        is_group = bool(below[own_id]) and bead.kind in ("epic", "molecule")
        parts = ", ".join(below[own_id])
        notes = (
            *(each.task.body for each in parents[:1]),
            parts and f"Its sub-tasks come first: {parts}. Build only what they have left.",
        )
        yield attrs.evolve(
            bead.task,
            state="held" if is_held and bead.task.is_left else bead.task.state,
            after=tuple(positions[each] for each in after if each in beads and each not in family),
            section=tuple(f"{each.task.id} {each.task.title}" for each in reversed(parents)),
            about="\n\n".join(filter(None, notes)),
            is_group=is_group,
        )


def _ancestors(own_id: str, beads: Mapping[str, _Bead]) -> list[str]:
    """The nearest first."""
    found = [own_id]
    for child in found:
        found += (each for each in beads[child].parents if each in beads and each not in found)
    return found[1:]
