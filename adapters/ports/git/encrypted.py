"""Files that git-crypt encrypts: worktrees get the keys, and no commit holds their plain text.

git says nothing when a filter is not set up, or when a file leaves the paths that it covers.
"""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

import anyio

from adapters.ports.git import additions
from adapters.ports.git.command import Git
from adapters.ports.git.messages import RefusedError, listed
from adapters.ports.git.trees import PLAIN_INDEX
from adapters.project.worktree_links import common_folder_of, git_folder_of
from adapters.support.process import as_text

_FILTER = "git-crypt"  # with a named key, git-crypt-NAME
_KEYS = "git-crypt/keys"  # in the git folder, of which each worktree has its own
_CATCHING_UP = "huntaway-decrypting"  # there too, from a new key until its files are readable
_CIPHER = b"\0GITCRYPT\0"
_ATTRIBUTES = ".gitattributes"
_KEEP = f"Keep the lines for that in {_ATTRIBUTES}"
_SHORTEST_LINE = 8  # a shorter one, such as a bracket, is in any file

LOCKED = "this repository has files that git-crypt encrypts, and is locked"
UNLOCK = (
    "run `git-crypt unlock` in your checkout. "
    "To work without those files, run `git config filter.git-crypt.required false`"
)


async def is_locked(git: Git, commit: str) -> bool:
    """Unless the user has said that they have no key."""
    if key_names(git) or not await is_in_use(git, commit):
        return False
    required = await git.attempt("config", "--type=bool", f"filter.{_FILTER}.required")
    return required.text.strip() != "false"


async def share_keys(worktree: Git) -> None:
    """Before its files are checked out."""
    await _require_unlocked(worktree, "HEAD")
    _link_keys(worktree)


async def catch_up(worktree: Git) -> None:
    """For a worktree that is older than a key. Without that, git fails on the key's files."""
    mark = anyio.Path(git_folder_of(worktree.folder), _CATCHING_UP)
    if _missing_keys(worktree):
        await mark.touch()
    if not await mark.exists():
        return
    _link_keys(worktree)
    for path in await files(worktree, "HEAD"):
        if await _is_as_stored(worktree, path):
            os.utime(worktree.folder / path, (0, 0))  # or git takes it for up to date
            await worktree("checkout-index", "--force", "--index", "--", path)
    await mark.unlink(missing_ok=True)


def key_names(git: Git) -> list[str]:
    """With no process: each post to the tracker asks."""
    return sorted(key.name for key in common_folder_of(git.folder).glob(f"{_KEYS}/*"))


def _missing_keys(worktree: Git) -> list[Path]:
    own = git_folder_of(worktree.folder) / _KEYS
    return [own / name for name in key_names(worktree) if not os.path.lexists(own / name)]


def _link_keys(worktree: Git) -> None:
    for key in _missing_keys(worktree):
        key.parent.mkdir(parents=True, exist_ok=True)
        # One link for each: `git-crypt lock` in the worktree must not delete the user's key.
        # It is relative, so the repository may move.
        key.symlink_to(Path("../../../..", _KEYS, key.name))


async def _is_as_stored(worktree: Git, path: str) -> bool:
    """Whether the file has the very bytes that the index has, so that it is nobody's edit."""
    if not await anyio.Path(worktree.folder, path).is_file():
        return False
    stored = await worktree.attempt("rev-parse", "--quiet", "--verify", f":0:{path}")
    return stored.text.strip() == await worktree("hash-object", "--no-filters", "--", path)


async def files(git: Git, commit: str) -> set[str]:
    """The encrypted ones. Without a key nobody here has their text, so then there are none."""
    if not (key_names(git) and await git.find(commit)):
        return set()
    return await _covered(git, [commit], await _paths(git, commit))


async def leaks(git: Git, base: str, *what: str) -> list[str]:
    """A sentence for each way in which a change has plain text. `what` is for `diff-tree`."""
    commit = what[-1]
    if not await is_in_use(git, base, commit):
        return []
    options = ("-r", "--no-commit-id", "--no-renames", "--diff-filter=d")
    written = await git.fields("diff-tree", *options, "--name-only", *what)
    covered = await _covered(git, (base, commit), written)
    if plain := [path for path in covered if await _is_plain(git, commit, path)]:
        await _require_unlocked(git, base)  # no agent can mend that
        return [
            f"git-crypt must encrypt {listed(plain)}, but the change has plain text there. "
            f"{_KEEP}, run `git add --renormalize .`, and commit."
        ]
    secret = await files(git, base)
    touched = await git.fields("diff-tree", "-r", "--no-commit-id", "--name-only", *what)
    if any(path.endswith(_ATTRIBUTES) for path in touched):
        staying = secret.intersection(await _paths(git, commit))
        # The next commit in any worktree that is open would hold their plain text.
        if bared := staying - await files(git, commit):
            return [
                f"The change has git-crypt no longer encrypt {listed(bared)}. {_KEEP}, and commit."
            ]
    if copied := await _mostly_added(git, secret, *what):
        return [
            f"The change has the text of {listed(copied)} in a file that git-crypt does not "
            "encrypt. Take it out, or have .gitattributes name that file too, and commit."
        ]
    return []


async def _require_unlocked(git: Git, commit: str) -> None:
    if await is_locked(git, commit):
        raise RefusedError(f"{LOCKED}\nFix: {UNLOCK}", "setup")


async def is_in_use(git: Git, *commits: str) -> bool:
    search = ("grep", "--quiet", "--extended-regexp", f"^[^#].*filter={_FILTER}", *commits)
    ran = await git.attempt("--no-literal-pathspecs", *search, "--", f":(glob)**/{_ATTRIBUTES}")
    if ran.code not in (0, 1):
        raise git.refusal("grep", ran)
    return ran.code == 0


async def _paths(git: Git, commit: str) -> list[str]:
    return await git.fields("ls-tree", "-r", "--name-only", "--full-tree", commit)


async def _covered(git: Git, commits: Iterable[str], paths: list[str]) -> set[str]:
    found: set[str] = set()
    names = os.fsencode("".join(f"{path}\0" for path in paths))
    for commit in commits:
        with tempfile.TemporaryDirectory() as folder:
            index = git.with_variables(GIT_INDEX_FILE=f"{folder}/index")
            await index(*PLAIN_INDEX, "read-tree", commit)
            said = await index("check-attr", "--cached", "-z", "--stdin", "filter", stdin=names)
        fields = said.split("\0")
        rows = zip(fields[::3], fields[2::3], strict=False)
        found |= {path for path, name in rows if name.startswith(_FILTER)}
    return found


async def _is_plain(git: Git, commit: str, path: str) -> bool:
    """git filters neither a link nor a submodule, and git-crypt may leave an empty file empty."""
    mode, _, blob, *_ = (await git("ls-tree", "--full-tree", commit, "--", path)).split()
    if not mode.startswith("100"):
        return False
    with tempfile.TemporaryFile() as content:  # of a long output, only the end would be kept
        if (ran := await git.attempt("cat-file", "blob", blob, log=content)).code != 0:
            raise git.refusal("cat-file", ran)
        content.seek(0)
        return content.read(len(_CIPHER)) not in (b"", _CIPHER)


async def _mostly_added(git: Git, paths: Iterable[str], *what: str) -> list[str]:
    """The files of which more than half the lines are among those that a change adds."""
    texts = await anyio.to_thread.run_sync(
        lambda: {path: _plain_lines(git.folder / path) for path in paths}
    )
    sought = {line for lines in texts.values() for line in lines}
    added = await additions.search(git, lambda text: sought & _lines(text), *what)
    return [path for path, lines in texts.items() if 2 * len(lines & added.keys()) > len(lines)]


def _plain_lines(file: Path) -> set[str]:
    content = file.read_bytes() if file.is_file() else b""
    return set() if content.startswith(_CIPHER) else _lines(as_text(content))


def _lines(text: str) -> set[str]:
    """Without the marks that a merge's diff leaves before them."""
    lines = (line.lstrip("+").strip() for line in text.split("\n"))
    return {line for line in lines if len(line) >= _SHORTEST_LINE}
