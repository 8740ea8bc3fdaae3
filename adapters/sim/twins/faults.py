"""How often things go wrong. Each figure is a chance for one occasion."""

from runtime import Data


class Faults(Data, tag="sim.faults"):
    # A call to a port
    passing: float = 0.0  # fails, and would work a moment later
    lasting: float = 0.0  # fails for good
    doubtful: float = 0.0  # has its effect, and yet ends in an error or in silence
    slow: float = 0.0

    # A session
    doubtful_start: float = 0.0  # the start times out, and the session runs
    failed_start: float = 0.0
    silence: float = 0.0  # ends its turn with no report
    death: float = 0.0
    stall: float = 0.0
    false_claim: float = 0.0  # says that it is done, with nothing committed
    late_question: float = 0.0  # asks in the middle of a step
    further_question: float = 0.0  # asks another beside the first
    stray_move: float = 0.0  # moves the base, or another ref that is not its own
    disputed_true_finding: float = 0.0
    upheld_false_finding: float = 0.0
    stuck_conflict: float = 0.0
    prompt: float = 0.0  # stops at a permission prompt
    declined: float = 0.0  # the user declines one of its commands
    denied: float = 0.0  # a rule denies one
    failed_check: float = 0.0  # the permission check of one breaks down
    usage_limit: float = 0.0  # its turn uses up the limit of the whole account
    expired_login: float = 0.0  # its turn finds that, and so does each until the user logs in
    model_outage: float = 0.0  # likewise, for up to an hour
    hindered_start: float = 0.0  # it opens with a dialog, or cannot fetch its first message
    hindered_message: float = 0.0  # a later one meets a dialog, a draft or no response
    full_context: float = 0.0  # one instruction all but fills its context

    # The repository, CI and the tracker
    outside_push: float = 0.0
    broken_base: float = 0.0
    force_push: float = 0.0  # drops the newest commits of the base, or rewrites them
    flaky_verify: float = 0.0  # a signal kills it
    flaky_test: float = 0.0  # a verify fails just as it would for a fault of the code
    deleted_worktree: float = 0.0
    flaky_ci: float = 0.0
    late_ci: float = 0.0
    rate_limit: float = 0.0  # a call finds the quota spent, for up to an hour
    quick_status: float = 0.0  # another service is green before the tests show
    cancelled_ci: float = 0.0  # a run on the base gives way to the next push
    edited_issue: float = 0.0  # while its ticket is under way
    commented_issue: float = 0.0  # likewise, by somebody with write access

    # Each ticket
    strangers_issue: float = 0.0  # its author has no write access
    parent_issue: float = 0.0  # an earlier one is its sub-issue
    done_already: float = 0.0  # its sessions find nothing to change
    clash: float = 0.0  # its change fails beside that of another ticket under way
    stray_file: float = 0.0  # an ignored file is left in its worktree

    # Each commit of a session
    ignored_file: float = 0.0  # passes verify only beside a file that git ignores
    refused_push: float = 0.0  # by a hook, for its content
    flawed_change: float = 0.0  # holds conflict markers
    guarded_change: float = 0.0  # touches the CI workflow

    # Each head of a pull request
    red_pull: float = 0.0  # fails its checks, and their rerun
    relapsing_pull: float = 0.0  # turns red once it has been seen green twice
    remark: float = 0.0
    title_remark: float = 0.0  # somebody asks for another title
    retitled_pull: float = 0.0  # or gives it one
    closed_pull: float = 0.0
    pushed_pull: float = 0.0  # somebody else pushes on top of it

    # The user
    vague_answer: float = 0.0
    late_answer: float = 0.0  # stays away for hours
    skipped_answer: float = 0.0  # leaves a question for their next visit
    contrary_answer: float = 0.0  # picks any choice, whatever is recommended
    park: float = 0.0  # parks a ticket, and takes it up again later
    pause: float = 0.0  # pauses everything until their next visit

    steps_between_crashes: int = 0  # on average; 0 for no crash

    @property
    def spoil_calls(self) -> bool:
        return bool(self.passing or self.lasting or self.doubtful or self.slow)


PROFILES = {
    "none": Faults(),
    "default": Faults(
        passing=0.005,
        lasting=0.0003,
        doubtful=0.002,
        slow=0.01,
        doubtful_start=0.05,
        failed_start=0.003,
        silence=0.02,
        death=0.005,
        stall=0.001,
        false_claim=0.01,
        stray_move=0.002,
        disputed_true_finding=0.05,
        upheld_false_finding=0.1,
        stuck_conflict=0.05,
        prompt=0.005,
        declined=0.002,
        denied=0.004,
        failed_check=0.002,
        usage_limit=0.001,
        expired_login=0.0003,
        model_outage=0.001,
        hindered_start=0.003,
        hindered_message=0.002,
        full_context=0.005,
        outside_push=0.02,
        broken_base=0.01,
        force_push=0.001,
        flaky_verify=0.02,
        flaky_test=0.01,
        deleted_worktree=0.001,
        done_already=0.005,
        clash=0.02,
        stray_file=0.02,
        ignored_file=0.01,
        refused_push=0.003,
        flawed_change=0.005,
        guarded_change=0.01,
        flaky_ci=0.03,
        late_ci=0.01,
        rate_limit=0.0005,
        quick_status=0.02,
        cancelled_ci=0.05,
        edited_issue=0.002,
        commented_issue=0.005,
        red_pull=0.05,
        relapsing_pull=0.02,
        remark=0.1,
        title_remark=0.02,
        retitled_pull=0.01,
        closed_pull=0.005,
        pushed_pull=0.01,
        vague_answer=0.05,
        steps_between_crashes=10_000,
    ),
    "heavy": Faults(
        passing=0.05,
        lasting=0.005,
        doubtful=0.03,
        slow=0.05,
        doubtful_start=0.25,
        failed_start=0.03,
        silence=0.15,
        death=0.05,
        stall=0.01,
        false_claim=0.1,
        stray_move=0.02,
        late_question=0.1,
        further_question=0.4,
        disputed_true_finding=0.3,
        upheld_false_finding=0.3,
        stuck_conflict=0.25,
        prompt=0.04,
        declined=0.01,
        denied=0.03,
        failed_check=0.015,
        usage_limit=0.02,
        expired_login=0.01,
        model_outage=0.02,
        hindered_start=0.1,
        hindered_message=0.04,
        full_context=0.05,
        outside_push=0.1,
        broken_base=0.04,
        force_push=0.02,
        flaky_verify=0.1,
        flaky_test=0.05,
        deleted_worktree=0.02,
        done_already=0.04,
        clash=0.2,
        stray_file=0.1,
        ignored_file=0.06,
        refused_push=0.04,
        flawed_change=0.04,
        guarded_change=0.08,
        flaky_ci=0.15,
        late_ci=0.05,
        rate_limit=0.004,
        quick_status=0.15,
        cancelled_ci=0.3,
        edited_issue=0.03,
        commented_issue=0.05,
        strangers_issue=0.08,
        parent_issue=0.08,
        red_pull=0.15,
        relapsing_pull=0.1,
        remark=0.2,
        title_remark=0.25,
        retitled_pull=0.2,
        closed_pull=0.05,
        pushed_pull=0.05,
        vague_answer=0.25,
        park=0.05,
        pause=0.05,
        steps_between_crashes=2_000,
    ),
}
