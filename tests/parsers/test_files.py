"""Plans, config, issues, templates and failure files. tests/project has more on some."""

import json
from contextlib import suppress

import msgspec
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from actors.base.config import Config
from actors.board.paths import shared
from adapters.ports.github.shared import bodies
from adapters.ports.prompts.revision import Revision, Source, Templates
from adapters.project.home import Home
from adapters.project.plans import model
from adapters.project.plans.conventions import blockers_in, files_in, unclear_waits
from adapters.project.plans.hidden_text import visible
from adapters.project.plans.model import Plan, PlannedMilestone, PlannedTicket
from adapters.project.plans.paths import PathError, normalise_path
from adapters.project.plans.read import read_plan
from adapters.project.plans.simulation import SimulationSettings
from adapters.project.settings import Setup, read_settings
from adapters.sim.explore.failure import FailingCase
from adapters.sim.forecast.compare import read_choices
from adapters.support.errors import SetupError
from adapters.support.reading.place import InputError, Place
from adapters.support.reading.values import MAX_DURATION_DAYS, as_duration
from runtime import DAY
from tests.awkward import quoted
from tests.checkout import ROOT
from tests.parsers.inputs import damaged, few, made_of, quickly, some, spliced, texts

FAILURE = ROOT / "tests/sim/explore/regressions/empty-pane-in-the-users-tab.json"
TICKET = '[[milestone]]\ntitle = "M1"\n[[milestone.ticket]]\nnumber = 1\n'
PLAN = Plan((PlannedMilestone("M1", (PlannedTicket(1, "One"),)),))
MARK = "0" * 32
HERE = Place("here")


def settings_of(kind, prefix=""):
    for field in msgspec.structs.fields(kind):
        yield prefix + field.name
        if isinstance(field.type, type) and issubclass(field.type, msgspec.Struct):
            yield from settings_of(field.type, f"{prefix}{field.name}.")


OF_A_PLAN = st.sampled_from([*settings_of(Config), *settings_of(SimulationSettings, "simulation.")])
OF_THE_CONFIG = st.sampled_from([*settings_of(Config), *settings_of(Setup)])
toml_values = st.sampled_from(
    [
        *("0", "-1", "7", "0.5", "1e308", "inf", "nan", "9" * 30, "0x" + "f" * 5000, "true"),
        *('""', '"1h"', '"\\u0000"', '"../x"', "2031-05-17", "12:00:00", "[]", "[[1]]", '["a", 1]'),
        *("{}", "{a = 1}", "{a = {b = []}}", '{"" = {notes = [{}]}}', "[{}]"),
    ]
)
issue_bodies = made_of(
    *("Blocked by ", "depends on:", "#7", "#71", "acme/w#7", "a/b#7", ", ", " and ", " (x)", "\n"),
    *("- ", "`", "```\n", "<!--", "-->", "## Files\n", "a.py", "\n- `\\ud800`\n", "not "),
    *("https://github.com/acme/w/issues/7", bodies.marker(MARK)),
)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def saved(content, name="plan.toml"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return saved


@some
@given(texts.filter(str.strip), texts, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_a_plan_keeps_its_text(saved, title, body, encoding):
    content = f"{TICKET}title = {quoted(title)}\r\nbody = {quoted(body)}"
    [milestone] = read_plan(saved(content.encode(encoding))).milestones
    assert milestone.tickets == (PlannedTicket(1, title, body),)


@some
@given(spliced((ROOT / "examples/live/plan.toml").read_bytes()))
def test_a_damaged_plan_is_refused_with_its_name_or_is_sound(saved, content):
    try:
        plan = read_plan(saved(content))
    except InputError as error:
        refusal = str(error)
    else:
        refusal = "plan.toml"
        assert msgspec.json.decode(msgspec.json.encode(plan), type=Plan) == plan
    assert "plan.toml" in refusal


@some
@given(OF_A_PLAN, toml_values)
def test_a_setting_of_a_plan_is_refused_or_can_be_stored(saved, name, value):
    with suppress(InputError):
        plan = read_plan(saved(f'{name} = {value}\n{TICKET}title = "One"'))
        assert msgspec.json.decode(msgspec.json.encode(plan), type=Plan) == plan


@some
@given(OF_THE_CONFIG, toml_values)
def test_a_setting_of_the_config_is_refused_or_can_be_stored(saved, name, value):
    base = "" if name in ("repo", "repo.base") else 'repo.base = "main"\n'
    folder = saved(f"{base}{name} = {value}", "huntaway.toml").parent
    with suppress(SetupError):
        read = read_settings(Home(folder, folder))
        for part in (read.config, read.setup):
            assert msgspec.json.decode(msgspec.json.encode(part), type=type(part)) == part


@some
@given(made_of("1", "0", "9" * 40, ".", "h", "m", "ms", "days", " ", "-", "e9", "٣"))
@example("1h")
def test_a_duration_is_refused_or_lies_within_the_limit(text):
    with suppress(InputError):
        assert 0 <= as_duration(text, HERE) <= MAX_DURATION_DAYS * DAY


@some
@given(made_of("a", "/", "\\", ".", "..", " ", "~", "C:", "*"))
@example("a /")
def test_a_path_stays_inside_and_has_one_spelling(text):
    with suppress(PathError):
        path = normalise_path(text)
        assert {"", ".", ".."}.isdisjoint(path.split("/"))
        assert normalise_path(path) == path


@some
@given(
    st.lists(st.integers(1, 99), min_size=1, max_size=5, unique=True), st.sampled_from([",", ", "])
)
def test_compare_gives_a_plan_for_each_value(numbers, comma):
    _, plans = read_choices(f"agents={comma.join(map(str, numbers))}", PLAN)
    assert [plan.config.limits.agents for plan in plans.values()] == numbers


@some
@given(OF_A_PLAN, made_of(",", "[", "]", "1", "2h", "true", '"', "=", "a.py", " "))
@example("overlap.shareable", "[" * 1500 + "]" * 1500)
def test_compare_is_refused_or_changes_settings_alone(name, values):
    with suppress(InputError):
        _, plans = read_choices(f"{name}={values}", PLAN)
        assert plans
        assert all(plan.milestones == PLAN.milestones for plan in plans.values())


@some
@given(st.lists(st.integers(1, 10**9), min_size=1, unique=True), st.sampled_from([", ", " and "]))
def test_blockers_read_back_also_with_no_break_spaces(numbers, joint):
    body = f"Intro.\n\nBlocked by {joint.join(f'#{number}' for number in numbers)}\n\nSee #5."
    assert blockers_in(body) == blockers_in(body.replace(" ", "\xa0")) == tuple(numbers)


@some
@given(issue_bodies)
@example(f"{bodies.marker(MARK)}\n- `\\ud800`\n")
@example("Blocked by issue#7")
def test_a_removed_blocker_is_gone_and_the_body_can_be_stored(text):
    assert msgspec.json.encode(bodies.read_body(text, "acme/w"))
    reworded = bodies.without_blocker(text, 7, "acme/w")
    assert 7 not in bodies.read_body(reworded, "acme/w").blockers
    assert reworded == text or 7 in bodies.read_body(text, "acme/w").blockers


@some
@given(made_of("{{", "}}", "{%", "%}", " if ", " endif ", "how", "|", "(", ")", "'", "1/0", " x "))
@example("{{" + "(" * 2000 + ")" * 2000 + "}}")
@example("{% include 'agent.jinja' %}")
def test_a_template_gives_text_or_is_refused_with_its_name(template):
    revision = Revision(Templates({"agent.jinja": Source("own/agent.jinja", template)}, "main", ()))
    try:
        outcome = revision.standing("agent", "tool", "") and "own/agent.jinja"
    except SetupError as error:
        outcome = error.cause
    assert outcome.startswith("own/agent.jinja")


@few
@given(damaged(json.loads(FAILURE.read_bytes())))
def test_a_failure_file_is_refused_or_reads_back(saved, content):
    with suppress(InputError):
        path = saved(content, "failure.json")
        failure = FailingCase.load(path)
        assert FailingCase.load(saved(msgspec.json.encode(failure), "failure.json")) == failure


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_failure_file_may_pass_through_an_editor(saved, encoding):
    copy = saved(FAILURE.read_text("utf-8").encode(encoding), "failure.json")
    assert FailingCase.load(copy) == FailingCase.load(FAILURE)


PAST_A_LIMIT = {
    "1,000 characters": f'title = "{"x" * 1001}"',
    "1,000,000 characters": f"title = 'T'\nbody = '{'x' * 1_000_001}'",
    "64 levels": f'title = "T"\nfiles = ["{"a/" * 64}b"]',
    "1,000 characters or": f'title = "T"\nfiles = ["{"a" * 1001}"]',
    "globs than the limit of 200": f'title = "T"\nfiles = {[f"{n}*" for n in range(201)]}',
    "100 characters": f'title = "T"\n[waits]\npoll = "{"1" * 100_000}"',
}


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_a_plan_past_a_limit_is_refused_with_that_limit(saved, limit):
    with quickly(), pytest.raises(InputError, match=limit) as refused:
        read_plan(saved(TICKET + PAST_A_LIMIT[limit]))
    assert len(str(refused.value)) < 400


def test_compare_past_its_limit_is_refused():
    with quickly(), pytest.raises(InputError, match="4,000 characters"):
        read_choices("agents=" + ",[" * 60_000, PLAN)


def test_an_issue_with_too_many_globs_overlaps_all_and_a_path_too_deep_is_none():
    assert files_in(" ".join(f"src/{number}*.py" for number in range(201))) == ("**",)
    assert files_in(f"{'a/' * 30_000}b.py c.py") == ("c.py",)


def test_the_worst_globs_within_the_limits_take_no_long_time():
    ours = tuple(f"{number}/{'*a' * 20}b" for number in range(model.MAX_GLOBS))
    theirs = tuple(f"{number}/{'a' * 900}/*c" for number in range(model.MAX_GLOBS))
    with quickly():
        assert shared(ours, theirs, ()) == ()


@pytest.mark.parametrize(
    "piece",
    ["#7 ", " ", "a/", "a.", "1", "`", "```\n", "A ", "**a", "blocked by ", "\n- ", "(", ":"],
)
def test_a_long_body_takes_no_long_time(piece):
    body = f"## Files\nBlocked by #7 {piece * (20_000 // len(piece))}!"
    with quickly():
        assert 7 not in blockers_in(bodies.without_blocker(body, 7, ""))


@pytest.mark.parametrize(
    "piece",
    [
        *("a<!--", "<a b ", '<a b="', "![", "](", '[a]: b "\n', "[a]: b (\n", "once "),
        *("> ```\na\n", "> ", "- ", "a|b\n", "` `` "),
    ],
)
def test_a_strangers_long_body_takes_no_long_time(piece):
    with quickly():
        assert not list(unclear_waits(visible(piece * (65_536 // len(piece))), ()))
