"""What is expected of a commit, what counts for it, and what is run again."""

import pytest

from actors.base.config import Ci, Config
from actors.ports.forge import NOT_THE_TIP, Checks, Occasion, ReadChecks, RerunChecks
from runtime import Done
from tests.standins.github_site import WORKFLOW

LANDED = Occasion(("a.py",))
IN_PULL = Occasion(("a.py",), 2, "work")


def with_workflow(rig, text, message="Add CI"):
    """Gives the new tip of the base."""
    git = rig.github.remote.git
    blob = git("hash-object", "-w", "--stdin", text=text)
    tree = git("mktree", text=f"100644 blob {blob}\tci.yml\n")
    for folder in ("workflows", ".github"):
        tree = git("mktree", text=f"040000 tree {tree}\t{folder}\n")
    commit = git("commit-tree", tree, "-m", message, "-p", "trunk")
    git("update-ref", "refs/heads/trunk", commit)
    return commit


async def test_ci_for_pull_requests_alone_is_due_there_and_not_on_the_base(rig, github):
    github.default_checks = "none"
    commit = with_workflow(rig, "on: pull_request")
    assert await rig.ask(ReadChecks(commit, LANDED)) == Checks("none", are_due=False)
    in_pull = ReadChecks(commit, Occasion(("a.py",), 2, "work"))
    assert await rig.ask(in_pull) == Checks("none", expected=(WORKFLOW,))
    assert sum(each.path.endswith("/Workflows") for each in github.requests) == 1

    beside_another_service = rig.commit("trunk", "Jenkinsfile")
    assert (await rig.ask(ReadChecks(beside_another_service, LANDED))).are_due


async def test_a_quick_status_leaves_the_required_and_the_expected_absent(rig, github):
    commit = with_workflow(rig, '"on": [pull_request]')
    read = ReadChecks(commit, Occasion(("a.py",), 2, "work", required=("cla", "tests")))
    github.set_checks(commit, "none")
    github.set_status(commit, "cla", "success")
    assert await rig.ask(read) == Checks("passed", required=("tests",), expected=(WORKFLOW,))
    github.set_checks(commit, {"lint": "pass", "tests": "skipped"})
    assert await rig.ask(read) == Checks("passed")


async def test_a_cancelled_run_names_the_commit_that_cancelled_it(rig, github):
    old, new = rig.commit("trunk", "a"), rig.commit("trunk", "b")
    github.start_run(old)
    github.start_run(new)
    rig.commit("trunk", "c")  # the workflow does not run for this one
    checks = await rig.ask(ReadChecks(old, LANDED))
    assert (checks.state, checks.newer) == ("cancelled", (new,))

    github.set_checks(new, {"tests": "cancelled"})  # by hand
    checks = await rig.ask(ReadChecks(new, LANDED))
    assert (checks.state, checks.newer) == ("failed", ())


@pytest.mark.parametrize(
    ("oldest_first", "state"),
    [
        ("pull_request:failure pull_request:skipped", "failed"),
        ("pull_request:cancelled pull_request:skipped", "failed"),
        ("pull_request:failure pull_request:success", "passed"),
        ("pull_request:success pull_request:cancelled", "passed"),
        ("push:cancelled pull_request:success", "passed"),
        ("push:cancelled pull_request:skipped", "failed"),
        ("push:failure pull_request:success", "failed"),
    ],
)
async def test_a_run_with_no_verdict_gives_way_to_one_that_has_it(rig, github, oldest_first, state):
    commit = github.remote.tip("trunk")
    github.set_checks(commit, "none")
    github.set_status(commit, "cla", "success")
    for event, conclusion in (run.split(":") for run in oldest_first.split()):
        github.add_other_run(commit, conclusion, event=event, workflow_id=7, path=WORKFLOW)
    assert (await rig.ask(ReadChecks(commit, IN_PULL))).state == state


async def test_a_message_that_skips_ci_does_not_excuse_its_absence(rig, github):
    github.default_checks = "none"
    commit = with_workflow(rig, "on: [push, pull_request]", "Keep the `[skip ci]` marker")
    for occasion in (LANDED, IN_PULL):
        assert await rig.ask(ReadChecks(commit, occasion)) == Checks("none", expected=(WORKFLOW,))


async def test_a_pull_request_is_due_no_checks_only_if_its_paths_explain_that(rig, github):
    async def are_due(commit):
        return (await rig.ask(ReadChecks(commit, Occasion(("README.md",), 2, "work")))).are_due

    github.default_checks = "none"
    assert await are_due(github.remote.tip("trunk"))
    assert await are_due(with_workflow(rig, "on: {push: {branches: [trunk]}}"))
    assert not await are_due(with_workflow(rig, "on: {pull_request: {paths-ignore: ['**.md']}}"))
    assert await are_due(rig.commit("trunk", "Jenkinsfile"))


async def test_only_the_tip_is_run_again(rig, github):
    github.default_checks = "fail"
    old, new = rig.commit("trunk", "a"), rig.commit("trunk", "b")
    assert (await rig.ask(RerunChecks("old", old, LANDED))).code == NOT_THE_TIP
    pushed_over = Occasion(pull=github.add_pull("trunk", "other", "Title"))
    assert (await rig.ask(RerunChecks("pull", old, pushed_over))).code == NOT_THE_TIP
    assert await rig.ask(RerunChecks("new", new, LANDED)) == Done()
    assert github.reruns == [new]


async def test_what_is_only_filed_under_the_tip_neither_counts_nor_runs_again(rig, github):
    tip = github.remote.tip("trunk")
    for event in ("workflow_run", "workflow_dispatch", "repository_dispatch", "release", "new"):
        github.add_other_run(tip, "failure", event=event)
    github.add_other_run(tip, "failure", event="push", head_branch="v1.0")
    github.add_other_run(tip, "failure", event="pull_request", head_branch="trunk")
    assert await rig.ask(ReadChecks(tip, LANDED)) == Checks("passed")
    assert await rig.ask(RerunChecks("key", tip, LANDED)) == Done()
    assert not github.writes


async def test_a_required_check_counts_whatever_set_it_off(rig, github):
    tip = github.remote.tip("trunk")
    github.add_other_run(tip, "failure", event="pull_request_review")
    checks = await rig.ask(ReadChecks(tip, Occasion(pull=2, required=("Other",))))
    assert (checks.state, checks.detail) == ("failed", "failed: `Other`")


async def test_with_ci_switched_off_a_token_that_sees_only_runs_still_sees_red(rig, github):
    github.hides_checks, github.default_checks = True, "fail"
    ask = rig.tracker(config=Config(ci=Ci(enabled=False)))
    assert (await ask(ReadChecks(github.remote.tip("trunk"), LANDED))).state == "failed"


async def test_a_project_that_is_not_on_github_has_no_checks_to_read(rig, github):
    assert await rig.tracker(repository="")(ReadChecks("c" * 40, LANDED)) == Checks("off")
    assert not github.requests
