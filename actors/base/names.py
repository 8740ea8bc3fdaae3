"""Who is called what."""

import re

from actors.base import names

BOARD = "board"
DESK = "desk"
INBOX = "inbox"
LANDER = "lander"
LOOKOUT = "lookout"
QUOTA = "quota"
RECEPTION = "reception"
REFS = "refs"
RELAY = "relay"
RATE_LIMIT = "rate-limit"
RESTARTS = "restarts"
TROUBLES = "troubles"
WAKING = "waking"

ASSISTANT = "assistant"
CHAT = "chat"
DIGEST = "digest"
FILES = "files"
JUDGE = "judge"
REPO = "repo"
TERMINAL = "terminal"
TRACKER = "tracker"

DOCS = "docs"  # the slug of the milestone that takes part in no landing order
GENERAL = "general"  # the slug of whatever belongs to no milestone

MAX_SLUG = 40  # characters, so that a file's name has room for it in any script

# What a shell or a path gives a meaning to, and what `role_of` would take for a successor's mark.
_NOT_IN_A_SLUG = re.compile(r"[^\w.+\x80-\U0010ffff-]|\+(?=\d)")


def slug_of(title: str) -> str:
    """The first word of a milestone's title, in lower case, and fit for a path or a command."""
    word = next(iter(title.split(maxsplit=1)), "").lower()
    printable = "".join(each if each.isprintable() else "-" for each in word)
    return _NOT_IN_A_SLUG.sub("-", printable).lstrip(".-")[:MAX_SLUG].rstrip("-")


def ticket_id(number: int) -> str:
    return f"#{number}"


def operator(slug: str) -> str:
    return f"operator-{slug}"


def planner(slug: str) -> str:
    return f"planner-{slug}"


def orchestrator(slug: str) -> str:
    return f"orchestrator-{slug}"


def agent(slug: str, number: int) -> str:
    return f"agent-{slug}-{number}"


def reviewer(slug: str, number: int, review: int) -> str:
    return f"reviewer-{slug}-{number}-{review}"


def successor(session: str) -> str:
    """An operator's next session overlaps this one, so it needs a name of its own."""
    role = role_of(session)
    return f"{role}+{int(session.removeprefix(role) or 1) + 1}"


def role_of(session: str) -> str:
    """The name of a session, without what `successor` has added to it."""
    role, _, number = session.rpartition("+")
    return role if role.startswith("operator-") and number.isdecimal() else session


def session_actor(session: str) -> str:
    """A session bears the name of its role, so the actor that tends it needs another."""
    return f"{role_of(session)}/session"


def keeper(slug: str) -> str:
    """Keeps an operator's items, also after the operator has ended."""
    return f"{operator(slug)}/items"


def stop_of(session: str) -> str:
    return f"{session_actor(session)}/stop"


def handoff_of(session: str) -> str:
    return f"{session_actor(session)}/handoff"


def front_of(slug: str) -> str:
    return f"{names.operator(slug)}/front"
