"""Proves set-up and verify on the base's tip, as a ticket would meet them."""

import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import Literal

import anyio
import attrs

from adapters.ports.git import checkout, clean_checkouts, copies, provision, shell, verify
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


@attrs.frozen
class Rehearsal:
    """The scratch worktree once verify has passed in it. It may be changed at will."""

    folder: Path
    files: frozenset[str]  # those that git tracks
    outputs: tuple[tuple[str, str], ...]  # each verify command, and what it printed
    seconds: float  # that they took
    _env: Mapping[str, str]
    _limit: int

    async def run(self, commands: Sequence[str]) -> shell.FailedCommand | None:
        return await shell.run_in_order(commands, self.folder, self._env, self._limit)


Examiner = Callable[[Rehearsal], Awaitable[None]]


async def run_preflight(
    home: Home,
    settings: Settings,
    env: Mapping[str, str] | None = None,
    then: Examiner | None = None,
) -> Preflight:
    """Always runs the commands, in a scratch worktree that it removes. Safe beside a daemon."""
    git = Git(home.repository, os.environ if env is None else env)
    project = Project(home, settings.setup.repo, git)
    try:
        async with project.lock(SCRATCH):
            tip = await project.tip()
            async with project.scratch(SCRATCH, tip) as scratch:
                await clean_checkouts.fill(scratch)
                result = await _run(project, settings, scratch, tip, then)
    except (RefusedError, DoubtError, OSError) as error:
        result = Preflight(failed_at="worktree", output=shown(str(error)))
    return attrs.evolve(result, output=abridged(home, result.output))


async def _run(
    project: Project, settings: Settings, scratch: Git, tip: str, then: Examiner | None
) -> Preflight:
    copied = tuple(await copies.copy_into(project, scratch, {}))
    if failure := await provision.set_up(project, scratch.folder):
        return Preflight(tip, copied, "set-up", failure.command, failure.output)
    if not settings.config.verify.commands:
        return Preflight(tip, copied, "verify", output=verify.NO_COMMANDS)
    await scratch("reset", "--quiet", "--hard")  # as in a ticket's worktree
    checks, began = settings.config.verify, anyio.current_time()
    env = verify.environment(project, scratch.folder, checks)
    ran = await shell.outputs_of(checks.commands, scratch.folder, env, checks.timeout)
    if isinstance(ran, shell.FailedCommand):
        return Preflight(tip, copied, "verify", ran.command, ran.output)
    seconds = anyio.current_time() - began
    status = await checkout.status(scratch)
    if edited := status.tracked:
        cause = f"it rewrote tracked files, which voids a ticket's verify: {listed(edited)}"
        return Preflight(tip, copied, "verify", output=shown(cause))
    if then:
        files = frozenset(await checkout.matching(scratch, "", ["**"]))
        outputs = tuple(zip(checks.commands, ran, strict=True))
        await then(Rehearsal(scratch.folder, files, outputs, seconds, env, checks.timeout))
    return Preflight(tip, copied, left=tuple(map(shown, status.untracked)))
