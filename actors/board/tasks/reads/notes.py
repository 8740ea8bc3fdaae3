"""The selects of `notes_read`."""

from actors.base.phases import LivePhase
from actors.board.refusals import RefusalError
from actors.board.rows import BoardReader, Note, notes_of
from actors.board.task import TASKS
from actors.board.tasks.lookup import resolve
from actors.board.tasks.reads.views import Listing, Shown, whole


class NoteView(Shown, frozen=True):
    item_id: str
    key: str
    role: LivePhase
    body: str
    version: int
    updated_at: int = 0
    author: str = ""
    seat: str = ""


def get(board: BoardReader, item: str, key: str) -> NoteView:
    task = resolve(board.read(TASKS), item)
    note = notes_of(board, task.id).get(key)
    if note is None:
        raise RefusalError("not_found", f"{task.id} has no note {key!r}")
    return _shown(note)


def listing(board: BoardReader, item: str, role: LivePhase | None = None) -> Listing[NoteView]:
    notes = notes_of(board, resolve(board.read(TASKS), item).id).values()
    return whole([_shown(note) for note in notes if role in (None, note.role)])


def _shown(note: Note) -> NoteView:
    author = note.author
    return NoteView(
        note.task,
        note.key,
        note.role,
        note.body,
        note.version,
        note.updated,
        author.principal,
        author.seat,
    )
