"""Runs the verify commands on a ticket's head, or on the base's tip."""

from pathlib import Path

import msgspec

from actors.base.config import VerifySettings
from actors.ports.repo import Broke, Outdated, Passed
from adapters.ports.git import artifacts, checkout, copies, provision, shell
from adapters.ports.git.messages import RefusedError, listed
from adapters.ports.git.port_offsets import port_variables
from adapters.ports.git.project import Project
from adapters.ports.git.worktree import Worktree
from adapters.support.durable import load_json, save_json
from runtime import Done

NO_COMMANDS = (
    "there is no verify command, and nothing lands unverified. "
    'Set `commands` under [verify] in huntaway.toml, such as ["make test"]'
)


class _Known(msgspec.Struct):
    """The latest verdict on the base, with all that it depends on besides the commit."""

    setup: tuple[str, ...] = ()
    verify: VerifySettings = VerifySettings()
    copies: dict[str, str] = {}
    verdict: Passed | Broke = Passed("")


async def set_up_again(tree: Worktree) -> Done | Broke:
    head = await _committed_head(tree)
    if await provision.is_outdated(tree) and (failure := await provision.set_up_worktree(tree)):
        return Broke(head, failure.command, failure.output, failure.outside, in_set_up=True)
    return Done()


async def verify_head(tree: Worktree, verify: VerifySettings) -> Passed | Broke | Outdated:
    _require_commands(verify)
    head = await _committed_head(tree)
    await copies.refuse_committed(tree, head)
    if await provision.is_outdated(tree):
        return Outdated()
    await copies.refresh(tree)
    async with artifacts.watch(tree) as stamp:
        verdict = _verdict(head, await run(tree.project, tree.folder, verify, stamp))
    if await tree.head() != head:
        raise RefusedError(f"{tree.branch} moved while it was verified. Try again", "changed")
    if edited := (await checkout.status(tree.git)).tracked:
        raise RefusedError(
            f"files in {tree.folder} changed while it was verified: {listed(edited)}. "
            "Commit or restore them. A verify command must not rewrite tracked files",
            "changed",
        )
    return verdict


async def verify_base(project: Project, verify: VerifySettings) -> Passed | Broke:
    _require_commands(verify)
    file, setup = project.home.folder("git") / "base.json", project.settings.setup
    async with project.lock("base"):
        tip, known = await project.tip(), load_json(file, _Known, _Known())
        copied = await copies.originals(project)
        if known == _Known(setup, verify, copied, known.verdict) and known.verdict.commit == tip:
            return known.verdict
        async with project.scratch("base", tip) as scratch:
            await copies.copy_into(project, scratch, {})
            if failure := await provision.set_up(project, scratch.folder):
                return Broke(tip, failure.command, failure.output, outside=True, in_set_up=True)
            await scratch("reset", "--quiet", "--hard")  # as in a ticket's worktree
            verdict = _verdict(tip, await run(project, scratch.folder, verify))
        if isinstance(verdict, Passed) or not verdict.outside:
            save_json(file, _Known(setup, verify, copied, verdict))
        return verdict


async def run(
    project: Project, folder: Path, verify: VerifySettings, stamp: Path | None = None
) -> shell.FailedCommand | None:
    env = shell.minimal_env(project.git.env, verify.env) | port_variables(project.home, folder)
    return await shell.run_in_order(verify.commands, folder, env, verify.timeout, stamp)


async def _committed_head(tree: Worktree) -> str:
    head = await tree.head()
    if uncommitted := await artifacts.uncommitted(tree):
        raise RefusedError(
            f"{tree.folder} has uncommitted changes: {listed(uncommitted)}. "
            "Commit them, remove them, or name them in .gitignore",
            "uncommitted",
        )
    return head


def _verdict(commit: str, failure: shell.FailedCommand | None) -> Passed | Broke:
    if failure:
        return Broke(commit, failure.command, failure.output, failure.outside)
    return Passed(commit)


def _require_commands(verify: VerifySettings) -> None:
    if not verify.commands:
        raise RefusedError(NO_COMMANDS, "no_commands")
