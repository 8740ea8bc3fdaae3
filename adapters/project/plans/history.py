"""Makes a plan of a repository's history: one ticket for each commit."""

import os
from collections.abc import Iterator
from pathlib import Path

from adapters.project.plans.model import (
    GIT_TIMEOUT_SECONDS,
    MAX_TICKETS,
    Plan,
    PlannedMilestone,
    PlannedTicket,
)
from adapters.support.errors import SetupError
from adapters.support.git_process import GitError, ask, escaped
from adapters.support.reading.place import Place
from adapters.support.reading.values import describe

# Most of these only overrule settings in the user's git config.
_LOG = (
    "log",
    "--first-parent",
    "--diff-merges=first-parent",
    "--root",
    "--name-only",
    "--no-renames",  # a rename then shows as both of its paths
    "--no-relative",
    "--no-show-signature",
    "--no-color",
    "--ignore-submodules=none",
    "--encoding=UTF-8",
    f"-O{os.devnull}",
    "-z",
    "--format=%x00%H %s",
    "--reverse",
    f"--max-count={MAX_TICKETS + 1}",
)


def plan_from_git(repo: Path, revisions: str) -> Plan:
    """Each first-parent commit that changes files is a ticket. Bad input raises `InputError`."""
    name = _repository_name(repo, Place(str(repo)))
    place = Place(str(repo)).part(f"range {describe(revisions)}")
    if not revisions.strip() or revisions.startswith("-"):
        raise place.error("not a range of commits; write one like v1.0..v1.1 or HEAD~20..HEAD")
    commits = list(_commits(_git(repo, place, *_LOG, "--end-of-options", revisions, "--")))
    if len(commits) > MAX_TICKETS:
        raise place.error(f"the range holds more than the limit of {MAX_TICKETS:,} commits")
    if not commits:
        raise place.error("the range holds no commits; the older end comes first, as in OLD..NEW")
    changes = [(title, files) for title, files in commits if files]
    if not changes:
        raise place.error("no commit in the range changes a file")
    tickets = tuple(
        PlannedTicket(number, title, files=files)
        for number, (title, files) in enumerate(changes, 1)
    )
    return Plan((PlannedMilestone(f"M1 — {name} {escaped(os.fsencode(revisions))}", tickets),))


def _repository_name(repo: Path, place: Place) -> str:
    output = _git(repo, place, "rev-parse", "--path-format=absolute", "--git-common-dir")
    git_dir = Path(output.removesuffix("\n"))
    return git_dir.name.removesuffix(".git") or git_dir.parent.name


def _commits(log: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each commit's title and files. No path is empty, so two NULs in a row part the commits."""
    for record in filter(None, log.strip("\0").split("\0\0")):
        header, _, paths = record.partition("\0\n")
        commit, _, subject = header.partition(" ")
        title = subject if subject.strip() else f"Commit {commit[:12]}"
        yield title, tuple(paths.split("\0")) if paths else ()


def _git(repo: Path, place: Place, *arguments: str) -> str:
    try:
        return ask(repo, *arguments, seconds=GIT_TIMEOUT_SECONDS)
    except SetupError as error:
        raise place.error(error.cause) from error
    except GitError as error:
        lines = str(error).splitlines()
        fatal = (line.removeprefix("fatal: ") for line in lines if line.startswith("fatal: "))
        raise place.error(f"git says: {next(fatal, lines[0])}") from error
