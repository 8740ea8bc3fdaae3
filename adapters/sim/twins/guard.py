"""What the guard finds in a simulated change, which has paths and no text."""

from actors.base.config import ApprovalSettings
from actors.board.paths import covers
from actors.ports.repo import FindGuarded, Hold, Holds
from adapters.sim.twins.history import work_at
from runtime import Context

WORKFLOW = ".github/workflows/ci.yml"


def guarded(files: tuple[str, ...], approval: ApprovalSettings) -> tuple[str, ...]:
    return tuple(
        path for path in files if covers((WORKFLOW, "huntaway.toml", *approval.guarded), path)
    )


def find_guarded(request: FindGuarded, ctx: Context) -> Holds:
    work = work_at(request.head, ctx)
    if work is None:
        return Holds()
    paths = guarded(work.files, request.config.approval)
    return Holds(tuple(Hold(path, "is guarded", work.patch) for path in paths))
