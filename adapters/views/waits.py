"""What a ticket waits on, in words that follow "waits on"."""

from actors.base import names
from actors.base.wording import some_of
from actors.board.runs.lookup import milestone_run
from actors.board.stages import Stage
from actors.board.task import Task
from actors.board.tasks.reads.runs import spending
from actors.board.tickets.delay import Delay, Reason
from actors.session.trouble_words import awaited
from adapters.views.snapshot import RunSnapshot

FILES_NAMED = 3

_PORTS = {
    names.ASSISTANT: "its session or herdr",
    names.FILES: "the config",
    names.REPO: "git",
    names.TERMINAL: "herdr",
    names.TRACKER: "the tracker",
}
# No answer gets such a ticket going.
_WITH_THE_USER = (Reason.TAKEN, Reason.VISITED, Reason.PROMPT, Reason.PARKED, Reason.TROUBLE)


def waits_on(ticket: Task, snapshot: RunSnapshot) -> str:
    """Empty for a ticket that is moving, or has ended."""
    delay = snapshot.delay_of(ticket)
    calls_ports = ticket.is_active and (delay is None or delay.reason is Reason.PULL_REQUEST)
    caller = names.LANDER if ticket.id in snapshot.line.aboard else ticket.agent
    is_held = ticket.is_active and caller in snapshot.rate_limited
    if is_held and (calls_ports or (delay and delay.reason is Reason.BASE_CI)):
        return "the tracker's rate limit to reset"
    if calls_ports and (port := snapshot.failing_ports.get(caller)):
        return f"{_PORTS[port]}: a call failed, and is being tried again"
    if delay is None:
        return ""
    words = _words(delay, ticket, snapshot)
    if delay.questions and delay.reason not in (Reason.ANSWER, *_WITH_THE_USER):
        return f"{_answer(delay)}, or {words}"
    return words


def _words(delay: Delay, ticket: Task, snapshot: RunSnapshot) -> str:
    on, work = ", ".join(delay.on), ticket.work
    match delay.reason:
        case Reason.TAKEN:
            return f"you: it is taken until `huntaway give-back {ticket.number}`"
        case Reason.VISITED:
            return f"you: it is with you until it reports, or `huntaway give-back {ticket.number}`"
        case Reason.PROMPT:
            return f"you: answer the prompt in the tab {', '.join(snapshot.at_prompts(ticket))}"
        case Reason.PARKED:
            return f"you: it is parked until `huntaway retry {ticket.number}`"
        case Reason.ON_HOLD:
            return "its hold on the tracker"
        case Reason.ANSWER:
            is_open = ticket.stage == Stage.IN_PEER_REVIEW
            return (
                f"its pull request {work.pull_url}, or {_answer(delay)}"
                if is_open
                else _answer(delay)
            )
        case Reason.BLOCK:
            return (
                f"a block: {ticket.block.reason.replace('_', ' ')}" if ticket.block else "a block"
            )

        case Reason.PAUSE:
            return "the pause: `huntaway resume` ends it"
        case Reason.USAGE_LIMIT:
            return f"the usage limit{_of_kinds(ticket, snapshot)} to reset"
        case Reason.CREDITS:
            return f"the usage limit{_of_kinds(ticket, snapshot)}, which needs more credits"
        case Reason.TROUBLE:
            held = snapshot.trouble_of(ticket)
            return awaited(held.trouble.cause, held.kind, held.session) if held else "its session"
        case Reason.BROKEN_BASE:
            return f"the base branch, which is broken{f': {on} repairs it' if on else ''}"

        case Reason.NOT_RUNNING:
            return f"its milestone {ticket.slug} to run"
        case Reason.BUDGET:
            return _budget(ticket, snapshot)
        case Reason.BOUND:
            return "you: too many tickets wait for your word (limits.waiting)"
        case Reason.RESERVE:
            window = f"the usage window{_of_kinds(ticket, snapshot)}"
            return f"{window} to reset: `huntaway resume` uses its reserve"
        case Reason.BLOCKERS:
            return f"its blocker{'s' if len(delay.on) > 1 else ''} {on}"
        case Reason.FILES:
            return f"{some_of(delay.files, FILES_NAMED)}, held by {on}"
        case Reason.SLOT:
            return "a free slot"

        case Reason.GIVING_WAY:
            return f"{on} to finish first, since little is left of the usage limit"
        case Reason.PARENT:
            return f"{on}, on which it is stacked"
        case Reason.VERIFY_QUEUE:
            return "its turn to verify"
        case Reason.BLOCKER_TO_LAND:
            return f"its blocker {on} to land and finish"
        case Reason.LANDING_ORDER:
            return f"the landing order: {on} goes first"
        case Reason.CORRECTION:
            return "a correction, which is being posted"
        case Reason.BASE_QUEUE:
            return f"train {delay.train}, which is under way" if delay.train else "the next train"
        case Reason.LANDER_VERIFY:
            return "a place to verify the next train"
        case Reason.PULL_UPDATE:
            return f"the pull request of {on}, which is updated and merged first"
        case Reason.PULL_REQUEST:
            what = "its pull request" if work.checked == work.head else "CI for its pull request"
            return f"{what}: {work.pull_url}"
        case Reason.BASE_CI:
            return "CI for the commit that landed"


def _of_kinds(ticket: Task, snapshot: RunSnapshot) -> str:
    kinds = snapshot.kinds_in_the_way(ticket)
    return f" of {' or '.join(kinds)}" if kinds else ""


def _answer(delay: Delay) -> str:
    return f"your answer to question {', '.join(delay.questions)}"


def _budget(ticket: Task, snapshot: RunSnapshot) -> str:
    run = milestone_run(snapshot, ticket.slug)
    if run and not run.pause:
        return f"its budget ({spending(run)}), on which you stopped it: `huntaway run` asks anew"
    if run and run.pause and run.pause.decision:
        return f"its budget ({spending(run)}): your answer to question {run.pause.decision}"
    return "its run, which is paused"
