"""What the user reads of a pull request that is theirs to merge."""

from actors.board.task import Task

MAX_LISTED = 10


def summary(task: Task) -> str:
    work = task.work
    # A dismissal is its finding, and then the reason in brackets.
    mended = tuple(
        finding
        for finding in work.found
        if not any(each.startswith(f"{finding} (") for each in work.dismissed)
    )
    lines = [
        f"It changes {_listed(work.changed_files)}. `huntaway show {task.number}` has the diff.",
        *_findings("Found in review, and mended", mended),
        *_findings("Found in review, and dismissed", work.dismissed),
    ]
    if not work.found:
        lines.append("The review found nothing.")
    if reviews := work.protection and work.protection.reviews:
        lines.append(f"The base branch asks for {reviews} approving review{'s' * (reviews > 1)}.")
    return "\n".join((*lines, "Merge it there, and this question goes away."))


def _findings(heading: str, findings: tuple[str, ...]) -> list[str]:
    if not findings:
        return []
    return [f"{heading}:", *(f"- {each}" for each in _capped(findings))]


def _listed(files: tuple[str, ...]) -> str:
    return ", ".join(_capped(files)) or "no file"


def _capped(entries: tuple[str, ...]) -> tuple[str, ...]:
    more = len(entries) - MAX_LISTED
    return (*entries[:MAX_LISTED], f"and {more} more") if more > 0 else entries
