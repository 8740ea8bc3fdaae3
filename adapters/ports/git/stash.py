"""What sessions do to the stash, which all worktrees share.

git runs no hook when it drops one entry of several. Its trace tells which session ran such a
command, and the entry is the one that has gone since the last look.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import anyio
import msgspec

from adapters.ports.git.command import Git
from adapters.ports.git.move_log import STASH, Move, MoveLog
from adapters.ports.git.project import Project
from adapters.support.decoding import decode_json
from adapters.support.durable import load_json, save_json

_DROPPING = frozenset({"pop", "drop", "branch"})


class _Event(msgspec.Struct):
    event: str
    sid: str  # the session's name, and an id for each git on the way to this one
    argv: list[str] = []
    worktree: str = ""
    code: int = 0


class _Look(msgspec.Struct):
    entries: list[str] = []
    made: set[str] = set()  # by sessions, ever


async def entries(git: Git) -> list[str]:
    """Newest first."""
    return (await git.attempt("rev-list", "--walk-reflogs", STASH, "--")).text.split()


async def put_back(git: Git, move: Move) -> None:
    if move.before:
        subject = await git("log", "-1", "--format=%s", move.before, "--")
        await git("stash", "store", f"--message={subject}", move.before)
    elif move.after in (present := await entries(git)):
        await git("stash", "drop", f"stash@{{{present.index(move.after)}}}")


async def note_drops(project: Project, log: MoveLog) -> None:
    """Adds to the log those that it lacks."""
    file = project.home.folder("git") / "stash.json"
    last = load_json(file, _Look, _Look())
    drops = await anyio.to_thread.run_sync(list, _drops(log.trace))  # tests may run git very often
    look = _Look(await entries(project.git), log.values(STASH))
    if drops:
        ours = {project.home.repository, *await project.entries()}
        noted = {move.before for move in log.unsettled() if move.ref == STASH}
        gone = [each for each in reversed(last.entries) if each not in look.entries]
        for session, count in Counter(name for name, where in drops if where in ours).items():
            own = log.values(STASH, session) - {"", *look.entries}
            if count > len(own - last.made) + len(own.intersection(gone)):
                # If the user has dropped one too, nothing tells the two apart.
                for entry in (each for each in gone if each not in own | noted):
                    log.add(Move(session, STASH, entry, "", "stash"))
    if look != last:
        save_json(file, look)


def _drops(trace: Path) -> Iterator[tuple[str, Path]]:
    """The session and the folder of each that worked. It uses the trace up."""
    begun: dict[str, str] = {}
    with suppress(FileNotFoundError), trace.open("rb") as lines:
        trace.unlink()
        for line in lines:
            if not begun and b'"stash"' not in line:
                continue
            with suppress(msgspec.DecodeError, UnicodeError):
                match decode_json(line, _Event):
                    case _Event("start", sid, argv) if _is_drop(argv):
                        begun[sid] = ""
                    case _Event("def_repo", sid, worktree=folder) if sid in begun:
                        begun[sid] = begun[sid] or folder
                    case _Event("exit", sid, code=code) if sid in begun:
                        if (folder := begun.pop(sid)) and code == 0:
                            yield sid.partition("/")[0], Path(folder)


def _is_drop(argv: list[str]) -> bool:
    return "stash" in argv[:-1] and argv[argv.index("stash") + 1] in _DROPPING
