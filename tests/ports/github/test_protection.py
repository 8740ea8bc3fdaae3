import pytest

from actors.agent.landing.policy import objection
from actors.base.config import Landing
from actors.ports.forge import Dequeue, Enqueue, MergePull, Protection, ReadProtection, ReadStanding
from adapters.ui.setup.init.protected import in_words
from runtime import Failed

CLASSIC = {
    "required_pull_request_reviews": {"required_approving_review_count": 2},
    "required_status_checks": {"strict": False, "contexts": ["tests"]},
    "required_linear_history": {"enabled": True},
}


@pytest.fixture
def head(rig):
    return rig.commit("huntaway/1", "feature")


@pytest.fixture
def number(github, head):
    return github.add_pull("huntaway/1", "trunk", "Feature")


@pytest.fixture
def queue(github):
    github.add_rule("merge_queue", merge_method="REBASE")
    return github.queue


async def test_a_plan_without_rulesets_has_no_protection(rig, github):
    github.fail("GET", "/rules/", 403, message="Upgrade to GitHub Pro")
    assert await rig.ask(ReadProtection()) == Protection()
    assert not github.writes


async def test_the_strictest_of_all_rules_holds(rig, github):
    github.classic, github.methods = CLASSIC, {"merge", "rebase", "squash"}
    github.add_rule("deletion")
    github.add_rule("pull_request", allowed_merge_methods=["merge", "rebase"])
    github.add_rule(
        "required_status_checks",
        required_status_checks=[{"context": "lint"}],
        strict_required_status_checks_policy=True,
    )
    assert await rig.ask(ReadProtection()) == Protection(
        True, ("rebase",), linear_history=True, reviews=2, checks=("lint", "tests"), strict=True
    )


@pytest.mark.parametrize(("right", "hidden"), [("admin", False), ("write", True)])
async def test_what_only_an_admin_may_read_is_taken_to_be_strict(rig, github, right, hidden):
    github.classic, github.methods = CLASSIC, {"merge", "squash"}
    github.permissions["owner"] = right
    assert await rig.ask(ReadProtection()) == Protection(
        True, ("squash",), True, 2, ("tests",), strict=hidden, partly_hidden=hidden
    )


async def test_a_rule_that_an_admins_token_cannot_read_still_counts(rig, github):
    github.classic = CLASSIC
    github.fail("GET", "/protection", 403, message="Resource not accessible by this token")
    protection = await rig.ask(ReadProtection())
    assert (protection.strict, protection.partly_hidden) == (True, True)
    assert "this token may not read" in objection(Landing(mode="direct"), protection)[0]


@pytest.mark.parametrize(
    ("kind", "reason"),
    [
        ("required_signatures", "signed commits"),
        ("commit_message_pattern", "to meet the rule `commit_message_pattern`"),
        ("not_yet_invented", "to meet the rule `not_yet_invented`"),
    ],
)
async def test_a_rule_that_a_push_could_break_is_the_reason_for_a_pull(rig, github, kind, reason):
    github.add_rule(kind)
    protection = await rig.ask(ReadProtection())
    assert (protection.pull_request, protection.other_rules) == (True, (reason,))
    assert ("rebase" in protection.methods) == (kind != "required_signatures")
    assert in_words(protection, Landing()) == f"needs {reason}; tickets land by pull request"
    assert reason in objection(Landing(mode="direct"), protection)[0]


async def test_each_part_of_a_classic_rule_is_honoured_or_named(rig, github):
    on, off = {"enabled": True}, {"enabled": False}
    github.add_rule("non_fast_forward")
    github.classic = {"url": "…", "enforce_admins": on, "required_signatures": off}
    assert await rig.ask(ReadProtection()) == Protection()
    github.classic |= {"required_signatures": on, "restrictions": {"users": []}, "novel": on}
    github.requires_deployments = True
    assert (await rig.ask(ReadProtection())).other_rules == (
        *("a deployment", "signed commits", "the right to push to it"),
        "to meet the rule `novel`",
    )
    github.permissions["owner"] = "write"
    named = (await rig.ask(ReadProtection())).other_rules
    assert named == ("signed commits", "the right to update it")


async def test_the_templates_come_with_the_rules(rig, github):
    github.templates = ["## Why", None]
    assert await rig.ask(ReadProtection()) == Protection(templates=("## Why",))


async def test_a_read_that_fails_is_no_verdict(rig, github):
    github.fail("GET", "/protection", 502)
    assert (await rig.ask(ReadProtection())).transient
    reply = await rig.tracker(repository="acme/other")(ReadProtection())
    assert (reply.code, "acme/other" in reply.error) == ("not_found", True)


async def test_an_admin_merges_nothing_that_the_rules_hold_back(rig, github, number, head):
    github.add_rule("pull_request", required_approving_review_count=1)
    assert (await rig.ask(ReadStanding(number))).lacks == "an approving review"
    assert "holds it back" in (await rig.ask(MergePull(number, head, "squash"))).error
    assert not github.writes
    github.add_review(number, state="APPROVED", author="ann")
    assert (await rig.ask(MergePull(number, head, "squash"))).state == "merged"


async def test_it_is_enqueued_once_and_followed_to_its_merge(rig, github, queue, number, head):
    assert await rig.ask(ReadProtection()) == Protection(True, ("rebase",), queue=True)
    github.fail("POST", "Enqueue", None, after_effect=True)
    assert (await rig.ask(Enqueue(number, head))).queued
    assert (await rig.tracker()(Enqueue(number, head))).queued
    github.leave_queue(number, "merged")
    standing = await rig.ask(Dequeue(number))
    assert (standing.pull.merged_as, standing.ejection) == (github.remote.tip("trunk"), None)
    assert len(github.writes) == 1


async def test_a_head_that_moves_at_the_last_moment_is_not_enqueued(rig, queue, number, head):
    rig.github.before("POST", "Enqueue", lambda: rig.commit("huntaway/1", "more"))
    standing = await rig.ask(Enqueue(number, head))
    assert (standing.queued, standing.pull.head == head, queue) == (False, False, [])


async def test_an_ejection_names_its_checks_and_no_repeat_undoes_it(rig, queue, number, head):
    github, trial_merge = rig.github, "c0de" * 10
    queue.append(number)
    github.set_checks(trial_merge, {"integration": "fail"})
    github.leave_queue(number, "failed_checks", trial_merge)
    ejection = (await rig.ask(Enqueue(number, head))).ejection
    assert (ejection.cause, ejection.detail, queue) == ("checks", "failed: `integration`", [])
    assert (await rig.ask(Enqueue(number, head, ejection.id))).queued
    assert not (await rig.ask(Dequeue(number))).queued


async def test_a_refusal_of_the_queue_gives_the_reason(rig, github, queue, number, head):
    github.add_rule("pull_request", required_approving_review_count=1)
    reply = await rig.ask(Enqueue(number, head))
    assert reply == Failed("GitHub answered: At least 1 approving review is required")
