"""The twin of the user's files."""

import attrs

from actors.base.config import Config
from actors.ports import files as port
from adapters.ports.files import notes
from adapters.sim.twins.twin import Happening, Twin
from runtime import Context, Data, Done, Failed, Message, Table, actor

DRAFTS = Table("sim-drafts", port.Draft, writers=["sim-files"])

PROMPTS_FOLDER = "prompts/"


class Note(Data, tag="sim.note"):
    slug: str
    ticket: int
    text: str
    edit: int


NOTES = Table("sim-notes", Note, writers=["sim-files"])
NOTES_OF = NOTES.index(lambda note: (note.slug,), lambda note: note.edit)


class EditConfig(Happening, tag="sim.edit-config"):
    """The user saves the config, or a prompt template."""

    config: Config


class DeleteDraft(Happening, tag="sim.delete-draft"):
    path: str


class SetDraftCheck(Happening, tag="sim.set-draft-check"):
    refuses: str


class EditNote(Happening, tag="sim.edit-note"):
    slug: str
    ticket: int
    text: str


class CommitFile(Happening, tag="sim.commit-file"):
    """What a file holds at each commit that is asked about from now on."""

    path: str
    text: str
    is_checked_out: bool = True


@actor("sim-files")
class FilesTwin(Twin):
    config: Config
    edits: int = 0
    refused_word: str = ""
    committed: dict[str, CommitFile] = attrs.Factory(dict)

    def serve(self, request: Message, ask: int, ctx: Context) -> Message | None:
        match request:
            case port.ReadConfig():
                return port.Configured(self.config, f"prompts-{self.edits}")
            case port.WriteDraft(slug, name, text):
                refused = self.refused_word and self.refused_word in text
                problems = f"It says “{self.refused_word}”." if refused else ""
                draft = port.Draft(f"drafts/{slug}/{name}.md", text, problems)
                ctx.write(DRAFTS).put(draft.path, draft)
                return draft
            case port.ReadDraft(path):
                return ctx.read(DRAFTS).get(path) or Failed(f"no file {path}", port.MISSING)
            case port.CompareCheckout(_, files):
                behind = [path for path, file in self.committed.items() if not file.is_checked_out]
                stale = tuple(path for path in files if path in behind)
                return port.Compared(tuple(filter(_is_setting, files)), stale)
            case port.ReadNotes(slug):
                kept = ctx.read(NOTES).scan(NOTES_OF, slug)
                return port.Notes(notes.latest(note.text for note in kept))
            case port.AddToNote(slug, ticket):
                note = ctx.read(NOTES).get(_key(slug, ticket))
                _save(slug, ticket, notes.extended(note.text if note else "", request), ctx)
            case port.PruneNotes(slug, ticket, _, paths):
                docs = [self.committed[path].text for path in paths if path in self.committed]
                for note in ctx.read(NOTES).find(NOTES_OF, slug):
                    _save(slug, note.ticket, notes.pruned(note.text, ticket, docs), ctx)

            case EditNote(slug, ticket, text):
                _save(slug, ticket, text, ctx)
            case CommitFile(path):
                self.committed[path] = request
            case EditConfig(config):
                self.config = config
                self.edits += 1
            case DeleteDraft(path):
                ctx.write(DRAFTS).delete(path)
            case SetDraftCheck(refuses):
                self.refused_word = refuses
            case _:
                return self.unknown(request, ctx)
        return Done()


def _is_setting(path: str) -> bool:
    is_template = path.startswith(PROMPTS_FOLDER) and path.endswith(port.TEMPLATE_SUFFIX)
    return is_template or path == port.CONFIG_FILE


def _key(slug: str, ticket: int) -> str:
    return f"{slug}/{ticket}"


def _save(slug: str, ticket: int, text: str, ctx: Context) -> None:
    key = _key(slug, ticket)
    old = ctx.read(NOTES).get(key)
    if not text:
        ctx.write(NOTES).delete(key)
    elif old is None or old.text != text:
        ctx.write(NOTES).put(key, Note(slug, ticket, text, ctx.next_id()))
