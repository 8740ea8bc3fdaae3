"""One whole clean."""

from collections.abc import Mapping

from adapters.clean.files import remove, sweep_files
from adapters.clean.findings import Cleaned
from adapters.clean.worktrees import WorktreeSweep
from adapters.git.command import Git
from adapters.git.messages import RefusedError
from adapters.git.project import Project
from adapters.git.workspace import with_a_base
from adapters.git_process import shown
from adapters.project.errors import SetupError
from adapters.project.home import Home
from adapters.project.settings import Repo


async def sweep(home: Home, repo: Repo, env: Mapping[str, str], *, dry_run: bool) -> Cleaned:
    cleaned = Cleaned(dry_run)
    if not home.state.exists():
        return cleaned
    try:
        project = await with_a_base(Project(home, repo, Git(home.repository, env)))
        await WorktreeSweep(project, cleaned).run()
    except RefusedError as error:
        raise SetupError(shown(str(error)), "`huntaway doctor` checks git") from error
    async with project.shared_lock():  # under it, nothing is on its way into the trash
        trash = sorted(home.state.glob("git/trash/*/*"))
    for folder in trash:
        remove(folder, "scratch", cleaned)
    sweep_files(home, cleaned)
    return cleaned
