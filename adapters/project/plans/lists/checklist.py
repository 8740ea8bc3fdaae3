"""A plain Markdown checklist. Its order is the order of starts, and makes no blockers."""

import re
from pathlib import Path
from urllib.parse import unquote

from adapters.project.plans.lists import specs
from adapters.project.plans.lists.boxes import Box, Page, heading_as_box, title_and_body
from adapters.project.plans.lists.model import ListedTask, TaskList
from adapters.support.reading.values import describe

NUMBERED = re.compile(r"(?P<id>\d{1,4}(?:\.\d{1,4}[a-z]?)++|\d{1,4}[a-z]?(?=[.)]))[.):]? ++(?=\S)")

_LINK = re.compile(r"\]\(<?([^()<>#\s]+?\.(?:md|txt|rst))[>#)]")


def read_checklist(page: Page, path: Path) -> TaskList:
    headings = {each.headings: box for each in page.sections if (box := heading_as_box(each))}
    below = (box for box in page.boxes if not _is_under(box, headings))
    boxes = [box for box in (*headings.values(), *below) if box.line]
    is_numbered = all(NUMBERED.match(box.line) for box in boxes if box.state != "dropped")
    linked = (path.parent / unquote(link) for link in _LINK.findall(page.text))
    usual = ("spec.md", "proposal.md", "requirements.md", "design.md")
    return TaskList(
        "Markdown checklist",
        specs.name_of(path),
        tuple(_task(box, is_numbered) for box in boxes),
        specs.documents(path.parent, (path, *specs.beside(path, *usual), *linked)),
        left_out=tuple(
            f"the open boxes under {describe(box.line)}, which is ticked"
            for box in boxes
            if box.state == "done" and any(each.state == "open" for each in box.with_all_below())
        ),
    )


def _is_under(box: Box, headings: dict[tuple[str, ...], Box]) -> bool:
    return any(box.headings[:depth] in headings for depth in range(len(box.headings) + 1))


def _task(box: Box, is_numbered: bool) -> ListedTask:
    number = NUMBERED.match(box.line) if is_numbered else None
    title, body = title_and_body(box.line[number.end() if number else 0 :], box.text)
    return ListedTask(title, number["id"] if number else "", body, box.state, section=box.headings)
