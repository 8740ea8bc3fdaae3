import json
import random
import re

import pytest

from adapters.project.plans.read import read_plan, read_source
from adapters.support.reading.place import InputError

CHECKLIST = """\
## Parser
- [x] Read plain fields
- [ ] Read quoted fields in `src/reader.py`
  - [x] Double quotes
  - [ ] Escapes
- [ ] Report the line of a fault, after #1 and
  before anything else
- An idea, with no box
- Later
  - [ ] **Stream** large files

<!-- - [ ] Hidden -->
## Other
- [ ] ~~Rewrite it all~~
- [~] Tidy the docs
- [x](https://example.org) is a link
- [ ]

```
- [ ] An example
```
"""

SPEC_KIT = """\
## Phase 1: Setup
- [X] T001 Make the project
- [ ] T002 [P] Add a linter in pyproject.toml, as plan.md says
- [ ] T003 [P] Add CI

## Phase 2: User Story 1 - Borrow (Priority: P1)
### Tests
- [ ] T004 [P] [US1] Test a loan
### Implementation
- [ ] **T005** [P] [US1] Model a book
  - It has a title
- [ ] T006 [P] [US1] Model a member
- [x] T007 [US1] Name the routes
- [ ] T008 [US1] Lend a book

## Phase 3: User Story 2 - Search (Priority: P2)
- [~] T009 [US2] Search by title
- [ ] T010 [US2] Show results (depends on T005, T011)
- [ ] T011 [US2] Rank results

## Phase 4: User Story 3 - Return (Priority: P3)
- [ ] T012 [US3] Take a book back

## Phase 5: Polish
- [ ] T013 [P] Write the guide
- [ ] T014 [P] Link the guide

## Dependencies
- **User Story 2 (P2)**: Can start after Setup - May integrate with US1
- **User Story 3 (P3)**: Depends on US1, independent of US2
- T013 blocks T014

## Validation Checklist
- [ ] Each task names a file
"""

KIRO = """\
- [x] 1. Set up
  - _Requirements: 1.1_

- [ ] 2. Store loans
  - Use SQLite
  - [ ] 2.1 Write the schema
    - In db/schema.sql
  - [ ]* 2.2 Test the schema

- [ ] 3. Checkpoint - Ensure all tests pass
  - Ensure all tests pass, ask the user if questions arise.

- [-] 4. Serve loans
- [ ] 4.1 List them
- [ ] 4.2 Renew one

- [ ] 5. Wire it up
"""
WAVES = '```json\n{"waves": [{"tasks": ["2.1", "4.1"]}, {"tasks": ["2.2", "4.2"]}]}\n```\n'


def bead(own_id, status="open", kind="task", priority=2, **links):
    dependencies = [
        {"issue_id": own_id, "depends_on_id": other, "type": name.replace("_", "-")}
        for name, others in links.items()
        for other in others.split()
    ]
    fields = {"status": status, "issue_type": kind, "priority": priority}
    return {"id": own_id, "title": f"Do {own_id}", **fields, "dependencies": dependencies}


def lines(*records):
    return "".join(f"{json.dumps(each)}\n" for each in records)


def task(own_id, *after, status="pending", **fields):
    return {"id": own_id, "title": f"Do {own_id}", "status": status, "dependencies": after} | fields


@pytest.fixture
def save(tmp_path):
    def save(text, name="TODO.md"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((text if isinstance(text, str) else json.dumps(text)).encode())
        return path

    return save


def tickets(path):
    [milestone] = read_plan(path).milestones
    return {each.listing.id or each.title: each for each in milestone.tickets}


def blockers(path):
    found = tickets(path)
    names = {ticket.number: name for name, ticket in found.items()}
    return {name: " ".join(map(names.get, each.blocked_by)) for name, each in found.items()}


def test_a_checklist_gives_its_open_boxes_in_order_and_no_blockers(save):
    found = list(tickets(save(CHECKLIST)).values())
    assert [(each.number, each.title, each.on_hold) for each in found] == [
        (1, "Read quoted fields in `src/reader.py`", False),
        (2, "Report the line of a fault, after #1 and before anything else", False),
        (3, "Stream large files", False),
        (4, "Tidy the docs", True),
    ]
    assert (found[0].body, found[0].files) == (
        "- [x] Double quotes\n- [ ] Escapes",
        ("src/reader.py",),
    )
    assert not any(each.blocked_by for each in found)


@pytest.mark.parametrize(
    "text",
    [
        "To do:\n    - [ ] One\n    - [ ] Two\n",
        "[ ] One\n[x] Done\n[ ] Two",
        "-[] One\n-[ ]Two",
        "☐ One\n☑ Done\n☐ Two",
        "<details>\n- [ ] One\n- [ ] Two\n</details>",
        "- [ ] One\n## - [ ] Two",
        "\x1b[32m- [ ] One\x1b[0m\n- [ ] \x1b[1mTwo\x1b[m\x1b[K",
        "- \\[ \\] One\n- **[ ] Two**",
        "— [ ]: One\u2028-\u2003\uff3b\u3000\uff3d Two",
        "a. [w] One\n\n- ⬜ Two\n- [1] A footnote",
        "- [ ]\n  - [ ] One\n" + "".join(f"{'  ' * n}- A\n" for n in range(12)) + "- [ ] Two",
        "### [ ] One\n- [ ] A part\n### [x] Done\n### [ ] Two\n",
    ],
)
def test_boxes_as_people_type_them(save, text):
    assert list(tickets(save(text, "TODO"))) == ["One", "Two"]


@pytest.mark.parametrize(
    "text",
    [
        "| [ ] | Two |",
        "- [WIP] Two",
        "- [x] Done\n  - [~] Two",
        "## [x] Done\n- [ ] Two",
        "```\nThe end of this was forgotten\n- [ ] Two\n```sh\nmake\n```",
    ],
)
def test_what_may_be_a_task_and_is_none_is_named(save, text):
    notes = []
    [milestone] = read_plan(save(f"- [ ] One\n\n{text}"), warn=notes.append).milestones
    assert ([each.title for each in milestone.tickets], len(notes)) == (["One"], 1)
    assert "Two" in notes[0]


def test_a_checklist_loses_no_task_to_its_neighbours(save):
    text = "- [ ] 1. One\n- [ ] 2. ~~Redis~~ Postgres\n- [ ] 3. Two\n## [ ] Same\n## [ ] Same"
    [milestone] = read_plan(save(text)).milestones
    assert [(each.label, each.on_hold) for each in milestone.tickets] == [
        *(("[1] One", False), ("[2] ~~Redis~~ Postgres", False), ("[3] Two", False)),
        *(("Same", False), ("Same", False)),
    ]
    assert tickets(save("- [ ] ~~Redis~~ Postgres"))["~~Redis~~ Postgres"].on_hold


def test_a_long_line_is_kept_whole_in_the_body(save):
    line = "Explain " + "very " * 300 + "well"
    [ticket] = tickets(save(f"- [ ] {line}")).values()
    assert (len(ticket.title) <= 200, ticket.body) == (True, line)


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: f"\ufeff{text}",
    "title": lambda text: f"# Phase 9 of my work\n\nSome words.\n{text}",
    "front matter": lambda text: f"---\nauthor: me\n---\n{text}",
    "stars": lambda text: re.sub(r"(?m)^( *)- ", r"\1* ", text),
    "dots": lambda text: re.sub(r"(?m)^( *)- ", r"\1• ", text),
    "numbers": lambda text: re.sub(r"(?m)^- (?=\[.\] )", "1. ", text),
    "tabs": lambda text: re.sub(r"(?m)^(  )+", lambda gap: "\t" * (len(gap[0]) // 2), text),
}


@pytest.mark.parametrize("way", SAVED)
def test_the_way_a_list_is_saved_changes_nothing(save, way):
    for text in (CHECKLIST, SPEC_KIT, KIRO):
        clean = read_plan(save(text))
        assert read_plan(save(SAVED[way](text))) == clean


def test_spec_kit_runs_in_order_but_for_stories_and_parallel_tasks(save):
    save("", "specs/001-library/plan.md")
    path = save(SPEC_KIT, "specs/001-library/tasks.md")
    assert blockers(path) == {
        "T002": "",
        "T003": "",
        "T004": "T002 T003",
        "T005": "T004",
        "T006": "T004",
        "T008": "T005 T006",
        "T009": "T002 T003",
        "T010": "T005 T011",
        "T011": "T009",
        "T012": "T008",
        "T013": "T010 T012",
        "T014": "T013",
    }
    found = tickets(path)
    book = found["T005"]
    assert (book.number, book.title, book.body) == (5, "Model a book", "- It has a title")
    assert [found[each].priority for each in ("T002", "T005", "T009", "T012")] == [
        *("none", "high", "medium", "low")
    ]
    assert found["T002"].files == ("pyproject.toml",)
    assert read_plan(path).milestones[0].slug == "001-library"
    assert read_source(path).left_out == (
        "1 line with an open box under 'Validation Checklist', from '- [ ] Each task names a file'",
    )


def test_spec_kit_stories_may_wait_by_a_table(save):
    stories = "".join(f"## Phase {n}: User Story {n}\n- [ ] T00{n} Build it\n" for n in (1, 2, 3))
    table = "| Story | Depends on | Beside |\n|---|---|---|\n| US3 | US1 | US2 |\n"
    path = save(f"{stories}## Dependencies\n{table}")
    assert blockers(path) == {"T001": "", "T002": "", "T003": "T001"}


@pytest.mark.parametrize(
    ("said", "waits"),
    [
        ("T1 → T2 → T3", ("T1", "T2", "")),
        ("1. `T1` blocks T2; T3 before T4", ("T1", "", "T3")),
        ("- T2 depends on T1, T4 depends on T3", ("T1", "", "T3")),
        ("- After T1: T2 and T3 can start (T4 needs T3)", ("T1", "T1", "T3")),
        ("- T1 before the views that depend on it (T4)", ("", "", "T1")),
        ("- T3: Cannot start until T1. Also mends after-T4.sh", ("", "T1", "")),
        ("- T1 does not block T2", ("", "", "")),
    ],
)
def test_spec_kit_reads_its_section_on_dependencies(save, said, waits):
    text = "".join(f"- [ ] T{n} [P] [US1, US2] Build it\n" for n in range(1, 5))
    assert tuple(blockers(save(f"{text}## Dependencies\n{said}")).values()) == ("", *waits)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("(blocks T002)", ""),
        ("", "(depends on the model from `T001`)"),
        ("", "\n  - **Prerequisites**:\n    - T001"),
        ("\n  - [ ] T001a A part", "(after T001a)"),
    ],
)
def test_a_spec_kit_task_states_a_blocker(save, first, second):
    path = save(f"- [ ] T001 [P] One {first}\n- [ ] T002 [P] Two {second}")
    assert blockers(path) == {"T001": "", "T002": "T001"}


@pytest.mark.parametrize(
    ("preface", "said", "waits"),
    [
        ("**Dependencies**: Requires US1", "", ("", "T001", "T002")),
        ("", "US2: Depends on T001", ("", "T001", "T002")),
        ("", "US1: Depends on User Stories 4 and 2", ("T003", "", "T002")),
        ("", "Or one by one: US1 → US2", ("", "", "T002")),
        ("", "T002 and T003 can run in parallel", ("", "", "")),
        ("", "T002 and T003 can run in parallel with T001", ("", "", "T002")),
    ],
)
def test_spec_kit_stories_and_steps_go_by_its_words(save, preface, said, waits):
    text = f"## User Story 1\n- [ ] T001 A\n## User Story 2\n{preface}\n- [ ] T002 B\n- [ ] T003 C"
    assert tuple(blockers(save(f"{text}\n## Dependencies\n- {said}")).values()) == waits


def test_spec_kit_tasks_may_be_headings(save):
    text = (
        "### T001: Begin ✅\n### T002 [P]: Left\nIn a.py\n### T003 [P]: Right\n- [ ] It works\n"
        "### T004: Also\n**Status**: Complete\n### T005: Show ✅ on success\n"
    )
    assert blockers(save(text, "tasks.md")) == {"T002": "", "T003": "", "T005": "T002 T003"}


def test_kiro_runs_its_leaves_one_by_one_and_holds_the_optional(save):
    path = save(KIRO, ".kiro/specs/loans/tasks.md")
    assert blockers(path) == {"2.1": "", "2.2": "2.1", "4.1": "2.1", "4.2": "4.1", "5": "4.2"}
    found = tickets(path)
    assert [name for name, each in found.items() if each.on_hold] == ["2.2"]
    assert (found["2.1"].files, found["5"].number) == (("db/schema.sql",), 5)


def test_kiro_drops_no_part_and_no_blocker(save):
    text = (
        "- [ ] 1. Store\n  - [ ] 1.1 (P) Read\n  - [ ] 1.2 (P) Write\n    - _Depends: 1.1_\n"
        "  - [ ] Delete\n- [!] 2. Serve\n- [ ] 3. Checkpoint the model every hour\n"
    )
    assert blockers(save(text, ".kiro/specs/loans/tasks.md")) == {
        "1.1": "",
        "1.2": "1.1",
        "Delete": "1.2",
        "2": "Delete",
        "3": "2",
    }


def test_kiro_follows_its_waves(save):
    assert blockers(save(KIRO + WAVES)) == {
        "2.1": "",
        "2.2": "2.1 4.1",
        "4.1": "",
        "4.2": "2.1 4.1",
        "5": "4.2",
    }


def test_beads_keeps_links_priorities_and_epics(save):
    text = lines(
        {"_type": "memory", "key": "style"},
        bead("b-1", "closed"),
        bead("b-2", priority=0, blocks="b-1 b-gone", related="b-4") | {"design": "In src/a.py"},
        bead("b-3", kind="epic", blocks="b-2 b-3.1"),
        bead("b-3.1", parent_child="b-3"),
        bead("b-3.2", "in_progress", parent_child="b-3"),
        bead("b-4", kind="feature", blocks="b-3"),
        bead("b-4.1", parent_child="b-4"),
        bead("b-5", "tombstone"),
        bead("b-6") | {"defer_until": "2999-01-01T00:00:00Z"},
    )
    path = save(text, "issues.jsonl")
    assert blockers(path) == {
        "b-2": "",
        "b-3.1": "b-2",
        "b-3.2": "b-2",
        "b-4": "b-2 b-3.1 b-3.2 b-4.1",
        "b-4.1": "b-2 b-3.1 b-3.2",
        "b-6": "",
    }
    found = tickets(path)
    assert (found["b-2"].priority, found["b-2"].files) == ("urgent", ("src/a.py",))
    assert [name for name, each in found.items() if each.on_hold] == ["b-3.2", "b-6"]


def test_a_bead_waits_for_what_only_beads_can_tell(save):
    text = lines(
        bead("b-1", "deferred", kind="epic"),
        bead("b-2", parent_child="b-1"),
        bead("b-3", kind="merge-request"),
        bead("b-4", blocks="b-3"),
        bead("b-5", "done"),
        bead("b-6", blocks="b-5"),
        bead("b-7") | {"dependencies": [{"issue_id": "b-6", "depends_on_id": ""}]},
    )
    path = save(text, "issues.jsonl")
    assert blockers(path) == {"b-2": "", "b-4": "", "b-6": "", "b-7": "b-6"}
    assert [name for name, each in tickets(path).items() if each.on_hold] == ["b-2", "b-4"]


@pytest.mark.parametrize("tagged", [False, True])
def test_task_master_keeps_dependencies_and_sub_tasks(save, tagged):
    parts = [task(1, status="done"), task(2, 1, "4.1", details="Use src/b.py")]
    tasks = [
        task(1, status="done"),
        task(2.0, 1, priority="high", testStrategy="Run it"),
        task("3", "2", subtasks=parts),
        task(4, status="deferred"),
        task(5, status="cancelled"),
    ]
    path = save({"master": {"tasks": tasks}} if tagged else {"tasks": tasks}, "tasks.json")
    assert blockers(path) == {"2": "", "3": "2 4", "4": ""}
    two, three, four = tickets(path).values()
    assert (two.number, two.priority, two.body) == (2, "high", "Test strategy:\nRun it")
    assert "- [x] 3.1 Do 1\n\n- [ ] 3.2 Do 2 (after 3.1, 4.1)\n  Details:" in three.body
    assert (three.files, four.on_hold) == (("src/b.py",), True)


def test_of_several_tags_the_current_one_runs(save):
    tags = {"master": {"tasks": [task(1)]}, "login": {"tasks": [task(7)]}}
    path = save(tags, ".taskmaster/tasks/tasks.json")
    with pytest.raises(InputError, match=r"'master', 'login' all have open tasks.*use-tag"):
        read_plan(path)
    save({"currentTag": "login"}, ".taskmaster/state.json")
    assert (read_plan(path).milestones[0].slug, list(tickets(path))) == ("login", ["7"])


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("notes.md", "# Notes\n- an idea", "These formats are read: a TOML plan; a Markdown"),
        ("package.json", '{"name": "x"}', "These formats are read"),
        ("tasks.json", '{"tasks": [{"label": "build"}]}', "These formats are read"),
        ("tasks.csv", "id,title\n1,One", "These formats are read"),
        ("a.md", "- [x] One\n  - [ ] Part", "no open task; left out: 1 line with an open box"),
        ("a.md", "<<<<<<< HEAD\n- [ ] A\n=======\n- [x] A\n>>>>>>> b\n", "merge conflict"),
        ("a.md", "- [ ] One\n\n```\n- [ ] Two\n", "never ends"),
        ("a.md", "- [ ] One\n<!-- A note\n- [ ] Two\n", "a comment never ends"),
        ("a.md", "- Later\n        - [ ] One", "'- \\[ \\] One' may be a task or mere text"),
        ("a.md", "- [ ] T001 One\n- [ ] T001 Two", "two open tasks have the id T001"),
        ("a.md", "- [ ] T001 A (after T002)\n- [ ] T002 B (after T001)", "cycle.*T001 -> T002"),
        ("a.jsonl", lines(bead("b-1"), bead("b-1", "closed")), "b-1 is there twice"),
        ("a.jsonl", lines(bead("b-1", priority=9)), "b-1, priority: unknown value 9"),
        ("a.jsonl", lines(bead("b-1") | {"dependencies": [{}]}), "no `depends_on_id`"),
        ("a.json", {"tasks": [task(1), task(1)]}, "two tasks have the id 1"),
        ("a.json", {"tasks": [task(1, 9)]}, "task 1: it depends on '9', which does not exist"),
    ],
)
def test_a_refusal_names_its_cause(save, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read_plan(save(text, name))


def test_a_list_names_no_spec_outside_its_folder(save):
    spec = save("", "work/docs/spec.md")
    save("", "private.md")
    path = save("See [it](docs/spec.md) and [this](../private.md).\n- [ ] One", "work/TODO.md")
    assert read_source(path).specs == (path, spec)


def test_a_damaged_list_is_read_or_refused(save):
    draw = random.Random(1)
    samples = {
        "a.md": CHECKLIST,
        "tasks.md": SPEC_KIT,
        "b.md": KIRO + WAVES,
        "a.jsonl": lines(bead("b-1", kind="epic"), bead("b-2", parent_child="b-1", blocks="b-1")),
        "a.json": json.dumps({"m": {"tasks": [task(1, subtasks=[task(1)]), task(2, "1.1")]}}),
    }
    outcomes = set()
    for name, text in list(samples.items()) * 30:
        words = re.findall(r'"[^"]*"|\w+|\W', text)
        for _ in range(draw.randint(1, 3)):
            words[draw.randrange(len(words))] = draw.choice([*words, "[]", "{}", "null", ""])
        try:
            outcomes.add(bool(read_plan(save("".join(words), name)).milestones[0].tickets))
        except InputError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}
