"""What a working tree holds, and how it moves to another commit without losing any of it."""

import os
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import attrs

from adapters.ports.git.command import Git
from adapters.ports.git.messages import RefusedError, listed
from adapters.ports.git.placeholders import is_placeholder

_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}
_KEPT_AS_REFS = ("CHERRY_PICK_HEAD", "REVERT_HEAD")  # so a reftable has no file for them


@attrs.frozen
class Uncommitted:
    tracked: list[str]  # staged or not
    untracked: list[str]  # and not ignored
    ignored: list[str]  # if asked for. A folder that is ignored as a whole is not entered


async def status(git: Git, *, with_ignored: bool = False) -> Uncommitted:
    options = ("--porcelain", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
    ignored = "matching" if with_ignored else "no"
    entries = [
        entry
        for entry in await git.fields("status", *options, f"--ignored={ignored}")
        if not (entry.startswith(("??", "!!")) and is_placeholder(git.folder, entry[3:]))
    ]
    return Uncommitted(
        tracked=[entry[3:] for entry in entries if not entry.startswith(("??", "!!"))],
        untracked=[entry[3:] for entry in entries if entry.startswith("??")],
        ignored=[entry[3:].rstrip("/") for entry in entries if entry.startswith("!!")],
    )


async def hidden_edits(git: Git) -> list[str]:
    """Changed files that `status` overlooks, being marked `assume-unchanged` or `skip-worktree`."""
    rows = (row.partition("\t") for row in await git.fields("ls-files", "-v", "--stage"))
    marked = {
        path: facts.split()[2]
        for facts, _, path in rows
        if (facts[0] == "S" or facts[0].islower()) and (git.folder / path).is_file()
    }
    if not marked:
        return []
    quoted = ("".join(f"\\{byte:03o}" for byte in os.fsencode(path)) for path in marked)
    names = "".join(f'"{path}"\n' for path in quoted)
    blobs = (await git("hash-object", "--stdin-paths", stdin=names.encode())).split()
    return [path for path, blob in zip(marked, blobs, strict=True) if blob != marked[path]]


async def unmerged(git: Git) -> list[str]:
    entries = await git.fields("ls-files", "--unmerged")
    return sorted({entry.partition("\t")[2] for entry in entries})


async def changed(git: Git, old: str, new: str) -> list[str]:
    options = ("-r", "--name-only", "--no-renames", "--ignore-submodules=none")
    return await git.fields("diff-tree", *options, old, new)


async def matching(git: Git, setting: str, patterns: Sequence[str], *options: str) -> list[str]:
    """What `ls-files` lists for the paths, folders and globs of a setting."""
    for pattern in patterns:
        if pattern.startswith(("/", "~/")) or ".." in PurePosixPath(pattern).parts:
            text = f"`{setting}` names {pattern}. Give a path inside the repository, from its root"
            raise RefusedError(text, "setup")
    if not patterns:
        return []
    globs = [f":(glob){each.rstrip('/')}{below}" for each in patterns for below in ("", "/**")]
    ran = await git.attempt("--no-literal-pathspecs", "ls-files", "-z", *options, "--", *globs)
    if ran.code != 0:
        raise git.refusal("ls-files", ran)
    return os.fsdecode(ran.stdout).split("\0")[:-1]


async def operation(git: Git) -> str:
    """The name of what somebody has begun here and not finished, or ""."""
    folder = await git.own_folder()
    refs = _KEPT_AS_REFS if (folder / "reftable").is_dir() else ()
    for mark, name in _OPERATIONS.items():
        if (folder / mark).exists() or (mark in refs and await git.find(mark)):
            return name
    return ""


async def current_ref(git: Git) -> str:
    return (await git.attempt("symbolic-ref", "--quiet", "HEAD")).text.strip()


async def holders(git: Git, ref: str) -> list[Path]:
    """The working trees that have `ref` checked out, or rebase it. `git` is in the main one."""
    found = []
    for place, block in enumerate((await git("worktree", "list", "--porcelain")).split("\n\n")):
        first, *facts = block.split("\n")
        # The main one comes first. That of a submodule is listed as its git folder.
        folder = Path(first.removeprefix("worktree ")) if place else git.folder
        if not (folder / ".git").exists():
            continue
        if f"branch {ref}" in facts or (
            "detached" in facts and await _rebases(git.at(folder), ref)
        ):
            found.append(folder)
    return found


async def move(git: Git, old: str, new: str, *command: str) -> None:
    """Runs a `command` that takes the tree from `old` to `new`, unless edits are in its way."""
    present = await status(git)
    # git itself would quietly bring back a file that the user has deleted.
    in_the_way = {*present.tracked, *present.untracked} & {*await changed(git, old, new)}
    if not in_the_way:
        ran = await git.to_its_end(*command)  # half a checkout would look like somebody's edits
        if ran.code == 0:
            return
        in_the_way = {line[1:] for line in ran.complaint.split("\n") if line.startswith("\t")}
        if not in_the_way:
            raise git.refusal("checkout", ran)
    raise RefusedError(
        f"uncommitted changes in {git.folder} are in the way: {listed(in_the_way)}. "
        "Commit them or move them away, and try again",
        "uncommitted",
    )


async def _rebases(git: Git, ref: str) -> bool:
    names = (await git.own_folder()).glob("rebase-*/head-name")
    return any(os.fsdecode(name.read_bytes()).strip() == ref for name in names)
