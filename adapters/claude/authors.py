"""Who wrote a prompt. Claude Code's hook fires alike for the user, huntaway and other sessions."""

import re

from adapters.claude.calls import as_text

TYPED_CHARACTERS = 100_000

# What Claude Code says to itself when a usage limit is over.
_AUTO_RESUME = re.compile(
    r"(Your claude\.ai usage [^\n]{0,80}|You can continue now)\. Continue the task you were working"
)


def author_of(prompt: str) -> dict[str, object]:
    """As fields of the event `Prompted`."""
    if whole := re.match(r"\[huntaway ([0-9]{1,18})\] [a-z-]+( #\d+)?\n", prompt):
        return {"by": "huntaway", "message": int(whole[1])}
    if prompt.startswith("[huntaway "):
        return {"by": "huntaway"}
    # Such as <task-notification> and <cross-session-message>.
    if re.match(r"<([a-z]+(-[a-z]+)+|channel)[ >]", prompt):
        return {"by": "itself"}
    if _AUTO_RESUME.match(prompt):
        return {"by": "huntaway"}
    if re.search(r"\[huntaway \d+\] Run `", prompt):
        return {"by": "user"}  # our line has sent their draft, which they had not meant to say yet
    return {"by": "user", "typed": as_text(prompt, TYPED_CHARACTERS)}
