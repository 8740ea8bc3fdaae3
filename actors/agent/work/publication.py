"""The words that are published with a change, as its author and its reviewer are shown them."""

from actors.base.config import Landing
from actors.board.task import Work
from actors.ports.forge import by_pull_request
from actors.ports.instructions import Publication


def publication_of(work: Work, landing: Landing) -> Publication:
    by_pull = bool(work.pull) or by_pull_request(landing, work.protection)
    templates = work.protection.templates if by_pull and work.protection else ()
    return Publication(
        work.title, work.description, by_pull, templates, bool(work.pull), work.edited_by_hand
    )
