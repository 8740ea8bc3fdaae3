"""spec-kit's `tasks.md`. Phases and tasks run in order, but for user stories and `[P]` tasks."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, takewhile
from pathlib import Path

import attrs

from adapters.project.plans.lists import specs
from adapters.project.plans.lists.boxes import Box, Page, Section, plain, title_and_body
from adapters.project.plans.lists.model import ListedTask, TaskList
from adapters.project.plans.lists.sequence import (
    Waits,
    in_steps,
    needed_first,
    one_by_one,
    with_blockers,
)
from adapters.project.plans.model import Priority
from adapters.support.reading.place import Place
from adapters.support.reading.values import describe

_ID = r"T\d{3,4}(?:[a-zA-Z]|\.\d++)?"
_TASK = re.compile(
    rf"(?:~~|✅ *+|\[[ xX]\] )?\[?(?P<id>{_ID})\b\]?(?P<tags>(?:[ :.-]*+\[\w{{1,8}}\])*+)"
    r"[ :.\u2013\u2014-]*?(?: ++|$)(?P<rest>.*)"
)
_DONE = re.compile(r"✅|\[[xX]\]")
_STATUS_DONE = re.compile(r"^\W*+Status\W++(?:done|completed?)\b", re.IGNORECASE | re.MULTILINE)
_RANGE = r" *+(?:-|\u2013|\.\.|to|through) *+"
_IDS = re.compile(rf"\b({_ID})\b(?:{_RANGE}({_ID})\b)?")
_NEEDS = (
    r"\b(?:depends?(?: up)?(?: on)?|dependenc(?:y|ies)(?=:)|requires?|blocked by|after|needs)\b"
)
_NEXT_ID = rf"(?:[ ,&+]|and)*+{_ID}\b(?:{_RANGE}{_ID})?(?: \([^()]*+\))?"
_NEEDED = re.compile(rf"(?<!not )(?<!no ){_NEEDS}:?((?:{_NEXT_ID})++)", re.IGNORECASE)
_RELATION = re.compile(rf"(?P<first>\bblocks?\b|\bbefore\b)|{_NEEDS}", re.IGNORECASE)
_CLAUSE_END = re.compile(
    r"[;.] | - |\b(?:no|not|but|may|can|independent(?:ly)?|parallel)\b", re.IGNORECASE
)
_PHASE = re.compile(r"\bPhase\b", re.IGNORECASE)
_STORY = r"\b(?:User Stor(?:y|ies) |US ?)"
_STORIES = re.compile(rf"{_STORY}(\d{{1,2}})(?:[-\u2013](?:US)?(\d{{1,2}}))?\b", re.IGNORECASE)
_PHASES = re.compile(r"\bPhases? (\d{1,2})(?:[-\u2013](\d{1,2}))?\b", re.IGNORECASE)
_LEVEL = re.compile(r"\bP([0-9])\b")
_PRIORITIES: dict[str, Priority] = {"0": "urgent", "1": "high", "2": "medium"}
_SPECS = ("spec.md", "plan.md", "research.md", "data-model.md", "quickstart.md", "contracts/*")
_ADVICE = (
    "Each task lands by itself, and must pass the project's tests. If you write a test for what a "
    "later task builds, mark it as expected to fail. If you build what such a test is for, take "
    "that mark off."
)


def is_spec_kit(page: Page, path: Path) -> bool:
    with_id = sum(bool(_TASK.match(box.line)) for box in page.boxes) + len(_headed(page))
    return with_id > (0 if path.name.lower() == "tasks.md" else len(page.boxes) / 2)


def read_spec_kit(page: Page, path: Path, place: Place) -> TaskList:
    boxes, strays = _boxes(page)
    if len({box.headings[:1] for box in boxes}) == 1:  # the title, which names no phase
        boxes = [attrs.evolve(box, headings=box.headings[1:]) for box in boxes]
    tasks = [_task(box) for box in boxes]
    lines = _dependency_lines(page)
    stated = _stated(tasks, lines, place)
    waits = stated, _implied(boxes, stated, lines)
    return TaskList(
        "spec-kit list",
        specs.name_of(path),
        with_blockers(tasks, waits, [task.is_left for task in tasks], place),
        specs.documents(path.parent, (*specs.beside(path, *_SPECS), path)),
        advice=_ADVICE,
        left_out=tuple(f"the boxes with no id under {describe(heading)}" for heading in strays),
    )


def _boxes(page: Page) -> tuple[list[Box], list[str]]:
    """The tasks, and the headings of the open boxes that are none, such as a final checklist."""
    headed = _headed(page)
    homes = {box.headings for box in page.boxes if _TASK.match(box.line)}
    if len(headed) > sum(box.headings in homes for box in page.boxes):
        boxes = [_as_box(section, page) for section in headed]
        inside = {section.headings for section in headed}
        homes = {b.headings for b in page.boxes if any(b.headings[: len(h)] == h for h in inside)}
    else:
        boxes = [each for box in page.boxes if box.headings in homes for each in _with_ids(box)]
    strays = (box for box in page.boxes if box.headings not in homes and box.state == "open")
    return boxes, list(dict.fromkeys("".join(box.headings[-1:]) for box in strays))


def _with_ids(box: Box) -> Iterator[Box]:
    """A task's open parts stay in its text. Only a ticked one cannot speak for them."""
    if box.line:
        yield box
    for child in box.children if box.state == "done" else ():
        if _TASK.match(child.line):
            yield from _with_ids(child)


def _headed(page: Page) -> list[Section]:
    return [section for section in page.sections if _TASK.match(section.headings[-1])]


def _as_box(section: Section, page: Page) -> Box:
    """Older lists give each task a heading."""
    *above, own = section.headings
    marks = [box.state == "done" for box in page.boxes if box.headings == section.headings]
    is_done = _DONE.search(own) or _STATUS_DONE.search(section.text) or (marks and all(marks))
    return Box("x" if is_done else "", own.removesuffix("✅").strip(), tuple(above), section.text)


def _task(box: Box) -> ListedTask:
    found = _TASK.match(box.line)
    line = (found["rest"].removesuffix("[P]").strip() or found["id"]) if found else box.line
    title, body = title_and_body(line, box.text, box.notes)
    level = _LEVEL.search(_phase_of(box))
    priority = _PRIORITIES.get(level[1], "low") if level else "none"
    own_id = found["id"] if found else ""
    return ListedTask(title, own_id, body, box.state, priority, section=box.headings)


def _phase_of(box: Box) -> str:
    phases = (each for each in box.headings if _PHASE.search(each) or _STORIES.search(each))
    return next(phases, "")


# What the text says in so many words.


def _dependency_lines(page: Page) -> list[str]:
    """Those of the section on dependencies, which holds no task."""
    sections = (each for each in page.sections if "dependenc" in each.headings[-1].lower())
    texts = (each.text for each in sections if not re.search(rf"\] \W*+{_ID}|# {_ID}", each.text))
    return list(dict.fromkeys(line for text in texts for line in _statements(text)))


def _statements(text: str) -> Iterator[str]:
    """Its bullets, and the rows of a table that has a column for dependencies."""
    column = None
    for line in map(plain, text.split("\n")):
        cells = line.strip("|").split("|") if line.startswith("|") else []
        if line.startswith("- "):
            yield line[2:]
        if column is None or len(cells) <= column:
            column = next((at for at, cell in enumerate(cells) if "depend" in cell.lower()), None)
        else:
            yield f"{cells[0]}: depends on {cells[column]}"


def _stated(tasks: Sequence[ListedTask], lines: list[str], place: Place) -> Waits:
    by_id: defaultdict[str, list[int]] = defaultdict(list)
    for position, task in enumerate(tasks):
        by_id[task.id].append(position)

    def named(text: str) -> Iterator[int]:
        for first, last in _IDS.findall(text):
            if first in by_id and (last or first) in by_id:
                yield from range(by_id[first][0], by_id[last][-1] + 1) if last else by_id[first]

    for own_id, positions in by_id.items():
        if own_id and sum(tasks[each].is_left for each in positions) > 1:
            raise place.error(f"two open tasks have the id {own_id}; give one of them another")
    waits: defaultdict[int, set[int]] = defaultdict(set)
    for position, task in enumerate(tasks):
        for line in f"{task.title}\n{task.body}".split("\n"):
            waits[position].update(named(" ".join(_NEEDED.findall(plain(line)))))
    for line in lines:
        if relation := _RELATION.search(line):
            left = set(named(line[: relation.start()]))
            right = set(named(_CLAUSE_END.split(line[relation.end() :])[0])) - left
            earlier, later = (left, right) if relation["first"] else (right, left)
            for position in later:
                waits[position] |= earlier
    return {position: after for position, after in waits.items() if tasks[position].is_left}


# What its order says.


@attrs.frozen
class _Phase:
    heading: str
    steps: list[list[int]]

    @property
    def stories(self) -> set[int]:
        return _numbers(_STORIES, self.heading)

    def is_named_in(self, text: str) -> bool:
        is_by_phase = _numbers(_PHASES, self.heading) & _numbers(_PHASES, text)
        return bool(is_by_phase or self.stories & _numbers(_STORIES, text))


def _implied(boxes: Sequence[Box], stated: Waits, lines: list[str]) -> Waits:
    order = needed_first(len(boxes), stated)
    waits: dict[int, Collection[int]] = {}
    shared: list[int] = []  # the last step before the present run of stories
    stories: list[_Phase] = []
    for heading, positions in groupby(order, key=lambda each: _phase_of(boxes[order[each]])):
        keys = (
            (each, _step_of(boxes[each]) if order[each] == each else None) for each in positions
        )
        phase = _Phase(heading, in_steps(keys))
        needed = _stories_before(phase, stories, lines) if phase.stories else stories
        first_after = [*shared, *(each for story in needed for each in story.steps[-1])]
        waits |= one_by_one(phase.steps, first_after)
        shared, stories = (shared, [*stories, phase]) if phase.stories else (phase.steps[-1], [])
    return waits


def _step_of(box: Box) -> tuple[str, ...] | None:
    return box.headings if "[P]" in box.line else None


def _stories_before(phase: _Phase, earlier: list[_Phase], lines: list[str]) -> list[_Phase]:
    """Stories are independent, unless a line such as `US3: Depends on US1` says otherwise."""
    said = []
    for line in lines:
        subject = "".join(takewhile(lambda each: each != ":", re.split(_NEEDS, line)[0]))
        if phase.is_named_in(subject):
            for following in re.split(_NEEDS, line, flags=re.IGNORECASE)[1:]:
                said.append(_CLAUSE_END.split(following)[0])
    text = "\n".join(said)
    return [each for each in earlier if each.stories & phase.stories or each.is_named_in(text)]


def _numbers(pattern: re.Pattern[str], text: str) -> set[int]:
    spans = ((int(first), int(last or first)) for first, last in pattern.findall(text))
    return {number for first, last in spans for number in range(first, last + 1)}
