"""The refs that sessions have moved though they are not their own, and how they are put back."""

import attrs

from actors.ports.repo import STRAYED, StrayMove, StrayMoves
from adapters.ports.git import kept, stash
from adapters.ports.git.command import Git
from adapters.ports.git.messages import RefusedError
from adapters.ports.git.move_log import STASH, Move, MoveLog
from adapters.ports.git.project import Project
from adapters.support.git_process import shown
from runtime import Done

_LOCK = "strays"


async def find(project: Project) -> StrayMoves:
    log, found = MoveLog.of(project.home), []
    if not log.folder.exists():
        return StrayMoves()
    async with project.lock(_LOCK):
        await stash.note_drops(project, log)
        for move in log.unsettled():
            if await _is_undone(project.git, move):
                log.settle(move)
            else:
                await kept.keep(project.git, kept.MOVED, await _existing(project.git, move))
                found.append(await _told(project, move))
        log.forget_if_older(kept.DAYS)
    return StrayMoves(tuple(found))


async def settle(project: Project, told: tuple[StrayMove, ...], *, put_back: bool) -> Done:
    """One that cannot go back stays unsettled."""
    log, git = MoveLog.of(project.home), project.git
    async with project.lock(_LOCK), project.shared_lock():
        names = {(move.session, shown(move.ref)): move.ref for move in log.unsettled()}
        moves = [
            Move(each.session, ref, each.before, each.after)
            for each in told
            if (ref := names.get((each.session, each.ref)))
        ]
        # A ref goes back step by step, but the oldest entry of the stash must be the lowest.
        stashed = [move for move in moves if move.ref == STASH]
        for move in (*stashed, *(move for move in reversed(moves) if move.ref != STASH)):
            if put_back and not await _is_undone(git, move):
                if not await _can_go_back(git, move):
                    continue
                await _put_back(git, move)
            log.settle(move)
    return Done()


async def require_sound_base(project: Project) -> None:
    for move in MoveLog.of(project.home).unsettled():
        if move.ref == project.base_ref and not await _is_undone(project.git, move):
            raise RefusedError(f"{move.session} has moved {project.settings.base}", STRAYED)


async def _told(project: Project, move: Move) -> StrayMove:
    is_base, can_go_back = move.ref == project.base_ref, await _can_go_back(project.git, move)
    return StrayMove(
        move.session, shown(move.ref), move.before, move.after, move.command, is_base, can_go_back
    )


async def _value(git: Git, ref: str) -> str:
    return (await git.attempt("rev-parse", "--quiet", "--verify", ref)).text.strip()


async def _existing(git: Git, move: Move) -> list[str]:
    return [each for each in (move.before, move.after) if await _value(git, f"{each}^{{object}}")]


async def _is_undone(git: Git, move: Move) -> bool:
    """Whether the ref holds all that it held before, and nothing that the session has added."""
    if move.ref == STASH:
        return ((move.before or move.after) in await stash.entries(git)) == bool(move.before)
    now = await _value(git, move.ref)
    if now in (move.before, move.after) or not move.after:
        return now == move.before

    async def holds(commit: str, ancestor: str) -> bool:
        return (await git.attempt("merge-base", "--is-ancestor", ancestor, commit)).code == 0

    if not move.before:
        return not await holds(now, move.after)
    forks = (await git.attempt("merge-base", "--all", now, move.after)).text.split()
    return all([await holds(now, move.before), *[await holds(move.before, f) for f in forks]])


async def _can_go_back(git: Git, move: Move) -> bool:
    """Not over what somebody has done since, and never on a remote."""
    if move.ref.startswith("refs/remotes/"):
        return False
    if move.before and move.before not in await _existing(git, attrs.evolve(move, after="")):
        return False
    return move.ref == STASH or await _value(git, move.ref) == move.after


async def _put_back(git: Git, move: Move) -> None:
    if move.ref == STASH:
        await stash.put_back(git, move)
    elif move.before:
        await git("update-ref", "-m", "huntaway: put back", move.ref, move.before, move.after)
    else:
        await git("update-ref", "-d", move.ref, move.after)
