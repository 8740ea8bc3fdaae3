"""How much an assignment takes. More is refused, but for keys, of which the oldest are dropped."""

from actors.board.limits import MAX_BODY
from actors.board.refusals import invalid, require_at_most

MAX_HANDLE = 32
MAX_TITLE = 100
MAX_NAME = 300  # characters of a key, an id or a tag
MAX_COMMAND = 4_000
MAX_ATTACHMENTS = 50
MAX_PATH = 4_096
MAX_ENTRIES = 2_000  # beyond which only the desk's own are added
MAX_OPEN = 1_000
MAX_PROOF = 200
MAX_CHECKS = 30  # of one revision, a day apart
KEYS_KEPT = 10_000


def require_text(text: str, field: str, limit: int = MAX_BODY, *, optional: bool = False) -> None:
    require_at_most(limit, len(text), field, f"characters of `{field}`")
    if "\0" in text:
        raise invalid(field, f"`{field}` holds a NUL character")
    if not (optional or text.strip()):
        raise invalid(field, f"`{field}` is empty")


def require_attachments(paths: tuple[str, ...]) -> None:
    require_at_most(MAX_ATTACHMENTS, len(paths), "attachments", "attachments")
    for path in paths:
        require_text(path, "attachments", MAX_PATH)
