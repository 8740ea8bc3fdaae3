"""The questions on a change as it stands, and the answers that let it land."""

from actors.base.items import BY_TASK, Choice, Item, Question
from runtime import View

_KINDS = ("change", "dispute", "review-loops")
_APPROVING = ("land", "merge", "waive")


def approving_choice(question: Question) -> Choice | None:
    """None unless the question is on a change."""
    choices = question.choices if question.kind in _KINDS else ()
    return next((choice for choice in choices if choice.key in _APPROVING), None)


def was_just_approved(items: View[Item], task: str) -> bool:
    """Whether the last thing that the user was asked about the ticket got their approval."""
    last = max(items.scan(BY_TASK, task), key=lambda item: item.order, default=None)
    if last is None or last.is_given_up:
        return False
    posed = last.posed[0]
    choice = approving_choice(posed.question)
    is_taken = posed.state in ("answered", "sent")
    return bool(choice and posed.answer and is_taken and posed.answer.choice == choice.key)
