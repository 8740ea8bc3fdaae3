"""Keeps the base branch in a file of its own, since the sandbox can guard only a file.

Where a guarded file is missing the sandbox puts an empty one, which every git then takes for a
broken ref. `git gc` packs the file away at any time, so a hook looks before each command.
"""

from pathlib import Path

from adapters.support.git_process import GitError, locate

_HEADS = "/refs/heads/"


def unpack(file: Path) -> bool:
    """Whether the branch has its file now. It takes git's own lock, and moves nothing."""
    if file.is_file():
        return True
    git_folder, _, branch = str(file).rpartition(_HEADS)
    if not Path(git_folder + _HEADS).is_dir():  # a reftable holds all refs in the same files
        return False
    lock = file.with_name(f"{file.name}.lock")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        lock.touch(exist_ok=False)
    except OSError:
        return file.is_file()
    try:
        asked = (
            f"--git-dir={git_folder}",
            "show-ref",
            "--verify",
            "--hash",
            f"refs/heads/{branch}",
        )
        lock.write_text(f"{locate(Path(git_folder), *asked)[0]}\n")
        lock.replace(file)
    except (GitError, OSError):
        lock.unlink()
        return False
    return True
