"""Bugs in the board, the desk and the reception, for test_promises.py to plant."""

from msgspec.structs import replace

from actors.assignments.board import closing, workers
from actors.assignments.desk.follow import FollowAssignment
from actors.assignments.rows import Assignment, Speaker
from actors.board import gates, leases
from actors.board.refusals import RefusalError
from actors.board.runs.lookup import find_decision
from actors.board.runs.rows import Run
from actors.board.tasks import cascades, claims
from actors.board.tasks.writes import decisions
from actors.board.tickets import gate_notes
from actors.chat import reception
from actors.chat.relay import relay
from actors.chat.rows import DOUBTS
from actors.chat.situation import Situation
from actors.chat.update import HandleUpdate


def takes_a_blank_note_for_written(patch):
    check = gates.check

    def lenient(schema, notes, phases, **options):
        filled = {key: replace(note, body=f"{note.body}.") for key, note in notes.items()}
        return check(schema, filled, phases, **options)

    patch.setattr(gates, "check", lenient)


def ends_a_parent_without_its_notes(patch):
    patch.setattr(cascades, "EVERY_PHASE", ())


def accepts_a_ticket_without_its_review_note(patch):
    write = gate_notes._write

    def all_but_the_review(ledger, ticket, spec, *rest):
        if spec.key != "review":
            write(ledger, ticket, spec, *rest)

    patch.setattr(gate_notes, "_write", all_but_the_review)
    patch.setattr(gate_notes, "require_open_gate", lambda *_: None)


def resumes_without_its_lease(patch):
    take = leases.take
    patch.setattr(leases, "take", lambda ledger, task: task.block or take(ledger, task))


def hands_out_a_claim_that_is_held(patch):
    patch.setattr(claims, "require_no_other", lambda *_: None)


def confirms_any_revision(patch):
    patch.setattr(closing, "_require_current", lambda *_: None)


def takes_a_reply_to_an_old_result_for_the_new(patch):
    seen = Situation.seen

    def latest(scene, task):
        unbound = Situation(replace(scene.said, reply_to=""), scene.speaker, scene.desk, scene.ctx)
        return seen(unbound, task)

    patch.setattr(Situation, "seen", latest)


def passes_over_the_approver(patch):
    patch.setattr(closing, "require_approver", lambda *_: None)


def shows_a_task_to_every_chat(patch):
    patch.setattr(Assignment, "is_visible_to", lambda *_: True)


def forgets_the_updates_that_it_heard(patch):
    patch.setattr(reception, "UPDATES_KEPT", 0)


def leaves_a_settled_doubt_open(patch):
    settle = HandleUpdate._settle

    def and_keep(turn, doubt, place, post, speaker, ctx):
        settle(turn, doubt, place, post, speaker, ctx)
        ctx.write(DOUBTS).put(doubt.key, doubt)

    patch.setattr(HandleUpdate, "_settle", and_keep)


def never_asks_about_an_assignment(patch):
    patch.setattr(FollowAssignment, "_follow_decision", lambda *_: None)


def never_hires_a_second_worker(patch):
    hire = workers._hire

    def once(ledger, assignment):
        if assignment.workers:
            raise RefusalError("not_owner", "it has had its worker")
        hire(ledger, assignment)

    patch.setattr(workers, "_hire", once)


def takes_anybody_for_the_user(patch):
    patch.setattr(Speaker, "is_admin", property(lambda by: by.standing != "session"))


def relays_the_first_choice_for_any_button(patch):
    press = relay._press
    patch.setattr(relay, "_press", lambda stamp, _, ctx: press(stamp, "a", ctx))


def lets_a_decision_be_answered_again(patch):
    patch.setattr(decisions, "_pending", find_decision)


def starts_tickets_over_the_budget(patch):
    patch.setattr(Run, "holds_starts", False)


BUGS = {
    takes_a_blank_note_for_written: "promise.gates",
    ends_a_parent_without_its_notes: "promise.gates",
    accepts_a_ticket_without_its_review_note: "promise.gates",
    resumes_without_its_lease: "promise.leases",
    hands_out_a_claim_that_is_held: "promise.leases",
    confirms_any_revision: "promise.closure",
    takes_a_reply_to_an_old_result_for_the_new: "promise.closure",
    passes_over_the_approver: "promise.closure",
    shows_a_task_to_every_chat: "promise.closure",
    forgets_the_updates_that_it_heard: "promise.chat-once",
    leaves_a_settled_doubt_open: "promise.chat-once",
    never_asks_about_an_assignment: "promise.progress",
    never_hires_a_second_worker: "promise.progress",
    takes_anybody_for_the_user: "promise.words",
    relays_the_first_choice_for_any_button: "promise.words",
    lets_a_decision_be_answered_again: "promise.items",
    starts_tickets_over_the_budget: "promise.consent",
}
