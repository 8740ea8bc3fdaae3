"""Task Master's `tasks.json`, with or without tags. A task's sub-tasks are part of its ticket."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from textwrap import indent

import attrs

from adapters.project.plans.labels import priority_of
from adapters.project.plans.lists import specs
from adapters.project.plans.lists.fields import Record, as_id, as_record, text_of, texts_of
from adapters.project.plans.lists.model import ListedTask, TaskList, TaskState
from adapters.support.reading.place import InputError, Place
from adapters.support.reading.syntax import parse_json_values
from adapters.support.reading.text import read_text
from adapters.support.reading.values import as_list, describe

_MAIN_TAG = "master"  # a file with no tags becomes this one, when Task Master next writes it
# As `task-master next` has it: any other status waits for somebody.
_STATES: dict[str, TaskState] = {
    **dict.fromkeys(("pending", "todo", "in-progress", "in_progress"), "open"),
    **dict.fromkeys(("done", "completed", "complete"), "done"),
    **dict.fromkeys(("cancelled", "canceled"), "dropped"),
}
_TEXTS = {
    "description": "",
    "details": "Details",
    "acceptanceCriteria": "Acceptance criteria",
    "testStrategy": "Test strategy",
}


def is_task_master(values: Sequence[object]) -> bool:
    tasks = [task for tasks in _tags(values).values() for task in tasks]
    return any(isinstance(task, dict) and {"id", "title"} <= task.keys() for task in tasks)


def read_task_master(values: Sequence[object], path: Path, place: Place, tag: str) -> TaskList:
    """With no `tag`, it is the one that Task Master itself is on. A deleted tag has no tasks."""
    tags, folder = _tags(values), path.resolve().parent.parent
    tag = tag or _choose(tags, _current_tag(folder / "state.json"), place)
    records, tasks = [], []
    for number, entry in enumerate(tags.get(tag, ()), 1):
        here = place.part(f"task entry {number}")
        records.append(record := as_record(entry, here))
        own_id = as_id(record.get("id"), here)
        tasks.append(_task(own_id, record, place.part(f"task {own_id}")))
    positions: dict[str, int] = {}
    for position, task in enumerate(tasks):
        first = tasks[positions.setdefault(task.id, position)]
        if first is not task and (first.is_left or task.is_left):
            raise place.error(f"two tasks have the id {task.id}; give one of them another")
    linked = (
        attrs.evolve(task, after=tuple(_blockers(task, record, positions, place)))
        for task, record in zip(tasks, records, strict=True)
    )
    written = (*folder.glob("docs/*.md"), *folder.glob("docs/*.txt"))
    documents = written if folder.name == ".taskmaster" else folder.glob("scripts/[pP][rR][dD].txt")
    other_tags = (f"the tag {describe(each)}" for each in _with_work(tags) if each != tag)
    open_parts = (
        f"the open sub-tasks of task {task.id}, which is done"
        for task, record in zip(tasks, records, strict=True)
        if task.state == "done" and any(_state(each) == "open" for each in _parts(record, place))
    )
    return TaskList(
        "Task Master list",
        "tasks" if tag == _MAIN_TAG else tag,
        tuple(linked),
        specs.documents(folder, sorted(documents)),
        tag,
        {name: _titles(entries, place) for name, entries in tags.items()},
        left_out=(*other_tags, *open_parts),
    )


def _tags(values: Sequence[object]) -> dict[str, list[object]]:
    match values:
        case [dict(document)]:
            tags = {
                name: each.get("tasks") for name, each in document.items() if type(each) is dict
            }
            tags.setdefault(_MAIN_TAG, document.get("tasks"))
            return {name: tasks for name, tasks in tags.items() if isinstance(tasks, list)}
    return {}


def _titles(entries: list[object], place: Place) -> frozenset[str]:
    """A fault in a tag that does not run is none of the run's."""
    titles = set()
    for entry in entries:
        with suppress(InputError):
            titles.add(text_of(as_record(entry, place), "title", place))
    return frozenset(titles)


def _with_work(tags: Mapping[str, list[object]]) -> list[str]:
    return [
        name
        for name, tasks in tags.items()
        if any(isinstance(each, dict) and _state(each) in ("open", "held") for each in tasks)
    ]


def _current_tag(state: Path) -> str:
    with suppress(InputError):
        match parse_json_values(read_text(state, Place(str(state))), Place(str(state))):
            case [{"currentTag": str(tag)}]:
                return tag
    return ""


def _choose(tags: Mapping[str, list[object]], current: str, place: Place) -> str:
    """Tags are often copies of each other, so only one runs."""
    if current in tags:
        return current
    if len(candidates := _with_work(tags)) > 1:
        raise place.error(
            f"the tags {', '.join(map(describe, candidates))} all have open tasks, and no "
            "state.json says which is current; choose one with `task-master use-tag NAME`"
        )
    return next(iter(candidates or tags))


def _state(record: Record) -> TaskState:
    return _STATES.get(str(record.get("status") or "pending").strip().lower(), "held")


def _parts(record: Record, place: Place) -> list[Record]:
    return [as_record(each, place.key("subtasks")) for each in as_list(record.get("subtasks", []))]


def _task(own_id: str, record: Record, place: Place) -> ListedTask:
    parts = [_part(own_id, each, place.key("subtasks")) for each in _parts(record, place)]
    texts = (*texts_of(record, _TEXTS, place), *(["Sub-tasks:", *parts] if parts else ()))
    priority = priority_of([str(record.get("priority", "medium"))])
    title = text_of(record, "title", place)
    return ListedTask(title, own_id, "\n\n".join(texts), _state(record), priority)


def _part(parent: str, record: Record, place: Place) -> str:
    def in_full(other: object) -> str:
        return str(other) if "." in str(other) else f"{parent}.{other}"

    state = _state(record)
    name = f"{in_full(record.get('id', ''))} {text_of(record, 'title', place)}"
    if state != "open":
        return f"- [x] {name}" if state == "done" else f"- {name} ({record['status']}: leave it)"
    if after := ", ".join(map(in_full, as_list(record.get("dependencies", [])))):
        name += f" (after {after})"
    return "\n".join((f"- [ ] {name}", *(indent(t, "  ") for t in texts_of(record, _TEXTS, place))))


def _blockers(
    task: ListedTask, record: Record, positions: Mapping[str, int], file: Place
) -> Iterator[int]:
    """To wait for a sub-task of another task is to wait for that task."""
    if not task.is_left:
        return
    place = file.part(f"task {task.id}")
    named = [
        as_id(each, place.key("dependencies")) for each in as_list(record.get("dependencies", []))
    ]
    for part in _parts(record, place):
        if _state(part) == "open":
            named += (str(d) for d in as_list(part.get("dependencies", [])) if "." in str(d))
    for other in named:
        whole = other if other in positions else other.partition(".")[0]
        if whole not in positions:
            raise place.error(
                f"it depends on {describe(other)}, which does not exist; "
                "`task-master fix-dependencies` removes such links"
            )
        if whole != task.id:
            yield positions[whole]
