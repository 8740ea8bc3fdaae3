import json

import pytest

from adapters.project.plans.model import Plan, PlannedMilestone, PlannedTicket

M1 = {"number": 2, "title": "M1 — Parser", "description": "Read CSV."}
M2 = {"number": 10, "title": "Later", "description": None}
BODY = "Blocked by #1, #2, #6 and #99.\r\n## Files\r\n- src/a.py"


def issue(number, **fields):
    url = f"https://github.com/our/repo/issues/{number}"
    return {"number": number, "title": f"T{number}", "url": url, **fields}


ISSUES = [
    issue(7, url="https://github.com/our/repo/pull/7"),
    issue(6, pull_request={}),
    issue(5, milestone=None, body=None, labels=[{"name": "on hold"}]),
    issue(4, milestone=M2, blockedBy={"nodes": [issue(3, state="OPEN"), issue(8, state="CLOSED")]}),
    issue(3, milestone=M1, body=BODY, state="open", labels=[{"name": "priority: high"}]),
    issue(2, milestone=M1, state="OPEN"),
    issue(1, milestone={"number": 1, "title": "M0"}, state="CLOSED"),
]
EXPECTED = Plan(
    (
        PlannedMilestone(
            "M1 — Parser",
            (PlannedTicket(2, "T2"), PlannedTicket(3, "T3", BODY, ("src/a.py",), (2,), "high")),
            "Read CSV.",
        ),
        PlannedMilestone("Later", (PlannedTicket(4, "T4", blocked_by=(3,)),)),
        PlannedMilestone("Backlog", (PlannedTicket(5, "T5", on_hold=True),)),
    )
)
LAYOUTS = {
    "list": json.dumps(ISSUES, indent=2),
    "pages": json.dumps(ISSUES[:3]) + json.dumps(ISSUES[3:]) + "[]",
    "overlapping pages": json.dumps(ISSUES[:4]) + json.dumps(ISSUES[3:]),
    "joined files": f"\ufeff{json.dumps(ISSUES[:3])}\r\n\ufeff{json.dumps(ISSUES[3:])}",
    "slurped": json.dumps([ISSUES[:3], ISSUES[3:]]),
    "lines": "\n".join(map(json.dumps, ISSUES)),
    "search": json.dumps({"total_count": 7, "items": ISSUES}),
    "powershell": json.dumps(ISSUES, ensure_ascii=False).encode("utf-16"),
}


@pytest.mark.parametrize("name", ["issues.json", "issues"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_one_plan(read, layout, name):
    assert read(LAYOUTS[layout], name) == EXPECTED


def test_a_link_to_another_repository_blocks_nothing(read):
    foreign = issue(1, state="OPEN", url="https://github.com/other/repo/issues/1")
    plan = read(json.dumps([issue(1), issue(2, blockedBy=[foreign])]), "issues.json")
    assert plan.milestones[0].tickets[1].blocked_by == ()


def test_loose_issues_join_a_backlog_that_exists(read):
    plan = read(json.dumps([issue(1), issue(2, milestone={"title": "backlog"})]), "issues.json")
    assert [(each.title, len(each.tickets)) for each in plan.milestones] == [("backlog", 2)]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ([], "holds no open issue"),
        ([issue(1, state="closed")], "holds no open issue"),
        ([issue(1), 3], "entry 2: expected a table, found 3"),
        ([{"title": "T"}], "entry 1: the field 'number' is missing"),
        ([{"number": 1}], "issue #1: the field 'title' is missing"),
        ([issue(1, state="opne")], "issue #1, state: unknown value 'opne'"),
        ([issue(1, body="\ud83d")], "issue #1, body: the text holds half of a character"),
        ([issue(1), issue(1, title="Other")], "entry 2: the number #1 is repeated"),
        ([issue(1, blockedBy=[issue(9, state="OPEN")])], "#9 is open but is not in the file"),
        ([issue(1, body="Depends on #2"), issue(2, blockedBy=[1])], "#1 -> #2 -> #1"),
        ([issue(1, milestone="Sprint 1"), issue(2, milestone="Sprint 2")], "slug 'sprint'"),
        ({"message": "Not Found"}, "an error from GitHub, not issues: 'Not Found'"),
    ],
)
def test_bad_issues_are_named(refusal, value, message):
    assert message in refusal(json.dumps(value), "issues.json")


def test_bad_json_is_placed(refusal):
    message = refusal('[]\n[{"number": }]', "issues.json")
    assert message == "issues.json, line 2, column 13: not valid JSON: Expecting value"


@pytest.mark.parametrize("depth", [40, 100_000])
def test_nesting_is_bounded(refusal, depth):
    assert "limit of 32 levels" in refusal("[" * depth + "]" * depth, "issues.json")
