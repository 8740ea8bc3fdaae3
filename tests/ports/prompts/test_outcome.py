"""What a worker may report."""

import pytest

from actors.ports.instructions import Outcome
from adapters.ports.prompts.reports import ReportError, parse_report


def outcome(**fields):
    return parse_report({"kind": "outcome", "status": "done", "result": "7", **fields}, "outcome")


def test_an_outcome_is_tidied():
    report = outcome(status="needs-input", next_step="Pick.", options=["A\nB"], lessons=["x", "x"])
    assert report == Outcome("needs-input", "7", "Pick.", ("A B",), ("x",))


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"result": " "}, "`result` is empty"),
        ({"status": "unreachable"}, "`next_step` is empty"),
        ({"options": ["A", "a"]}, "the same"),
        ({"status": "closed"}, "status"),
        ({"check": "true"}, "unknown field"),
    ],
)
def test_a_faulty_outcome_is_refused_with_the_cause(fields, complaint):
    with pytest.raises(ReportError, match=complaint):
        outcome(**fields)
