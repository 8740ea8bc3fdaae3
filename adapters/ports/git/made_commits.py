"""The commits that huntaway made of a ticket's change, each noted before it can be pushed."""

import hashlib
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import msgspec

from adapters.ports.git import kept
from adapters.ports.git.project import Project
from adapters.support.durable import load_json, save_json
from runtime import DAY, SECOND

_FOLDER = "git/made"


class Made(msgspec.Struct, frozen=True):
    head: str  # of the ticket
    onto: str  # the commit that the change sits on
    commit: str
    previous: str = ""  # the pull request's round before this one


class Record(msgspec.Struct):
    cars: dict[str, Made] = {}  # by `key`
    rounds: dict[str, Made] = {}
    refused: set[str] = set()  # commits that were offered to the remote, and did not leave


def read(project: Project, ticket: int) -> Record:
    return load_json(_file(project, ticket), Record, Record())


@asynccontextmanager
async def edit(project: Project, ticket: int) -> AsyncIterator[Record]:
    async with project.lock("made"):
        record = read(project, ticket)
        yield record
        save_json(_file(project, ticket), record)


def key(*inputs: object) -> str:
    """The same for a request that comes again, which then gets the same commit."""
    return hashlib.sha256(msgspec.json.encode(inputs)).hexdigest()[:32]


def forget_old(project: Project) -> None:
    """A record goes once its ticket has long had no worktree."""
    for file in project.home.folder(_FOLDER).glob("*.json"):
        is_old = time.time() - file.stat().st_mtime > kept.DAYS * DAY / SECOND
        if is_old and not (project.home.folder("worktrees") / file.stem).exists():
            file.unlink()


def _file(project: Project, ticket: int) -> Path:
    return project.home.folder(_FOLDER) / f"{ticket}.json"
