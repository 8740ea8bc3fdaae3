"""A task keeps its ticket, whatever is done to its list."""

import json

import anyio
import pytest

from actors.ports import issues as port
from adapters.ports.plan_tracker import PlanTracker
from adapters.project.home import Home
from adapters.support.reading.place import InputError

pytestmark = pytest.mark.usefixtures("autojump_clock")

FIELDS, ERRORS, LARGE = "Read quoted fields", "Report errors by line", "Stream large files"


class Running:
    """A list under a tracker that is started anew for each request."""

    def __init__(self, root, text, name="TODO.md", taken=()):
        self.home, self.path = Home(root, root / "state"), root / name
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text(text)
        self.plan = PlanTracker(self.home).add(self.path, taken)

    async def ask(self, request):
        return await PlanTracker(self.home)(request)

    async def after(self, text):
        self.path.write_text(text)
        issues = (await self.ask(port.ListIssues(1))).issues
        return {each.number: each.title if each.state == "open" else each.state for each in issues}


def boxes(*lines):
    return "".join(f"{each}\n" if each[0] in "-#" else f"- [ ] {each}\n" for each in lines)


@pytest.fixture
def todo(tmp_path):
    return Running(tmp_path, boxes(FIELDS, ERRORS))


async def test_a_list_is_reordered_and_grows(todo):
    text = boxes("# Work", LARGE, ERRORS, "## Later", FIELDS)
    assert await todo.after(text) == {1: FIELDS, 2: ERRORS, 3: LARGE}
    issues = (await todo.ask(port.ListIssues(1))).issues
    assert [each.listing.place for each in issues] == [3, 2, 1]
    assert (issues[0].body, todo.path.read_text()) == ("", text)


@pytest.mark.parametrize(
    "line",
    [FIELDS, "Read the quoted fields.", "Read quoted CSV fields", "Read **qouted** fields"],
)
async def test_a_task_that_has_landed_does_not_run_twice(todo, line):
    await todo.ask(port.CloseIssue(1))
    assert await todo.after(boxes(ERRORS, line)) == {1: "done", 2: ERRORS}
    plan, left_out = PlanTracker(todo.home).preview(todo.path, ())
    assert [each.number for each in plan.milestones[0].tickets] == [2]
    assert left_out == ("1 task that huntaway has done (see `huntaway digest`)",)


async def test_another_task_in_the_place_of_one_that_has_landed_runs(todo):
    await todo.ask(port.CloseIssue(1))
    assert await todo.after(boxes("Read quoted headers", "Report errors by column")) == {
        1: "done",
        2: "Report errors by column",
        3: "Read quoted headers",
    }


@pytest.mark.parametrize(
    "edit",
    [
        (f"{FIELDS} faster",),
        (f"Never {FIELDS}",),
        ("Read unquoted fields",),
        (FIELDS, "- [ ] With escapes"),
    ],
)
async def test_what_may_ask_for_more_than_has_landed_is_held(todo, edit):
    await todo.ask(port.CloseIssue(1))
    text = boxes(ERRORS) + "  ".join(map(boxes, edit))
    assert await todo.after(text) == {1: "done", 2: ERRORS, 3: edit[0]}
    plan, left_out = PlanTracker(todo.home).preview(todo.path, ())
    assert [each.on_hold for each in plan.milestones[0].tickets] == [False, True]
    assert left_out == ("#3, which is on hold until `huntaway release 3`",)
    assert not (await todo.ask(port.SetHold(3, on=False))).on_hold


async def test_a_task_is_cut_saved_and_pasted_under_another_heading(todo):
    await todo.after(boxes(FIELDS))
    assert await todo.after(boxes(FIELDS, "## Later", ERRORS)) == {1: FIELDS, 2: ERRORS}


@pytest.mark.parametrize("out_of_the_way", [port.CloseIssue(2), port.RemoveBlocker(3, 2)])
async def test_a_task_still_waits_for_what_its_blocker_waited_for(tmp_path, out_of_the_way):
    spec = Running(tmp_path, boxes(f"T001 {LARGE}", f"T002 {FIELDS}", f"T003 {ERRORS}"))
    await spec.ask(out_of_the_way)
    blockers = (await spec.ask(port.ReadIssue(3))).blocked_by
    assert [each.number for each in blockers if each.state == "open"] == [1]


async def test_a_chore_that_comes_again_is_a_new_ticket(todo):
    await todo.ask(port.CloseIssue(1))
    again = {1: "done", 2: ERRORS, 3: FIELDS}
    assert await todo.after(boxes(FIELDS, f"- [x] {FIELDS}", ERRORS)) == again
    assert await todo.after(boxes(FIELDS, ERRORS)) == again


async def test_a_tick_and_a_cut_can_be_taken_back(todo):
    assert await todo.after(boxes(f"- [x] {FIELDS}")) == {1: "done", 2: "dropped"}
    assert await todo.after(boxes(ERRORS, FIELDS)) == {1: FIELDS, 2: ERRORS}


async def test_a_half_saved_list_drops_nothing(todo):
    whole, tracker = todo.path.read_text(), PlanTracker(todo.home)
    todo.path.write_text("")
    assert (await tracker(port.ListIssues(1))).transient

    async def finish():
        await anyio.sleep(0.1)
        todo.path.write_text(whole)

    todo.path.write_text(whole[:14])
    async with anyio.create_task_group() as saving:
        saving.start_soon(finish)
        issues = (await tracker(port.ListIssues(1))).issues
    assert [(each.title, each.state) for each in issues] == [(FIELDS, "open"), (ERRORS, "open")]


async def test_a_list_that_is_numbered_anew_keeps_its_tickets(tmp_path):
    spec = Running(tmp_path, boxes(f"T001 {FIELDS}", f"T002 {ERRORS}"), "specs/csv/tasks.md")
    await spec.ask(port.CloseIssue(1))
    text = boxes(f"T001 {LARGE}", f"T002 {FIELDS}", f"T003 {ERRORS}")
    assert await spec.after(text) == {1: "done", 2: ERRORS, 4: LARGE}
    assert [each.number for each in PlanTracker(spec.home).named("csv:t003")] == [2]


async def test_beads_go_by_their_ids_alone(tmp_path):
    def beads(**titles):
        records = ({"id": key, "title": title, "priority": 2} for key, title in titles.items())
        return "\n".join(map(json.dumps, records))

    running = Running(tmp_path, beads(a=FIELDS, b=ERRORS), "issues.jsonl")
    assert await running.after(beads(b=FIELDS, a=LARGE)) == {1: LARGE, 2: FIELDS}


async def test_a_run_stays_on_its_tag(tmp_path):
    tags = {name: {"tasks": [{"id": 1, "title": name}]} for name in ("master", "login")}
    state = tmp_path / ".taskmaster/state.json"
    state.parent.mkdir()
    state.write_text('{"currentTag": "login"}')
    running = Running(tmp_path, json.dumps(tags), ".taskmaster/tasks/tasks.json")
    state.write_text('{"currentTag": "master"}')
    assert await running.after(json.dumps(tags)) == {1: "login"}


@pytest.mark.parametrize(("titles", "left"), [((FIELDS, ERRORS), [2]), ((LARGE,), [3])])
async def test_a_tag_is_renamed_or_gives_way_to_another(tmp_path, titles, left):
    def tag(name, *titles):
        tasks = [{"id": number, "title": title} for number, title in enumerate(titles, 1)]
        return json.dumps({name: {"tasks": tasks}})

    running = Running(tmp_path, tag("csv", FIELDS, ERRORS), "tasks.json")
    await running.ask(port.CloseIssue(1))
    assert await running.after(tag("other", *titles)) == {1: "done", 2: "dropped"}
    [milestone] = PlanTracker(running.home).add(running.path).milestones
    assert [each.number for each in milestone.tickets] == left
    assert (await running.ask(port.ReadIssue(*left))).state == "open"


@pytest.mark.parametrize("is_running", [False, True])
async def test_a_task_that_moves_to_another_tag_keeps_its_ticket(tmp_path, is_running):
    def tags(**titles):
        ids = {FIELDS: 1, ERRORS: 2, LARGE: 3, "Stay": 4}
        tasks = {tag: [{"id": ids[t], "title": t} for t in each] for tag, each in titles.items()}
        return json.dumps({tag: {"tasks": each} for tag, each in tasks.items()})

    def run(tag):
        (tmp_path / "state.json").write_text(json.dumps({"currentTag": tag}))
        return PlanTracker(running.home).add(running.path).milestones[0]

    running = Running(tmp_path, tags(old=[FIELDS, ERRORS, "Stay"]), "tasks/tasks.json")
    await running.ask(port.CloseIssue(1))
    if is_running:
        running.path.write_text(tags(old=[FIELDS, ERRORS, "Stay"], new=[LARGE]))
        run("new")
    await running.after(tags(old=["Stay"], new=[LARGE, FIELDS, ERRORS]))
    assert [each.number for each in run("new").tickets] == [3, 2]
    assert await running.after(running.path.read_text()) == {1: "done", 4: "Stay"}
    await running.after(tags(old=["Stay", ERRORS, FIELDS], new=[LARGE]))
    assert await running.after(running.path.read_text()) == {1: "done", 2: ERRORS, 4: "Stay"}


async def test_a_box_that_is_left_out_is_named_unless_run_has_done_so(todo):
    assert (await todo.ask(port.ListIssues(1))).left_out == ()
    await todo.after(boxes(FIELDS, f"- [x] {ERRORS}\n  - [ ] {LARGE}"))
    [named] = (await todo.ask(port.ListIssues(1))).left_out
    assert LARGE in named
    PlanTracker(todo.home).add(todo.path)
    assert (await todo.ask(port.ListIssues(1))).left_out == ()


def test_a_second_list_takes_no_slug_or_number_that_is_in_use(todo, tmp_path):
    [milestone] = Running(tmp_path, boxes(FIELDS), "api/TODO.md", taken={3}).plan.milestones
    assert (milestone.slug, [each.number for each in milestone.tickets]) == ("todo-2", [4])


async def test_a_list_that_is_renamed_is_the_same_list(todo):
    await todo.ask(port.CloseIssue(1))
    moved = todo.path.rename(todo.path.with_name("WORK.md"))
    [milestone] = PlanTracker(todo.home).add(moved).milestones
    assert (milestone.slug, [each.number for each in milestone.tickets]) == ("todo", [2])


def test_a_plan_cannot_take_the_number_of_a_task(todo, tmp_path):
    plan = tmp_path / "plan.toml"
    plan.write_text('[[milestone]]\ntitle = "M1"\nticket = [{number = 1, title = "Other"}]')
    with pytest.raises(InputError, match="already run that number"):
        PlanTracker(todo.home).add(plan)


async def test_a_session_is_pointed_at_a_fresh_copy_of_the_spec(tmp_path):
    design = tmp_path / ".kiro/specs/csv/design.md"
    design.parent.mkdir(parents=True)
    design.write_text("first")
    text = "- [ ] 1. Read\n  - By hand\n  - [ ] 1.1 Fields\n"
    running = Running(tmp_path, text, design.with_name("tasks.md"))
    design.write_text("second")
    context = (await running.ask(port.ReadIssue(2))).listing.context
    copy = running.home.state / "specs/csv/design.md"
    assert copy.read_text() == "second"
    for part in ("task 1.1", "under: Read", "By hand", ".kiro/specs/csv/tasks.md", str(copy)):
        assert part in context
