"""What the guard finds in a simulated change, which has paths and no text."""

from actors.base.config import ApprovalSettings
from actors.board.paths import covers
from actors.ports.repo import FindGuarded, Hold, Holds
from adapters.project.guarded import why_guarded
from adapters.sim.twins.history import work_at
from runtime import Context

WORKFLOW = ".github/workflows/ci.yml"


def guarded(files: tuple[str, ...], approval: ApprovalSettings) -> tuple[str, ...]:
    listed = ("huntaway.toml", *approval.guarded)
    return tuple(path for path in files if why_guarded(path) or covers(listed, path))


def find_guarded(request: FindGuarded, ctx: Context) -> Holds:
    work = work_at(request.head, ctx)
    if work is None:
        return Holds()
    paths = guarded(work.files, request.config.approval)
    return Holds(tuple(Hold(path, why_guarded(path) or "is guarded", work.patch) for path in paths))
