"""Why a change must not land as it is. Each sentence tells its agent what to do."""

from adapters.ports.git import dropped, private, submodules
from adapters.ports.git.command import Git
from adapters.ports.git.messages import listed
from adapters.ports.git.worktree import Worktree
from adapters.support.git_process import shown

# A line of equals signs proves nothing: it also underlines a heading.
_MARKER = "^(<{7}|>{7})( |\r?$)"
_DIFF = ("-r", "--no-commit-id", "--ignore-submodules=none")


async def find(survey: dropped.Survey, base: str, head: str, by_commit: bool) -> tuple[str, ...]:
    worktree, git = survey.worktree, survey.worktree.project.git
    written = {head: await _written(git, base, head)}
    if by_commit:
        for commit in (await git("rev-list", f"{base}..{head}", "--")).split():
            written[commit] = written.get(commit, {}) | await _written(git, "--root", "-c", commit)
    found = (
        *await _conflict_markers(worktree, base, head),
        *await _pointers(worktree, base, written),
        *_copies(worktree, {path for paths in written.values() for path in paths}),
        *await _dropped_commits(survey, base, head),
        *await private.flaws(worktree.project, base, head, by_commit),
    )
    hint = " Each commit lands as it is, so rewrite those that have it." if by_commit else ""
    return tuple(shown(sentence + hint) for sentence in found)


async def _written(git: Git, *what: str) -> dict[str, str]:
    """The new mode of each path that is added or changed."""
    fields = await git.fields("diff-tree", *_DIFF, "--raw", "--no-renames", *what)
    # The facts begin with a colon and a mode for each parent.
    modes = (facts.split()[facts.count(":")] for facts in fields[::2])
    return {path: mode for path, mode in zip(fields[1::2], modes, strict=True) if int(mode)}


async def _conflict_markers(worktree: Worktree, base: str, head: str) -> list[str]:
    git, marked = worktree.project.git, []
    search = ("--name-only", "--find-renames", "--diff-filter=d", f"-G{_MARKER}")
    for path in await git.fields("diff-tree", *_DIFF, *search, base, head):
        is_new = await _has_markers(git, head, path) and not await _has_markers(git, base, path)
        if is_new and not await _may_have_markers(worktree, path):
            marked.append(path)
    if not marked:
        return []
    return [
        f"The change adds conflict markers to {listed(marked)}. Resolve the conflicts, and commit. "
        "If a file is meant to hold markers, as test data is, give it `conflict-marker-size=32` "
        "in .gitattributes."
    ]


async def _has_markers(git: Git, commit: str, path: str) -> bool:
    ran = await git.attempt("grep", "--quiet", "--extended-regexp", _MARKER, commit, "--", path)
    if ran.code not in (0, 1):
        raise git.refusal("grep", ran)
    return ran.code == 0


async def _may_have_markers(worktree: Worktree, path: str) -> bool:
    """By git's own way to say that such lines are a file's content."""
    git = worktree.git if worktree.entry else worktree.project.git
    *_, size = await git.fields("check-attr", "--cached", "conflict-marker-size", "--", path)
    return size.isdecimal() and size != "7"


async def _pointers(worktree: Worktree, base: str, written: dict[str, dict[str, str]]) -> list[str]:
    project, found = worktree.project, []
    new: set[submodules.Pointer] = set()
    for commit, modes in written.items():
        if submodules.FILE in modes or submodules.MODE in modes.values():
            new |= await submodules.pointers(project.git, commit)
    for pointer in sorted(new and new - await submodules.pointers(project.git, base)):
        path = pointer.path
        if not pointer.url:
            found.append(
                f"{path} has a .git of its own, so the change holds none of its files. "
                f"Run `git rm --cached {path}`, move {path}/.git out of the worktree, and commit "
                "the files; or make it a submodule that others can fetch."
            )
        elif why := await submodules.why_unfetchable(project, pointer):
            found.append(
                f"The submodule {path} points at {pointer.commit[:12]}, which others cannot fetch "
                f"from {pointer.url}. Point it at a commit that is there, or ask the user "
                f"to have this one pushed.\n{why}"
            )
    return found


def _copies(worktree: Worktree, paths: set[str]) -> list[str]:
    if not (committed := {*map(shown, paths)} & worktree.record.copies.keys()):
        return []
    return [
        f"The change holds the user's private files from `repo.copy`: {listed(committed)}. "
        "Take them out with `git rm --cached`, and commit."
    ]


async def _dropped_commits(survey: dropped.Survey, base: str, head: str) -> list[str]:
    if not (commits := await survey.find(base, head)):
        return []
    branch = survey.worktree.project.settings.base
    return [
        f"The branch brings back commits that were removed from {branch}: "
        f"{listed(each.id[:12] for each in commits)}. Rebase the branch without them."
    ]
