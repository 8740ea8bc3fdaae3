"""A ticket's change as it is published: its commits, and the words that go with them."""

import re

from actors.board.findings import DISMISSED, in_full
from actors.board.task import Task, Work
from actors.ports.forge import Wording
from actors.ports.repo import ReviewedChange

_ISSUE_NUMBER = re.compile(r"(?<![\w/&])#\d+\b")


def change_of(task: Task) -> ReviewedChange:
    work = task.work
    message = "\n\n".join((_title_of(task), *work.decisions))
    # The number may be a plan file's, which GitHub would link to some issue. The trailer names it.
    own = {f"#{task.number}": f"ticket {task.number}"}
    message = _ISSUE_NUMBER.sub(lambda found: own.get(found[0], found[0]), message)
    return ReviewedChange(task.number, work.base, work.head, message, work.by_commit)


def wording_of(task: Task) -> Wording:
    """Of its pull request. A body that was edited there gets only the caveats that are new."""
    work = task.work
    if "description" in work.edited_by_hand:
        missing = (each for each in caveats_of(work) if each not in work.description)
        new = (each for each in missing if each not in work.struck_caveats)
        return Wording(_title_of(task), "\n\n".join((work.description, *new)))
    told = (work.description,) if work.description else work.decisions or (work.plan,)
    return Wording(_title_of(task), "\n\n".join((*told, *caveats_of(work))))


def account_of(work: Work) -> tuple[str, ...]:
    """What was decided, left untested and dismissed, a paragraph each."""
    return (*work.decisions, *caveats_of(work))


def _title_of(task: Task) -> str:
    return task.work.title or " ".join(task.title.split())


def caveats_of(work: Work) -> tuple[str, ...]:
    untested = (f"Untested: {each}" for each in work.untested)
    dismissed = (f"Dismissed in review: {each}" for each in in_full(work.findings, *DISMISSED))
    return (*untested, *dismissed)
