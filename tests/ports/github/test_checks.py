import pytest

from actors.ports.forge import ReadChecks, RerunChecks
from runtime import Done

COMMIT = "c" * 40


async def test_no_checks_is_not_green_and_a_late_failure_is_seen(rig, github):
    github.default_checks = "none"
    assert (await rig.ask(ReadChecks(COMMIT))).state == "none"
    github.set_checks(COMMIT, {"lint": "pass", "tests": "fail"})
    checks = await rig.ask(ReadChecks(COMMIT))
    assert (checks.state, checks.detail) == ("failed", "failed: `tests`")


@pytest.mark.parametrize(
    ("jobs", "status", "state"),
    [
        ({"a": "pass", "b": "skipped"}, None, "passed"),
        ({"a": "skipped"}, None, "none"),
        ({"a": "pass", "b": "cancelled"}, None, "failed"),
        ({"a": "fail", "b": "pending"}, None, "pending"),
        ("none", "success", "passed"),
        ("pass", "pending", "pending"),
        ("pass", "error", "failed"),
    ],
)
async def test_runs_and_statuses_make_one_verdict(rig, github, jobs, status, state):
    github.set_checks(COMMIT, jobs)
    if status:
        github.set_status(COMMIT, "other-ci", status)
    assert (await rig.ask(ReadChecks(COMMIT))).state == state


async def test_a_rerun_may_pass(rig, github):
    github.default_checks = "fail"
    assert await rig.ask(RerunChecks("key", COMMIT)) == Done()
    assert (await rig.ask(ReadChecks(COMMIT))).state == "passed"


async def test_a_status_cannot_be_run_again(rig, github):
    github.set_status(COMMIT, "other-ci", "failure")
    assert "its own service" in (await rig.ask(RerunChecks("key", COMMIT))).error
    assert not github.writes


async def test_a_run_that_is_only_filed_under_the_commit_says_nothing_of_it(rig, github):
    github.default_checks = "none"
    github.add_other_run(COMMIT, "success", event="issues")
    assert (await rig.ask(ReadChecks(COMMIT))).state == "none"
    github.default_checks = "pass"
    github.add_other_run(COMMIT, "failure", event="schedule")
    github.add_other_run(COMMIT, "failure", event="dynamic", path="dynamic/dependabot/updates")
    assert (await rig.ask(ReadChecks(COMMIT))).state == "passed"
    github.add_other_run(COMMIT, "failure", event="dynamic", path="dynamic/codeql/codeql")
    assert (await rig.ask(ReadChecks(COMMIT))).state == "failed"


async def test_a_check_that_belongs_to_no_suite_counts(rig, github):
    job = {"id": 1, "name": "x", "status": "completed", "conclusion": "failure"}
    github.fail("GET", "check-runs", 200, check_runs=[job | {"check_suite": None}])
    assert (await rig.ask(ReadChecks(COMMIT))).state == "failed"


async def test_a_token_that_cannot_see_checks_names_its_fix(rig, github):
    github.hides_checks = True
    assert "classic token" in (await rig.ask(ReadChecks(COMMIT))).error
