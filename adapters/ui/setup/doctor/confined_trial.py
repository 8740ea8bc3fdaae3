"""Tries verify and set-up in each kind's real sandbox, as an agent would run them."""

import hashlib
import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import attrs
import msgspec

from adapters.ports.assistant.core.confinement import reach_of
from adapters.ports.assistant.core.kind import kind_named
from adapters.ports.git import clean_checkouts, copies, provision, verify
from adapters.ports.git.command import Git
from adapters.ports.git.messages import DoubtError, RefusedError
from adapters.ports.git.port_offsets import port_variables
from adapters.ports.git.preflight import SCRATCH, Preflight
from adapters.ports.git.project import Project
from adapters.ports.git.shell import FailedCommand
from adapters.project.home import Home
from adapters.project.outputs import abridged
from adapters.project.settings import Settings
from adapters.support.durable import load_json, save_json
from adapters.support.errors import SetupError
from adapters.support.git_process import shown, unattended
from adapters.support.text import uncoloured
from adapters.ui.setup.doctor.allowances import what_to_allow
from runtime import MINUTE, SECOND

Step = Literal["sandbox", "verify", "set-up"]

_RECORD = "confinement.json"  # in the state folder
_NEXT = "huntaway runs command"  # printed before each, with its place


class Hitch(msgspec.Struct, frozen=True):
    """What works outside a sandbox and not in it, or else that the sandbox does not hold."""

    kind: str
    step: Step
    command: str
    output: str
    fix: str


class Proof(msgspec.Struct, frozen=True):
    key: str = ""  # of the settings under which it was made
    hitches: tuple[Hitch, ...] = ()
    is_accepted: bool = False  # the user has started a run in spite of them


def known_proof(home: Home, settings: Settings, kinds: Sequence[str]) -> Proof | None:
    proof = load_json(home.state / _RECORD, Proof, Proof())
    return proof if proof.key == _key(settings, kinds) else None


def accept(home: Home, proof: Proof) -> None:
    save_json(home.folder() / _RECORD, msgspec.structs.replace(proof, is_accepted=True))


async def prove(
    home: Home, settings: Settings, kinds: Sequence[str], *, with_set_up: bool
) -> Proof | Preflight:
    """Gives the failure instead, if set-up or verify fails outside the sandbox too."""
    project = Project(home, settings.setup.repo, Git(home.repository, os.environ))
    try:
        async with project.lock(SCRATCH), project.scratch(SCRATCH, await project.tip()) as scratch:
            await clean_checkouts.fill(scratch)
            await copies.copy_into(project, scratch, {})
            if failed := await provision.set_up(project, scratch.folder):
                return _outside(home, "set-up", failed)
            hitches = await _Trial(project, settings, scratch.folder).run(kinds, with_set_up)
    except (RefusedError, DoubtError, OSError) as error:
        return Preflight(failed_at="worktree", output=shown(str(error)))
    if isinstance(hitches, FailedCommand):
        return _outside(home, "verify", hitches)
    earlier = known_proof(home, settings, kinds)
    proof = Proof(_key(settings, kinds), hitches, bool(earlier and earlier.is_accepted))
    save_json(home.folder() / _RECORD, proof)
    return proof


def _outside(home: Home, step: Literal["set-up", "verify"], failed: FailedCommand) -> Preflight:
    return Preflight(failed_at=step, command=failed.command, output=abridged(home, failed.output))


def _key(settings: Settings, kinds: Sequence[str]) -> str:
    setup, config = settings.setup, settings.config
    facts = (kinds, config.sessions.kinds_of("agent"), config.verify, setup.repo, setup.confinement)
    return hashlib.sha256(msgspec.json.encode(facts)).hexdigest()


@attrs.frozen
class _Trial:
    project: Project
    settings: Settings
    folder: Path

    async def run(
        self, kinds: Sequence[str], with_set_up: bool
    ) -> tuple[Hitch, ...] | FailedCommand:
        config, repo = self.settings.config, self.settings.setup.repo
        found = [await self._try_walls(kind) for kind in kinds]
        sound = [kind for kind, hitch in zip(kinds, found, strict=True) if not hitch]
        authors = [kind for kind in sound if kind in config.sessions.kinds_of("agent")]
        verifies = [
            await self._try(kind, "verify", config.verify.commands, config.verify.timeout)
            for kind in authors
        ]
        if any(verifies) and (failed := await verify.run(self.project, self.folder, config.verify)):
            return failed
        found += verifies
        if with_set_up:  # last, since one that fails may take away what verify needs
            found += [await self._try(k, "set-up", repo.setup, repo.setup_timeout) for k in authors]
        return tuple(filter(None, found))

    async def _try_walls(self, kind: str) -> Hitch | None:
        """A command must run, and must not be able to write beside the lander's checkouts."""
        bait = self.folder.with_name(f"{SCRATCH}.bait")
        command = f"touch {shlex.quote(str(bait))}; true"
        bait.unlink(missing_ok=True)
        hitch = await self._try(kind, "sandbox", [command], MINUTE)
        if bait.exists():
            bait.unlink()
            fix = f"take it out of confinement.writable, and out of {kind}'s own settings"
            return Hitch(kind, "sandbox", command, f"it could write {bait.parent}", fix)
        fix = "mend that, or set confinement.enabled = false"
        return hitch and msgspec.structs.replace(hitch, fix=fix)

    async def _try(
        self, kind: str, step: Step, commands: Sequence[str], limit: int
    ) -> Hitch | None:
        if not commands:
            return None
        home, settings = self.project.home, self.settings
        # As one, so that a server which one of them starts is there for the next.
        script = "\n".join(
            f"echo '{_NEXT} {place}'; sh -c {shlex.quote(command)} || exit"
            for place, command in enumerate(commands)
        )
        env = unattended(self.project.environment(self.folder)) | port_variables(home, self.folder)
        reach = reach_of("agent", self.folder, home, settings)
        try:
            ran = await kind_named(kind).run_confined(
                script, reach, env, limit / SECOND, home, settings
            )
        except SetupError as error:
            return Hitch(kind, step, commands[0], error.cause, error.fix or "try again")
        if ran.code == 0:
            return None
        text = uncoloured(ran.text)
        place = max((n for n in range(len(commands)) if f"{_NEXT} {n}\n" in text), default=0)
        output = text.rpartition(f"{_NEXT} {place}\n")[2].strip() or ran.complaint
        return Hitch(kind, step, commands[place], abridged(home, output), what_to_allow(output))
