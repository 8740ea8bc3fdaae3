"""The tracker twin's CI. A commit's run begins when somebody first looks at it."""

from msgspec.structs import replace

from actors.base.config import Config
from actors.ports.forge import NOT_THE_TIP, Checks, Occasion, RerunChecks
from adapters.sim.twins.guard import WORKFLOW
from adapters.sim.twins.history import BY_ID, TRUNK, since, tip
from adapters.sim.twins.twin import Happening, World
from runtime import MINUTE, SECOND, Context, Data, Done, Failed, Message, Table

_RED = "the job `tests` failed"


class Workflow(Happening, tag="sim.workflow"):
    """The project's CI, from now on."""

    on_push: bool = True  # to the base; it always runs for a pull request
    cancels: bool = False  # a push to the base cancels the run that is under way
    quick_status: bool = False  # another service is green before the workflow shows
    relapses: bool = False  # a pull request turns red once it has been seen green twice


class CiRun(Data, tag="sim.ci-run"):
    appears: int
    ends: int
    fails: bool
    flaky: bool
    gives_way: bool = False  # to a newer commit's
    quick_status: bool = False
    is_rerun: bool = False
    green_for: int = 0  # so many more reads, and then flaky; 0 is for good


CI_RUNS = Table("sim-ci-runs", CiRun, writers=["sim-tracker"])


def workflow_for(config: Config) -> Workflow | None:
    """A simulated project has CI unless its config says that there is none."""
    return Workflow() if config.ci.enabled else None


def read_checks(
    commit: str, occasion: Occasion | None, workflow: Workflow, world: World, ctx: Context
) -> Checks:
    landed = ctx.read(TRUNK).first(BY_ID, commit)
    if landed and not (landed.has_ci and workflow.on_push):
        return Checks("none", are_due=workflow.on_push)
    run = ctx.read(CI_RUNS).get(commit) or _start(commit, workflow, world, ctx)
    if ctx.now < run.appears:
        checks = Checks("passed" if run.quick_status else "none")
        if occasion:
            return replace(checks, required=occasion.required, expected=(WORKFLOW,))
        return checks
    later = [each for each in since(landed, tip(ctx), ctx) if each.has_ci] if landed else []
    newer = (later[-1].id,) if later else ()
    if run.gives_way and later and later[0].at < run.ends:
        return Checks("cancelled", "the job `tests` was cancelled", newer=newer)
    if ctx.now < run.ends:
        return Checks("pending")
    if run.fails or run.flaky:
        return Checks("failed", _RED, newer=newer)
    if run.green_for:
        left = run.green_for - 1
        ctx.write(CI_RUNS).put(commit, replace(run, green_for=left, flaky=not left))
    return Checks("passed")


def rerun_checks(rerun: RerunChecks, workflow: Workflow, world: World, ctx: Context) -> Message:
    commit = rerun.commit
    first = ctx.read(CI_RUNS).get(commit) or _start(commit, workflow, world, ctx)
    if first.is_rerun:
        return Done()
    if rerun.occasion and not rerun.occasion.pull and commit != tip(ctx).id:
        return Failed("its branch has moved on", NOT_THE_TIP)
    ends = ctx.now + world.duration(world.settings.durations.ci, ctx)
    again = replace(first, appears=ctx.now, ends=ends, flaky=False, is_rerun=True, green_for=0)
    ctx.write(CI_RUNS).put(commit, again)
    return Done()


def _start(commit: str, workflow: Workflow, world: World, ctx: Context) -> CiRun:
    faults, chance = world.faults, ctx.chooser.chance
    landed = ctx.read(TRUNK).first(BY_ID, commit)
    is_late = chance(faults.late_ci)
    quick_status = not is_late and (workflow.quick_status or chance(faults.quick_status))
    appears = ctx.now + (8 * MINUTE if is_late else 2 * MINUTE if quick_status else 15 * SECOND)
    run = CiRun(
        appears,
        ends=appears + world.duration(world.settings.durations.ci, ctx),
        fails=landed.broken if landed else chance(faults.red_pull),
        flaky=chance(faults.flaky_ci),
        gives_way=bool(landed) and (workflow.cancels or chance(faults.cancelled_ci)),
        quick_status=quick_status,
        green_for=2 if not landed and (workflow.relapses or chance(faults.relapsing_pull)) else 0,
    )
    ctx.write(CI_RUNS).put(commit, run)
    return run
