"""Work that is added to a ticket, and the update that comes ahead of a refine."""

import pytest

from actors.agent.work import execute
from actors.base.items import Choice, Question
from actors.base.words import AbortTicket, ParkTicket
from actors.board.messages import Amend, Move, Refused
from actors.board.task import Task
from actors.board.tickets import added
from actors.messages.lander import Offer
from actors.messages.orchestrator import AskAdvice
from actors.ports.assistant import Deliver
from actors.ports.instructions import (
    Advise,
    Findings,
    Implement,
    Plan,
    ResolveConflict,
    Review,
    WeighFindings,
    WritePlan,
)
from actors.ports.issues import Comment, ReadIssue
from actors.ports.repo import Inspect, ReadLanded, Update, VerifyHead
from adapters.testkit import Transcript
from runtime import Done

WORK, MORE = "Also read tabs.", "And form feeds."
FINDING = Findings(("An error path has no test.",))
KEEP = (Choice("keep", "Keep it", "Nothing changes."), Choice("change", "Change it", "Much does."))
OPEN_POINT = Question("plan", "What does empty input give?", KEEP, "keep")
GAP = Question("security", "The path is trusted.", KEEP, "change")

state_first = pytest.mark.rule("work.state-first")
update_first = pytest.mark.rule("work.update-first")


@pytest.fixture(autouse=True)
def _ticket(t):
    t.ticket(1, "a.py")


def add(t, *lines, ticket=1):
    return t.ask("board", Amend(f"#{ticket}", lines or (WORK,)))


def refines(t, ticket=1):
    plans = t.seen(Deliver, instruction=WritePlan, session=f"agent-m1-{ticket}")
    return [each.instruction.feedback for each in plans if each.instruction.feedback]


def last_notes(t):
    return t.seen(Deliver, instruction=Implement)[-1].instruction.notes


def settled(t):
    return t.seen(Deliver, instruction=Implement)[-1].instruction.brief.since


def stages_after(t, stage):
    stages = t.stages(1)
    return stages[stages.index(stage) + 1 :]


@state_first
def test_added_work_and_edits_go_out_together_and_the_reviewer_sees_them(t):
    t.assume(durations={"execute": "1h"})
    t.begin()
    t.reaches(1, "executing")
    assert add(t) == add(t, MORE) == Done()
    t.ticket(1, "a.py", body="Now with a body.")
    t.answer("has edited its issue", "Land it as it is")
    t.reaches(1, "finished")

    ((edit, *lines),) = refines(t)
    assert "has been edited" in edit
    assert lines == [WORK, MORE, "The ticket is at the stage awaiting_work_review."]
    (review,) = t.seen(Deliver, instruction=Review)
    assert review.instruction.brief.body.endswith(f"{WORK}\n\n{MORE}")


@state_first
def test_added_work_goes_out_with_the_answers(t):
    t.session("agent", WritePlan, Plan("A plan.", ("a.py",), questions=(OPEN_POINT,)))
    t.begin()
    t.question("empty input")
    add(t)
    t.answer("empty input", "a")
    t.reaches(1, "finished")
    ((work, stage),) = refines(t)
    answer = t.seen(Deliver, instruction=WritePlan)[-1].instruction.brief.since[-1]
    assert (work, answer) == (WORK, "The user chose: Keep it")
    assert "awaiting_plan_review" in stage


@state_first
def test_work_that_is_added_during_a_refine_gets_one_of_its_own(t):
    t.begin()
    t.reaches(1, "planning")
    t.passes("1m")
    add(t)
    t.reaches(1, "refining")
    t.expect(Deliver, instruction=WritePlan)
    add(t, MORE)
    t.reaches(1, "finished")
    assert [feedback[:-1] for feedback in refines(t)] == [(WORK,), (MORE,)]


@state_first
def test_added_work_withdraws_the_question_about_the_plan_before_it(t):
    t.configure(approval={"every_plan": True})
    t.begin()
    outdated = t.question("The plan for #1 is ready")
    add(t)
    t.reaches(1, "refining")
    assert t.question("The plan for #1 is ready").id != outdated.id
    t.answer("The plan for #1 is ready", "Approve it")
    t.reaches(1, "finished")
    assert [feedback[:-1] for feedback in refines(t)] == [(WORK,)]


@state_first
def test_added_work_just_before_the_accept_holds_up_no_other_landing(t):
    t.ticket(2, "b.py")
    t.session("agent-m1-2", Implement, takes="1h")
    t.session("agent-m1-1", Implement, takes="1m")
    t.begin()
    t.expect(Deliver, instruction=Review)
    t.fault(ReadIssue, number=1, outcome=None)
    t.expect(ReadIssue, number=1)
    t.session("agent-m1-1", Implement, takes="90m")
    add(t)
    t.reaches(2, "landed")
    assert not t.seen(Offer, task="#1")
    t.reaches(1, "finished")
    assert t.landings() == [2, 1]


@state_first
@pytest.mark.parametrize("word", [ParkTicket, AbortTicket])
def test_added_work_outlasts_a_stop(t, word):
    t.ticket(2, "b.py")
    t.session("agent-m1-2", Implement, takes="100m")
    t.begin()
    t.reaches(1, "reviewing")
    add(t)
    t.expect(Deliver, instruction=WritePlan)
    t.user(word("#1"))
    t.passes("20m")
    t.user.retry(1)
    t.reaches(1, "finished")
    assert t.task(1).work.added_built == 1


@state_first
def test_added_work_leaves_the_question_of_a_halt_standing(t):
    t.fault(VerifyHead)
    t.begin()
    question = t.question("has halted")
    add(t)
    t.passes("1m")
    assert t.question("has halted").id == question.id
    t.answer("has halted", "Try again")
    t.reaches(1, "finished")
    assert WORK in refines(t)[0]


@pytest.mark.parametrize("mode", ["direct", "pull-request"])
def test_at_any_step_added_work_is_built_or_refused(mode):
    replies = []
    for steps in range(0, 160, 3):
        t = Transcript(seed=steps)
        t.ticket(1, "a.py")
        t.configure(landing={"mode": mode, "merged_by": "huntaway"})
        t.begin()
        t.reaches(1, "executing")
        t.simulation.simulator.run(steps=steps)
        replies.append(reply := add(t))
        if steps % 2:
            t.crash()
        t.passes("5h")
        assert (t.task(1).stage, t.task(1).work.added_built) == ("finished", reply == Done())
    assert replies[0] == Done()
    assert {reply.code for reply in replies if isinstance(reply, Refused)} == {"too_late"}


def test_the_board_refuses_an_accept_while_added_work_waits(t):
    t.begin()
    t.expect(Deliver, instruction=Review)
    t.fault(ReadIssue, None)
    t.expect(ReadIssue)
    t.user.pause()
    add(t)
    task = t.task(1)
    assert t.ask("board", Move(task.id, task.revision, "accept", task.work)).code == "work_added"


def test_a_pull_request_takes_no_added_work_even_while_its_agent_has_it_back(t):
    t.configure(landing={"mode": "pull-request", "merged_by": "user"})
    t.begin()
    t.question("is ready to merge")
    waiting = add(t)
    t.outside.pull_request("remarks")
    t.reaches(1, "executing")
    assert add(t) == waiting
    assert waiting.code == "too_late"
    assert waiting.reason.endswith(f"A comment there goes to its agent: {t.task(1).work.pull_url}")


@pytest.mark.parametrize(
    ("request_", "code"),
    [
        (Amend("#9", (WORK,)), "not_found"),
        (Amend("#1", (" ",)), "invalid_request"),
        (Amend("#1", (WORK,) * (added.MAX_LINES + 1)), "too_large"),
        (Amend("#1", ("x" * (added.MAX_CHARACTERS + 1),)), "too_large"),
    ],
)
def test_what_cannot_be_added_is_refused(t, request_, code):
    t.begin()
    t.reaches(1, "planning")
    assert t.ask("board", request_).code == code
    assert not t.task(1).added


@pytest.mark.parametrize("claims", [1, 2])
def test_a_claim_of_added_work_with_no_change_is_put_to_the_session(t, claims):
    t.begin()
    t.reaches(1, "verifying")
    t.session("agent", Implement, "claims", times=claims)
    add(t)
    t.reaches(1, "finished")
    assert "has not changed" in t.seen(Deliver, instruction=Implement)[-1].instruction.notes[0]
    assert len(t.told("needs no change")) == claims - 1


def forgets_added_work(patch):
    patch.setattr(Task, "unplanned", ())


def takes_work_after_the_accept(patch):
    patch.setattr(added, "why_too_late", lambda ticket: "")


def believes_the_claim(patch):
    patch.setattr(execute.Execute, "start", lambda job, ctx: job._implement((), ctx, again=True))


@pytest.mark.parametrize(
    ("bug", "stage"),
    [
        (forgets_added_work, "verifying"),
        (takes_work_after_the_accept, "merging"),
        (believes_the_claim, "verifying"),
    ],
)
def test_the_observer_catches_added_work_that_lands_unbuilt(monkeypatch, bug, stage):
    bug(monkeypatch)
    t = Transcript()
    t.ticket(1, "a.py")
    t.fault("repo.merge", None)
    t.begin()
    t.reaches(1, stage)
    t.session("agent", Implement, "claims")
    add(t)
    with pytest.raises(AssertionError, match="#1 landed without the work added to it"):
        t.reaches(1, "finished")


@update_first
@pytest.mark.parametrize(
    ("landed", "conflict"), [("a.py", 0.0), ("src/named.py", 0.0), ("a.py", 1.0)]
)
def test_added_work_waits_for_the_update_and_survives_a_clean_review(t, landed, conflict):
    t.assume(chances={"conflict": conflict})
    t.begin()
    t.reaches(1, "reviewing")
    t.outside.push(landed)
    add(t, "Do the same in `src/named.py`.")
    t.reaches(1, "refining")
    review = ("reviewing", "awaiting_work_review") if conflict else ()
    assert stages_after(t, "reviewing") == [
        *("awaiting_work_review", "updating_branch", "executed", "verifying"),
        *("awaiting_work_review", *review, "refining"),
    ]
    t.reaches(1, "finished")
    assert "named.py" in refines(t)[0][0]


def test_a_landing_on_other_files_brings_no_early_update(t):
    t.session("reviewer", Review, FINDING)
    t.begin()
    t.reaches(1, "reviewing")
    t.outside.push("b.py")
    t.reaches(1, "executing")
    assert t.seen(ReadLanded)
    assert not t.seen(Update)


@update_first
@pytest.mark.parametrize("conflict", [0.0, 1.0])
def test_the_update_before_a_fix_takes_no_review_of_its_own(t, conflict):
    t.assume(chances={"conflict": conflict})
    t.session("reviewer", Review, FINDING)
    t.begin()
    t.reaches(1, "reviewing")
    t.outside.push("a.py")
    t.reaches(1, "updating_branch")
    weigh = t.expect(Deliver, instruction=WeighFindings).instruction
    assert (t.task(1).work.reviews, t.task(1).work.loops) == (1, 1)
    assert bool(t.seen(Deliver, instruction=ResolveConflict)) == bool(conflict)
    t.reaches(1, "finished")
    assert weigh.findings == FINDING.findings


@update_first
@pytest.mark.parametrize("conflict", [0.0, 1.0])
def test_the_users_word_for_one_more_loop_outlasts_the_update(t, conflict):
    t.assume(chances={"conflict": conflict})
    t.configure(limits={"review_loops": 1})
    t.session("reviewer", Review, FINDING)
    t.begin()
    t.question("review loops")
    t.outside.push("a.py")
    t.answer("review loops", "a: Test the timeout")
    t.reaches(1, "finished")
    assert last_notes(t) == (
        f"A finding to fix:\n{FINDING.findings[0]}\nThe user wants it fixed.",
        "From the user: a: Test the timeout",
    )


@update_first
def test_at_plan_review_the_stage_stays(t):
    t.session("agent", WritePlan, Plan("A plan.", ("a.py",), questions=(OPEN_POINT,)))
    t.begin()
    t.question("empty input")
    t.outside.push("a.py")
    add(t)
    t.answer("empty input", "a")
    t.reaches(1, "approved")
    assert stages_after(t, "awaiting_plan_review") == [
        *("updating_branch", "awaiting_plan_review", "refining", "awaiting_plan_review", "approved")
    ]


@update_first
def test_a_file_that_only_the_refined_plan_names_is_updated_before_the_execute(t):
    t.begin()
    t.reaches(1, "verifying")
    t.outside.push("b.py")
    t.session("agent", WritePlan, Plan("A wider plan.", ("a.py", "b.py")))
    add(t)
    t.reaches(1, "executing")
    assert stages_after(t, "refining")[:3] == [
        *("awaiting_plan_review", "updating_branch", "awaiting_plan_review")
    ]


@update_first
def test_a_busy_base_holds_a_refine_up_only_once(t):
    t.begin()
    t.reaches(1, "verifying")
    add(t)
    t.outside.push("a.py")
    t.reaches(1, "updating_branch")
    t.reaches(1, "verifying")
    t.outside.push("a.py")
    t.reaches(1, "executing")
    assert len(t.seen(Update)) == 1


@pytest.mark.rule("failure.tell")
@pytest.mark.parametrize("read", [ReadLanded, Inspect])
def test_a_failed_look_at_the_repository_loses_no_added_work(t, read):
    t.begin()
    t.reaches(1, "verifying")
    t.fault(read)
    add(t)
    t.answer("has halted", "Try again")
    t.reaches(1, "finished")
    assert t.task(1).work.added_built == 1


@pytest.mark.rule("ticket.stop")
@pytest.mark.parametrize("questions", [(OPEN_POINT,), (GAP, OPEN_POINT)])
def test_plan_questions_go_to_the_orchestrator_first(t, questions):
    t.configure(sessions={"orchestrator": True})
    t.session("agent", WritePlan, Plan("A plan.", ("a.py",), questions=questions))
    t.begin()
    t.expect(AskAdvice, questions=(OPEN_POINT,))
    t.expect(Deliver, instruction=Advise)
    if GAP in questions:
        t.answer("The path is trusted", "b")
    t.expect(Comment, text="As elsewhere.")
    t.reaches(1, "finished")
    feedback = settled(t)
    assert "As elsewhere." in "".join(feedback)
    assert any(line.startswith("The user chose") for line in feedback) == (GAP in questions)
    assert not any("empty input" in item for item in t.told("has questions"))


@pytest.mark.rule("ticket.stop")
def test_with_no_advice_the_questions_go_to_the_user(t):
    t.configure(sessions={"orchestrator": True})
    t.session("agent", WritePlan, Plan("A plan.", ("a.py",), questions=(OPEN_POINT,)))
    t.fault(AskAdvice)
    t.begin()
    t.answer("empty input", "b")
    t.reaches(1, "finished")
    assert settled(t)[-1].startswith("The user chose")


@pytest.mark.parametrize("is_parked", [False, True])
def test_added_work_that_was_built_before_a_halt_is_not_said_to_need_no_change(t, is_parked):
    t.ticket(2, "b.py")
    t.session("agent-m1-2", Implement, takes="100m")
    t.begin()
    t.reaches(1, "verifying")
    add(t)
    t.expect(Deliver, instruction=Implement, session="agent-m1-1")
    t.fault(Inspect, ticket=1)
    t.question("has halted")
    t.session("agent-m1-1", Implement, "claims", times=2)  # it is built and committed
    if is_parked:
        t.answer("has halted", "Park it")
        t.reaches(2, "finished")
        t.user.retry(1)
    else:
        t.answer("has halted", "Try again")
    t.reaches(1, "finished")
    assert not t.told("needs no change")
