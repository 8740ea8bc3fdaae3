"""Proves set-up and verify on the base's tip, as a ticket would meet them."""

import os
from collections.abc import Mapping
from typing import Literal

import attrs

from adapters.ports.git import checkout, clean_checkouts, copies, provision, verify
from adapters.ports.git.command import Git
from adapters.ports.git.messages import DoubtError, RefusedError, listed
from adapters.ports.git.project import Project
from adapters.project.home import Home
from adapters.project.outputs import abridged
from adapters.project.settings import Settings
from adapters.support.git_process import shown

SCRATCH = "rehearsal"  # of its worktree and its lock, which `clean` knows by this name


@attrs.frozen
class Preflight:
    commit: str = ""
    copied: tuple[str, ...] = ()
    failed_at: Literal["", "worktree", "set-up", "verify"] = ""  # empty if all passed
    command: str = ""  # the one that failed, if one did
    output: str = ""  # its end, or else the cause and its fix
    left: tuple[str, ...] = ()  # by commands that passed, and not ignored


async def run_preflight(
    home: Home, settings: Settings, env: Mapping[str, str] | None = None
) -> Preflight:
    """Always runs the commands, in a scratch worktree that it removes. Safe beside a daemon."""
    git = Git(home.repository, os.environ if env is None else env)
    project = Project(home, settings.setup.repo, git)
    try:
        async with project.lock(SCRATCH):
            tip = await project.tip()
            async with project.scratch(SCRATCH, tip) as scratch:
                await clean_checkouts.fill(scratch)
                result = await _run(project, settings, scratch, tip)
    except (RefusedError, DoubtError, OSError) as error:
        result = Preflight(failed_at="worktree", output=shown(str(error)))
    return attrs.evolve(result, output=abridged(home, result.output))


async def _run(project: Project, settings: Settings, scratch: Git, tip: str) -> Preflight:
    copied = tuple(await copies.copy_into(project, scratch, {}))
    if failure := await provision.set_up(project, scratch.folder):
        return Preflight(tip, copied, "set-up", failure.command, failure.output)
    if not settings.config.verify.commands:
        return Preflight(tip, copied, "verify", output=verify.NO_COMMANDS)
    await scratch("reset", "--quiet", "--hard")  # as in a ticket's worktree
    if failure := await verify.run(project, scratch.folder, settings.config.verify):
        return Preflight(tip, copied, "verify", failure.command, failure.output)
    status = await checkout.status(scratch)
    if edited := status.tracked:
        cause = f"it rewrote tracked files, which voids a ticket's verify: {listed(edited)}"
        return Preflight(tip, copied, "verify", output=shown(cause))
    return Preflight(tip, copied, left=tuple(map(shown, status.untracked)))
