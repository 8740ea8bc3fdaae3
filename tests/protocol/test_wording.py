"""The title and the body that are published with a change."""

import pytest

from actors.ports.assistant import Deliver
from actors.ports.forge import Checks, EditPull, MergePull, OpenPull, ReadChecks
from actors.ports.instructions import (
    Dismissals,
    Findings,
    Implement,
    Implemented,
    Review,
    WeighFindings,
)
from actors.ports.repo import BuildTrain, Publish
from adapters.sim.twins.pulls import PULLS, TITLE_REMARK

AGENT, READY = "agent-m1-1", "is ready to merge"
WORDED = Implemented("Quotes are tracked.", title="fix: read quotes", description="## Why\nCommas")


@pytest.fixture(autouse=True)
def _ticket(t):
    t.ticket(1, "a.py")
    t.configure(landing={"mode": "pull-request"})


def shown(t, instruction):
    return [each.instruction.publication for each in t.seen(Deliver, instruction=instruction)]


def on_the_forge(t):
    return t.simulation.watch.read(PULLS)["1"].pull.wording


def test_one_report_words_the_commit_and_the_pull_request_for_the_reviewer_to_see(t):
    t.session(AGENT, Implement, WORDED)
    t.outside.protect(templates=("## Why",))
    t.begin()

    t.expect(OpenPull, title=WORDED.title, body=WORDED.description, ticket=1)
    [asked], [reviewed] = shown(t, Implement), shown(t, Review)
    assert asked.templates == ("## Why",)
    assert (reviewed.title, reviewed.description) == (WORDED.title, WORDED.description)


@pytest.mark.rule("forge.wording")
def test_a_check_of_the_title_costs_one_instruction_and_no_commit_verify_or_review(t):
    t.configure(landing={"merged_by": "huntaway"})
    t.fault(ReadChecks, Checks("failed", "failed: `title`"), times=4)
    t.begin()
    t.reaches(1, "in_peer_review")
    t.session(AGENT, Implement, Implemented("", title="fix: read quotes"))
    t.outside.push()
    head = t.task(1).work.head

    t.expect(EditPull, title="fix: read quotes", body="")
    t.expect(Checks, state="passed")
    t.expect(MergePull)
    work = t.task(1).work
    assert (work.head, work.reviews, len(shown(t, Implement))) == (head, 1, 2)
    assert len({each.head for each in t.seen(Publish)}) == 1
    assert t.seen(BuildTrain)[-1].changes[0].message.startswith("fix: read quotes\n\n")


@pytest.mark.rule("forge.wording")
def test_green_checks_are_read_afresh_after_an_edit(t):
    t.begin()
    t.question(READY)
    t.outside.pull_request("remarks", text=TITLE_REMARK)

    t.expect(EditPull, title="feat: ticket 1")
    t.expect(ReadChecks)
    t.question(READY)


@pytest.mark.rule("forge.wording")
def test_a_persons_title_outlives_a_round_and_the_author_is_told_of_it(t):
    t.begin()
    t.question(READY)
    t.outside.pull_request("retitles", text="fix: by hand")
    t.outside.pull_request("remarks")
    t.session(AGENT, Implement, Implemented("Added a comment."))

    t.expect(EditPull, title="")
    t.question(READY)
    told = shown(t, Implement)[-1]
    assert (told.title, told.edited_by_hand) == ("fix: by hand", ("title",))
    assert on_the_forge(t).title == "fix: by hand"
    assert "Added a comment." in on_the_forge(t).body


@pytest.mark.rule("forge.wording")
def test_an_edited_body_gets_new_caveats_but_not_those_that_were_taken_out(t):
    t.session(AGENT, Implement, Implemented("Built.", untested=("Linux", "Windows")))
    t.begin()
    t.question(READY)
    edited = "Built.\n\nUntested: Linux\n\n<!-- a bot's -->A summary"
    t.outside.pull_request("describes", text=edited)
    t.outside.pull_request("remarks")
    t.session(AGENT, Implement, Implemented("Mended.", untested=("Linux", "Windows", "BSD")))

    t.expect(EditPull, title="")
    t.question(READY)
    assert on_the_forge(t).body == f"{edited}\n\nUntested: BSD"


@pytest.mark.rule("forge.wording")
def test_a_title_that_is_edited_while_the_author_works_wins(t):
    t.begin()
    t.reaches(1, "in_peer_review")
    t.question(READY)
    t.outside.pull_request("remarks", text=TITLE_REMARK)
    t.reaches(1, "executing")
    t.outside.pull_request("retitles", text="fix: by hand")

    t.expect(EditPull, title="feat: ticket 1")
    t.expect(ReadChecks)
    assert on_the_forge(t).title == t.task(1).work.title == "fix: by hand"


def test_a_finding_on_the_title_is_fixed_by_a_new_one_which_is_reviewed(t):
    t.session("reviewer", Review, Findings(("The title names the bug.",)))
    t.session(AGENT, WeighFindings, Dismissals((), title="fix: read quotes"))
    t.begin()
    t.question(READY)

    assert [each.title for each in shown(t, Review)] == ["", "fix: read quotes"]
    assert len(shown(t, Implement)) == 1


def test_a_direct_commit_has_the_authors_title_and_takes_no_number_for_an_issue(t):
    t.configure(landing={"mode": "direct"})
    t.session(AGENT, Implement, Implemented("For #1, as in #12.", title="fix: read quotes"))
    t.begin()

    [change] = t.expect(BuildTrain).changes
    assert change.message == "fix: read quotes\n\nFor ticket 1, as in #12."
