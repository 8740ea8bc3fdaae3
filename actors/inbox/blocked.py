"""Names the sessions that show a prompt, which only the user can answer."""

from actors.ports.terminal import FindBlocked, Rows
from actors.session.visits import PROMPTS
from runtime import SECOND, Context, Message, Step, Trouble

PATIENCE = 2 * SECOND  # the user waits meanwhile, so there is no retry

_WAITS = "waits at a prompt in the tab of that name"  # herdr shows labels, and no ids


def look_for_blocked(ctx: Context, *, then: Step) -> int:
    return ctx.ask(FindBlocked.port, FindBlocked(), then=then, within=PATIENCE)


def blocked_lines(outcome: Message, ctx: Context) -> tuple[str, ...]:
    """Attendants know a prompt's command. herdr also sees those of sessions that are starting."""
    lines = {
        session: f"{session} {_WAITS}: {prompt.text}"
        for session, prompt in ctx.read(PROMPTS).items()
        if ctx.is_alive(prompt.attendant)
    }
    failure = []
    match outcome:
        case Rows(rows):
            for row in rows:
                lines.setdefault(row.title, f"{row.title} {_WAITS}.")
        case Trouble(error):
            failure.append(f"Could not look for sessions at a prompt: {error.rstrip('.')}.")
    if lines or failure:
        ctx.rule("blocked.tell")
    return (*lines.values(), *failure)
