"""The diff that the user reads. Neither an attribute nor a stray byte hides text from it."""

import os
import re

from actors.ports.repo import FindGuarded
from adapters.ports.git import changes, dropped
from adapters.ports.git.holds.find import KnownHolds, find_holds
from adapters.ports.git.messages import RefusedError
from adapters.ports.git.project import Project
from adapters.ports.git.worktree import Worktree
from adapters.project.settings import Settings
from adapters.support.git_process import shown

_DIFF = ("diff-tree", "-r", "--find-renames", "--ignore-submodules=none")
_FILES = re.compile(r"^(?=diff --git )", re.MULTILINE)
_BINARY = "\nBinary files "
# A row of `--numstat -z` with no counts. That of a renamed file has both its paths.
_UNCOUNTED = re.compile(r"(?<![^\0])-\t-\t(?:\0([^\0]+)\0)?([^\0]+)")
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
_STRAY_SHARE = 0.05  # of such bytes, up to which a file is still text


async def of_branch(worktree: Worktree, settings: Settings, base: str) -> str:
    if not (head := await worktree.project.git.find(worktree.ref)):
        raise RefusedError(f"ticket {worktree.name} has no branch", "not_found")
    survey = await dropped.survey(worktree)
    start = await changes.fork_point(survey, base or worktree.record.base, head)
    return await between(worktree.project, settings, start, head)


async def between(project: Project, settings: Settings, start: str, head: str) -> str:
    git = project.git
    start, head = await git.commit(start), await git.commit(head)
    diff = await git(*_DIFF, "--patch", start, head) + "\n"
    if _BINARY in diff:
        texts = await _hidden_texts(project, settings, start, head)
        diff = "".join(texts.get(file.partition(_BINARY)[0], file) for file in _FILES.split(diff))
    return shown(diff).replace("\0", r"\x00").lstrip()


async def _hidden_texts(
    project: Project, settings: Settings, start: str, head: str
) -> dict[str, str]:
    """The diff of each file that git calls binary, but that is text or is held, by its header."""
    git = project.git
    request = FindGuarded(start, head, settings.config)
    found = await find_holds(project, settings, request, KnownHolds())
    held = {hold.path for hold in found.holds}
    texts: dict[str, str] = {}
    for row in _UNCOUNTED.findall(await git(*_DIFF, "--numstat", "-z", start, head)):
        paths = list(filter(None, row))
        ran = await git.attempt(*_DIFF, "--patch", "--text", start, head, "--", *paths)
        if ran.code != 0:
            raise git.refusal("diff-tree", ran)
        diff = os.fsdecode(ran.stdout)
        if not ran.is_cut and (held.intersection(map(shown, paths)) or _is_text(diff)):
            texts |= {file.partition("\n--- ")[0]: file for file in _FILES.split(diff)}
    return texts


def _is_text(diff: str) -> bool:
    return "\0" not in diff or _NOT_TEXT.subn("", diff)[1] <= _STRAY_SHARE * len(diff)
