"""The repository: a worktree and a branch for each ticket or assignment, and the base."""

from actors.base.config import VerifySettings
from actors.base.names import REPO
from actors.ports.request import Request
from runtime import HOUR, MINUTE, SECOND, Message

CHECK_TIME = 30 * SECOND
SET_UP_TIME = HOUR  # the set-up commands have a limit of their own, below this


class RepoRequest(Request):
    port = REPO
    limit = 10 * MINUTE


class Branch(Message, tag="repo.branch"):
    worktree: str
    base: str  # the commit that the ticket's own commits sit on
    head: str
    patch: str = ""  # equal for equal changes, whatever their base; empty for none
    files: tuple[str, ...] = ()
    uncommitted: tuple[str, ...] = ()


class Conflict(Message, tag="repo.conflict"):
    """The branch is as it was before."""

    onto: str
    files: tuple[str, ...]


class Passed(Message, tag="repo.passed"):
    commit: str


class Broke(Message, tag="repo.broke"):
    commit: str
    command: str
    output: str
    outside: bool = False  # the fault is not in the code
    in_set_up: bool = False


class Outdated(Message, tag="repo.outdated"):
    """Nothing was verified, since a lock file has changed since the worktree's set-up."""


class Landed(Message, tag="repo.landed"):
    commit: str


class BaseMoved(Message, tag="repo.base-moved"):
    """Nothing was merged."""


class CreateWorktree(RepoRequest, tag="repo.create-worktree"):
    """Gives the ticket's `Branch`, made from `start` or the base's tip unless it exists."""

    limit = SET_UP_TIME

    ticket: int
    start: str = ""


class Inspect(RepoRequest, tag="repo.inspect"):
    """Gives `Branch`."""

    ticket: int
    base: str


class Update(RepoRequest, tag="repo.update"):
    """Moves the commits after `base` onto the base's tip. Gives `Branch` or `Conflict`."""

    ticket: int
    base: str


class SetUpAgain(RepoRequest, tag="repo.set-up-again"):
    """Runs the set-up commands if the worktree is `Outdated`. Gives `Done` or `Broke`."""

    limit = SET_UP_TIME

    ticket: int


class VerifyHead(RepoRequest, tag="repo.verify-head"):
    """Gives `Passed` or `Broke`, each with the commit that it really ran on, or `Outdated`.

    It fails on uncommitted changes, since a pass would then say nothing about that commit.
    """

    ticket: int
    verify: VerifySettings


class VerifyBase(RepoRequest, tag="repo.verify-base"):
    """Gives `Passed` or `Broke` for the base's tip."""

    verify: VerifySettings


class Merge(RepoRequest, tag="repo.merge"):
    """Lands `head` if the base's tip is still `base`. Gives `Landed` or `BaseMoved`.

    A head that has landed already gives `Landed` again, however far the base has moved since.
    """

    ticket: int
    head: str
    base: str


class RemoveWorktree(RepoRequest, tag="repo.remove-worktree"):
    """Removes worktree and branch, and fails if they hold anything that has not landed.

    `landed` is a head that landed as another commit, such as by a squash.
    """

    ticket: int
    landed: str = ""


class Published(Message, tag="repo.published"):
    branch: str
    base_branch: str


class Publish(RepoRequest, tag="repo.publish"):
    """Pushes `head` as the ticket's branch, and gives `Published`.

    It replaces only what huntaway itself pushed there, and the heads in `replaces`. It fails on
    anybody else's commits.
    """

    ticket: int
    head: str
    replaces: tuple[str, ...] = ()  # earlier heads of the worktree, which the user may have pushed


class BaseTip(Message, tag="repo.base-tip"):
    commit: str


class LandedFiles(Message, tag="repo.landed-files"):
    files: tuple[str, ...]


class ReadLanded(RepoRequest, tag="repo.read-landed"):
    """Gives the `LandedFiles`: those that the base branch has changed since `base`."""

    base: str


class ReadBase(RepoRequest, tag="repo.read-base"):
    """Gives `BaseTip`, as the remote has it now."""


class Workspace(Message, tag="repo.workspace"):
    folder: str


class Kept(Message, tag="repo.kept"):
    why: str


class Checked(Message, tag="repo.checked"):
    passed: bool
    output: str  # its end


class OpenWorkspace(RepoRequest, tag="repo.open-workspace"):
    """Gives an assignment's `Workspace`: a worktree and a branch, new from the base or as it is."""

    limit = SET_UP_TIME

    name: str


class CloseWorkspace(RepoRequest, tag="repo.close-workspace"):
    """Gives `Done` once it is removed, or `Kept` if it holds anything that the base does not."""

    name: str


class RunCheck(RepoRequest, tag="repo.run-check"):
    """Runs the user's command in the project's root, for `CHECK_TIME` at most. Gives `Checked`."""

    limit = CHECK_TIME + MINUTE
    retry = None

    command: str
    workspace: str
    env: tuple[str, ...] = ()  # the names of further variables that it sees
