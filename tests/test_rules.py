"""The list of rules, the marks in the code, the protocol tests and the page all agree."""

import ast
import re

import pytest

from actors.base.phases import TRIGGERS
from actors.base.rules import RULES
from actors.board.stages import MOVES
from docs.protocol_page import refreshed
from tests.checkout import ROOT

PAGE = (ROOT / "docs/protocol.md").read_text(encoding="utf-8")
REGENERATE = ".venv/bin/python -m docs.protocol_page docs/protocol.md"


def calls_in(folder):
    for path in sorted((ROOT / folder).rglob("*.py")):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        yield from (node for node in ast.walk(tree) if isinstance(node, ast.Call))


def names_in(node):
    match node:
        case ast.Constant(str(name)):
            return {name}
        case ast.IfExp(_, either, other):
            return names_in(either) | names_in(other)
    pytest.fail(f"Spell out the rule's name, so that it can be found: {ast.unparse(node)}")


def marked_by(call):
    match call:
        case ast.Call(ast.Attribute(attr="rule"), arguments):
            return {name for argument in arguments for name in names_in(argument)}
        case ast.Call(ast.Name("Retry"), arguments, keywords):
            by_keyword = [keyword.value for keyword in keywords if keyword.arg == "rule"]
            return names_in(*arguments[1:], *by_keyword)
    return set()


def test_the_list_has_just_the_rules_that_the_code_marks():
    assert {name for call in calls_in("actors") for name in marked_by(call)} == set(RULES)


def test_a_protocol_test_carries_each_rule():
    markers = (c for c in calls_in("tests/protocol") if ast.unparse(c.func) == "pytest.mark.rule")
    assert {name for marker in markers for name in marked_by(marker)} == set(RULES)


def test_the_page_is_not_stale():
    assert refreshed(PAGE) == PAGE, f"Run: {REGENERATE}"


def test_the_page_names_no_rule_that_is_not_built():
    assert set(re.findall(r"`([a-z]+\.[a-z-]+)`", PAGE)) == set(RULES)


def test_the_diagrams_draw_only_moves_of_the_tables():
    arrows = re.findall(r"(\w+) --> (\w+): (.+)", PAGE)
    drawn = {(a, event, b) for a, b, events in arrows for event in events.split(", ")}
    stages = {(*move, target) for move, target in MOVES.items()}
    phases = {(phase, *move) for phase, row in TRIGGERS.items() for move in row.items()}
    assert {("merging", "done", "landed"), ("review", "rework", "work")} <= drawn <= stages | phases


def test_a_refresh_mends_the_generated_parts_and_keeps_the_prose():
    stale = PAGE.replace("merging --> landed", "merging --> lost").replace("| `item.form`", "| x")
    assert stale != PAGE
    assert refreshed(f"{stale}More prose.\n") == f"{refreshed(PAGE)}More prose.\n"


def test_a_part_with_no_end_is_refused():
    with pytest.raises(ValueError, match="generated: stages"):
        refreshed(PAGE.replace("<!-- end -->", "", 1))
