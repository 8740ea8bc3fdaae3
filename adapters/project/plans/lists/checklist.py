"""A plain Markdown checklist. Its order is the order of starts, and makes no blockers."""

import re
from pathlib import Path
from urllib.parse import unquote

from adapters.project.plans.lists import specs
from adapters.project.plans.lists.boxes import (
    Box,
    Page,
    heading_as_box,
    passed_over,
    title_and_body,
)
from adapters.project.plans.lists.model import ListedTask, TaskList
from adapters.support.reading.values import describe
from adapters.support.text import counted

NUMBERED = re.compile(r"(?P<id>\d{1,4}(?:\.\d{1,4}[a-z]?)+|\d{1,4}[a-z]?(?=[.)]))[.):]? ++(?=\S)")

_ITEM = re.compile(
    r"^- (?!- \[)(.*+)(?!\n ++- )", re.MULTILINE
)  # one with items below is their heading
_LINK = re.compile(r"\]\(<?([^()<>#\s]+?\.(?:md|txt|rst))[>#)]")


def read_checklist(page: Page, path: Path) -> TaskList:
    boxes = _outermost(page)
    is_numbered = sum(bool(NUMBERED.match(box.line)) for box in boxes) >= len(boxes) / 2
    tasks = [_task(box, is_numbered) for box in boxes]
    linked = (path.parent / unquote(link) for link in _LINK.findall(page.text))
    usual = ("spec.md", "proposal.md", "requirements.md", "design.md")
    return TaskList(
        "Markdown checklist",
        specs.name_of(path),
        tuple(tasks),
        specs.documents(path.parent, (path, *specs.beside(path, *usual), *linked)),
        left_out=(*passed_over(page, zip(boxes, tasks, strict=True)), *_without_a_box(boxes)),
    )


def _outermost(page: Page) -> list[Box]:
    """The boxes of items and of headings, from the top."""
    headings = (box for each in page.sections if (box := heading_as_box(each)) and box.line)
    boxes: list[Box] = []
    for box in sorted((*headings, *page.boxes), key=lambda each: each.span.start):
        if not boxes or box.span.start not in boxes[-1].span:
            boxes.append(box)
    return boxes


def _without_a_box(boxes: list[Box]) -> tuple[str, ...]:
    """Among boxes, such an item may be a task whose box was forgotten."""
    items = [item for box in boxes for item in _ITEM.findall(box.notes)]
    return (
        (f"{counted(len(items), 'item')} with no box, from {describe(items[0])}",) if items else ()
    )


def _task(box: Box, is_numbered: bool) -> ListedTask:
    number = NUMBERED.match(box.line) if is_numbered else None
    title, body = title_and_body(box.line[number.end() if number else 0 :], box.text)
    return ListedTask(title, number["id"] if number else "", body, box.state, section=box.headings)
