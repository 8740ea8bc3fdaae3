"""Runs the verify commands in a ticket's worktree, or on a commit alone."""

import re
from pathlib import Path

import msgspec

from actors.base.config import VerifySettings
from actors.ports.repo import Broke, Flawed, Outdated, Passed
from adapters.ports.git import (
    artifacts,
    changes,
    checkout,
    clean_checkouts,
    copies,
    decoy,
    dropped,
    provision,
    shell,
)
from adapters.ports.git.messages import RefusedError, listed
from adapters.ports.git.port_offsets import port_variables
from adapters.ports.git.project import Project
from adapters.ports.git.worktree import Worktree
from adapters.support.durable import load_json, save_json
from adapters.support.git_process import shown
from runtime import Done

NO_COMMANDS = (
    "there is no verify command, and nothing lands unverified. "
    'Set `commands` under [verify] in huntaway.toml, such as ["make test"]'
)
_END = 2000  # characters of output, in which a shell says why it stopped
# A shell's words for a program in the checkout that it cannot start.
_NOT_IN_THE_COMMIT = re.compile(
    r"(^|: |open )(?!/)[^\s:]+/[^\s:]+: (not found|No such file|Permission denied)", re.MULTILINE
)


class _Pass(msgspec.Struct):
    """The base's latest pass, with all that it depends on."""

    commit: str = ""
    setup: tuple[str, ...] = ()
    verify: VerifySettings = VerifySettings()
    copies: dict[str, str] = {}


async def set_up_again(tree: Worktree) -> Done | Broke:
    head = await _committed_head(tree)
    if await provision.is_outdated(tree) and (failure := await provision.set_up_worktree(tree)):
        return Broke(head, failure.command, failure.output, failure.outside, in_set_up=True)
    return Done()


async def verify_head(
    tree: Worktree, verify: VerifySettings, by_commit: bool
) -> Passed | Broke | Outdated | Flawed:
    _require_commands(verify)
    head = await _committed_head(tree)
    survey = await dropped.survey(tree)
    base = await changes.fork_point(survey, tree.record.base, head)
    if flaws := await changes.flaws(survey, base, head, by_commit):
        return Flawed(flaws)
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


async def verify_commit(
    project: Project, commit: str, verify: VerifySettings, checkouts: int
) -> Passed | Broke:
    _require_commands(verify)
    commit = await project.git.commit(commit)
    async with clean_checkouts.borrow(project, checkouts) as clean:
        verdict = await _verify_in(clean, commit, verify)
        if isinstance(verdict, Broke):  # what was kept may be the cause, or the next run's
            clean.forget()
    file = _pass_file(project)
    if isinstance(verdict, Broke) and load_json(file, _Pass, _Pass()).commit == commit:
        file.unlink(missing_ok=True)
    return verdict


async def verify_base(project: Project, verify: VerifySettings, checkouts: int) -> Passed | Broke:
    _require_commands(verify)
    async with project.lock("base"):
        tip = await project.tip()
        this = _Pass(tip, project.settings.setup, verify, await copies.originals(project))
        if load_json(_pass_file(project), _Pass, _Pass()) == this:
            return Passed(tip)
        verdict = await verify_commit(project, tip, verify, checkouts)
        if isinstance(verdict, Passed):
            save_json(_pass_file(project), this)
        return verdict


async def run(
    project: Project, folder: Path, verify: VerifySettings, stamp: Path | None = None
) -> shell.FailedCommand | None:
    env = environment(project, folder, verify)
    return await shell.run_in_order(verify.commands, folder, env, verify.timeout, stamp)


def environment(project: Project, folder: Path, verify: VerifySettings) -> dict[str, str]:
    env = shell.minimal_env(project.environment(folder), verify.env)
    return decoy.lay_out(project.home, folder, env | port_variables(project.home, folder))


async def _verify_in(
    clean: clean_checkouts.CleanCheckout, commit: str, verify: VerifySettings
) -> Passed | Broke:
    unready = await clean.prepare(commit)
    if failure := unready or await run(clean.project, clean.git.folder, verify):
        outside = failure.outside and not _NOT_IN_THE_COMMIT.search(failure.output[-_END:])
        return Broke(commit, failure.command, failure.output, outside, in_set_up=bool(unready))
    if not await clean.is_at(commit):
        output = "[it made a commit or moved HEAD, so it did not test the commit]"
    elif edited := await clean.rewritten():
        output = f"[it rewrote tracked files, so it did not test the commit: {listed(edited)}]"
    else:
        return Passed(commit)
    return Broke(commit, " && ".join(verify.commands), shown(output))


def _pass_file(project: Project) -> Path:
    return project.home.folder("git") / "base-passed.json"


async def _committed_head(tree: Worktree) -> str:
    head = await tree.head()
    if uncommitted := artifacts.uncommitted(tree, await checkout.status(tree.git)):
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
