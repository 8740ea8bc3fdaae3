"""The user's files: the config, drafts, and the orchestrators' notes."""

from actors.base.config import Config
from actors.base.names import FILES
from actors.ports.request import Request
from runtime import Data, Message

MISSING = "missing"  # a code of `Failed`

CONFIG_FILE = "huntaway.toml"
TEMPLATE_SUFFIX = ".jinja"


class FilesRequest(Request):
    port = FILES


class Configured(Message, tag="files.configured"):
    config: Config
    prompts: str  # names the prompt templates as they are now, so that a procedure can keep them


class Draft(Message, tag="files.draft"):
    path: str
    text: str
    problems: str = ""  # what the draft check found, if one is set


class ReadConfig(FilesRequest, tag="files.read-config"):
    """Gives `Configured`."""


class WriteDraft(FilesRequest, tag="files.write-draft"):
    """Writes a file that holds the text alone, runs the draft check, and gives `Draft`."""

    slug: str
    name: str
    text: str


class ReadDraft(FilesRequest, tag="files.read-draft"):
    """Gives `Draft`."""

    path: str


class Compared(Message, tag="files.compared"):
    settings: tuple[str, ...]  # those of the files that are the config or a prompt template
    stale: tuple[str, ...]  # those of the files whose change the user's checkout lacks


class CompareCheckout(FilesRequest, tag="files.compare-checkout"):
    """Gives `Compared`, for files that this commit changed."""

    commit: str
    files: tuple[str, ...]


class Notes(Message, tag="files.notes"):
    texts: tuple[str, ...]  # the one that changed last comes last


class ReadNotes(FilesRequest, tag="files.read-notes"):
    """Gives the milestone's `Notes`: the latest, if there are too many for a prompt."""

    slug: str


class Entry(Data, tag="files.entry"):
    heading: str
    line: str


class AddToNote(FilesRequest, tag="files.add-to-note"):
    """Adds the entries that the ticket's note does not have yet."""

    slug: str
    ticket: int
    title: str
    entries: tuple[Entry, ...]


class PruneNotes(FilesRequest, tag="files.prune-notes"):
    """In each note that names the ticket, drops the lines that these docs hold at the commit.

    A note that has only headings left is deleted.
    """

    slug: str
    ticket: int
    commit: str
    docs: tuple[str, ...]
