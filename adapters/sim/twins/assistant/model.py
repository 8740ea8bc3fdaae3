"""What a simulated model does with an instruction: how long it takes, and what it reports."""

from actors.base.items import Choice, Question
from actors.ports import instructions as i
from adapters.project.plans.simulation import Durations
from adapters.sim.twins.defects import fate_of, reworked
from adapters.sim.twins.guard import WORKFLOW
from adapters.sim.twins.history import WORKTREES, Worktree, new_commit, save
from adapters.sim.twins.pulls import TITLE_REMARK
from adapters.sim.twins.tracker import ISSUES, OPEN_BY_TITLE, REPAIRS, WRITTEN
from adapters.sim.twins.trains import commit_named
from adapters.sim.twins.twin import World
from runtime import SECOND, Context, Message

FOLLOW_UP = "Follow up: "
FALSE_FINDING = "A name looks unused."
TRUE_FINDING = "An error path has no test."
INSISTS = 0.5  # the chance that an author disputes again what the reviewer has upheld
DONE_ALREADY = "The base does all of this already."

_CHOICES = (
    Choice("keep", "Keep today's behaviour", "Nothing changes for callers."),
    Choice("change", "Change it", "Callers must adapt."),
)
_QUESTIONS = (
    Question("plan", "The issue does not say what empty input should give.", _CHOICES, "keep"),
    Question("design", "The change fits either of two interfaces.", _CHOICES, "keep"),
    Question("scope", "The issue rests on a claim that no longer holds.", _CHOICES, "keep"),
    Question("security", "The old code trusts a path from the caller.", _CHOICES, "change"),
)
_STALLS = (
    i.Outcome("needs-input", "The request names no period.", "Say which one is meant."),
    i.Outcome("needs-input", "Two formats would do.", "Pick one.", ("Table", "Prose")),
    i.Outcome("unreachable", "The data's server refuses the login.", "Renew the key."),
)


def median_time(instruction: Message, durations: Durations, ctx: Context) -> int:
    match instruction:
        case i.WritePlan(brief):
            return durations.refine if brief.plan else durations.plan
        case i.Implement(brief):
            return durations.fix if _worktree(brief, ctx).patch else durations.execute
        case i.CarryOut(history=history):
            return durations.fix if history else durations.execute
        case i.Review():
            return durations.review
        case i.WeighFindings() | i.ResolveConflict():
            return durations.fix
        case i.DraftIssues():
            return durations.draft
        case i.Stop(look_back=False):
            return 5 * SECOND
    return durations.refine


def respond(
    instruction: Message, world: World, drafts: tuple[i.IssueDraft, ...], ctx: Context
) -> i.Report:
    chances, faults, chance = world.settings.chances, world.faults, ctx.chooser.chance
    match instruction:
        case i.Implement() | i.WeighFindings() | i.Review() if chance(faults.late_question):
            return i.Asked(_questions(world, ctx))
        case i.WritePlan():
            return _plan(instruction, world, ctx)
        case i.Implement(brief) if _finds_it_done(brief, ctx):
            return i.Implemented(DONE_ALREADY)
        case i.Implement(brief, notes) if notes and all(TITLE_REMARK in each for each in notes):
            return i.Implemented("", title=f"feat: {brief.title.lower()}")
        case i.Implement(brief):
            leads_on = not brief.title.startswith(FOLLOW_UP) and not _worktree(brief, ctx).patch
            follow_ups = (
                (FOLLOW_UP + brief.title,) if leads_on and chance(chances.follow_up) else ()
            )
            return i.Implemented("Kept to the plan.", follow_ups)
        case i.Review():
            return _review(instruction, world, ctx)
        case i.WeighFindings(_, findings):
            reasons = ((n, _objection(each, world, ctx)) for n, each in enumerate(findings, 1))
            return i.Dismissals(tuple(i.Dismissal(n, reason) for n, reason in reasons if reason))
        case i.ResolveConflict() if chance(faults.stuck_conflict):
            return i.Resolution(False, "Both sides rewrite the same function.")
        case i.ResolveConflict():
            return i.Resolution(True)
        case i.DraftIssues():
            return i.Drafts(drafts)
        case i.SortFindings(_, findings):
            return i.Proposals(tuple(_proposal(finding, world, ctx) for finding in findings))
        case i.CarryOut():
            return _outcome(instruction, world, ctx)
        case i.WriteHandoff():
            return i.Handover("Go on where the last session left off.")
        case i.TakeOver() | i.HostInbox():
            return i.Ready()
        case i.Advise(_, questions):
            known = ((n, each) for n, each in enumerate(questions, 1) if each.kind == "plan")
            return i.Rulings(tuple(i.Ruling(n, q.recommended, "As elsewhere.") for n, q in known))
        case i.LookBack(known=()) if chance(chances.follow_up):
            return i.Findings((f"{FOLLOW_UP}a lesson of the planning",))
    return i.Findings(())


def act(instruction: Message, report: Message, world: World, ctx: Context) -> None:
    """Does in the worktree what the report claims."""
    match instruction, report:
        case i.WritePlan(brief), i.Plan(files=files):
            save(ctx, _worktree(brief, ctx), planned=files)
        case _, i.Implemented("", title=title) | i.Dismissals(title=title) if title:
            pass  # it has mended only the words
        case i.Implement(brief), i.Implemented() if not _finds_it_done(brief, ctx):
            _commit(brief, world, ctx)
        case i.WeighFindings(brief, findings, notes), i.Dismissals(dismissals):
            if notes or len(dismissals) < len(findings):
                _commit(brief, world, ctx)
        case i.ResolveConflict(brief, onto), i.Resolution(resolved=True):
            worktree, head = _worktree(brief, ctx), new_commit(ctx)
            files = worktree.files or worktree.planned  # a revert that conflicts has none yet
            changes = {"head": head, "patch": head, "files": files, "conflicts": ()}
            save(ctx, worktree, base=onto, depth=commit_named(onto, ctx).depth, **changes)


def _commit(brief: i.Brief, world: World, ctx: Context) -> None:
    worktree, head, chance = _worktree(brief, ctx), new_commit(ctx), ctx.chooser.chance
    cured = reworked(worktree, world.faults, ctx)
    strayed = (WORKFLOW,) if chance(world.faults.guarded_change) else ()
    save(
        ctx,
        worktree,
        head=head,
        patch=head,
        files=tuple(dict.fromkeys((*worktree.files, *worktree.planned, *strayed))),
        defects=cured.defects,
        ignored=cured.ignored,
        defective=chance(world.settings.chances.failed_verify),
        repairs=ctx.read(WRITTEN).count(REPAIRS, brief.number) > 0,
    )


def _review(review: i.Review, world: World, ctx: Context) -> i.Findings:
    chances, chance = world.settings.chances, ctx.chooser.chance
    disputed = (
        (number, entry)
        for number, entry in enumerate(review.dismissed, 1)
        if entry.splitlines()[-1].startswith("The author")
    )
    upheld = tuple(
        i.Upheld(number, "The reason does not hold.")
        for number, entry in disputed
        if not entry.startswith(FALSE_FINDING) or chance(world.faults.upheld_false_finding)
    )
    has_read_it = review.dismissed and review.earlier_head == review.head
    if has_read_it or not chance(chances.finding):
        return i.Findings((), upheld)
    return i.Findings((FALSE_FINDING if chance(chances.false_finding) else TRUE_FINDING,), upheld)


def _objection(finding: str, world: World, ctx: Context) -> str:
    """Why the author disputes the finding. Empty if it fixes it."""
    if finding == FALSE_FINDING:
        return "A test uses it."
    is_upheld = "The reviewer upholds it" in finding and not world.exact
    return (
        "Intended."
        if ctx.chooser.chance(INSISTS if is_upheld else world.faults.disputed_true_finding)
        else ""
    )


def _finds_it_done(brief: i.Brief, ctx: Context) -> bool:
    return fate_of(brief.number, ctx).is_done_already and not _worktree(brief, ctx).patch


def _worktree(brief: i.Brief, ctx: Context) -> Worktree:
    return ctx.read(WORKTREES)[str(brief.number)]


def _plan(instruction: i.WritePlan, world: World, ctx: Context) -> i.Plan:
    chances, chooser, brief = world.settings.chances, ctx.chooser, instruction.brief
    files = tuple(path for path in instruction.files if path not in instruction.drop)
    text = f"Carry out “{brief.title}”."
    if brief.plan:
        return i.Plan(text, files)
    optional: tuple[str, ...] = ()
    if chooser.chance(chances.extra_file):
        # Work tends to stray into what the tickets around it touch.
        neighbour = ctx.read(ISSUES).get(str(brief.number + chooser.between(-3, 3)))
        if neighbour and (unnamed := [path for path in neighbour.files if path not in files]):
            files += (chooser.pick(unnamed),)
            optional = files[-1:] if chooser.chance(0.5) else ()
    questions = _questions(world, ctx) if chooser.chance(chances.question) else ()
    return i.Plan(text, files, optional, questions)


def _questions(world: World, ctx: Context) -> tuple[Question, ...]:
    first = ctx.chooser.pick(_QUESTIONS)
    others = (each for each in _QUESTIONS if each != first)
    return (first, *(each for each in others if ctx.chooser.chance(world.faults.further_question)))


def _outcome(instruction: i.CarryOut, world: World, ctx: Context) -> i.Outcome:
    if instruction.history or not ctx.chooser.chance(world.settings.chances.question):
        return i.Outcome("done", f"“{instruction.title}” is carried out.")
    return ctx.chooser.pick(_STALLS)


def _proposal(finding: str, world: World, ctx: Context) -> i.Proposal:
    title = finding.partition("\n")[0]
    if like := ctx.read(ISSUES).first(OPEN_BY_TITLE, title.casefold()):
        return i.Proposal("merge", i.IssueDraft(title, "Seen again."), into=like.number)
    proposals = (
        i.Proposal("post", i.IssueDraft(title)),
        i.Proposal("post", i.IssueDraft(title), "feature"),
        i.Proposal("drop", i.IssueDraft(title, "It is not worth a ticket.")),
    )
    return proposals[0] if world.exact else ctx.chooser.pick(proposals)
