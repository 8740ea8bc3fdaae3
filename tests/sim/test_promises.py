"""Each promise can fail: a bug is planted in a role, and the explorer must find it."""

import json
from pathlib import Path
from typing import get_args

import pytest
from msgspec.structs import replace

from actors import consult
from actors.agent.landing import finish
from actors.agent.landing.finish import Finishing
from actors.agent.landing.verdict import WatchChecks
from actors.agent.work import fix, job, review
from actors.agent.work.review import Reviewing
from actors.agent.work.verify import Verify
from actors.base.items import FROM_THE_USER, Answer, Kind
from actors.board.findings import ANSWERABLE, moved, those
from actors.board.task import Work
from actors.board.tickets import base, moves, ordering, readiness, waiting
from actors.board.tickets.delay import Delay, Reason
from actors.inbox.inbox import Inbox
from actors.items import keeper
from actors.items.keeper import Keeper
from actors.operator.opening import AskApproval, Opening
from actors.orchestrator import picking
from actors.orchestrator.landing_order import FollowLandingOrder, Hold
from actors.ports.assistant import Exited
from actors.ports.forge import Checks
from actors.ports.issues import CloseIssue
from actors.ports.terminal import ClosePane
from actors.session.instruction import AwaitReceipt, RunInstruction
from actors.session.start import Launching, StartSession
from actors.session.stop import StopSession
from actors.session.tabs import TABS
from adapters.sim.explore.case import draw_case
from adapters.sim.explore.trial import Trial
from runtime import Trouble
from tests.sim import lander_bugs, workload_bugs


def says_more_than_the_user_did(patch):
    relayed = property(lambda answer: tuple(f"{FROM_THE_USER}{w}, surely" for w in answer.words))
    patch.setattr(Answer, "relayed", relayed)


def takes_the_first_choice_whatever_was_said(patch):
    answer = Keeper._answer

    def first_choice(self, item, given, ctx):
        choices = item.posed[given.number - 1].question.choices
        return answer(self, item, replace(given, choice=choices[0].key), ctx)

    patch.setattr(Keeper, "_answer", first_choice)


def leaves_each_worktree_behind(patch):
    on = Finishing.on

    def skip_removal(self, step, outcome, ctx):
        if isinstance(step, finish.Stopping):
            return self.end(ctx, "done", follow_ups=())
        return on(self, step, outcome, ctx)

    patch.setattr(Finishing, "on", skip_removal)


def loses_the_cause_of_a_failure(patch):
    patch.setattr(job, "describe", lambda trouble: None)


def posts_a_milestone_unasked(patch):
    ask = consult.Voice.ask

    def skip_approval(voice, ctx, topic, *questions, then, draft=""):
        if isinstance(then, AskApproval):
            return Opening(voice, None).on(then, consult.Decided("approve", ()), ctx)
        return ask(voice, ctx, topic, *questions, then=then, draft=draft)

    patch.setattr(consult.Voice, "ask", skip_approval)


def ignores_the_agent_limit(patch):
    for module in (picking, readiness, moves):
        patch.setattr(module, "is_slot_free", lambda *_: True)


def closes_a_tab_before_the_report(patch):
    on = RunInstruction.on

    def close_on_receipt(self, step, outcome, ctx):
        if isinstance(step, AwaitReceipt):
            ctx.send(ClosePane.port, ClosePane(ctx.read(TABS)[self.seat.name].pane))
        on(self, step, outcome, ctx)

    patch.setattr(RunInstruction, "on", close_on_receipt)


def ignores_landing_orders(patch):
    for module in (waiting, base):
        patch.setattr(module, "earlier_than", lambda *_: [])


def closes_the_issue_before_the_landing(patch):
    start = Verify.start

    def close_early(job, ctx):
        ctx.send(CloseIssue.port, CloseIssue(job.task(ctx).number))
        start(job, ctx)

    patch.setattr(Verify, "start", close_early)


def orders_both_ways(patch):
    put_ahead = ordering._put_ahead

    def both(ledger, first, second):
        put_ahead(ledger, first, second)
        put_ahead(ledger, ledger[second.id], ledger[first.id])

    patch.setattr(ordering, "_put_ahead", both)


def forgets_a_ticket_after_its_landing(patch):
    patch.setattr(Finishing, "start", lambda job, ctx: ctx.listen(then=consult.Resume()))


def never_starts_a_ticket_of_low_priority(patch):
    def before_start(tasks, ticket, *rest):
        if ticket.priority == "low":
            return Delay(Reason.SLOT)
        return readiness.before_start(tasks, ticket, *rest)

    patch.setattr(picking, "before_start", before_start)


def takes_any_checks_for_green(patch):
    patch.setattr(WatchChecks, "start", lambda _, ctx: ctx.finish(Checks("passed")))


def merges_what_is_the_users_to_merge(patch):
    patch.setattr(Work, "awaits_a_merge_by_the_user", lambda *_: False)


def closes_on_idle_without_the_report(patch):
    patch.setattr(StopSession, "_get_report", StopSession._await_idle)


def trusts_the_timeout_of_a_start(patch):
    """It takes the session for not started, and so forgets one that runs."""
    on = StartSession.on

    def give_up(self, step, outcome, ctx):
        if isinstance(step, Launching) and isinstance(outcome, Trouble):
            ctx.write(TABS).delete(self.seat.name)
            return self._fail(outcome, ctx)
        return on(self, step, outcome, ctx)

    patch.setattr(StartSession, "on", give_up)


def renumbers_under_the_user(patch):
    say_to_number = Inbox._say_to_number

    def by_a_fresh_list(self, say, ctx):
        say_to_number(self, replace(say, listing=self._list(ctx).id), ctx)

    patch.setattr(Inbox, "_say_to_number", by_a_fresh_list)


def holds_with_no_end(patch):
    on = FollowLandingOrder.on

    def deaf_while_holding(self, step, outcome, ctx):
        if not isinstance(step, Hold):
            on(self, step, outcome, ctx)

    patch.setattr(FollowLandingOrder, "on", deaf_while_holding)


def recommends_what_only_the_user_may_decide(patch):
    patch.setattr(keeper, "RECOMMENDABLE", get_args(Kind))


def waits_on_for_a_session_that_exited(patch):
    on = RunInstruction.on

    def pass_over_the_exit(self, step, outcome, ctx):
        if isinstance(outcome, Exited):
            return ctx.listen(then=step)
        return on(self, step, outcome, ctx)

    patch.setattr(RunInstruction, "on", pass_over_the_exit)


def lets_an_author_clear_a_finding(patch):
    def withdrawn(findings, reasons):
        return moved(findings, ANSWERABLE, to="withdrawn") if reasons else findings

    def pass_it(job, ctx):
        work = job.task(ctx).work
        if work.patch == work.reviewed_patch and those(work.findings, "withdrawn"):
            job.end(ctx, "done", reviewed=work.head)
        else:
            start(job, ctx)

    start = Reviewing.start
    patch.setattr(fix, "_disputed", withdrawn)
    patch.setattr(Reviewing, "start", pass_it)


def lands_what_is_guarded_unasked(patch):
    patch.setattr(Work, "unapproved", ())


def has_the_old_head_reviewed(patch):
    def with_old_head(instruction):
        return instruct(replace(instruction, head=instruction.earlier_head or instruction.head))

    instruct = review.Instruct
    patch.setattr(review, "Instruct", with_old_head)


def pairs_answers_with_the_wrong_questions(patch):
    def backwards(self, ctx):
        answers = tuple(reversed(self.answers.values()))
        self._finish(consult.Decided(answers[0].choice, answers), ctx)

    patch.setattr(consult.Consult, "_decide", backwards)


def sends_what_cannot_be_stored(patch):
    patch.setattr(review, "publication_of", lambda *_: None)


BUGS = {
    has_the_old_head_reviewed: "promise.verified",
    pairs_answers_with_the_wrong_questions: "promise.items",
    sends_what_cannot_be_stored: "promise.progress",
    lets_an_author_clear_a_finding: "promise.verified",
    lands_what_is_guarded_unasked: "promise.consent",
    says_more_than_the_user_did: "promise.words",
    takes_the_first_choice_whatever_was_said: "promise.items",
    renumbers_under_the_user: "promise.items",
    posts_a_milestone_unasked: "promise.consent",
    merges_what_is_the_users_to_merge: "promise.consent",
    recommends_what_only_the_user_may_decide: "promise.consent",
    ignores_the_agent_limit: "promise.one-session",
    trusts_the_timeout_of_a_start: "promise.one-session",
    closes_a_tab_before_the_report: "promise.safe-close",
    closes_on_idle_without_the_report: "promise.safe-close",
    takes_any_checks_for_green: "promise.verified",
    ignores_landing_orders: "promise.order",
    closes_the_issue_before_the_landing: "promise.work-kept",
    orders_both_ways: "promise.no-cycle",
    forgets_a_ticket_after_its_landing: "promise.progress",
    holds_with_no_end: "promise.progress",
    waits_on_for_a_session_that_exited: "promise.progress",
    never_starts_a_ticket_of_low_priority: "promise.no-idle-slot",
    leaves_each_worktree_behind: "promise.no-waste",
    loses_the_cause_of_a_failure: "promise.words",
    **lander_bugs.BUGS,
    **workload_bugs.BUGS,
}
MOST_SEEDS = 3000
# A seed that finds each bug. Trying it first only saves time.
SEEDS_FILE = Path(__file__).with_name("planted_seeds.json")
KNOWN_SEEDS = json.loads(SEEDS_FILE.read_text(encoding="utf-8"))


@pytest.mark.parametrize("plant", BUGS, ids=lambda plant: plant.__name__)
def test_the_explorer_finds_a_planted_bug(plant):
    seed = hunt(plant)

    assert seed is not None
    assert not broken_by(seed)


def seeds_like(first):
    """A change of the protocol may spoil a seed. Then those with the same workloads do best."""
    yield first
    wanted = workloads_of(first)
    yield from (seed for seed in range(MOST_SEEDS) if workloads_of(seed) == wanted)
    yield from (seed for seed in range(MOST_SEEDS) if workloads_of(seed) != wanted)


def workloads_of(seed):
    case = draw_case(seed)
    return bool(case.crew), bool(case.people)


def hunt(plant):
    seeds = seeds_like(KNOWN_SEEDS.get(plant.__name__, 0))
    with pytest.MonkeyPatch.context() as patch:
        plant(patch)
        return next((seed for seed in seeds if BUGS[plant] in broken_by(seed)), None)


def broken_by(seed):
    trial = Trial(draw_case(seed))
    trial.run()
    return {violation.promise for violation in trial.simulation.violations}


if __name__ == "__main__":
    found = {plant.__name__: hunt(plant) for plant in BUGS}
    SEEDS_FILE.write_text(json.dumps(found, indent=0) + "\n", encoding="utf-8")
