"""Makes a plan of a repository's history: one ticket for each commit."""

import os
from pathlib import Path

from adapters.project.plans.git_log import LOG, commits_in
from adapters.project.plans.model import (
    GIT_TIMEOUT_SECONDS,
    MAX_TICKETS,
    Plan,
    PlannedMilestone,
    PlannedTicket,
)
from adapters.project.plans.real_changes import real_changes
from adapters.support.errors import SetupError
from adapters.support.git_process import GitError, ask, escaped
from adapters.support.reading.place import Place
from adapters.support.reading.values import describe


def plan_from_git(repo: Path, revisions: str) -> Plan:
    """Each first-parent commit that changes files is a ticket. Bad input raises `InputError`."""
    name = _repository_name(repo, Place(str(repo)))
    place = Place(str(repo)).part(f"range {describe(revisions)}")
    if not revisions.strip() or revisions.startswith("-"):
        raise place.error("not a range of commits; write one like v1.0..v1.1 or HEAD~20..HEAD")
    in_range = (f"--max-count={MAX_TICKETS + 1}", "--end-of-options", revisions, "--")
    count = int(_git(repo, place, "rev-list", "--first-parent", "--count", *in_range))
    if count > MAX_TICKETS:
        raise place.error(f"the range holds more than the limit of {MAX_TICKETS:,} commits")
    if not count:
        raise place.error("the range holds no commits; the older end comes first, as in OLD..NEW")
    commits = [each for each in commits_in(_git(repo, place, *LOG, *in_range)) if each.edits]
    if not commits:
        raise place.error("no commit in the range changes a file")
    changes = tuple(real_changes(commit.edits for commit in commits))
    tickets = tuple(
        PlannedTicket(change.ticket, commit.title, files=change.files)
        for commit, change in zip(commits, changes, strict=True)
    )
    title = f"M1 — {name} {escaped(os.fsencode(revisions))}"
    return Plan((PlannedMilestone(title, tickets),), real_changes=changes)


def _repository_name(repo: Path, place: Place) -> str:
    output = _git(repo, place, "rev-parse", "--path-format=absolute", "--git-common-dir")
    git_dir = Path(output.removesuffix("\n"))
    return git_dir.name.removesuffix(".git") or git_dir.parent.name


def _git(repo: Path, place: Place, *arguments: str) -> str:
    try:
        return ask(repo, *arguments, seconds=GIT_TIMEOUT_SECONDS)
    except SetupError as error:
        raise place.error(error.cause) from error
    except GitError as error:
        lines = str(error).splitlines()
        fatal = (line.removeprefix("fatal: ") for line in lines if line.startswith("fatal: "))
        raise place.error(f"git says: {next(fatal, lines[0])}") from error
