"""Kiro's `tasks.md`. Tasks run one by one, or in the waves of its dependency graph."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from actors.base.markdown import split_fences
from adapters.project.plans.lists import specs
from adapters.project.plans.lists.boxes import Box, Page, title_and_body
from adapters.project.plans.lists.checklist import NUMBERED
from adapters.project.plans.lists.model import ListedTask, TaskList
from adapters.project.plans.lists.sequence import Waits, in_steps, one_by_one, with_blockers
from adapters.support.reading.place import Place
from adapters.support.reading.syntax import parse_json_values
from adapters.support.reading.values import as_list, as_table, describe

_REQUIREMENTS = re.compile(r"^ *+- [_*]++Requirements?:", re.MULTILINE)
_PARALLEL = re.compile(r"^\(P\) ++| ++\(P\)$")
_CHECKPOINT = re.compile(r"(?:final )?checkpoint\b", re.IGNORECASE)
_ONLY_TESTS = re.compile(
    r"(?:- )?ensure all tests pass[,.]?(?:\s++(?:- )?ask the user if questions arise\.?)?",
    re.IGNORECASE,
)


def is_kiro(page: Page, path: Path) -> bool:
    is_marked = ".kiro" in path.resolve().parts or _REQUIREMENTS.search(page.text)
    return bool(is_marked) and any(NUMBERED.match(box.line) for box in page.boxes)


def read_kiro(page: Page, path: Path, place: Place) -> TaskList:
    # A box with no number is a task if it stands among those that have one.
    homes = {box.headings for box in page.boxes if NUMBERED.match(box.line)}
    boxes = [each for box in page.boxes if box.headings in homes for each in _numbered(box)]
    tasks = _grouped([_task(box) for box in boxes])
    leaves = [position for position, task in enumerate(tasks) if not task.after]
    if waves := _waves(page, tasks, place):
        waits = _in_waves(waves, leaves)
    else:
        waits = one_by_one(in_steps((each, _step_of(boxes[each], tasks[each])) for each in leaves))
    required = [task.is_ticket and task.state == "open" for task in tasks]
    strays = dict.fromkeys(
        box.headings[-1:] for box in page.boxes if box.headings not in homes and not box.mark
    )
    return TaskList(
        "Kiro spec",
        specs.name_of(path),
        with_blockers(tasks, [waits], required, place),
        specs.documents(
            path.parent, (*specs.beside(path, "requirements.md", "bugfix.md", "design.md"), path)
        ),
        left_out=tuple(f"the boxes with no number under {describe(''.join(h))}" for h in strays),
    )


def _numbered(box: Box) -> Iterator[Box]:
    """The box, and those below it that are tasks and not just its text."""
    parts = [child for child in box.children if NUMBERED.match(child.line)]
    if box.line:
        yield attrs.evolve(box, text=re.split(r"(?m)^ *+- \[.?\]", box.text)[0]) if parts else box
    for part in parts:
        yield from _numbered(part)


def _task(box: Box) -> ListedTask:
    number = NUMBERED.match(box.line)
    line = _PARALLEL.sub("", box.line[number.end() if number else 0 :])
    title, body = title_and_body(line, box.text.strip(), box.notes)
    # Every landing has passed the tests, so such a checkpoint leaves nothing to do.
    is_checkpoint = _CHECKPOINT.match(title) and _ONLY_TESTS.fullmatch(
        body or "ensure all tests pass"
    )
    own_id = number["id"] if number else ""
    if box.mark in ("-", "~"):  # to Kiro these are begun and queued, and may be left so for good
        box = attrs.evolve(box, mark="")
    return ListedTask(
        title, own_id, body, box.state, section=box.headings, is_group=bool(is_checkpoint)
    )


def _grouped(tasks: list[ListedTask]) -> list[ListedTask]:
    """Kiro may or may not indent 2.1 under 2, so the numbers decide."""
    parents: list[int] = []
    for position, task in enumerate(tasks):
        while parents and not task.id.startswith(f"{tasks[parents[-1]].id}."):
            parents.pop()
        if parents:
            parent = tasks[parents[-1]]
            tasks[parents[-1]] = attrs.evolve(
                parent, after=(*parent.after, position), is_group=True
            )
            is_put_off = task.state == "open" and parent.state in ("held", "dropped")
            tasks[position] = attrs.evolve(
                task,
                state=parent.state if is_put_off else task.state,
                section=(*parent.section, parent.title),
                about=parent.body,
            )
        parents.append(position)
    return tasks


def _step_of(box: Box, task: ListedTask) -> tuple[str, ...] | None:
    number = NUMBERED.match(box.line)
    return task.section if number and _PARALLEL.search(box.line[number.end() :]) else None


def _waves(page: Page, tasks: Sequence[ListedTask], file: Place) -> list[list[int]]:
    graphs = (each.code for each in split_fences(page.text) if '"waves"' in (each.code or ""))
    if not (graph := next(graphs, None)):
        return []
    place, waves = file.part("the dependency graph"), []
    for wave in as_list(as_table(parse_json_values(graph, place)[0], place).get("waves", [])):
        named = wave if isinstance(wave, list) else as_table(wave, place).get("tasks", [])
        ids = set(map(str, as_list(named)))
        waves.append([at for at, task in enumerate(tasks) if _is_named(task, ids)])
    # A wave may name a group, and a later one a part of it.
    last = {position: wave for wave, positions in enumerate(waves) for position in positions}
    waves = [[each for each in wave if last[each] == index] for index, wave in enumerate(waves)]
    return [wave for wave in waves if wave]


def _is_named(task: ListedTask, ids: set[str]) -> bool:
    return not task.after and (task.id in ids or task.id.partition(".")[0] in ids)


def _in_waves(waves: list[list[int]], leaves: list[int]) -> Waits:
    """A task that is in no wave waits for all above it."""
    waits = one_by_one(waves)
    return {leaf: waits.get(leaf, leaves[:index]) for index, leaf in enumerate(leaves)}
