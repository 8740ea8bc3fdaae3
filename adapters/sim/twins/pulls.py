"""The tracker twin's pull requests, and what other people do to them."""

from typing import Literal

from msgspec.structs import replace

from actors.ports.forge import (
    Edited,
    EditPull,
    Ejection,
    MergePull,
    OpenPull,
    Protection,
    Pull,
    ReadPull,
    Remark,
    Wording,
)
from adapters.sim.twins import history
from adapters.sim.twins.faults import Faults
from adapters.sim.twins.history import BASE_BRANCH, REMOTE, Worktree, new_commit, tip
from adapters.sim.twins.twin import Happening, World
from runtime import Context, Data, Done, Failed, Message, Table

PULL_URL = "https://example.com/acme/widgets/pull/"
REMARK = "This needs a comment."
TITLE_REMARK = "The title must follow our convention."

Deed = Literal[
    "merges",
    "closes",
    "reopens",
    "pushes",
    "remarks",
    "approves",
    "dequeues",
    "retitles",
    "describes",
]


class Somebody(Happening, tag="sim.somebody"):
    """Somebody does this to a pull request, on its web page."""

    does: Deed
    pull: int = 1
    text: str = REMARK


class Protect(Happening, tag="sim.protect"):
    """An admin sets the protection of the base branch."""

    protection: Protection
    approves_after: int = 0  # a colleague approves each pull request after so long; 0 is never
    ejections: int = 0  # the merge queue's checks fail so often for each pull request


class QueueEntry(Data, tag="sim.queue-entry"):
    head: str
    since: int
    due: int


class KeptPull(Data, tag="sim.kept-pull"):
    pull: Pull
    branch: str
    tempted: str = ""  # the last head for which the faults were drawn
    opened: int = 0
    approved: bool = False
    entry: QueueEntry | None = None  # in the merge queue
    ejections: tuple[Ejection, ...] = ()


PULLS = Table("sim-pulls", KeptPull, writers=["sim-tracker"])
OPEN_BY_BRANCH = PULLS.index(lambda kept: (kept.branch,) if kept.pull.state == "open" else ())
PROTECTIONS = Table("sim-protections", Protect, writers=["sim-tracker"])  # by branch
UNPROTECTED = Protect(Protection())


def protection_of_base(ctx: Context) -> Protect:
    return ctx.read(PROTECTIONS).get(BASE_BRANCH) or UNPROTECTED


def is_approved(kept: KeptPull, protect: Protect, now: int) -> bool:
    by_colleague = 0 < protect.approves_after <= now - kept.opened
    return kept.approved or by_colleague or not protect.protection.reviews


def eject(kept: KeptPull, cause: Literal["checks", "conflict", "other"], detail: str) -> KeptPull:
    ejection = Ejection(str(len(kept.ejections) + 1), cause, detail)
    return replace(kept, entry=None, ejections=(*kept.ejections, ejection))


def serve_pull(
    request: OpenPull | EditPull | ReadPull | MergePull | Somebody, world: World, ctx: Context
) -> Message:
    faults = world.faults
    if isinstance(request, OpenPull):
        return _open(request, ctx)
    number = request.pull if isinstance(request, Somebody) else request.number
    kept = ctx.read(PULLS).get(str(number))
    if kept is None:
        return Failed("no such pull request", "not_found")
    match request:
        case ReadPull():
            pull = current(kept := _maintained(_tempt(kept, faults, ctx), world, ctx), ctx)
            return replace(pull, conflicts=pull.state == "open" and has_conflict(kept, world, ctx))
        case EditPull():
            return _edit(request, kept, ctx)
        case MergePull():
            return _merge_if_unchanged(request, kept, world, ctx)
        case Somebody(does, _, text):
            do(does, kept, faults, ctx, text)
            return Done()


def _open(request: OpenPull, ctx: Context) -> Message:
    pulls, branch = ctx.read(PULLS), request.branch
    if branch not in ctx.read(REMOTE):
        return Failed(f"the remote has no branch {branch}", "not_found")
    kept = pulls.first(OPEN_BY_BRANCH, branch)
    if kept is None:
        number = len(pulls) + 1
        pull = Pull(number, f"{PULL_URL}{number}", "", wording=Wording(request.title, request.body))
        kept = keep(KeptPull(pull, branch, opened=ctx.now), ctx)
    return current(kept, ctx)


def _edit(edit: EditPull, kept: KeptPull, ctx: Context) -> Edited:
    was, now = edit.was, kept.pull.wording or edit.was
    title = edit.title if now.title in (was.title, edit.title) else ""
    body = edit.body if now.body in (was.body, edit.body) else ""
    pull = replace(kept.pull, wording=Wording(title or now.title, body or now.body))
    keep(replace(kept, pull=pull), ctx)
    return Edited(Wording(title or was.title, body or was.body))


def _maintained(kept: KeptPull, world: World, ctx: Context) -> KeptPull:
    """Where the user may not merge, the colleague who approves does so too."""
    protect = protection_of_base(ctx)
    is_due = protect.protection.read_only and 0 < protect.approves_after <= ctx.now - kept.opened
    return do("merges", kept, world.faults, ctx) if is_due else kept


def _merge_if_unchanged(merge: MergePull, kept: KeptPull, world: World, ctx: Context) -> Message:
    pull = current(kept, ctx)
    if protection_of_base(ctx).protection.read_only:
        return Failed("this login may not merge", "not_found")
    if pull.state == "closed":
        return Failed("the pull request is closed", "refused")
    if pull.state == "open" and pull.head != merge.head:
        return Failed("the head of the pull request has changed", "refused")
    if pull.state == "merged" or merge.base not in ("", tip(ctx).id):
        return pull
    if has_conflict(kept, world, ctx):
        return Failed("the pull request has a merge conflict", "refused")
    # Like GitHub for an admin, this enforces no protection. A promise does.
    return current(do("merges", kept, world.faults, ctx), ctx)


def has_conflict(kept: KeptPull, world: World, ctx: Context) -> bool:
    """The forge joins no files. Somebody who merges by hand resolves what conflicts."""
    work, chance = ctx.read(REMOTE)[kept.branch].published, world.settings.chances.conflict
    return bool(history.conflicts(work, tip(ctx), (), chance, ctx))


def _tempt(kept: KeptPull, faults: Faults, ctx: Context) -> KeptPull:
    published = ctx.read(REMOTE)[kept.branch].published.head
    if kept.tempted == published:
        return kept
    kept = keep(replace(kept, tempted=published), ctx)
    if ctx.chooser.chance(faults.title_remark):
        return do("remarks", kept, faults, ctx, TITLE_REMARK)
    odds: dict[Deed, float] = {
        "retitles": faults.retitled_pull,
        "remarks": faults.remark,
        "closes": faults.closed_pull,
        "pushes": faults.pushed_pull,
    }
    deed = next((deed for deed, chance in odds.items() if ctx.chooser.chance(chance)), None)
    return do(deed, kept, faults, ctx) if deed else kept


def do(deed: Deed, kept: KeptPull, faults: Faults, ctx: Context, text: str = REMARK) -> KeptPull:
    pull, remote = current(kept, ctx), ctx.read(REMOTE)[kept.branch]
    match deed, pull.state:
        case "merges", "open":
            pull = replace(pull, state="merged", merged_as=new_commit(ctx))
            breaks = ctx.chooser.chance(faults.broken_base)
            _merge(remote.published, pull.merged_as, ctx, breaks=breaks)
        case "closes", "open":
            pull = replace(pull, state="closed")
        case "reopens", "closed":
            pull = replace(pull, state="open")
        case "pushes", "open":
            ctx.write(REMOTE).put(kept.branch, replace(remote, head=new_commit(ctx)))
        case "approves", "open":
            kept = replace(kept, approved=True)
        case "dequeues", "open" if kept.entry:
            kept = eject(kept, "other", "manual")
        case "retitles", "open" if pull.wording:
            pull = replace(pull, wording=replace(pull.wording, title=text))
        case "describes", "open" if pull.wording:
            pull = replace(pull, wording=replace(pull.wording, body=text))
        case "remarks", _:
            remark = Remark(str(ctx.next_id()), "colleague", text)
            pull = replace(pull, remarks=(*pull.remarks, remark))
    if kept.entry and deed in ("closes", "pushes"):
        kept = eject(kept, "other", "the pull request has changed")
    return keep(replace(kept, pull=pull), ctx)


def _merge(work: Worktree, name: str, ctx: Context, *, breaks: bool) -> None:
    """The forge merges all that the branch holds, even commits that the base has dropped."""
    for commit in history.since(tip(ctx), history.base_of(work, ctx), ctx):
        if not history.with_patch(commit.patch, tip(ctx), ctx):
            history.push_to_base(ctx, commit.files, patch=commit.patch)
    merged = history.replay(work, tip(ctx), name, ctx)
    history.land(replace(merged, by_forge=True), ctx, breaks=breaks)


def current(kept: KeptPull, ctx: Context) -> Pull:
    """Only an open pull request follows its branch."""
    if kept.pull.state != "open":
        return kept.pull
    return replace(kept.pull, head=ctx.read(REMOTE)[kept.branch].head)


def keep(kept: KeptPull, ctx: Context) -> KeptPull:
    ctx.write(PULLS).put(str(kept.pull.number), kept)
    return kept
