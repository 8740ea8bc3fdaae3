"""What is typed into a pane's shell to launch a session."""

import os
import shlex
import unicodedata
from pathlib import Path

import attrs

from actors.ports.terminal import StartAgent
from adapters.ports.herdr.client import HerdrError
from adapters.support.durable import write_atomically
from adapters.support.secrets import SECRETS

# On macOS a shell that is still starting loses what is typed beyond 1,024 bytes.
TYPED_BYTES = 512


@attrs.frozen
class Command:
    preamble: tuple[str, ...]  # commands that bash, zsh and fish all take
    args: tuple[str, ...]


def prepare(
    start: StartAgent,
    programs: Path | None,
    scripts: Path,
    move_to: str,
    runner: str = "",
    prologue: str = "",
) -> Command:
    """What cannot be typed goes into a script named like the program.

    That is a `runner`, a `prologue` of lines for `sh`, and arguments that are too long.
    """
    _refuse_control_characters(start.kind, *start.args, str(programs), str(scripts), move_to)
    if not start.kind.replace("-", "").isalnum():
        raise HerdrError("unsupported_agent_kind", f"herdr knows no agent kind {start.kind}")
    args, script = start.args, scripts / start.kind
    script.unlink(missing_ok=True)
    if runner or prologue or len(shlex.join(args).encode()) > TYPED_BYTES:
        # Above a runner the script stays, since herdr knows the kind by its name.
        command = (runner,) if runner else ("exec", start.kind)
        # It removes itself first, so that the same name then finds the real program.
        lines = f'#!/bin/sh\nrm -f -- "$0"\n{prologue}{shlex.join((*command, *args))}\n'
        scripts.mkdir(mode=0o700, exist_ok=True)
        write_atomically(script, os.fsencode(lines))
        script.chmod(0o700)
        args = ()

    preamble = [f"cd {shlex.quote(move_to)}"] if move_to else []
    # A shell's profile or herdr's own environment may have them too. fish has no `unset`.
    preamble += (f"export {name}=" for name in SECRETS if name in os.environ)
    if folders := [str(f) for f in (scripts if scripts.exists() else None, programs) if f]:
        preamble.append(f"unalias {start.kind} 2>/dev/null")
        preamble.append(f'export PATH={shlex.quote(":".join(folders))}:"$PATH"')
    return Command(tuple(preamble), args)


def _refuse_control_characters(*words: str) -> None:
    for word in words:
        if any(unicodedata.category(character) == "Cc" for character in word):
            raise HerdrError("invalid_agent_argument", f"{word!r} cannot be typed safely")
