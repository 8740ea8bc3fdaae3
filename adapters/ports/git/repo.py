"""The `repo` port, served by real git."""

import os
from collections.abc import Callable, Mapping

from msgspec.structs import replace

from actors.base.output import as_output
from actors.ports import repo as port
from adapters.ports.git import (
    artifacts,
    changes,
    diffs,
    landed,
    landing,
    made_commits,
    private,
    provision,
    removal,
    rounds,
    strays,
    train,
    trial,
    update,
    verify,
    workspace,
)
from adapters.ports.git.command import Git
from adapters.ports.git.holds.find import KnownHolds, find_holds
from adapters.ports.git.messages import DoubtError, RefusedError
from adapters.ports.git.project import Project
from adapters.ports.git.trash import Trash
from adapters.ports.git.worktree import Worktree
from adapters.project.home import Home
from adapters.project.outputs import abridged
from adapters.project.settings import Settings
from adapters.support.errors import SetupError
from adapters.support.git_process import shown
from adapters.support.text import uncoloured
from runtime import Failed, Message, Unknown

_TicketRequest = (
    port.CreateWorktree
    | port.Inspect
    | port.Update
    | port.Revert
    | port.SetUpAgain
    | port.VerifyHead
    | port.Publish
    | port.RemoveWorktree
)


class GitRepo:
    def __init__(
        self, home: Home, settings: Callable[[], Settings], env: Mapping[str, str] | None = None
    ) -> None:
        self._home = home
        self._settings = settings
        self._git = Git(home.repository, os.environ if env is None else env)
        self._trash = Trash(home)
        self._holds = KnownHolds()

    async def run(self) -> None:
        """While this runs, no request waits for a discarded worktree to be deleted."""
        await self._trash.run()

    async def __call__(self, request: Message) -> Message:
        """No reply carries more than the end of a command's output, and that is marked."""
        match reply := await self._answer(request):
            case port.Broke():
                return replace(reply, output=as_output(abridged(self._home, reply.output)))
            case port.Checked():
                return replace(reply, output=as_output(reply.output))
            case port.PushRefused():
                return replace(reply, text=abridged(self._home, uncoloured(reply.text)))
            case Failed() | Unknown():
                return replace(reply, error=abridged(self._home, uncoloured(reply.error)))
        return reply

    async def _answer(self, request: Message) -> Message:
        try:
            if isinstance(request, port.FindGuarded):
                return await find_holds(self._project(), self._settings(), request, self._holds)
            return await _serve(self._project(), request, self._checkouts())
        except RefusedError as error:
            return Failed(shown(str(error)), error.code, error.transient)
        except SetupError as error:
            return Failed(shown(str(error)), "setup")
        except DoubtError as error:
            return Unknown(shown(str(error)))
        except OSError as error:
            fix = f"Check the free space and the permissions of {self._home.state}"
            return Unknown(shown(f"{error}. {fix}"))

    async def diff(self, ticket: int, base: str, head: str = "") -> str:
        """Up to `head`, or else of the ticket's branch. Not yet escaped. Raises `SetupError`."""
        try:
            if head:
                return await diffs.between(self._project(), self._settings(), base, head)
            return await diffs.of_branch(Worktree(self._project(), ticket), self._settings(), base)
        except RefusedError as error:
            raise SetupError(shown(str(error))) from error

    async def kept_tickets(self) -> set[int]:
        """Those that have a branch or a worktree. Raises `SetupError`."""
        try:
            branches = await self._git("for-each-ref", "--format=%(refname)", "refs/heads/huntaway")
        except (RefusedError, DoubtError) as error:
            raise SetupError(shown(str(error))) from error
        folders = (folder.name for folder in self._home.folder("worktrees").iterdir())
        names = (*(ref.rpartition("/")[2] for ref in branches.splitlines()), *folders)
        return {int(name) for name in names if name.isdecimal()}

    def _project(self) -> Project:
        return Project(self._home, self._settings().setup.repo, self._git, self._trash)

    def _checkouts(self) -> int:
        """One for each verify that may run at once, and one for a train."""
        return self._settings().config.limits.verifies + 1


async def _serve(project: Project, request: Message, checkouts: int) -> Message:
    match request:
        case port.ReadBase():
            return port.BaseTip(await project.tip())
        case port.ReadLanded(base):
            return port.LandedFiles(await changes.landed_since(project, base))
        case port.VerifyBase():
            return await verify.verify_base(project, request.verify, checkouts)
        case port.VerifyCommit(commit):
            return await verify.verify_commit(project, commit, request.verify, checkouts)
        case port.FindStrayMoves():
            return await strays.find(project)
        case port.SettleMoves(moves, put_back):
            return await strays.settle(project, moves, put_back=put_back)
        case port.BuildTrain():
            await strays.require_sound_base(project)
            public = [await private.with_public_message(project, each) for each in request.changes]
            return await train.build(project, replace(request, changes=tuple(public)))
        case port.TrialMerge():
            return await trial.merge(project, request)
        case port.Merge(ticket, head, base):
            return await landing.merge(project, ticket, head, base)
        case port.FindLanded(ticket, commit):
            return await landed.find(project, ticket, commit)
        case port.CompareTrees(verified, merged):
            return await landed.compare_trees(project, verified, merged)
        case port.ListLanded(base, tip):
            return await landed.since(project, base, tip)
        case port.Pack(change, previous):
            change = await private.with_public_message(project, change)
            async with project.lock(str(change.ticket)):
                return await rounds.pack(Worktree(project, change.ticket), change, previous)
        case port.OpenWorkspace(name, follows=True):
            return await workspace.follow(project, name)
        case port.OpenWorkspace(name):
            return await workspace.open_(project, name)
        case port.CloseWorkspace(name):
            return await workspace.close(project, name)
        case port.RunCheck():
            return await workspace.run_check(project, request)
    if not isinstance(request, _TicketRequest):
        return Failed(f"the repo port does not serve {type(request).__name__}", "unknown_request")
    async with project.lock(str(request.ticket)):
        tree = Worktree(project, request.ticket)
        await artifacts.note(tree)
        return await _serve_ticket(tree, request)


async def _serve_ticket(tree: Worktree, request: _TicketRequest) -> Message:
    if not isinstance(request, port.CreateWorktree | port.Publish | port.RemoveWorktree):
        await provision.make_ready(tree)
    match request:
        case port.CreateWorktree(_, start):
            return await provision.create(tree, start)
        case port.Inspect(_, base, by_commit):
            return await changes.inspect(tree, base, by_commit)
        case port.Update():
            return await update.update(tree, request)
        case port.Revert():
            return await update.revert(tree, request)
        case port.SetUpAgain():
            return await verify.set_up_again(tree)
        case port.VerifyHead():
            return await verify.verify_head(tree, request.verify, request.by_commit)
        case port.Publish(_, head, replaces):
            return await landing.publish(tree, head, replaces)
        case port.RemoveWorktree():
            made_commits.forget_old(tree.project)
            return await removal.remove(tree, request.landed)
