"""Has release 0a563e7 save its store, and the simulated world around it, at many moments.

It imports that release, so it runs in a checkout of it. This writes the archive that CI reads:

    cd RELEASE && PYTHONPATH=. python HERE/save_with_release.py HERE/format-1-moments.tar.xz

With `--sweep SEED` it saves every seventh step of each run with faults, and then:

    HUNTAWAY_MOMENTS=ARCHIVE pytest tests/stores/test_upgrade.py -k landed_once
"""

# ruff: noqa: I001  (it takes the modules that have moved since for strangers)

import argparse
import tarfile
import tempfile
from pathlib import Path

import attrs
from msgspec.structs import replace

from actors import names, words
from actors.board.assignments import verbs
from actors.board.assignments.rows import USER
from actors.board.task import TASKS
from actors.config import Config, Landing, Overlap
from actors.ports.protection import Protection
from actors.ports.repo import Landed
from adapters.plans.model import Plan, PlannedMilestone, PlannedTicket
from adapters.sim.faults import PROFILES, Faults
from adapters.sim.settings import Chances, Settings
from adapters.sim.simulation import CLIENT, Simulation
from adapters.sim.stored import journal_of
from adapters.sim.twins.account import FillsWindow
from adapters.sim.twins.protection import Protect
from adapters.sim.twins.pulls import Somebody
from runtime import HOUR, snapshot
from runtime.codec import decode, encode
from runtime.data import Failed, tag_of
from runtime.store import Batch, Format, Store

JOURNAL_KEPT = 300
SWEEP_EVERY = 7
MOST_STEPS = 20_000

TICKETS = (
    PlannedTicket(1, "Read the file", files=("read.py", "main.py")),
    PlannedTicket(2, "Write the file", files=("write.py", "main.py")),
    PlannedTicket(3, "Copy the file", files=("copy.py",), blocked_by=(1,)),
)
EVENTFUL = Settings(chances=Chances(question=0.5, finding=0.5, conflict=1.0))


# A moment is told from the step that was just taken, and from the state after it.


def delivered(tag, **fields):
    """For a request to a twin: it has had its effect, and the reply is lost."""
    return lambda state, record: _is(record.envelope.body, tag, fields)


def in_the_mail(tag, **fields):
    return lambda state, record: any(_is(each.body, tag, fields) for each in record.sent)


def at(step):
    return lambda state, record: any(
        wait.then and tag_of(wait.then) == step for wait in state.waits.values()
    )


def ticket(holds):
    return lambda state, record: any(holds(task) for _, task in state.rows(TASKS).items())


def asks_at(step):
    is_at, is_blocked = at(step), ticket(lambda task: task.block)
    return lambda state, record: is_at(state, record) and is_blocked(state, record)


def _is(body, tag, fields):
    return tag_of(body) == tag and all(getattr(body, k) == v for k, v in fields.items())


# What happens to a run beside its faults. Each is called after every step.


def lose_the_first_landing(simulator, done):
    """The push gets through, the agent hears that it failed, and the user parks the ticket."""
    for mail in list(simulator.state.mail.values()):
        if isinstance(mail.body, Landed) and not done:
            done.add("lost")
            simulator.admit(mail.sender, mail.to, Failed("timed out"), answers=mail.answers)
            simulator.intercept = lambda each, lost=mail: each is lost
    for key, task in simulator.state.rows(TASKS).items():
        if task.stage == "failed" and task.block and "parked" not in done:
            done.add("parked")
            simulator.admit(CLIENT, names.INBOX, words.ParkTicket(key), ask=True)


def merge_during_an_update(simulator, done):
    for _, task in simulator.state.rows(TASKS).items():
        if task.stage == "updating_branch" and task.work.pull and not done:
            done.add("merged")
            simulator.admit(CLIENT, names.TRACKER, Somebody("merges", task.work.pull), ask=True)


def fill_a_window(simulator, done):
    if not done and any(task.agent for _, task in simulator.state.rows(TASKS).items()):
        done.add("filled")
        window = FillsWindow("five-hour", 90, simulator.state.now + 5 * HOUR)
        simulator.admit(CLIENT, names.ASSISTANT, window, ask=True)


def assign(simulator, done):
    if not done:
        done.add("assigned")
        order = verbs.Order("Sum up May", done="A table")
        simulator.admit(CLIENT, names.DESK, verbs.Assign("key", USER, order), ask=True)


@attrs.frozen
class Run:
    moments: dict
    landing: Landing = attrs.Factory(Landing)
    protection: Protection | None = None
    faults: Faults = attrs.Factory(Faults)
    meddle: object = None


has_dismissed = ticket(lambda task: task.work.dismissed and task.is_ready_to_land)
BY_HUNTAWAY = Landing(mode="pull-request", merged_by="huntaway")
RUNS = {
    "direct": Run(
        {
            "question-open": asks_at("questions.ask-user"),
            "executing": at("execute.await-work"),
            "reviewing": at("review.await-findings"),
            "asking-for-its-turn": in_the_mail("board.join-queue"),
            "about-to-merge": in_the_mail("board.move", event="merge"),
            "before-the-push": in_the_mail("repo.merge"),
            "between-push-and-record": delivered("repo.merge"),
            "awaiting-ci": at("ci.watching"),
            "conflict-found": at("update.let-go-of-base"),
            "conflict-being-resolved": at("update.await-resolution"),
            "worktree-removed": delivered("repo.remove-worktree"),
            "closing": at("close.await-pass"),
            "closing-stops": at("close.stop-orchestrator"),
        }
    ),
    "dismissal": Run(
        {
            "about-to-weigh": lambda state, record: any(
                "/weigh-findings" in each.to for each in record.sent
            ),
            "weighing": at("review.await-dismissals"),
            "reading-the-issue": lambda *now: has_dismissed(*now) and at("outside.read")(*now),
            "accepted": ticket(lambda task: task.work.dismissed and task.stage == "accepted"),
        }
    ),
    "lost": Run(
        {
            "halted-after-its-push": asks_at("halt.ask-user"),
            "parked-after-its-push": ticket(lambda task: task.parked and not task.agent),
        },
        meddle=lose_the_first_landing,
    ),
    "troubled": Run(
        {
            "handoff": at("handoff.leaving-file"),
            "handoff-successor": at("handoff.taking-over"),
            "denied": at("denial.await-choice"),
            "checks-rerun": delivered("tracker.rerun-checks"),
        },
        faults=Faults(full_context=0.5, denied=0.2, flaky_ci=0.9),
    ),
    "limit": Run(
        {
            "being-told": in_the_mail("quota.await"),
            "sitting-out": lambda *now: at("quota.due")(*now) and at("limit.await-turn")(*now),
            "going-on": at("limit.restore-stage"),
            "credits": at("quota.ask-for-credits"),
        },
        faults=Faults(usage_limit=0.3),
    ),
    "reserve": Run({"kept": at("reserve.window-resets")}, meddle=fill_a_window),
    "desk": Run({"assignment": at("shift.work")}, meddle=assign),
    "pull": Run(
        {
            "between-push-and-record": delivered("repo.publish"),
            "just-opened": delivered("tracker.open-pull"),
            "awaiting-checks": at("peer-review.await-checks"),
            "second-round": ticket(lambda task: task.work.pull and task.stage == "pushing"),
            "between-merge-and-record": delivered("tracker.merge-pull"),
        },
        BY_HUNTAWAY,
        faults=Faults(remark=0.5),
    ),
    "overlap": Run(
        {
            "weighing-an-update": at("skip-update.read-ours"),
            "merged-while-updating": delivered("sim.somebody"),
        },
        replace(BY_HUNTAWAY, update="on-overlap"),
        faults=Faults(outside_push=0.3),
        meddle=merge_during_an_update,
    ),
    "user": Run({"theirs-to-merge": asks_at("peer-review.ask-user")}, Landing(mode="pull-request")),
    "queue": Run(
        {"entering": delivered("tracker.enqueue"), "waiting": at("merge-queue.pause")},
        BY_HUNTAWAY,
        Protection(pull_request=True, queue=True),
    ),
}


def steps_of(run, faults, seed):
    """Gives the simulator, its journal and its latest step, after each step."""
    config = Config(landing=run.landing, overlap=Overlap(shareable=("main.py",)))
    plan = Plan((PlannedMilestone("m1", TICKETS),), config, EVENTFUL)
    simulator = Simulation.of(plan, faults, seed).simulator
    journal, latest, done = journal_of(simulator), [], set()
    simulator.observers.append(latest.append)
    if run.protection:
        simulator.admit(CLIENT, names.TRACKER, Protect(run.protection), ask=True)
    while simulator.state.steps < MOST_STEPS and simulator.run(steps=1):
        yield simulator, journal, latest.pop()
        if run.meddle:
            run.meddle(simulator, done)


def save(simulator, journal, folder, name):
    whole = decode(snapshot.save(simulator.state), snapshot.Snapshot)
    is_outside = simulator.kernel.is_outside
    world = replace(
        whole,
        actors=[each for each in whole.actors if is_outside(each.name)],
        waits=[each for each in whole.waits if is_outside(each.owner) and each.owner != CLIENT],
        mail=[each for each in whole.mail if is_outside(each.sender) and is_outside(each.to)],
        rows=[each for each in whole.rows if each.table.startswith("sim-")],
    )
    values = {
        "counters": {0: encode(whole.counters)},
        "actors": {each.name: encode(each) for each in whole.actors if not is_outside(each.name)},
        "waits": {each.id: encode(each) for each in whole.waits if not is_outside(each.owner)},
        "mail": {each.id: encode(each) for each in whole.mail if not is_outside(each.sender)},
        "journal": {each.number: encode(each) for each in journal[-JOURNAL_KEPT:]},
    }
    rows = {(r.table, r.key): bytes(r.row) for r in whole.rows if not r.table.startswith("sim-")}
    (folder / f"{name}.json").write_bytes(encode(world))
    with Store(folder / f"{name}.db", Format(1, "0a563e7")) as store:
        store.commit(Batch(values, rows, []))


def save_moments(title, run, folder):
    left = dict(run.moments)
    for seed in range(10):
        for simulator, journal, record in steps_of(run, run.faults, seed):
            for name in [name for name, is_now in left.items() if is_now(simulator.state, record)]:
                save(simulator, journal, folder, f"{title}-{name}")
                del left[name]
            if not left:
                return
    raise SystemExit(f"the run {title} has no such moments: {', '.join(left)}")


def sweep(title, run, seed, folder):
    faults = PROFILES["heavy" if seed % 2 else "default"]
    for simulator, journal, record in steps_of(run, faults, seed):
        if record.number % SWEEP_EVERY == 0:
            save(simulator, journal, folder, f"{title}-{seed}-{record.number:05}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("--sweep", type=int, metavar="SEED")
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=RUNS)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for title in arguments.runs:
            if arguments.sweep is None:
                save_moments(title, RUNS[title], folder)
            else:
                sweep(title, RUNS[title], arguments.sweep, folder)
        with tarfile.open(
            arguments.archive, "w:xz", preset=6 if arguments.sweep is None else 0
        ) as tar:
            for path in sorted(folder.iterdir()):
                tar.add(path, path.name)


if __name__ == "__main__":
    main()
