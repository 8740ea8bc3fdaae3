"""One whole clean: the worktrees, and then the plain files of the state folder."""

import os
import re
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from actors.base import names
from adapters.ports.git import kept, leftovers, made_commits, removal
from adapters.ports.git.command import Git
from adapters.ports.git.messages import RefusedError, listed
from adapters.ports.git.project import Project
from adapters.ports.git.workspace import with_a_base
from adapters.project import attachments
from adapters.project.home import Home
from adapters.project.settings import Repo
from adapters.support.errors import SetupError
from adapters.support.git_process import shown
from adapters.ui.setup.clean.remnants import Cleaned, Kind, Remnant
from adapters.ui.setup.clean.uses import Uses, current_launches
from adapters.ui.setup.clean.worktrees import WorktreeSweep

# A file is written before the store names it, and the user may come back to a draft.
FRESH_SECONDS = 24 * 60 * 60

_DRAFT = re.compile(r"(?:milestone|issues|plan-[0-9]+|(?:finding|handoff)-.+)\.md")
_SESSION = re.compile(r"[0-9a-f]{10}")


async def sweep(home: Home, repo: Repo, env: Mapping[str, str], *, dry_run: bool) -> Cleaned:
    cleaned = Cleaned(dry_run)
    if not home.state.exists():
        return cleaned
    try:
        project = await with_a_base(Project(home, repo, Git(home.repository, env)))
        await WorktreeSweep(project, cleaned).run()
        await _release_old_commits(project, cleaned)
    except RefusedError as error:
        raise SetupError(shown(str(error)), "`huntaway doctor` checks git") from error
    async with project.shared_lock():  # under it, nothing is on its way into the trash
        trash = sorted(home.state.glob("git/trash/*/*"))
    for folder in trash:
        _remove(folder, "scratch", cleaned)
    _sweep_files(home, cleaned)
    return cleaned


async def _release_old_commits(project: Project, cleaned: Cleaned) -> None:
    expired = await removal.expired(project)
    if not cleaned.dry_run:
        await kept.release(project.git, expired)
        made_commits.forget_old(project)
    cleaned.removed += [Remnant.at("ref", each.ref) for each in expired]


def _sweep_files(home: Home, cleaned: Cleaned) -> None:
    uses = Uses(home)
    for draft in _old_drafts(home, uses):
        _remove(draft, "draft", cleaned)
    for folder in _ended_sessions(home, uses):
        _remove(folder, "session", cleaned)
        if not cleaned.dry_run and (link := home.socket(folder.name)).is_symlink():
            link.unlink(missing_ok=True)
    for folder in _named(home.state / attachments.ATTACHMENTS, attachments.FOLDER_NAME):
        if _is_old(folder) and not uses.mentions(folder.name):
            _remove(folder, "attachment", cleaned)
    cleaned.kept += _leftovers(home)


def _remove(path: Path, kind: Kind, cleaned: Cleaned) -> None:
    try:
        if not cleaned.dry_run:
            with suppress(FileNotFoundError):  # the daemon tidies up too
                shutil.rmtree(path) if path.is_dir() else path.unlink()
    except OSError as error:
        cleaned.failed.append(Remnant.at(kind, path, str(error)))
    else:
        cleaned.removed.append(Remnant.at(kind, path))


def _old_drafts(home: Home, uses: Uses) -> Iterator[Path]:
    for folder in _named(home.state / "drafts", re.compile(".+")):
        slug = unquote(folder.name)
        if slug in uses.slugs and slug != names.GENERAL:  # that one never ends
            continue
        for draft in _named(folder, _DRAFT):
            number = draft.stem.removeprefix("plan-")
            is_of_a_live_ticket = number.isdecimal() and uses.of_worktree(int(number))
            if _is_old(draft) and not (is_of_a_live_ticket or uses.mentions(str(draft))):
                yield draft


def _ended_sessions(home: Home, uses: Uses) -> Iterator[Path]:
    launches = {launched.key: launched for launched in current_launches(home)}
    for folder in _named(home.state / "sessions", _SESSION):
        launched = launches.get(folder.name)
        if not uses.has_session(launched) if launched else _is_old(folder):
            yield folder


def _leftovers(home: Home) -> Iterator[Remnant]:
    places = (f"{leftovers.FOLDER}/*", f"set-aside/*/{leftovers.FOLDER}/*")
    for folder in sorted(path for place in places for path in home.state.glob(place)):
        files = [
            os.path.relpath(Path(parent, name), folder)
            for parent, _, found in os.walk(folder)
            for name in found
        ]
        if files:
            yield Remnant.at("leftovers", folder, f"files of a removed worktree ({listed(files)})")


def _named(folder: Path, pattern: re.Pattern[str]) -> list[Path]:
    """huntaway makes no links there, and no other names."""
    paths = sorted(folder.glob("*"))
    return [path for path in paths if pattern.fullmatch(path.name) and not path.is_symlink()]


def _is_old(path: Path) -> bool:
    try:
        times = [each.lstat().st_mtime for each in (path, *path.glob("*"))]
    except FileNotFoundError:
        return False
    return time.time() - max(times) > FRESH_SECONDS
