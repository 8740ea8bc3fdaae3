"""One soak: a milestone runs to its end while the daemon is killed and herdr is restarted."""

import math
import random
import time
from collections import Counter

import attrs

from tests.soak import counting, sabotage
from tests.soak.fleet import DIRECT, SLUG, when_clean
from tests.soak.stall import StallWatch
from tests.soak.teammate import Teammate
from tests.soak.user import User

TURN_SECONDS = (0.1, 1.5)
LOOK_SECONDS, QUIET_SECONDS = 3, 4
REST_SECONDS = 10
TRAIN_SECONDS = 3  # of its verify, in which tickets gather for the next and the teammate may push
HARMS = ("daemon killed",) * 4 + ("herdr stopped", "herdr killed", "both killed")
TRAINS, RESTS = "trains of several tickets", "sessions resumed after a rest"
PUSHES, CONFLICTS = "pushes of the teammate", "conflicts with the teammate resolved"


@attrs.frozen
class Result:
    has_ended: bool
    faults: dict[str, list[str]]
    figures: dict[str, int]
    surprises: list[str]  # questions that no agent asked
    crashes: list[str]  # of scripted sessions

    @property
    def untried(self):
        """What a run must have had, for its counts to say anything of that."""
        return [name for name in (TRAINS, RESTS, PUSHES, CONFLICTS) if not self.figures[name]]


def soak(fleet, *, agents, tickets, seed, calm_seconds, is_sabotaged=False):
    """With `calm_seconds` of 0 nothing is killed. A seed fixes the harms, but not what they hit."""
    numbers, checkout = range(1, tickets + 1), fleet.checkout
    waits = f'[waits]\nrest = "{REST_SECONDS}s"\n'
    verify = [when_clean(f"sleep {TRAIN_SECONDS}")]
    fleet.configure(agents, TURN_SECONDS, verify=verify, more=DIRECT + waits)
    teammate, user = Teammate(fleet, numbers), User(fleet, random.Random(seed))
    teammate.start_shared_files()
    fleet.run_plan(numbers)
    with counting.TabCensus(fleet.herdr) as tabs, user, teammate:
        if is_sabotaged:
            sabotage.harm_the_run(fleet)
        has_ended = _wreak_havoc(fleet, random.Random(seed), calm_seconds, (tabs, user, teammate))
        left_open = tabs.labels()
    if is_sabotaged:
        sabotage.harm_the_base(fleet)
    diary = fleet.diary()
    faults = {
        "lost messages": counting.lost_messages(diary),
        "doubled messages": counting.doubled_messages(diary),
        "lost tabs": counting.lost_tabs(diary, left_open),
        "doubled tabs": counting.doubled_tabs(diary, tabs.seen_twice),
        "lost conversations": counting.lost_conversations(diary, REST_SECONDS),
        "lost merges": counting.lost_merges(checkout, numbers),
        "doubled merges": counting.doubled_merges(checkout),
        "unverified merges": counting.unverified_merges(checkout, fleet.verified, diary),
        "lost work of the teammate": counting.lost_from_teammate(checkout, diary),
        "doubled work of the teammate": counting.doubled_from_teammate(checkout, diary),
    }
    figures = _figures(checkout, diary) | {"most tabs at once": tabs.most}
    surprises = [entry.text for entry in diary if entry.event == "question" and not entry.words]
    crashes = [f"{entry.session}: {entry.why}" for entry in diary if entry.event == "crashed"]
    return Result(has_ended, faults, figures, surprises, crashes)


def _figures(checkout, diary):
    events, trains = Counter(entry.event for entry in diary), counting.trains(checkout, diary)
    rests = [back.is_resumed for _, back, _ in counting.rests(diary, REST_SECONDS)]
    pushes = [entry for entry in diary if entry.event == "pushed"]
    conflicts = [entry.lines for entry in diary if entry.event == "resolved"]
    theirs = {push.line for push in pushes}
    return {
        **{harm: events[harm] for harm in HARMS},
        "sessions launched": events["launched"],
        "sessions resumed": sum(e.is_resumed for e in diary if e.event == "launched"),
        RESTS: sum(rests),
        "sessions replaced after a rest": rests.count(False),
        "messages read": events["heard"],
        "reports given": events["reported"],
        "words of the user": events["said"],
        "pushes of huntaway": len(trains),
        TRAINS: sum(length > 1 for length in trains),
        "tickets in the longest train": max(trains, default=0),
        PUSHES: len(pushes),
        "of those, to files of tickets": sum(not push.file.startswith("team/") for push in pushes),
        "conflicts resolved": len(conflicts),
        CONFLICTS: sum(not theirs.isdisjoint(lines) for lines in conflicts),
    }


def _wreak_havoc(fleet, chance, calm_seconds, habits):
    """Until the work is done, or has stalled."""
    watch = StallWatch(fleet)
    while True:
        harm_at = time.time() + (chance.uniform(0, 2 * calm_seconds) if calm_seconds else math.inf)
        while (left := harm_at - time.time()) > 0 or watch.is_in_doubt:
            time.sleep(left if 0 < left < LOOK_SECONDS else LOOK_SECONDS)
            for each in habits:
                each.check()
            if _is_done(fleet):
                return True
            watch.look()
            if watch.has_stalled:
                return False
        _harm(fleet, chance.choice(HARMS), chance.uniform(0, 3))


def _harm(fleet, harm, outage_seconds):
    fleet.note(harm)
    hits_daemon, hits_herdr = not harm.startswith("herdr"), not harm.startswith("daemon")
    if hits_daemon:
        fleet.kill_daemon()
    if hits_herdr:
        fleet.note("herdr-stops")
        fleet.herdr.stop(kill=harm.endswith("killed"))
    time.sleep(outage_seconds)
    if hits_herdr:
        fleet.herdr.start()
        fleet.note("herdr-runs")
    if hits_daemon:
        fleet.checkout.huntaway("run")


def _is_done(fleet):
    """Only when to stop is huntaway's word. What is counted then is not."""
    if any(time.time() - entry.at < QUIET_SECONDS for entry in fleet.diary()[-1:]):
        return False
    milestones = fleet.checkout.read("status")["milestones"]
    lives = [each["life"] for each in milestones if each["slug"] == SLUG]
    return lives in ([], ["closed"])
