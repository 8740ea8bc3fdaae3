"""An assignment from its intake to its result."""

import pytest
from msgspec.structs import replace

from actors.assignments import requests
from actors.assignments import verbs as v
from actors.assignments.messages import Announce
from actors.assignments.rows import USER, Speaker
from actors.base import names
from actors.ports.assistant import Deliver
from actors.ports.instructions import CarryOut, Notice, Outcome, Stop
from actors.ports.repo import CloseWorkspace, OpenWorkspace
from actors.ports.terminal import ClosePane, FindRows, ModelChoice, StartAgent
from adapters.sim.twins.repo import LeaveWork
from adapters.sim.twins.terminal import BY_SESSION, PANES, UserMovesPane
from runtime import Failed
from tests.protocol.desking import ANN, BOB, BOSS, CHAT, OUTSIDER, Front, order

WHICH = Outcome("needs-input", "Two formats would do.", "Pick one.", ("Table", "Prose"))
WHEN = Outcome("needs-input", "No year is named.", "Say which.")


@pytest.fixture
def desk(t):
    return Front(t).hears_news()


def running(t):
    return sorted(
        pane.session for _, pane in t.simulation.watch.read(PANES).items() if pane.session
    )


@pytest.mark.rule("desk.intake")
def test_an_assignment_is_recorded_and_goes_to_a_worker_at_once(t, desk):
    reply = desk.assigns(attachments=("may.csv",), effort="high", approver=BOB.id, due=10**9)
    assert (reply.task, reply.handle, reply.created) == ("T-1", "sum-up-may", True)
    start = t.expect(StartAgent, name="worker-1-1", within="1m")
    assert start.choice == ModelChoice(effort="high")
    told = desk.instructed()
    assert (told.request, told.done, told.attachments) == ("Sum up May", "A table", ("may.csv",))
    assert t.seen("terminal.create-tab")[0].cwd == "worktrees/T-1"
    record, task = desk.record(), t.task("T-1")
    assert (record.requester, record.approver, record.due) == (ANN, BOB.id, 10**9)
    assert (task.phase, task.slug, task.moved_by) == ("work", "general", "the desk")
    assert desk.labels() == ("shared",)


@pytest.mark.rule("desk.intake")
def test_a_verb_that_comes_again_changes_nothing_even_after_a_crash(t, desk):
    first = desk.does(ANN, v.Assign, order(), key="m1")
    assert desk.refusal(ANN, v.Confirm, "T-1", 1, "Good", key="m2") == "stale_result"
    t.crash()
    assert desk.does(ANN, v.Assign, order(), key="m1") == replace(first, is_repeat=True)
    assert desk.has_result() == 1
    assert desk.refusal(ANN, v.Confirm, "T-1", 1, "Good", key="m2") == "stale_result"
    assert desk.does(ANN, v.Assign, order(), key="m3").handle == "sum-up-may-2"


@pytest.mark.parametrize(
    ("fields", "code", "field"),
    [
        ({"done": " "}, "invalid_request", "/done"),
        ({"done": "x" * 70_000}, "payload_too_large", "/done"),
        ({"approver": "Bob"}, "invalid_request", "/approver"),
        ({"due": -1}, "invalid_request", "/due"),
        ({"attachments": ("a",) * 51}, "payload_too_large", "/attachments"),
    ],
)
def test_a_bad_order_names_its_field(t, desk, fields, code, field):
    refused = desk.says(ANN, v.Assign, order(**fields))
    assert (refused.code, refused.facts.fields[0].field) == (code, field)
    assert desk.assigns().task == "T-1"


@pytest.mark.parametrize(
    ("brief", "handle"), [("T 2", "task-t-2"), ("?!", "task"), ("Größe " * 40, "größe-" * 5 + "gr")]
)
def test_a_handle_is_short_and_never_looks_like_an_id(desk, brief, handle):
    assert desk.assigns(brief=brief).handle == handle
    assert len(desk.record().title) <= 100


def test_a_thread_holds_one_open_task_and_another_chat_sees_none(desk):
    thread = f"{CHAT}~7"
    desk.assigns(conversation=thread)
    assert desk.refusal(ANN, v.Assign, order(conversation=thread)) == "thread_busy"
    assert desk.refusal(OUTSIDER, v.Steer, "T-1", "Stop") == "not_found"
    assert desk.refusal(OUTSIDER, v.Assign, order(OUTSIDER, after="T-1")) == "not_found"


@pytest.mark.rule("desk.intake")
def test_an_idle_worker_makes_room_and_no_more_run_than_allowed(t):
    t.configure(desk={"workers": 1})
    desk, most = Front(t).hears_news(), []
    t.simulation.simulator.observers.append(lambda _: most.append(len(running(t))))
    desk.assigns()
    desk.assigns(brief="Sum up June")
    desk.instructed()
    assert desk.labels("T-2") == ("queued",)
    desk.has_result("T-2")
    desk.steer("T-1", "Add totals", by=ANN)
    history = desk.instructed("worker-1-2").history
    assert "is carried out" in history[0]
    assert history[-1] == "Said by Ann: Add totals"
    assert max(most) == 1


@pytest.mark.rule("desk.queue")
def test_queued_work_starts_when_the_task_before_it_closes(t, desk):
    desk.assigns()
    positions = [desk.assigns(brief=month, after="T-1").position for month in ("June", "July")]
    assert positions == [1, 2]
    revision = desk.has_result()
    t.crash()
    assert desk.cancel("june", "Not needed", by=ANN).next_queued == ""
    t.passes("1h")
    assert (running(t), desk.labels("T-3")) == (["worker-1-1"], ("queued",))
    assert desk.confirm("T-1", revision, "Good", by=ANN).next_queued == "T-3"
    desk.instructed("worker-3-1")


@pytest.mark.rule("desk.queue")
def test_work_may_queue_behind_a_ticket(t):
    t.ticket(1, "reader.py")
    t.begin()
    t.reaches(1, "executing")
    desk = Front(t)
    assert desk.assigns(USER, after="#1").position == 1
    t.reaches(1, "finished")
    assert not t.seen(OpenWorkspace)
    desk.instructed()


@pytest.mark.rule("desk.steer")
def test_a_follow_up_reaches_the_worker_that_runs_and_is_noted(t, desk):
    desk.assigns()
    desk.instructed()
    desk.does(replace(BOB, name="From the user"), v.Steer, "sum-up-may", "By region", ("map.png",))
    t.crash()
    lines = t.expect(Deliver, session="worker-1-1", instruction=Notice).instruction.lines
    assert lines == ("Said by From the user: By region", "A file was attached: map.png")
    assert desk.has_result() == 1
    assert desk.entries("steer")[0] == "By region"
    assert len(t.seen(StartAgent)) == len(t.seen("session.instruct")) == 1


@pytest.mark.rule("desk.steer")
def test_a_worker_that_is_gone_is_replaced_with_the_history(t, desk):
    desk.assigns()
    desk.instructed()
    panes = t.simulation.simulator.state.rows(PANES)
    pane = panes.first(BY_SESSION, "worker-1-1")
    panes.set(pane.id, replace(pane, session="", busy_until=0))
    desk.steer("T-1", "By region", by=ANN)
    t.expect(StartAgent, within="1m")
    assert desk.instructed().history == ("Said by Ann: By region",)


@pytest.mark.rule("desk.steer", "desk.result")
def test_a_result_does_not_count_until_its_worker_has_read_every_follow_up(t):
    t.fault(Deliver, Failed("it is busy"), instruction=Notice)
    desk = Front(t).hears_news()
    desk.assigns()
    desk.instructed()
    desk.steer("T-1", "By region", by=ANN)
    assert "Said by Ann: By region" in desk.instructed().history
    assert (desk.record().revision, desk.news("result")) == (0, [])
    assert "has not read that yet" in desk.news("notice")[0].text
    assert "did not count" in desk.entries("progress")[0]
    assert (desk.has_result(), len(t.seen(StartAgent))) == (1, 1)


@pytest.mark.rule("desk.result")
def test_a_result_is_delivered_and_then_recorded_as_the_review_phase(t, desk):
    t.session("worker", CarryOut, Outcome("done", "North 3, South 4", lessons=("Mind VAT.",)))
    desk.assigns()
    news = t.expect(Announce, to=names.RECEPTION)
    assert (news.kind, news.revision, desk.record().result) == ("result", 1, "")
    assert news.text.endswith("North 3, South 4")
    desk.has_result()
    assert (t.task("T-1").phase, desk.labels()) == ("review", ("unconfirmed",))
    assert desk.record().decision.generation == news.generation
    assert (len(desk.news("result")), desk.entries("lesson")) == (1, ["Mind VAT."])
    assert "North 3, South 4" in t.question("waits on Ann").event


@pytest.mark.rule("desk.result")
def test_a_result_for_the_terminal_goes_to_the_inbox(t):
    Front(t).assigns(USER)
    t.tells("has the result of T-1")
    t.answer("waits on you to confirm revision 1", "yes")
    t.settle()
    assert (t.task("T-1").stage, running(t), t.is_alive("desk/T-1")) == ("finished", [], False)
    assert not t.seen(Announce, to=names.RECEPTION)


@pytest.mark.rule("desk.result")
@pytest.mark.parametrize(("answer", "tries"), [("Try again", 2), ("Record it undelivered", 1)])
def test_a_failed_delivery_is_said_to_have_failed(t, answer, tries):
    t.fault(Announce, Failed("the topic is deleted"), to=names.RECEPTION)
    desk = Front(t).hears_news()
    desk.assigns()
    assert "is carried out" in t.question("did not reach its chat: the topic is deleted").event
    assert desk.record().result == ""
    t.answer("did not reach its chat", answer)
    assert (desk.has_result(), len(desk.news("result"))) == (1, tries)


@pytest.mark.rule("desk.result")
def test_a_result_that_was_seen_and_not_recorded_lends_its_revision_to_no_other(t):
    t.fault(Announce, Failed("no reply"), to=names.RECEPTION)
    desk = Front(t).hears_news()
    desk.assigns()
    t.question("did not reach its chat")
    desk.steer("T-1", "By region", by=ANN)
    t.answer("did not reach its chat", "Try again")
    assert desk.has_result() == 2
    seen = desk.news("result")[0]
    assert "was not recorded" in desk.news("notice")[0].text
    assert desk.refusal(ANN, v.Confirm, "T-1", seen.revision, "Good") == "stale_result"
    assert desk.refusal(ANN, v.Decide, "T-1", "yes", seen.generation) == "stale"


@pytest.mark.rule("desk.result")
def test_only_the_owner_reports(t, desk):
    desk.assigns()
    desk.instructed()
    post = requests.PostResult(requests.Basis("T-1", "worker-7-1", 0), "Mine", (1, 1))
    assert t.ask(names.BOARD, post).code == "not_owner"
    assert desk.record().result == ""
    stranger = Speaker("worker-7-1", "session")
    assert desk.refusal(stranger, v.AddEntry, "T-1", "progress", "Half") == "forbidden"


@pytest.mark.rule("desk.stall")
def test_a_stall_is_a_block_and_an_answer_resumes_the_same_worker(t, desk):
    t.session("worker", CarryOut, WHEN)
    desk.assigns()
    question = t.question("No year is named.")
    t.passes("5s")
    assert (t.task("T-1").phase, t.task("T-1").block.decision) == ("blocked", question.id)
    assert desk.labels() == (f"waiting on {ANN.id}",)
    assert desk.news("stall")[0].text.endswith("waits on Ann.\nNo year is named.\nNext: Say which.")
    t.crash()
    desk.steer("T-1", "2031", by=BOB)
    assert desk.open_questions() == []
    assert (desk.has_result(), len(t.seen(StartAgent))) == (1, 1)
    assert t.seen("session.instruct")[1].instruction.history[-1] == "Said by Bob: 2031"


@pytest.mark.rule("desk.stall", "desk.result")
def test_what_is_unreachable_waits_on_the_maintainer_and_stays_out_of_the_chat(t, desk):
    t.session("worker", CarryOut, Outcome("unreachable", "db.internal refuses", "Renew the key."))
    desk.assigns()
    t.question("db.internal refuses")
    assert [each.text for each in desk.news("stall")] == [
        "T-1 “Sum up May” waits on the maintainer."
    ]
    assert "waits on the maintainer" in desk.steer("T-1", "Go on", by=ANN).text
    assert desk.refusal(ANN, v.Restart, "T-1") == "not_decider"
    t.answer("db.internal refuses", "It is renewed")
    desk.has_result()
    assert t.seen("session.instruct")[1].instruction.history[-1] == "From the user: It is renewed"


@pytest.mark.rule("desk.stall")
def test_a_worktree_that_cannot_be_made_is_a_question(t, desk):
    t.fault(OpenWorkspace, Failed("the disk is full"))
    desk.assigns()
    t.answer("the disk is full", "Try now")
    desk.has_result()


@pytest.mark.rule("desk.stall")
def test_a_parked_task_rests_until_somebody_speaks(t, desk):
    desk.assigns()
    desk.instructed()
    assert desk.park("T-1", "Hold this", by=ANN).is_announced
    assert "set aside" in t.expect(Deliver, instruction=Notice).instruction.lines[0]
    t.passes("72h")
    assert (t.task("T-1").phase, desk.record().result) == ("blocked", "")
    desk.steer("T-1", "Go on", by=ANN)
    desk.has_result()


@pytest.mark.rule("desk.stall")
def test_a_park_that_the_worker_did_not_read_is_told(t, desk):
    t.fault(Deliver, Failed("it is busy"), instruction=Notice)
    desk.assigns()
    desk.instructed()
    desk.park("T-1", by=ANN)
    t.expect(Announce, to=names.RECEPTION, text="has not read that yet")


@pytest.mark.rule("desk.commands")
def test_a_restart_stops_the_worker_before_it_starts_another(t, desk):
    desk.assigns()
    desk.instructed()
    desk.restart("T-1", by=ANN)
    t.expect(Deliver, session="worker-1-1", instruction=Stop)
    t.expect(ClosePane)
    desk.instructed("worker-1-2")
    assert (desk.record().last_worker, t.seen(CloseWorkspace)) == ("worker-1-1", [])
    desk.has_result()
    assert desk.refusal(ANN, v.Restart, "T-1") == "no_worker"


@pytest.mark.rule("desk.commands")
def test_a_stop_that_fails_starts_nothing(t, desk):
    desk.assigns()
    desk.instructed()
    t.fault(FindRows, Failed("herdr is down"))
    desk.restart("T-1", by=ANN)
    t.answer("was not stopped", "Leave it open")
    t.question("no fresh worker has started")
    assert running(t) == ["worker-1-1"]
    desk.cancel("T-1", "Enough", by=BOSS)
    t.tells("keeps the worktree")
    assert not t.seen(CloseWorkspace)


@pytest.mark.rule("desk.close")
def test_a_close_stops_the_worker_safely_and_keeps_its_work(t, desk):
    t.happens(names.REPO, LeaveWork("T-1"))
    desk.assigns()
    desk.instructed()
    desk.cancel("T-1", "Not needed", by=ANN)
    t.expect(Deliver, instruction=Stop)
    t.expect("report.findings")
    t.expect(ClosePane)
    t.expect(CloseWorkspace)
    t.tells("huntaway/T-1")
    assert t.task("T-1").stage == "cancelled"


@pytest.mark.rule("desk.session")
def test_the_next_phase_keeps_the_session_and_its_folder(t):
    t.configure(desk={"workers": 1})
    desk = Front(t).hears_news()
    desk.assigns(own_session=True)
    assert desk.instructed().own_session
    desk.assigns(brief="Something else")
    revision = desk.has_result()
    t.passes("1h")
    reply = desk.does(ANN, v.Confirm, "T-1", revision, "Good, now June", then=order(brief="June"))
    assert (reply.task, desk.record().closure.by) == ("T-3", "confirmed")
    t.crash()
    assert desk.instructed().task == "T-3"
    assert (len(t.seen(StartAgent)), t.seen(CloseWorkspace)) == (1, [])
    desk.does(ANN, v.Confirm, "T-3", desk.has_result("T-3"), "Good")
    t.expect(CloseWorkspace, name="T-1")


@pytest.mark.rule("desk.session")
def test_a_session_that_vanishes_is_started_again_and_else_a_worker_is_offered(t, desk):
    t.session("worker-1-1", CarryOut, "dies", times=3)
    desk.assigns(own_session=True)
    t.answer("exited, after 2 replacements", "Use a worker")
    t.answer("its tab is open", "Close it now")
    assert len(t.seen(StartAgent, name="worker-1-1")) == 3
    assert not desk.instructed("worker-1-2").own_session


@pytest.mark.rule("desk.intake", "desk.stall", "desk.result", "desk.check", "desk.close")
@pytest.mark.parametrize("steps", [3, 5, 11])
def test_crashes_all_the_way_double_nothing(t, steps):
    t.session("worker", CarryOut, WHICH)
    desk, simulator = Front(t), t.simulation.simulator

    def crash_often():
        for _ in range(60):
            if simulator.run(steps=steps) == steps:
                t.crash()
        t.passes("1h")

    desk.assigns(USER, check="true")
    crash_often()
    t.answer("Two formats", "b")
    crash_often()
    t.settle()
    assert (desk.record().closure.by, desk.record().revision) == ("check", 1)
    assert desk.entries("steer") == ["Chosen: Prose", "b"]
    assert (len(t.told("has the result")), len(t.told("has closed")), running(t)) == (1, 1, [])


@pytest.mark.rule("stop.own-tab")
def test_a_stuck_worker_in_the_users_own_tab_is_replaced_on_their_word(t, desk):
    t.session("worker", CarryOut, "stalls")
    desk.assigns()
    desk.instructed()
    t.happens("terminal", UserMovesPane("worker-1-1"))

    t.answer("worker-1-1 was not stopped", "Stop it there")
    assert desk.has_result() == 1
