"""The test kit fails when it should."""

import pytest

from actors.ports.repo import Merge
from adapters.testkit import Transcript

pytest_plugins = ["pytester"]


@pytest.fixture
def running():
    transcript = Transcript()
    transcript.ticket(1)
    transcript.begin()
    return transcript


def test_a_line_that_does_not_come_fails_with_what_happened(running):
    with pytest.raises(AssertionError, match=r"(?s)no Merge\(ticket=1\) within 1m.*→ terminal"):
        running.expect(Merge, ticket=1, within="1m")


def test_lines_are_expected_in_order(running):
    running.reaches(1, "landed")
    with pytest.raises(AssertionError, match="no Reached"):
        running.reaches(1, "approved")


def test_a_message_can_be_named_by_its_tag(running):
    assert running.expect("repo.merge").ticket == 1


@pytest.mark.parametrize(
    ("call", "meant"),
    [
        (lambda t: t.seen("repo.mrege"), "repo.merge"),
        (lambda t: t.seen("repo.merge", tickte=1), "ticket"),
        (lambda t: t.seen(Merge, sender="lnader"), "lander"),
        (
            lambda t: t.seen("assistant.deliver", instruction="instruction.reveiw"),
            "instruction.review",
        ),
        (lambda t: t.seen("board.trigger", trigger="blok"), "block"),
        (lambda t: t.seen("board.trigger", reason="awaiting_decison"), "awaiting_decision"),
        (lambda t: t.seen("assistant.deliver", session="agnet-m1-1"), "agent"),
        (lambda t: t.ticket(2, priority="hihg"), "high"),
        (lambda t: t.outside.usage_limit("1h", kind="cluade"), "claude"),
        (lambda t: t.fault("repo.mrege"), "repo.merge"),
        (lambda t: t.reaches(1, "landde"), "landed"),
        (lambda t: t.fired("pick.raedy"), "pick.ready"),
        (lambda t: t.is_alive("agnet-m1-1"), "agent"),
        (lambda t: t.begin("m11"), "m1"),
        (lambda t: t.ticket(1, state="donne"), "done"),
        (lambda t: t.session("reveiwer", "instruction.review"), "reviewer"),
        (lambda t: t.session("agent", "instruction.implemnet"), "instruction.implement"),
        (lambda t: t.session("agent", "instruction.implement", "deis"), "dies"),
        (lambda t: t.user.priority(1, "hihg"), "high"),
        (lambda t: t.outside.outage("rpeo", "1m"), "repo"),
        (lambda t: t.outside.pull_request("merge"), "merges"),
    ],
)
def test_a_misspelt_name_is_refused_with_the_nearest(running, call, meant):
    with pytest.raises(LookupError, match=f"did you mean '{meant}'"):
        call(running)


@pytest.mark.parametrize("deed", ["close_tab", "press_esc", "answer_prompt"])
def test_nothing_happens_to_a_session_that_never_was(running, deed):
    running.reaches(1, "executing")
    with pytest.raises(LookupError, match="did you mean 'agent-m1-1'"):
        getattr(running.outside, deed)("agent-m11-1")


@pytest.mark.parametrize(
    ("call", "problem"),
    [
        (lambda t: t.seen("repo.merge", ticket="#1"), "is a number"),
        (lambda t: t.seen("board.move", task=1), "is a text"),
        (lambda t: t.seen("repo.merge", sender=lambda name: True), "the start of a name"),
        (lambda t: t.stages("#1"), "by its number"),
        (lambda t: t.ticket(2, blocked_by=["#1"]), "by their numbers"),
        (lambda t: t.fault("repo.merge", "failed"), "a message or None"),
    ],
)
def test_a_value_that_could_never_match_is_refused(running, call, problem):
    with pytest.raises(TypeError, match=problem):
        call(running)


def test_a_session_is_scripted_only_for_an_instruction(running):
    with pytest.raises(LookupError, match="is no instruction"):
        running.session("agent", "report.implemented", "dies")


def test_an_issue_cannot_be_closed_before_the_run(t):
    with pytest.raises(RuntimeError, match="once the run has begun"):
        t.ticket(1, state="done")


def test_an_assignment_runs_to_its_confirmation(t):
    task = t.desk.assign("Sum up May", "A table").task
    t.question("to confirm revision 1")
    assert t.desk.confirm(task, 2, "Good").code == "stale_result"
    t.desk.confirm(task, 1, "Good")
    assert t.task(task).has_ended


def test_the_plugin_fails_a_test_whose_rule_never_fires(pytester):
    pytester.makepyfile("""
        import pytest

        @pytest.mark.rule("pick.ready")
        def test_fires(t):
            t.ticket(1)
            t.begin()
            t.reaches(1, "planning")

        @pytest.mark.rule("stop.two-rows")
        def test_does_not(t):
            t.ticket(1)
            t.begin()
    """)
    result = pytester.runpytest_subprocess()

    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*never fired stop.two-rows*"])
