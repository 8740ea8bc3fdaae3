"""Revisions, checks, decisions and the close of an assignment."""

import pytest

from actors.assignments import requests
from actors.assignments import verbs as v
from actors.assignments.limits import MAX_CHECKS
from actors.assignments.messages import Announce, ListAssignments, ReadStandup
from actors.assignments.rows import USER, Speaker
from actors.base import names, words
from actors.ports.instructions import CarryOut, Outcome
from actors.ports.repo import RunCheck
from actors.ports.terminal import StartAgent
from adapters.sim.twins.repo import SetCheckOutcome
from runtime import HOUR, Failed
from tests.protocol.desking import ANN, BOB, BOSS, OUTSIDER, Front, order

WHICH = Outcome("needs-input", "Which?", "Pick one.", ("North", "North-east", "South", "2"))
BACKUP = Speaker("duty:backup", "duty")


@pytest.fixture
def desk(t):
    return Front(t).hears_news()


@pytest.mark.rule("desk.revision")
def test_a_new_definition_clears_result_and_check(t, desk):
    desk.assigns(BOSS, check="false")
    desk.has_result()
    t.question("to confirm revision 1")
    reply = desk.revise("T-1", "A chart", by=ANN)
    record = desk.record()
    assert (reply.revision, record.result, record.check) == (2, "", "")
    assert "its check is cleared" in reply.text
    assert desk.open_questions() == []
    assert [desk.refusal(ANN, v.Confirm, "T-1", n, "Good") for n in (1, 2)] == ["stale_result"] * 2
    assert desk.instructed().done == "A chart"
    assert desk.has_result() == 3


@pytest.mark.rule("desk.revision")
def test_a_new_check_keeps_the_result_under_a_new_revision(t, desk):
    desk.assigns()
    desk.has_result()
    assert desk.does(BOSS, v.SetCheck, "T-1", "false").labels == ("finishing",)
    t.question("to confirm revision 2")
    assert [each.revision for each in desk.news("result")] == [1, 2]
    assert desk.refusal(ANN, v.Confirm, "T-1", 1, "Good") == "stale_result"
    desk.confirm("T-1", 2, "Good", by=ANN)


@pytest.mark.rule("desk.close")
def test_a_confirmation_needs_the_current_revision_and_the_approver_and_is_quoted(t, desk):
    desk.assigns(approver=BOB.id)
    desk.has_result()
    desk.steer("T-1", "Add totals", by=ANN)
    assert desk.has_result() == 2
    assert desk.refusal(BOB, v.Confirm, "T-1", 1, "Fine") == "stale_result"
    assert desk.refusal(BOB, v.Confirm, "T-1", None, "Done", says_done=True) == "stale_result"
    assert desk.refusal(BOB, v.Confirm, "T-1", 2, " ") == "empty_reason"
    for other in (ANN, BOSS, USER):
        assert desk.refusal(other, v.Confirm, "T-1", 2, "Fine") == "approver_required"
    assert desk.refusal(BOSS, v.Decide, "T-1", "yes", revision=2) == "approver_required"
    assert desk.refusal(ANN, v.Amend, "T-1", approver="") == "forbidden"
    assert desk.confirm("T-1", 2, "Just right", by=BOB).is_announced
    assert desk.open_questions() == []
    assert desk.news("closed")[0].text.endswith("is confirmed by telegram:2: “Just right”")
    assert desk.refusal(ANN, v.Steer, "T-1", "More") == "not_open"
    desk.does(ANN, v.Mute, "T-1", True)
    assert (desk.record().muted, desk.labels()) == (True, ("closed",))


@pytest.mark.rule("desk.close")
def test_the_user_confirms_for_an_approver_only_by_taking_the_approval_over(t, desk):
    desk.assigns(approver=BOB.id)
    t.answer("waits on telegram:2", "a")
    t.question("waits on you")
    assert desk.record().is_open
    t.answer("waits on you", "yes")
    t.passes("1s")
    assert desk.record().closure.actor == USER.id


@pytest.mark.rule("desk.close")
def test_with_no_result_only_the_requesters_explicit_done_closes(desk):
    desk.assigns()
    desk.instructed()
    assert desk.refusal(ANN, v.Confirm, "T-1", None, "Thanks") == "no_result"
    assert desk.refusal(BOB, v.Confirm, "T-1", None, "Done", says_done=True) == "not_decider"
    assert desk.refusal(ANN, v.Cancel, "T-1", "") == "empty_reason"
    desk.confirm("T-1", None, "It is done", says_done=True, by=ANN)


@pytest.mark.rule("desk.close")
def test_neither_a_worker_nor_silence_nor_a_recommendation_closes(t, desk):
    desk.assigns()
    t.ask(names.keeper("general"), words.Recommend("general", on=True))
    revision, worker = desk.has_result(), Speaker("worker-1-1", "session")
    assert desk.refusal(worker, v.Confirm, "T-1", revision, "Done") == "forbidden"
    assert desk.refusal(worker, v.Cancel, "T-1", "Pointless") == "forbidden"
    assert desk.refusal(worker, v.Decide, "T-1", "yes", revision=revision) == "forbidden"
    assert desk.refusal(worker, v.SetCheck, "T-1", "true") == "forbidden"
    assert desk.refusal(worker, v.Assign, order(is_proposal=True)) == "forbidden"
    t.answer("to confirm", "You decide")
    t.passes("2400h")
    assert (desk.labels(), len(desk.open_questions())) == (("unconfirmed",), 1)


@pytest.mark.rule("desk.close")
def test_a_claim_closes_only_if_it_is_linked_and_holds(t):
    t.ticket(1, "reader.py")
    t.ticket(2, "writer.py")
    t.begin()
    t.reaches(1, "executing")
    t.session("worker", CarryOut, takes="100h")
    desk = Front(t)
    desk.assigns(USER, claims=("#1",))
    assert desk.says(USER, v.Prove, "T-1", "#1").code == "check_needs_evidence"
    t.passes("5h")
    assert desk.refusal(USER, v.Prove, "T-1", "#2") == "check_needs_evidence"
    desk.does(USER, v.Prove, "T-1", "#1")
    assert desk.record().closure.by == "check"


@pytest.mark.rule("desk.replace")
@pytest.mark.parametrize(("fate", "phase"), [("cancel", "terminal"), ("park", "blocked")])
def test_a_replacement_is_made_whole_or_not_at_all(t, desk, fate, phase):
    desk.assigns(card="11")
    desk.instructed()
    for bad in (order(done=""), order(card="11")):
        assert desk.refusal(ANN, v.Replace, "T-1", fate, "Yes", bad) == "invalid_request"
    assert desk.does(ANN, v.Replace, "T-1", fate, "Yes", order(card="12")).task == "T-2"
    desk.instructed("worker-2-1")
    assert t.task("T-1").phase == phase
    assert len(t.seen(Announce, to=names.RECEPTION)) == 1


@pytest.mark.rule("desk.check")
def test_a_passing_check_closes_with_proof_and_asks_nobody(t, desk):
    desk.assigns(BOSS, check="test -f may.md")
    t.expect(RunCheck, command="test -f may.md")
    assert desk.labels() == ("finishing",)
    t.crash()
    t.passes("1m")
    assert desk.news("closed")[0].text.endswith("is closed by its check: ╎ it holds")
    assert t.told("T-1") == []


@pytest.mark.rule("desk.check")
def test_only_the_user_or_a_controller_gives_a_command(desk):
    assert desk.refusal(ANN, v.Assign, order(check="true")) == "forbidden"
    desk.assigns(BOSS, check="true")
    desk.instructed()
    assert desk.refusal(ANN, v.SetCheck, "T-1", "") == "forbidden"
    assert desk.refusal(ANN, v.Redefine, "T-1", "A chart", "true") == "forbidden"


@pytest.mark.rule("desk.check")
def test_a_failing_check_leaves_it_unconfirmed_and_runs_daily(t, desk):
    t.fault(RunCheck, Failed("no shell", transient=True))
    desk.assigns(BOSS, check="false")
    t.question("to confirm revision 1")
    t.passes("47h")
    assert (len(t.seen(RunCheck)), desk.labels()) == (2, ("unconfirmed",))
    assert ["could not be run" in each.text for each in desk.news("notice")] == [True]
    t.happens(names.REPO, SetCheckOutcome("false", passes=True))
    t.passes("2h")
    assert (desk.record().closure.by, desk.open_questions()) == ("check", [])


@pytest.mark.rule("desk.check")
def test_the_daily_runs_come_to_an_end_and_say_so(t):
    desk = Front(t)
    desk.assigns(USER, check="false")
    assert t.simulation.simulator.run(steps=5_000) < 5_000
    assert (len(t.seen(RunCheck)), len(t.told("runs no more"))) == (MAX_CHECKS, 1)
    assert len(desk.open_questions()) == 1


@pytest.mark.rule("desk.check")
def test_a_pass_leaves_the_close_to_a_named_approver(t, desk):
    desk.assigns(BOSS, check="true", approver=BOB.id)
    revision = desk.has_result()
    t.passes("72h")
    assert (desk.record().check, len(t.seen(RunCheck))) == ("", 1)
    assert "passed" in desk.news("notice")[0].text
    desk.confirm("T-1", revision, "Good", by=BOB)


@pytest.mark.rule("desk.check")
def test_a_pass_for_an_old_revision_is_void(t, desk):
    desk.assigns(BOSS, check="true")
    t.expect(RunCheck)
    desk.does(BOSS, v.SetCheck, "T-1", "false")
    assert t.ask(names.BOARD, requests.RecordCheck("T-1", 1, True, "")).code == "stale_check"
    t.passes("1h")
    assert desk.labels() == ("unconfirmed",)


@pytest.mark.rule("desk.decide")
@pytest.mark.parametrize(
    ("reply", "picked"), [("NORTH", "North"), ("2", "2"), ("3", "South"), ("north-", "North-east")]
)
def test_a_reply_matches_by_label_then_number_then_prefix(t, desk, reply, picked):
    t.session("worker", CarryOut, WHICH)
    desk.assigns()
    t.question("Which?")
    assert desk.news("stall")[0].options == WHICH.options
    desk.does(ANN, v.Decide, "", reply)
    assert (desk.entries("steer")[0], desk.open_questions()) == (f"Chosen: {picked}", [])


@pytest.mark.rule("desk.decide")
def test_a_reply_is_refused_with_its_cause(t, desk):
    t.session("worker", CarryOut, WHICH, times=2)
    assert desk.refusal(ANN, v.Decide, "", "yes") == "no_pending"
    desk.assigns()
    desk.assigns(brief="June")
    t.passes("2h")
    causes = {"no": "options_require_choice", "9": "number_out_of_range", "nor": "multiple_labels"}
    for reply, cause in causes.items():
        refused = desk.says(ANN, v.Decide, "T-1", reply)
        assert (refused.code, refused.facts.cause) == ("ambiguous", cause)
    several = desk.says(ANN, v.Decide, "", "South").facts
    assert (several.cause, several.candidates) == ("multiple_pending", ("sum-up-may", "june"))
    assert desk.refusal(ANN, v.Decide, "T-1", "West") == "no_match"
    assert desk.refusal(BOB, v.Decide, "T-1", "South") == "not_decider"
    assert desk.refusal(ANN, v.Decide, "T-1", "South", generation=0) == "stale"
    desk.does(BOSS, v.Decide, "T-1", "South", generation=1)
    desk.has_result()
    assert desk.refusal(ANN, v.Decide, "T-1", "yes", generation=1) == "stale"
    assert desk.refusal(ANN, v.Decide, "T-1", "yes") == "stale"


@pytest.mark.rule("desk.decide")
def test_an_answer_in_the_inbox_closes_the_question_in_chat(t, desk):
    desk.assigns()
    t.answer("to confirm revision 1", "b: add totals")
    t.passes("1s")
    assert (desk.record().result, desk.entries("steer")[-1]) == ("", "b: add totals")
    seen = desk.news("result")[0]
    assert desk.refusal(ANN, v.Decide, "T-1", "yes", seen.generation, seen.revision) == "stale"


def test_news_that_does_not_reach_the_chat_is_reported(t):
    t.fault(Announce, Failed("the bot was removed"), to=names.RECEPTION)
    desk = Front(t).hears_news()
    desk.assigns()
    desk.cancel("T-1", "Not needed")
    t.tells("could not tell the chat of T-1")


@pytest.mark.rule("desk.consent")
def test_a_proposal_needs_consent_and_again_once_its_terms_change(t, desk):
    t.session("worker", CarryOut, takes="1h", times=5)
    desk.assigns(is_proposal=True)
    t.passes("1h")
    assert (t.seen(StartAgent), t.task("T-1").phase) == ([], "blocked")
    assert desk.refusal(ANN, v.Decide, "T-1", "yes") == "not_decider"
    assert desk.refusal(ANN, v.Cancel, "T-1", "No") == "not_decider"
    assert desk.refusal(BOSS, v.Cancel, "T-1", "No") == "consent_required"
    assert desk.refusal(BOSS, v.Confirm, "T-1", None, "Done", says_done=True) == "consent_required"
    t.answer("Ann proposes", "yes")
    desk.instructed()
    desk.does(BOSS, v.SetCheck, "T-1", "false")
    assert desk.record().approved_by == USER.id
    for verb, terms in ((v.SetCheck, "false 2"), (v.SetCheck, ""), (v.Redefine, "A chart")):
        assert desk.does(BOSS, verb, "T-1", terms).labels == ("waiting on user",)
        desk.does(BOSS, v.Decide, "T-1", "yes")
        t.passes("1m")
    assert desk.record().approved_revision == 4
    revision = desk.has_result()
    assert desk.refusal(ANN, v.Confirm, "T-1", revision, "Good") == "not_decider"
    desk.does(BOSS, v.Decide, "T-1", "yes", revision=revision)
    assert t.ask(names.DESK, ListAssignments(USER, with_closed=True)).lines[1:] == ()


@pytest.mark.rule("desk.consent")
def test_a_proposal_that_was_turned_down_is_not_made_again(t):
    desk, planner = Front(t), Speaker("planner-m1", "session")
    assert desk.refusal(planner, v.Assign, order(planner)) == "forbidden"
    desk.assigns(planner, is_proposal=True, dedupe_key="lint")
    t.answer("proposes", "no")
    t.passes("1s")
    again = desk.assigns(planner, is_proposal=True, dedupe_key="lint")
    assert (again.task, again.created, again.labels) == ("T-1", False, ("closed",))


@pytest.mark.rule("desk.standup")
def test_the_standup_goes_by_person_and_due_date_and_keeps_chats_apart(t, desk):
    t.session("worker", CarryOut, takes="100h", times=3)
    for brief, due in (("Some day", 0), ("Soon", 9 * HOUR), ("Overdue", HOUR)):
        desk.assigns(brief=brief, due=due)
    t.passes("10m")
    desk.assigns(brief="To approve", approver=BOB.id)
    desk.assigns(OUTSIDER, "Elsewhere")
    desk.cancel("elsewhere", "Not needed", by=OUTSIDER)
    t.passes("2h")

    def titles(lines):
        return [line.title for line in lines]

    standup = t.ask(names.DESK, ReadStandup(BOSS))
    ann, bob = standup.people
    assert (titles(ann.promised), titles(ann.late)) == (
        ["Soon", "Some day", "To approve"],
        ["Overdue"],
    )
    assert (titles(bob.waiting), ann.late[0].labels) == (["To approve"], ("late",))
    assert titles(standup.closed["cancelled"]) == ["Elsewhere"]
    assert t.ask(names.DESK, ReadStandup(ANN)).closed["cancelled"] == ()
    assert t.ask(names.DESK, ReadStandup(OUTSIDER)).people == ()
    assert t.ask(names.DESK, ListAssignments(ANN, limit=3)).omitted == 1
    t.passes("24h")
    assert t.ask(names.DESK, ReadStandup(BOSS, days=1)).closed["cancelled"] == ()


@pytest.mark.rule("desk.standup")
def test_a_duty_opens_one_task_and_only_it_can_find_that_resolved(t):
    desk, key = Front(t), "backup:disk"
    assert desk.refusal(BACKUP, v.Assign, order(BACKUP, dedupe_key="disk")) == "invalid_request"
    opened = [desk.assigns(BACKUP, "The disk is full", dedupe_key=key).created for _ in range(2)]
    assert opened == [True, False]
    t.passes("1h")
    assert (len(desk.open_questions()), t.seen(StartAgent)) == (1, [])
    for other in (USER, Speaker("duty:back", "duty")):
        assert desk.refusal(other, v.Prove, "", dedupe_key=key) == "check_needs_evidence"
    desk.does(BACKUP, v.Prove, "", dedupe_key=key)
    assert (desk.record().closure.by, desk.open_questions()) == ("check", [])
    assert desk.assigns(BACKUP, "The disk is full", dedupe_key=key).task == "T-2"


@pytest.mark.rule("desk.standup")
def test_lessons_and_their_corrections_are_appended(desk):
    desk.assigns()
    desk.does(ANN, v.AddEntry, "T-1", "lesson", "Prices are net.\n\nAsk early.")
    desk.does(ANN, v.AddEntry, "T-1", "lesson", "No: they are gross.")
    assert desk.entries("lesson") == ["Prices are net.", "Ask early.", "No: they are gross."]


def test_a_list_has_the_tasks_of_ones_own_chat_and_the_closed_ones_on_request(t, desk):
    for by, brief in ((ANN, "May"), (ANN, "June"), (OUTSIDER, "July")):
        desk.assigns(by, brief)
    desk.does(ANN, v.Cancel, "T-1", "Not needed")

    def listed(by, **fields):
        return [line.title for line in t.ask("desk", ListAssignments(by, **fields)).lines]

    assert listed(BOB) == ["June"]
    assert listed(BOB, with_closed=True) == ["June", "May"]
    assert listed(OUTSIDER, with_closed=True) == ["July"]
    assert sorted(listed(BOSS)) == ["July", "June"]
