"""Waits for a session's report, or for the reason that there is none."""

from actors.ports.assistant import (
    AwaitReport,
    Denied,
    Exited,
    Limited,
    Prompting,
    Spoken,
    TurnEnded,
    WithUser,
)
from adapters.claude.status import read_status
from adapters.prompts.reports import parse_report
from adapters.sessions.watch import AT_REST, Sight, Watch
from runtime import Message


async def await_report(watch: Watch, request: AwaitReport) -> Message:
    # A report that is on disk counts even while the terminal cannot be reached.
    history = watch.folder.history()
    while (arguments := history.report_since(request.since)) is None:
        sight = await watch.look()
        if history.report_since(request.since) is None and (why := _why_none(watch, sight)):
            is_told = isinstance(why, Prompting) and why.id == request.told
            if not is_told:
                return why
    return parse_report(arguments)


async def await_denial(watch: Watch) -> Message:
    """For a session that owes no report: its turns come and go, and only these two count."""
    while not isinstance(why := _why_none(watch, await watch.look()), Denied | Exited):
        pass
    return why


async def await_word(watch: Watch, denial: str) -> Message:
    history = watch.folder.history()
    while history.holds.has_open(denial):
        if (await watch.look()).pane is None and history.holds.has_open(denial):
            return Exited()
    return Spoken()


def prompt_in(watch: Watch, sight: Sight, known: str = "") -> Prompting | None:
    """One that is in the `known` scene has stood long enough, though this watch may be new."""
    history, launch = sight.history, watch.folder.path.name
    # No hook tells that a dialog was answered.
    if sight.pane == "working" or sight.status == "busy":
        return None
    is_blocked = sight.pane == "blocked"
    # Claude Code has a draft sent or cleared before its dialog can be answered.
    if dialogs := history.dialogs or (history.talked_past if is_blocked else []):
        return Prompting(f"{launch}-{dialogs[0].at}", dialogs[0].call)
    message = history.last_read.posted.message if history.last_read else 0
    seen = Prompting(f"{launch}-screen-{message}", "a prompt in its tab")
    has_stood = is_blocked and (seen.is_in(known) or sight.has_stood(watch.patience.screen))
    return seen if has_stood else None


def _why_none(watch: Watch, sight: Sight) -> Message | None:
    # Even one that has exited since: its successor must not go ahead without the user.
    if denial := sight.history.held_by:
        if sight.history.is_in_turn and not sight.has_passed(
            watch.patience.settle, since=denial.at
        ):
            return None  # its full text may be yet to come
        return Denied(
            denial.id, denial.cause, denial.command, denial.folder, denial.text, denial.purpose
        )
    if sight.pane is None:
        return Exited()
    if sight.history.visit.is_on:
        return WithUser()
    if sight.pane == "working":
        return None
    heard = _from_hooks(watch, sight) if sight.history.started else None
    return heard or prompt_in(watch, sight) or _from_screen(watch, sight)


def _from_hooks(watch: Watch, sight: Sight) -> Message | None:
    history, patience, stopped = sight.history, watch.patience, sight.history.stopped
    if (
        history.dialogs
        or stopped is None
        or not sight.has_passed(patience.settle, since=stopped.at)
    ):
        return None
    if stopped.error == "billing_error":
        return Limited(0, needs_credits=True)
    if stopped.error == "rate_limit":
        status = read_status(watch.folder.status)
        return Limited(status.reset_after(stopped.at) if status else 0)
    may_wake = stopped.has_background_work and not sight.has_passed(
        patience.background, since=stopped.at
    )
    is_held = history.is_users_turn or may_wake or sight.pane == "blocked"
    return None if is_held else TurnEnded()


def _from_screen(watch: Watch, sight: Sight) -> Message | None:
    is_at_rest = sight.pane in AT_REST and not sight.history.started
    return TurnEnded() if is_at_rest and sight.has_stood(watch.patience.screen) else None
