"""Keeps a pull request's title and body in step with the author's, and with people's edits."""

from typing import Any

from actors.agent.landing.change import caveats_of, wording_of
from actors.board.task import Task, Work
from actors.ports.forge import Edited, EditPull, Pull, Wording


def edit_due(task: Task) -> EditPull | None:
    """It names only what the author has changed since huntaway last wrote there."""
    work, wanted = task.work, wording_of(task)
    if not (work.sent and work.shown) or wanted == work.sent:
        return None
    title = wanted.title if wanted.title != work.sent.title else ""
    body = wanted.body if wanted.body != work.sent.body else ""
    return EditPull(work.pull, title, body, work.shown, task.number)


def as_opened(task: Task, pull: Pull) -> dict[str, Any]:
    """The fields of its work, as are the results of the next two."""
    return {"sent": wording_of(task), "shown": pull.wording}


def as_edited(task: Task, edited: Edited) -> dict[str, Any]:
    return {"sent": wording_of(task), "shown": edited.wording, "edits": task.work.edits + 1}


def as_edited_by_hand(work: Work, now: Wording) -> dict[str, Any]:
    """What a person or a bot wrote becomes the ticket's own, so the author goes on from there."""
    sent, shown = work.sent or now, work.shown
    fields: dict[str, Any] = {"shown": now}
    by_hand = set(work.edited_by_hand)
    if not shown or now.title != shown.title:
        fields["title"], sent = now.title, Wording(now.title, sent.body)
        by_hand.add("title")
    if not shown or now.body != shown.body:
        struck = (each for each in caveats_of(work) if each in sent.body and each not in now.body)
        fields["struck_caveats"] = (*work.struck_caveats, *struck)
        fields["description"], sent = now.body, Wording(sent.title, now.body)
        by_hand.add("description")
    return fields | {"sent": sent, "edited_by_hand": tuple(sorted(by_hand))}
