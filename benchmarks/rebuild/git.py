"""Runs git, on bytes."""

import subprocess
from pathlib import Path


class RebuildError(Exception):
    """The range was not rebuilt, or cannot be."""


def git(folder: Path, *arguments: str | Path, stdin: bytes = b"") -> bytes:
    done = subprocess.run(["git", *arguments], cwd=folder, input=stdin, capture_output=True)
    if done.returncode:
        raise RebuildError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace')}")
    return done.stdout


def git_id(folder: Path, *arguments: str | Path, stdin: bytes = b"") -> str:
    return git(folder, *arguments, stdin=stdin).decode().strip()


def lines_of(text: bytes) -> list[bytes]:
    """As git counts them: a carriage return ends none."""
    *whole, rest = text.split(b"\n")
    return [line + b"\n" for line in whole] + [rest] * bool(rest)
