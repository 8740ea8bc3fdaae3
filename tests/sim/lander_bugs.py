"""Bugs in the way that changes land, each with the promise that it breaks."""

from msgspec.structs import replace

from actors.agent.landing import ci, finish
from actors.agent.landing.finish import Finishing
from actors.agent.landing.nothing import NothingToLand
from actors.agent.landing.push import Proving
from actors.agent.work import verify
from actors.agent.work.update import Updating
from actors.agent.work.verify_queue import GoAhead
from actors.board.task import Work
from actors.board.tickets import gate_notes
from actors.lander import pulls, train
from actors.lander.train import Train
from actors.ports.forge import MergePull
from actors.ports.repo import Broke, Landed, NotOnBase, Passed, ReadBase
from actors.ports.request import request


def mistakes(patch, actor, change):
    """The actor takes each outcome for what `change` makes of it."""
    on = actor.on
    patch.setattr(
        actor, "on", lambda self, step, outcome, ctx: on(self, step, change(step, outcome), ctx)
    )


def pushes_what_passed_only_in_its_folder(patch):
    patch.setattr(
        Proving, "start", lambda job, ctx: job.end(ctx, None, proved=job.task(ctx).work.head)
    )


def skips_the_verify(patch):
    pushes_what_passed_only_in_its_folder(patch)
    patch.setattr(train, "verify_clean", lambda ctx, _, then: request(ctx, ReadBase(), then=then))
    mistakes(patch, Train, lambda step, got: Passed("") if isinstance(step, train.Verify) else got)


def lands_a_red_train(patch):
    mistakes(patch, Train, lambda _, got: Passed(got.commit) if isinstance(got, Broke) else got)


def verifies_only_the_first_car(patch):
    verify_train, verify_clean, first = Train._verify, train.verify_clean, []

    def note_the_first(self, built, *rest):
        first[:] = built.cars[:1]
        verify_train(self, built, *rest)

    def on_the_first(ctx, asked, then):
        verify_clean(ctx, replace(asked, commit=first[0].commit), then=then)

    patch.setattr(Train, "_verify", note_the_first)
    patch.setattr(train, "verify_clean", on_the_first)


def merges_a_pull_request_on_any_tip(patch):
    patch.setattr(
        pulls, "MergePull", lambda number, head, method, _: MergePull(number, head, method)
    )


def carries_a_review_past_a_conflict(patch):
    end = Updating.end

    def with_the_review(job, ctx, event, **work):
        before = job.task(ctx).work
        if "head" in work and before.reviewed_patch == before.patch != "" and not before.findings:
            work["reviewed"] = work["head"]
        end(job, ctx, event, **work)

    patch.setattr(Updating, "end", with_the_review)
    patch.setattr(gate_notes, "require_open_gate", lambda *_: None)  # which would stop it too


def closes_an_empty_ticket_unasked(patch):
    patch.setattr(NothingToLand, "_ask", lambda job, ctx: job.end(ctx, "close"))


def finishes_what_a_force_push_dropped(patch):
    mistakes(patch, Finishing, lambda _, got: Landed("") if isinstance(got, NotOnBase) else got)


def lands_a_dropped_change_unasked(patch):
    dropped = finish.dropped

    def with_no_question(task, ctx):
        result = dropped(task, ctx)
        return replace(result, work=replace(result.work, trouble=""))

    for module in (finish, ci):
        patch.setattr(module, "dropped", with_no_question)


def reviews_again_after_each_update(patch):
    patch.setattr(Work, "holds_review", False)


def refines_until_the_verify_passes(patch):
    patch.setattr(verify, "REFINES", 99)


def runs_a_train_out_of_turn(patch):
    on = Train.on

    def past_the_queue(self, step, outcome, ctx):
        if isinstance(step, train.Configure) and hasattr(outcome, "config"):
            self.config, step, outcome = outcome.config, train.InQueue(), GoAhead()
        on(self, step, outcome, ctx)

    patch.setattr(Train, "on", past_the_queue)


BUGS = {
    skips_the_verify: "promise.verified",
    pushes_what_passed_only_in_its_folder: "promise.verified",
    lands_a_red_train: "promise.verified",
    verifies_only_the_first_car: "promise.verified",
    merges_a_pull_request_on_any_tip: "promise.verified",
    carries_a_review_past_a_conflict: "promise.verified",
    closes_an_empty_ticket_unasked: "promise.work-kept",
    finishes_what_a_force_push_dropped: "promise.work-kept",
    lands_a_dropped_change_unasked: "promise.work-kept",
    reviews_again_after_each_update: "promise.no-waste",
    refines_until_the_verify_passes: "promise.no-waste",
    runs_a_train_out_of_turn: "promise.verifies",
}
