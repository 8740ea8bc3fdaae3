"""How the inbox and `status` name what keeps a session from its work."""

from collections.abc import Sequence

from actors.base.items import Choice, Question
from actors.base.wording import MAX_LISTED, some_of
from actors.ports.assistant import TroubleCause, Troubled

TRY = Choice("retry", "Try again now", "Each session that waits goes on, if it can.")
LOOK = Choice("retry", "Look again", "Nothing is typed unless the screen is safe.")
TYPE = Choice("type", "Type all the same", "The line and Enter go to whatever the screen shows.")

_BY_ITSELF = "One session tries again every few minutes, and when that works all go on."

# For each cause: what it is, what its tickets wait on, and what to do.
_WORDS: dict[TroubleCause, tuple[str, str, str]] = {
    "login": ("{kind} is not logged in", "you: log in to {kind}", _BY_ITSELF),
    "outage": ("{kind} cannot reach its model", "the outage of {kind} to end", _BY_ITSELF),
    "opening": (
        "{kind} shows a dialog at its start",
        "you: answer the dialog in the tab {session}",
        "Answer it in each tab, and that session goes on.",
    ),
    "unread": (
        "{kind} does not fetch its first message",
        "you: {session} does not fetch its message",
        _BY_ITSELF,
    ),
    "dialog": (
        "{session} shows a dialog",
        "you: answer the dialog in the tab {session}",
        "Answer it there, and the session goes on.",
    ),
    "draft": (
        "{session} holds words that you have not sent",
        "you: send or clear your draft in the tab {session}",
        "Send or clear them, and the session goes on.",
    ),
    "changed": (
        "the screen of {session} is not as its last turn left it",
        "you: look at the tab {session}",
        "A typed line could answer a dialog, or send a draft. Undo the change, and it goes on.",
    ),
    "stuck": (
        "{session} does not fetch its message",
        "you: {session} does not fetch its message",
        "If nothing changes, the session is soon given up.",
    ),
    "prompt": ("{session} shows a prompt", "you: answer the prompt in the tab {session}", ""),
}


def summary(cause: TroubleCause, kind: str, session: str) -> str:
    return _WORDS[cause][0].format(kind=kind, session=session)


def awaited(cause: TroubleCause, kind: str, session: str) -> str:
    """In words that follow "waits on"."""
    return _WORDS[cause][1].format(kind=kind, session=session)


def question(kind: str, trouble: Troubled, sessions: Sequence[str]) -> tuple[str, Question]:
    """With its topic. The port has marked the screen, so that stays on this machine."""
    what, tabs = summary(trouble.cause, kind, sessions[0]), some_of(sessions, MAX_LISTED)
    held = f"Held up in the tab{'s' if len(sessions) > 1 else ''} {tabs}: {what}."
    lines = [" ".join(filter(None, (held, _WORDS[trouble.cause][2], trouble.fix)))]
    if trouble.text:
        lines += f"{sessions[0]} shows:", trouble.text
    again = LOOK if trouble.can_type or trouble.cause == "opening" else TRY
    choices = (again, TYPE) if trouble.can_type else (again,)
    return f"says that {what}", Question("user-only", "\n".join(lines), choices, again.key)
