"""Finds the boxes of a Markdown file, with the text under each and the headings above it."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from textwrap import dedent, shorten

import attrs
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from adapters.project.plans.hidden_text import without_comments
from adapters.project.plans.lists.model import ListedTask, TaskState
from adapters.project.plans.lists.spelling import BOX, TICKS, tidied
from adapters.support.reading.place import Place
from adapters.support.reading.values import describe
from adapters.support.text import counted

LONGEST_TITLE = 200  # of a longer line, the whole goes into the body

_DEEPEST = 100  # the parser drops all that follows a deeper block

_BOX = re.compile(rf"{BOX}(?P<optional>\\?\*(?= ))?:? *+(?P<rest>.*)", re.DOTALL)
_BOX_LINE = re.compile(r"^ *+[-*+] \[[ xX]\] ", re.MULTILINE)
_OPEN_BOX = re.compile(
    r"(?<!`)(?<!`- )\[ \](?! *+$)|^ *+- \[[~/>?!-]\] "
)  # anywhere but in backticks
_LAST_COMMENT = re.compile(r"^ *+<!--(?:(?!-->|<!--).)*\Z", re.MULTILINE | re.DOTALL)
_CONFLICT = re.compile(r"^<{7} .*+\n(?=(?s:.*?)^>{7} )", re.MULTILINE)
_STRUCK = re.compile(r"~~[^~]++~~(?! *+\w)")  # words after it may take its place
_STRONG = re.compile(r"(?<![\w/*])\*\*(?=[^\s/*])([^*]+?)\*\*(?![/*])")


@attrs.frozen
class Box:
    mark: str  # empty for an open one
    line: str
    headings: tuple[str, ...]  # and the items with no box that it is nested in
    span: range  # its lines, with all that is under it
    text: str = ""  # all that is indented under it
    children: tuple["Box", ...] = ()
    notes: str = ""  # the items with no box that follow it
    is_optional: bool = False

    @property
    def state(self) -> TaskState:
        """Tools disagree on marks such as `[-]`: begun, given up or put off. So those are held."""
        if self.mark and self.mark in TICKS:
            return "done"
        if _STRUCK.match(self.line):
            return "dropped"
        return "held" if self.mark or self.is_optional or self.line.startswith("~~") else "open"

    def with_all_below(self) -> Iterator["Box"]:
        yield self
        for child in self.children:
            yield from child.with_all_below()


@attrs.frozen
class Section:
    headings: tuple[str, ...]  # its own comes last
    span: range  # its lines, from its heading on
    text: str  # with that of its subsections


@attrs.frozen
class Page:
    text: str
    boxes: tuple[Box, ...]  # the outermost
    sections: tuple[Section, ...]


def read_page(written: str, place: Place) -> Page:
    if _CONFLICT.search(written):
        raise place.error("it holds both sides of a merge conflict; resolve that first")
    comment = _LAST_COMMENT.search(written)
    if comment and _BOX_LINE.search(comment[0]) and comment[0] not in without_comments(written):
        raise place.error("a comment never ends, so it hides the boxes below it; close it with -->")
    text = tidied(written)
    # Nobody means an indented box as code, or one in <details> as HTML.
    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST})
    parser.disable(["code", "html_block", "reference", "inline"])
    blocks, lines = SyntaxTreeNode(parser.parse(text)).children, text.split("\n")
    _check_last_fence(blocks, lines, place)
    boxes: list[Box] = []
    above: dict[int, str] = {}  # by level
    starts: list[tuple[int, tuple[str, ...], range]] = []
    for block in blocks:
        if block.type == "heading":
            level = int(block.tag[1])
            above = {each: title for each, title in above.items() if each < level}
            above[level] = plain(block.children[0].content)
            starts.append((level, tuple(above.values()), _span(block)))
        boxes += _boxes_in(block, lines, tuple(above.values()), place)
    return Page(text, tuple(boxes), tuple(_sections(starts, lines)))


def plain(line: str) -> str:
    return " ".join(_STRONG.sub(r"\1", line).split())


def title_and_body(line: str, *texts: str) -> tuple[str, str]:
    whole = ""
    if len(line) > LONGEST_TITLE:
        words = shorten(line, LONGEST_TITLE, placeholder=" …")
        whole, line = line, words if words != "…" else f"{line[:LONGEST_TITLE]}…"
    return line, "\n\n".join(filter(None, (whole, *texts)))


def heading_as_box(section: Section) -> Box | None:
    """For a heading such as `### [ ] Add a flag`."""
    *above, own = section.headings
    found = _BOX.fullmatch(own)
    return found and Box(
        found["mark"] or "", found["rest"], tuple(above), section.span, section.text
    )


def passed_over(page: Page, read: Iterable[tuple[Box, ListedTask]]) -> tuple[str, ...]:
    """Names each open box that is no task, nor in a ticket's text, so that none is lost unseen."""
    used: set[int] = set()
    for box, task in read:
        used.update(box.span[:1] if task.state == "done" or task.after else box.span)
    starts = [section.span.start for section in page.sections]
    by_section: defaultdict[int, list[str]] = defaultdict(list)
    for number, line in enumerate(page.text.split("\n")):
        if number not in used and _OPEN_BOX.search(line):
            by_section[bisect(starts, number)].append(line.strip())
    places = ["", *(f" under {describe(section.headings[-1])}" for section in page.sections)]
    return tuple(
        f"{counted(len(lines), 'line')} with an open box{places[at]}, from {describe(lines[0])}"
        for at, lines in by_section.items()
    )


def _check_last_fence(blocks: Sequence[SyntaxTreeNode], lines: list[str], place: Place) -> None:
    if blocks and (last := blocks[-1]).type == "fence" and _BOX_LINE.search(last.content):
        inside = "\n".join(lines[_span(last).start + 1 :])
        if not inside.rstrip().endswith(last.markup):
            raise place.error(
                f"a block that opens with {last.markup} never ends, so the boxes below it may be "
                "tasks or code; close that block"
            )


def _sections(
    starts: list[tuple[int, tuple[str, ...], range]], lines: list[str]
) -> Iterator[Section]:
    for index, (level, headings, span) in enumerate(starts):
        later = (starts[each] for each in range(index + 1, len(starts)))
        end = next((other.start for depth, _, other in later if depth <= level), len(lines))
        text = "\n".join(lines[span.stop : end]).strip()
        yield Section(headings, range(span.start, end), text.removesuffix("\n---").rstrip())


def _boxes_in(
    block: SyntaxTreeNode, lines: list[str], headings: tuple[str, ...], place: Place | None
) -> Iterator[Box]:
    """With no `place`, this is inside a task, whose text keeps whatever is not understood."""
    for index, node in enumerate(block.children):
        opening = _opening(node)
        found = _BOX.fullmatch(opening)
        if found and found["rest"]:
            later = (block.children[each] for each in range(index + 1, len(block.children)))
            notes = takewhile(lambda item: not _BOX.match(_opening(item)), later)
            line, taken = _first_sentence(found["rest"])
            yield Box(
                found["mark"] or "",
                plain(line),
                headings,
                _span(node),
                _text(lines, _span(node.children[0]).start + taken, _span(node).stop),
                tuple(_boxes_in(node, lines, headings, None)),
                "\n".join(_text(lines, _span(each).start, _span(each).stop) for each in notes),
                bool(found["optional"]),
            )
        else:
            if place and node.type == "inline" and (stray := _BOX_LINE.search(node.content)):
                line = describe(node.content[stray.start() :].partition("\n")[0].strip())
                raise place.error(f"{line} may be a task or mere text; indent it less")
            label = "" if found else plain(opening.partition("\n")[0])
            yield from _boxes_in(node, lines, (*headings, label) if label else headings, place)


def _opening(node: SyntaxTreeNode) -> str:
    """The first paragraph of a list's item. A line of dashes below it makes that a heading."""
    first = node.children[0] if node.type == "list_item" and node.children else None
    return first.children[0].content if first and first.type in ("paragraph", "heading") else ""


def _first_sentence(paragraph: str) -> tuple[str, int]:
    """Its first line and those that it is wrapped onto, and how many they are."""
    first, *others = (line.strip() for line in paragraph.split("\n"))
    taken = [first]
    for line in others:
        if taken[-1] and not (line[:1].islower() and taken[-1][-1] not in ".:!?*"):
            break
        taken.append(line)
    return " ".join(taken), len(taken)


def _span(node: SyntaxTreeNode) -> range:
    return range(*node.map or (0, 0))


def _text(lines: list[str], start: int, stop: int) -> str:
    return dedent("\n".join(line.rstrip() for line in lines[start:stop])).strip("\n")
