"""Verifies a commit in a clean checkout, for whoever has a place in the verify queue."""

from actors.base.wording import some_of
from actors.ports.repo import SET_UP_TIME, Broke, VerifyBase, VerifyCommit
from actors.ports.request import request
from runtime import MINUTE, Context, Message, Procedure, Step, actor

FILES_NAMED = 20


def verify_clean(ctx: Context, verify: VerifyCommit | VerifyBase, *, then: Step) -> None:
    request(ctx, verify, then=then, within=SET_UP_TIME + verify.verify.timeout + MINUTE)


def told_of(failure: Broke) -> str:
    kind = "set-up" if failure.in_set_up else "verify"
    return f"The {kind} command `{failure.command}` failed:\n{failure.output}"


def about_ignored(files: tuple[str, ...]) -> str:
    """For a change that passes in its worktree, and fails without it."""
    lack = "It needs something that its worktree has and its commits lack."
    named = some_of(files, FILES_NAMED)
    return f"{lack} git ignores these files there, so they do not land: {named}." if files else lack


class Run(Step, tag="verify-twice.run"):
    is_last: bool


@actor("verify-twice")
class VerifyTwice(Procedure):
    """Finishes with `Broke` only for a failure that repeats."""

    verify: VerifyCommit | VerifyBase

    def start(self, ctx: Context) -> None:
        verify_clean(ctx, self.verify, then=Run(is_last=False))

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case Run(is_last=False), Broke():
                verify_clean(ctx, self.verify, then=Run(is_last=True))
            case _:
                ctx.finish(outcome)
