"""The log in which a session's own git notes each ref that it moves, other than its branch.

Only a session's environment names the hook that writes it, so no move of the user's or of
huntaway's is ever in it. It lies among git's objects: every sandbox that lets a session commit lets
it write there, and that outlasts a worktree.

Each line is a word, a session, a ref, a value (zeros for none), and what that word takes:

    was      The value just before a move. For the stash, all of its entries follow
    moved    The value after it, and git's command
    settled  The value after a move that is dealt with, and the one before it
"""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

import attrs

from adapters.project.home import Home
from adapters.project.worktree_links import common_folder_of
from runtime import DAY, SECOND

STASH = "refs/stash"

_VALUE = re.compile(r"[0-9a-f]+")


@attrs.frozen
class Move:
    """Of the stash, it is one entry that came or went."""

    session: str
    ref: str
    before: str  # empty if it was made
    after: str  # empty if it was deleted
    command: str = ""


@attrs.frozen
class MoveLog:
    folder: Path

    @classmethod
    def of(cls, home: Home) -> "MoveLog":
        return cls(common_folder_of(home.repository) / "objects/info/huntaway")

    @property
    def file(self) -> Path:
        return self.folder / "moves"

    @property
    def trace(self) -> Path:
        """git's own account of the sessions' commands."""
        return self.folder / "trace"

    def unsettled(self) -> list[Move]:
        """Oldest first. Moves that follow on each other count as one, and a round trip as none."""
        moves: list[Move] = []
        earlier: dict[tuple[str, str], list[str]] = {}
        for word, session, ref, value, *rest in self._lines():
            if word == "was":
                earlier[session, ref] = [value, *rest]
            elif word == "moved" and (was := earlier.pop((session, ref), None)):
                for move in _moves(Move(session, ref, was[0], value, "".join(rest)), was):
                    _add(moves, move)
            elif word == "settled":
                _settle(moves, Move(session, ref, "".join(rest), value))
        return moves

    def without_moves(self, ref: str, value: str) -> str:
        """The value that the ref would have, had no session moved it there."""
        for move in reversed(self.unsettled()):
            if (move.ref, move.after) == (ref, value):
                value = move.before
        return value

    def values(self, ref: str, session: str = "") -> set[str]:
        """All that this session or any has moved it to, settled or not."""
        return {
            value
            for word, mover, moved, value, *_ in self._lines()
            if (word, moved) == ("moved", ref) and session in ("", mover)
        }

    def add(self, move: Move) -> None:
        where, before, after = f"{move.session} {move.ref}", move.before or 0, move.after or 0
        self._write(f"was {where} {before}", f"moved {where} {after} {move.command}")

    def settle(self, move: Move) -> None:
        self._write(f"settled {move.session} {move.ref} {move.after or 0} {move.before}")

    def forget_if_older(self, days: int) -> None:
        with suppress(FileNotFoundError):
            is_old = time.time() - self.file.stat().st_mtime > days * DAY / SECOND
            if is_old and not self.unsettled():
                self.file.unlink()

    def _write(self, *lines: str) -> None:
        with self.file.open("ab", buffering=0) as file:
            file.write(os.fsencode("".join(f"{line}\n" for line in lines)))

    def _lines(self) -> list[list[str]]:
        try:
            *whole, _ = self.file.read_bytes().split(b"\n")
        except (FileNotFoundError, NotADirectoryError):
            return []
        lines = ([os.fsdecode(word) for word in line.split()] for line in whole)
        return [
            [*line[:3], line[3] if line[3].strip("0") else "", *line[4:]]
            for line in lines
            if len(line) > 3 and _VALUE.fullmatch(line[3])  # a symbolic ref has another value
        ]


def _moves(move: Move, was: list[str]) -> list[Move]:
    if move.ref != STASH:
        return [move]
    if move.after:
        return [attrs.evolve(move, before="")]
    return [attrs.evolve(move, before=entry) for entry in reversed(dict.fromkeys(was))]


def _add(moves: list[Move], move: Move) -> None:
    for last in reversed(moves):
        is_same = (last.session, last.ref, last.after) == (move.session, move.ref, move.before)
        if is_same and (move.before or move.ref != STASH or last.before == move.after):
            moves.remove(last)
            move = attrs.evolve(move, before=last.before)
            break
    if move.before != move.after:
        moves.append(move)


def _settle(moves: list[Move], settled: Move) -> None:
    """What the session has done to that ref since is still open."""
    for place, move in enumerate(moves):
        is_same = (move.session, move.ref) == (settled.session, settled.ref)
        if is_same and move.before == settled.before:
            if move.after == settled.after:
                del moves[place]
                return
            if move.ref != STASH:
                moves[place] = attrs.evolve(move, before=settled.after)
                return
