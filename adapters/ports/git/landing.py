"""Lands a head on the base branch, or publishes it for a pull request."""

import re

from actors.ports.repo import BaseMoved, Landed, Published, PushRefused
from adapters.ports.git import checkout, dropped, made_commits, private, strays, submodules
from adapters.ports.git.messages import RefusedError, listed
from adapters.ports.git.project import Project
from adapters.ports.git.remote import ContentRefusedError
from adapters.ports.git.worktree import Worktree
from adapters.support.git_process import shown

_POINTER_CHANGE = re.compile(rf"^:.*({submodules.MODE} |\t\{submodules.FILE}$)", re.MULTILINE)
_PROTECTED = (
    '\nIf the branch is protected, set `mode = "pull-request"` under [landing] in huntaway.toml, '
    "or allow this account to push to it"
)


async def merge(
    project: Project, ticket: int, head: str, base: str
) -> Landed | BaseMoved | PushRefused:
    git, remote, branch = project.git, project.remote, project.settings.base
    head, base = await git.commit(head), await git.commit(base)

    async def settled() -> Landed | BaseMoved | None:
        tip = await project.tip()
        if await git.contains(tip, head):
            return Landed(head)
        await strays.require_sound_base(project)
        return None if tip == base else BaseMoved()

    if outcome := await settled():
        return outcome
    # With this, the swap below can only ever be a fast-forward.
    if not await git.contains(head, base):
        raise RefusedError(f"{head} does not build on {base}. Update the branch", "diverged")
    await Worktree(project, ticket).keep(head)
    try:
        await _check_private(project, base, head)
        await _check_pointers(project, base, head)
        if remote:  # it may take minutes, so not under the lock
            await remote.ask_hook(branch, base, head)
        async with project.shared_lock():
            if remote:
                await remote.swap(branch, base, head)
            else:
                await _advance_local(project, base, head)
    except RefusedError as refusal:
        if outcome := await settled():
            return outcome
        if isinstance(refusal, ContentRefusedError):
            return PushRefused(shown(str(refusal)))
        if refusal.code == "rejected":
            raise RefusedError(f"{refusal}{_PROTECTED}", "protected") from refusal
        raise
    return Landed(head)


async def publish(tree: Worktree, head: str, replaces: tuple[str, ...]) -> Published | PushRefused:
    project, record = tree.project, tree.record
    if not (remote := project.pull_remote):
        text = "a pull request needs a remote. Set `repo.remote` in huntaway.toml"
        raise RefusedError(text, "no_remote")
    head, theirs = await project.git.commit(head), await remote.read(tree.branch)
    is_replaceable = theirs in ("", *record.published, *replaces) or (
        await project.git.find(theirs) and await project.git.contains(head, theirs)
    )
    if not is_replaceable:
        raise RefusedError(
            f"{tree.branch} on {remote.name} has commits that huntaway did not push. "
            f"Merge them into the branch in {tree.folder}, or delete that remote branch",
            "foreign_commits",
        )
    try:
        if theirs != head:
            tip = await project.tip()
            await _check_dropped(tree, tip, head)
            await _check_private(project, tip, head)
            await _check_pointers(project, tip, head)
            await remote.ask_hook(tree.branch, theirs, head)
        if head not in record.published:
            record.published.append(head)
            tree.save()
        if theirs != head:
            await remote.swap(tree.branch, theirs, head)
    except ContentRefusedError as refusal:
        record.published = [each for each in record.published if each != head]
        tree.save()
        async with made_commits.edit(project, int(tree.name)) as made:
            made.refused.add(head)
        return PushRefused(shown(str(refusal)))
    async with made_commits.edit(project, int(tree.name)) as made:
        made.refused.discard(head)
    return Published(tree.branch, project.settings.base)


async def _check_dropped(tree: Worktree, tip: str, head: str) -> None:
    """A branch takes along all that it sits on."""
    found = {each.id for each in await dropped.find(tree, tip, head)} - {*tree.record.published}
    if found:
        base = tree.project.settings.base
        raise ContentRefusedError(
            f"{tree.branch} sits on commits that were removed from {base}: "
            f"{listed(each[:12] for each in found)}. Rebase it onto {tip[:12]} without them"
        )


async def _check_private(project: Project, base: str, head: str) -> None:
    """The last look, at the very commits that go. A value may have become a secret since."""
    if leaks := await private.secrets_in(project, base, head):
        raise ContentRefusedError("\n".join(leaks))


async def _check_pointers(project: Project, base: str, head: str) -> None:
    """The review is long over, and a submodule's remote may have lost the commit since."""
    git, commits = project.git, await project.git("rev-list", f"{base}..{head}", "--")
    options = ("--stdin", "-r", "-c", "--raw", "--no-renames", "--ignore-submodules=none")
    changed = await git("diff-tree", *options, stdin=f"{commits}\n".encode())
    if not _POINTER_CHANGE.search(changed):
        return
    new = {each for commit in commits.split() for each in await submodules.pointers(git, commit)}
    fork = (await git.attempt("merge-base", base, head)).text.strip() or base
    for pointer in sorted(new - await submodules.pointers(git, fork)):
        why = await submodules.why_unfetchable(project, pointer) if pointer.url else "no submodule"
        if why:
            text = f"{pointer.path} points at {pointer.commit[:12]}, which others cannot fetch"
            raise ContentRefusedError(f"{text}: {why}")


async def _advance_local(project: Project, base: str, head: str) -> None:
    ref, name = project.base_ref, project.settings.base
    if not (folders := await checkout.holders(project.git, ref)):
        await project.git("update-ref", "-m", "huntaway: land", ref, head, base)
        return
    git = project.git.at(folders[0])
    if operation := await checkout.operation(git):
        text = f"a {operation} is under way on {name} in {git.folder}. Finish or abort it"
        raise RefusedError(text, "unfinished", transient=True)
    if await git.find(ref) != base:  # a fast-forward from further back would undo a reset
        raise RefusedError(f"{name} moved during the landing", "raced", transient=True)
    plain = ("-c", f"branch.{name}.mergeOptions=")
    options = ("--quiet", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures")
    await checkout.move(git, base, head, *plain, "merge", "--ff-only", *options, head)
