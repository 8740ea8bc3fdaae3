"""What the user does in the worktree of a ticket that they have taken over."""

from adapters.sim.twins.history import (
    REMOTE,
    WORKTREES,
    RemoteBranch,
    branch_of,
    new_commit,
    save,
)
from adapters.sim.twins.twin import Happening
from runtime import Context, Done, Failed, Message


class CommitsByHand(Happening, tag="sim.commits-by-hand"):
    ticket: int
    files: tuple[str, ...] = ()
    defective: bool = False
    pushes: bool = False

    def commit(self, ctx: Context) -> Message:
        worktree = ctx.read(WORKTREES).get(str(self.ticket))
        if worktree is None:
            return Failed(f"ticket {self.ticket} has no worktree")
        head, files = new_commit(ctx), tuple(dict.fromkeys((*worktree.files, *self.files)))
        worktree = save(ctx, worktree, head=head, patch=head, files=files, defective=self.defective)
        if self.pushes:
            pushed = RemoteBranch(head, worktree, by_hand=True)
            ctx.write(REMOTE).put(branch_of(self.ticket), pushed)
        return Done()
