"""Kiro's `tasks.md`. Tasks run one by one, or in the waves of its dependency graph."""

import re
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path

import attrs

from actors.base.markdown import split_fences
from adapters.project.plans.lists import specs
from adapters.project.plans.lists.boxes import Box, Page, passed_over, title_and_body
from adapters.project.plans.lists.checklist import NUMBERED
from adapters.project.plans.lists.model import ListedTask, TaskList
from adapters.project.plans.lists.sequence import (
    Waits,
    in_steps,
    needed_first,
    one_by_one,
    with_blockers,
)
from adapters.support.reading.place import Place
from adapters.support.reading.syntax import parse_json_values
from adapters.support.reading.values import as_list, as_table

_REQUIREMENTS = re.compile(r"^ *+- [_*]++Requirements?:", re.MULTILINE)
_PARALLEL = re.compile(r"^\(P\) ++| ++\(P\)$")
_DEPENDS = re.compile(
    r"^[ _*-]*+Depend(?:s|encies)(?: on)?[_*]*+:[_*]*+((?:[\d., &]|tasks?|and)+)",
    re.IGNORECASE | re.MULTILINE,
)
_CHECKPOINT = re.compile(
    r"(?:final )?checkpoint(?: \d++)? *+(?:$|[:\u2013\u2014-] *+(?P<aim>.*))", re.IGNORECASE
)
_ONLY_TESTS = re.compile(
    r"(?:- )?ensure all tests pass[,.]?(?:\s++(?:- )?ask the user if questions arise\.?)?",
    re.IGNORECASE,
)


def is_kiro(page: Page, path: Path) -> bool:
    if path.resolve().match(".kiro/specs/*/tasks.md"):
        return bool(page.boxes)
    is_marked = ".kiro" in path.resolve().parts or _REQUIREMENTS.search(page.text)
    return bool(is_marked) and any(NUMBERED.match(box.line) for box in page.boxes)


def read_kiro(page: Page, path: Path, place: Place) -> TaskList:
    # A box with no number is a task if it stands among those that have one.
    homes = {box.headings for box in page.boxes if NUMBERED.match(box.line)}
    outer = (box for box in page.boxes if box.headings in homes or not homes)
    boxes = [each for box in outer for each in _with_parts(box)]
    tasks, optional = _grouped(boxes)
    stated = _stated(tasks)
    leaves = [at for at in needed_first(len(tasks), stated) if not tasks[at].after]
    steps = in_steps((at, _batches(boxes[at], tasks[at])) for at in leaves)
    waves = _waves(page, tasks, place)
    waits = _in_waves(waves, leaves) if waves else one_by_one(steps)
    awaited = [task.is_ticket and at not in optional for at, task in enumerate(tasks)]
    documents = specs.beside(path, "requirements.md", "bugfix.md", "design.md")
    return TaskList(
        "Kiro spec",
        specs.name_of(path),
        with_blockers(tasks, [stated, waits], awaited, place),
        specs.documents(path.parent, (*documents, path)),
        left_out=passed_over(page, zip(boxes, tasks, strict=True)),
    )


def _with_parts(box: Box) -> Iterator[Box]:
    """The boxes below it are tasks if any has a number, and else just its text."""
    if not any(NUMBERED.match(child.line) for child in box.children):
        yield box
        return
    yield attrs.evolve(box, text=re.split(r"(?m)^ *+- \[.?\]", box.text)[0])
    for child in box.children:
        yield from _with_parts(child)


def _after_number(box: Box) -> str:
    number = NUMBERED.match(box.line)
    return box.line[number.end() :] if number else box.line


def _task(box: Box) -> ListedTask:
    line = _PARALLEL.sub("", _after_number(box))
    title, body = title_and_body(line, box.text.strip(), box.notes)
    own_id = number["id"] if (number := NUMBERED.match(box.line)) else ""
    if box.mark in ("-", "~"):  # to Kiro these are begun and queued, and may be left so for good
        box = attrs.evolve(box, mark="")
    is_group = _only_asks_for_tests(title, body)
    return ListedTask(title, own_id, body, box.state, section=box.headings, is_group=is_group)


def _only_asks_for_tests(title: str, body: str) -> bool:
    """Every landing has passed the tests, so such a checkpoint leaves nothing to do."""
    if not (checkpoint := _CHECKPOINT.fullmatch(title)):
        return False
    asked = body or checkpoint["aim"]
    return not asked or bool(_ONLY_TESTS.fullmatch(asked))


def _grouped(boxes: Sequence[Box]) -> tuple[list[ListedTask], set[int]]:
    """The tasks, and which are optional. Kiro may or may not indent 2.1 under 2."""
    tasks = list(map(_task, boxes))
    optional = {at for at, box in enumerate(boxes) if box.is_optional}
    above: list[int] = []
    for position, (box, task) in enumerate(zip(boxes, tasks, strict=True)):
        above = [
            at for at in above if _is_part(task, tasks[at].id) or box.span[0] in boxes[at].span
        ]
        if above:
            parent = tasks[above[-1]]
            tasks[above[-1]] = attrs.evolve(parent, after=(*parent.after, position), is_group=True)
            is_put_off = task.state == "open" and parent.state in ("held", "dropped")
            tasks[position] = attrs.evolve(
                task,
                state=parent.state if is_put_off else task.state,
                section=(*parent.section, parent.title),
                about=parent.body,
            )
            if above[-1] in optional:
                optional.add(position)
        above.append(position)
    return tasks, optional


def _is_part(task: ListedTask, group: str) -> bool:
    return task.id.startswith(f"{group}.")


def _batches(box: Box, task: ListedTask) -> set[Hashable]:
    return {task.section} if _PARALLEL.search(_after_number(box)) else set()


def _stated(tasks: Sequence[ListedTask]) -> Waits:
    """By a line such as `_Depends: 1.2, 3_`, under a task or its group."""
    waits = {}
    for position, task in enumerate(tasks):
        said = " ".join(_DEPENDS.findall(f"{task.about}\n{task.body}"))
        if said and task.is_left and not task.after:
            ids = {
                each for each in re.findall(r"\d++(?:\.\d++)*", said) if not _is_part(task, each)
            }
            waits[position] = [at for at, other in enumerate(tasks) if _is_named(other, ids)]
    return waits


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
    return not task.after and (task.id in ids or any(_is_part(task, each) for each in ids))


def _in_waves(waves: list[list[int]], leaves: list[int]) -> Waits:
    """A task that is in no wave waits for all above it."""
    waits = one_by_one(waves)
    return {leaf: waits.get(leaf, leaves[:index]) for index, leaf in enumerate(leaves)}
