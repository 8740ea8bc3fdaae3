"""The repository: a worktree and a branch for each ticket or assignment, and the base."""

from typing import Literal

from actors.base.config import Config, VerifySettings
from actors.base.names import REPO
from actors.ports.request import Request
from runtime import HOUR, MINUTE, SECOND, Data, Message

CHECK_TIME = 30 * SECOND
SET_UP_TIME = HOUR  # the set-up commands have a limit of their own, below this

# `BuildTrain` and `Merge` fail with this code while a `StrayMove` of the base is unsettled.
STRAYED = "strayed"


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
    flaws: tuple[str, ...] = ()  # why it must not land as it is: a sentence each, for its agent
    ignored: tuple[str, ...] = ()  # by git, and no cache, copy or output of set-up or verify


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


class Flawed(Message, tag="repo.flawed"):
    """Nothing was verified, since the branch has these `Branch.flaws`."""

    flaws: tuple[str, ...]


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
    """Gives `Branch`. `by_commit` is for commits that land as they are: each counts for itself."""

    ticket: int
    base: str
    by_commit: bool = False


class Update(RepoRequest, tag="repo.update"):
    """Moves the commits after `base` onto the base's tip. Gives `Branch` or `Conflict`."""

    ticket: int
    base: str
    by_commit: bool = False
    join: tuple[str, ...] = ()  # files in which the lines that both sides add are all kept


class Revert(RepoRequest, tag="repo.revert"):
    """Commits to the ticket's branch the opposite of the change from `before` to `after`.

    Gives `Branch` or `Conflict`. A branch that holds a change already is left as it is: unless that
    is exactly the revert on its base, it gives `Conflict` with the branch's files.
    """

    ticket: int
    before: str
    after: str
    join: tuple[str, ...] = ()  # files in which the change's lines go, and later ones stay


class SetUpAgain(RepoRequest, tag="repo.set-up-again"):
    """Runs the set-up commands if the worktree is `Outdated`. Gives `Done` or `Broke`."""

    limit = SET_UP_TIME

    ticket: int


class VerifyHead(RepoRequest, tag="repo.verify-head"):
    """Gives `Passed` or `Broke`, each with the commit that it really ran on.

    Or `Outdated`, or `Flawed`. It fails on uncommitted changes, since a pass would then say nothing
    about that commit.
    """

    ticket: int
    verify: VerifySettings
    by_commit: bool = False


class VerifyCommit(RepoRequest, tag="repo.verify-commit"):
    """Gives `Passed` or `Broke`, from a full checkout that holds only the commit and its set-up.

    The commands really run each time, since a failure may not repeat.
    """

    commit: str
    verify: VerifySettings


class VerifyBase(RepoRequest, tag="repo.verify-base"):
    """As `VerifyCommit`, for the base's tip. Only a pass may be given again without a run."""

    verify: VerifySettings


class Hold(Data, tag="repo.hold"):
    """One reason why a change waits for the user's word."""

    path: str  # empty if it is about the whole change
    why: str  # with the path before it, a sentence: "skips 2 tests"
    change: str  # equal for equal changes there, whatever their base, so a word is given once


class Holds(Message, tag="repo.holds"):
    holds: tuple[Hold, ...] = ()


class FindGuarded(RepoRequest, tag="repo.find-guarded"):
    """Gives the `Holds`: where the diff touches what checks or steers the work, or drops tests.

    Nothing in `head` has a say in what counts.
    """

    base: str
    head: str
    config: Config


class ReviewedChange(Data, tag="repo.reviewed-change"):
    """What differs between `base` and `head`, whatever has become of the branch since."""

    ticket: int
    base: str
    head: str
    message: str  # of its one commit, to which a trailer with the ticket is added
    by_commit: bool = False  # its commits are kept, in place of that one


class Car(Data, tag="repo.car"):
    """One ticket's part of a train: from the commit `onto` to `commit`."""

    ticket: int
    onto: str
    commit: str


class LeftOut(Data, tag="repo.left-out"):
    ticket: int
    # "differs": it applies, but as another patch than was reviewed. "empty": as none at all
    why: Literal["conflict", "differs", "empty"]


class BuiltTrain(Message, tag="repo.built-train"):
    tip: str  # that it was built on
    cars: tuple[Car, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    landed: tuple[Car, ...] = ()  # those whose head, or an earlier train's car of it, is in `tip`


class BuildTrain(RepoRequest, tag="repo.build-train"):
    """Replays the changes in order, on `onto` or the base's tip as it is now. Gives `BuiltTrain`.

    No branch and no worktree changes.
    """

    changes: tuple[ReviewedChange, ...]
    join: tuple[str, ...] = ()
    onto: str = ""


class Clash(Data, tag="repo.clash"):
    ticket: int  # 0 for the base's tip
    files: tuple[str, ...]


class Clashes(Message, tag="repo.clashes"):
    clashes: tuple[Clash, ...] = ()


class TrialMerge(RepoRequest, tag="repo.trial-merge"):
    """Gives the `Clashes` of a change: with the tip as last read, and with each other change.

    Two changes clash if a train could take either one, but not both. If one of them conflicts with
    the tip, it is whether their own edits meet. No branch and no worktree changes.
    """

    change: ReviewedChange
    others: tuple[ReviewedChange, ...]
    join: tuple[str, ...] = ()


class PushRefused(Message, tag="repo.push-refused"):
    """The user's `pre-push` hook or the remote objects to the content. Nothing was pushed."""

    text: str


class Merge(RepoRequest, tag="repo.merge"):
    """Moves the base from `base` to `head`, a train's last commit, which is that of `ticket`.

    Gives `Landed`, `BaseMoved` or `PushRefused`. A head that has landed already gives `Landed`
    again, however far the base has moved since.
    """

    ticket: int
    head: str
    base: str


class NotOnBase(Message, tag="repo.not-on-base"):
    pass


class FindLanded(RepoRequest, tag="repo.find-landed"):
    """Reads the base afresh. Gives `Landed` if it holds the commit or a rewritten copy of it.

    Else it gives `NotOnBase`.
    """

    ticket: int
    commit: str


class TreesDiffer(Message, tag="repo.trees-differ"):
    pass


class CompareTrees(RepoRequest, tag="repo.compare-trees"):
    """Gives `Done` if a commit that the forge made on the base has the tree of `verified`."""

    verified: str
    merged: str


class LandedCommits(Message, tag="repo.landed-commits"):
    commits: tuple[str, ...]


class ListLanded(RepoRequest, tag="repo.list-landed"):
    """Gives the `LandedCommits`: `tip` and its first parents since `base`, oldest first."""

    base: str
    tip: str


class Removed(Message, tag="repo.removed"):
    kept: tuple[str, ...] = ()  # its files that git did not hold, and that may be somebody's work
    kept_in: str = ""  # a folder


class RemoveWorktree(RepoRequest, tag="repo.remove-worktree"):
    """Removes worktree and branch, and gives `Removed`. It fails if they hold unlanded work.

    `landed` is a head that landed as another commit, such as by a squash.
    """

    ticket: int
    landed: str = ""


class Packed(Message, tag="repo.packed"):
    commit: str


class Pack(RepoRequest, tag="repo.pack"):
    """Gives the commit for a pull request, with the tree of the change's head, as `Packed`.

    It has one commit for each round since the change's base, of which `previous` was the last.
    A change that goes `by_commit` gives its own head.
    """

    change: ReviewedChange
    previous: str = ""


class Published(Message, tag="repo.published"):
    branch: str
    base_branch: str


class Publish(RepoRequest, tag="repo.publish"):
    """Pushes `head` as the ticket's branch, and gives `Published` or `PushRefused`.

    It replaces only what huntaway itself pushed there, and the heads in `replaces`. It fails on
    anybody else's commits.
    """

    ticket: int
    head: str
    replaces: tuple[str, ...] = ()  # earlier ones, and those that the user may have pushed


class BaseTip(Message, tag="repo.base-tip"):
    commit: str


class LandedFiles(Message, tag="repo.landed-files"):
    files: tuple[str, ...]


class ReadLanded(RepoRequest, tag="repo.read-landed"):
    """Gives the `LandedFiles`: those that the base branch has changed since `base`."""

    base: str


class ReadBase(RepoRequest, tag="repo.read-base"):
    """Gives `BaseTip`, as the remote has it now."""


class StrayMove(Data, tag="repo.stray-move"):
    """What a session's own git did to a ref other than its branch, or to an entry of the stash."""

    session: str
    ref: str
    before: str  # empty if it was made
    after: str  # empty if it was deleted
    command: str  # git's
    is_base: bool
    can_go_back: bool  # not on a remote, and not once somebody has moved it on


class StrayMoves(Message, tag="repo.stray-moves"):
    moves: tuple[StrayMove, ...] = ()


class FindStrayMoves(RepoRequest, tag="repo.find-stray-moves"):
    """Gives the `StrayMoves` that are not undone or settled, oldest first, and keeps both ends.

    Meanwhile the base's tip, for all other requests, is the one from before such a move.
    """


class SettleMoves(RepoRequest, tag="repo.settle-moves"):
    """Leaves these moves as they are, or puts back those that can go back. Gives `Done`."""

    moves: tuple[StrayMove, ...]
    put_back: bool


class Workspace(Message, tag="repo.workspace"):
    folder: str


class Kept(Message, tag="repo.kept"):
    why: str


class Checked(Message, tag="repo.checked"):
    passed: bool
    output: str  # its end


class OpenWorkspace(RepoRequest, tag="repo.open-workspace"):
    """Gives an assignment's `Workspace`: a worktree and a branch, new from the base or as it is.

    One that `follows` the base is for a session that only reads: each request moves it to the tip.
    """

    limit = SET_UP_TIME

    name: str
    follows: bool = False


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
