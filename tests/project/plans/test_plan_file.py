import pytest

from actors.base.config import Config, Limits, Overlap
from adapters.project.plans.model import MAX_TICKETS, Plan, PlannedMilestone, PlannedTicket
from adapters.project.plans.read import read_plan
from adapters.project.plans.simulation import Durations, SimulationSettings, UserHours
from adapters.support.reading.place import InputError

PLAN = """\
[limits]
agents = 2

[overlap]
shareable = ["docs"]

[simulation]
durations.execute = "1h30m"
user = { from_hour = 22, to_hour = 6 }

[[milestone]]
title = "M1 — Parser"
description = "Read CSV."
draft = true

[[milestone.ticket]]
number = 1
title = " Read “quoted” fields "
body = '''
One.
Two.'''
files = ["src/reader.py"]

[[milestone.ticket]]
number = 2
title = "Report lines"
blocked_by = [1]
priority = "high"
on_hold = true
"""
EXPECTED = Plan(
    (
        PlannedMilestone(
            "M1 — Parser",
            (
                PlannedTicket(1, " Read “quoted” fields ", "One.\nTwo.", ("src/reader.py",)),
                PlannedTicket(2, "Report lines", blocked_by=(1,), priority="high", on_hold=True),
            ),
            description="Read CSV.",
            draft=True,
        ),
    ),
    Config(limits=Limits(agents=2), overlap=Overlap(("docs",))),
    SimulationSettings(durations=Durations(execute=5_400_000), user=UserHours(22, 6)),
)


def milestone(title, *tickets, draft=False):
    return f'[[milestone]]\ntitle = "{title}"\ndraft = {str(draft).lower()}\n' + "".join(tickets)


def ticket(number, *blockers):
    return f'[[milestone.ticket]]\nnumber = {number}\ntitle = "T"\nblocked_by = {list(blockers)}\n'


@pytest.mark.parametrize("name", ["plan.toml", "PLAN.TOML", "plan", "plan.txt"])
def test_reads_every_key(read, name):
    assert read(PLAN, name) == EXPECTED


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_the_way_of_saving_changes_nothing(read, encoding, mark, newline):
    assert read((mark + PLAN.replace("\n", newline)).encode(encoding)) == EXPECTED


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("number = 2", 'number = "#2"'),
        ("[1]", '["#1", 1]'),
        ("[1]", "1"),
        ('"high"', '"High"'),
        ("on_hold = true", 'on_hold = "Yes"'),
        ("agents = 2", 'agents = "2"'),
        ('["src/reader.py"]', '"./src/reader.py"'),
        ('["src/reader.py"]', r"""['.\src\reader.py', "src//x/../reader.py "]"""),
        ('["docs"]', '"./docs/"'),
        ("[[milestone]]", "[milestone]"),
    ],
)
def test_the_way_of_typing_changes_nothing(read, clean, typed):
    assert read(PLAN.replace(clean, typed)) == EXPECTED


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        ("agents = 2", "agents = ", "not valid TOML: Invalid value (at line 2, column 10)"),
        ("[limits]", "```toml\n[limits]", "remove the ``` lines"),
        ("agents = 2", "agents =\xa02", "no-break spaces"),
        ("[limits]", "[limit]", "plan.toml: unknown key 'limit'; did you mean 'limits'?"),
        ("blocked_by", "blockedBy", "#2: unknown key 'blockedBy'; did you mean 'blocked_by'?"),
        ("draft", "xyz", "milestone 1: unknown key 'xyz'; expected one of: description, draft"),
        ("number = 2", "numbr = 2", "ticket entry 2: unknown key 'numbr'; did you mean 'number'?"),
        ("number = 2", "", "milestone 1, ticket entry 2: the key 'number' is missing"),
        ("number = 2", "number = 0", "number: expected a ticket number from 1 up"),
        ("number = 2", "number = true", "found true"),
        ("number = 2", "number = 1", "ticket #1: the number is repeated"),
        ('"Report lines"', "7", "ticket #2, title: expected text in quotes, found 7"),
        ('"Report lines"', '" "', "ticket #2: the title is empty"),
        ('"M1 — Parser"', '""', "milestone 1: the title is empty"),
        ('"M1 — Parser"', '": Parser"', "gives no slug"),
        ('"high"', '"hihg"', "priority: unknown value 'hihg'; did you mean 'high'?"),
        ("[1]", "[9]", "ticket #2: its blocker #9 does not exist"),
        ("[1]", "[2]", "each blocked by the next: #2 -> #2"),
        ("src/reader.py", "src/../../x", "#1, files: 'src/../../x' leaves the repository"),
        ("src/reader.py", "/src/x", "leaves the repository"),
        ("src/reader.py", r"C:\\src", "leaves the repository"),
        ("src/reader.py", "./", "is the whole repository"),
        ("src/reader.py", "", "is an empty path"),
        ("src/reader.py", r"src\reader.py", "control character; write the path with forward"),
        ("src/reader.py", r"src\main.py", "forward slashes, or put it in single quotes"),
        ('"docs"', '"../docs"', "overlap.shareable: '../docs' leaves the repository"),
        ('"1h30m"', "90", 'simulation.durations.execute: 90 has no unit; write "90s", "90m"'),
        ("to_hour = 6", "to_hour = 22", "simulation.user: from_hour 22 and to_hour 22 leave"),
        ("22, to_hour = 6", "24, to_hour = 0", "leave the user no time"),
    ],
)
def test_a_mistake_is_named_with_its_place(refusal, good, bad, message):
    assert message in refusal(PLAN.replace(good, bad))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the plan is empty"),
        (milestone("M1"), "milestone 1: 'M1' has no tickets"),
        (
            milestone("M1 a", ticket(1)) + milestone("m1: b", ticket(2)),
            "'M1 a' and 'm1: b' share the slug 'm1'",
        ),
        (milestone("M1", ticket(1, 2), ticket(2, 3), ticket(3, 1)), "#1 -> #2 -> #3 -> #1"),
        (b"# one\n# caf\xe9", "line 2: not valid UTF-8"),
        ("a = " + "[" * 40 + "]" * 40, "limit of 32 levels"),
        ("a = " + "[" * 100_000, "limit of 32 levels"),
        ("a." * 100_000 + "a = 1", "limit of 32 levels"),
        ("a = " + "9" * 5000, "too many digits"),
        ("limits.agents = 0x" + "f" * 5000, "a number beyond the limit"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_a_bad_whole_is_refused(refusal, content, message):
    assert message in refusal(content)


@pytest.mark.parametrize("draft", [False, True])
def test_a_draft_cannot_block_another_milestone(refusal, draft):
    plan = milestone("M1", ticket(1), draft=True) + milestone("M2", ticket(2, 1), draft=draft)
    assert "ticket #2: its blocker #1 is in the draft milestone 'M1'" in refusal(plan)


def test_a_draft_may_wait_for_a_posted_ticket(read):
    plan = read(milestone("M1", ticket(1)) + milestone("M2", ticket(2, 1), draft=True))
    assert plan.milestones[1].tickets[0].blocked_by == (1,)


def test_a_long_chain_needs_no_recursion(read, refusal):
    chain = [ticket(number, number + 1) for number in range(1, 5000)]
    assert len(read(milestone("M1", *chain, ticket(5000))).milestones[0].tickets) == 5000
    assert refusal(milestone("M1", *chain, ticket(5000, 1))).endswith("#4999 -> #5000 -> #1")


def test_tickets_are_bounded(refusal):
    tickets = map(ticket, range(1, MAX_TICKETS + 2))
    assert "more than the limit of 10,000" in refusal(milestone("M1", *tickets))


def test_file_size_is_bounded(tmp_path):
    path = tmp_path / "huge.toml"
    with path.open("wb") as file:
        file.truncate(64 * 2**20 + 1)
    with pytest.raises(InputError, match="limit of 64 MiB"):
        read_plan(path)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent", "no such file"),
        (".", "a folder"),
        ("x" * 999, "cannot read"),
        ("\0", "file name"),
    ],
    ids=["absent", "folder", "long", "nul"],
)
def test_what_is_no_file_is_refused(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        read_plan(tmp_path / name)


def test_a_draft_needs_no_tickets(tmp_path):
    (path := tmp_path / "plan.toml").write_text(milestone("M1", draft=True))
    assert read_plan(path).milestones == (PlannedMilestone("M1", (), draft=True),)
