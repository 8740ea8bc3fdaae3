"""One soak: a milestone runs to its end while the daemon is killed and herdr is restarted."""

import random
import time
from collections import Counter

import attrs

from tests.soak import counting, sabotage
from tests.soak.fleet import SLUG
from tests.soak.user import User

TURN_SECONDS = (0.1, 1.5)
QUIET_SECONDS = 4
STALLED_AFTER_SECONDS = 400  # longer than any of huntaway's own retries takes
HARMS = ("daemon killed",) * 4 + ("herdr stopped", "herdr killed", "both killed")


@attrs.frozen
class Result:
    has_ended: bool
    faults: dict[str, list[str]]
    figures: dict[str, int]
    surprises: list[str]  # questions that no agent asked


def soak(fleet, *, agents, tickets, seed, calm_seconds, is_sabotaged=False):
    """With `calm_seconds` of 0 nothing is killed. A seed fixes the harms, but not what they hit."""
    numbers, checkout = range(1, tickets + 1), fleet.checkout
    fleet.configure(agents, TURN_SECONDS)
    fleet.run_plan(numbers)
    with counting.TabCensus(fleet.herdr) as tabs, User(fleet, random.Random(seed)):
        if is_sabotaged:
            sabotage.harm_the_run(fleet)
        has_ended = _wreak_havoc(fleet, random.Random(seed), calm_seconds)
        left_open = tabs.labels()
    if is_sabotaged:
        sabotage.harm_the_base(fleet)
    diary = fleet.diary()
    faults = {
        "lost messages": counting.lost_messages(diary),
        "doubled messages": counting.doubled_messages(diary),
        "lost tabs": counting.lost_tabs(diary, left_open),
        "doubled tabs": counting.doubled_tabs(diary, tabs.seen_twice),
        "lost merges": counting.lost_merges(checkout, numbers),
        "doubled merges": counting.doubled_merges(checkout),
        "unverified merges": counting.unverified_merges(checkout, fleet.verified),
    }
    events = Counter(entry.event for entry in diary)
    figures = {
        **{harm: events[harm] for harm in HARMS},
        "sessions launched": events["launched"],
        "sessions resumed": sum(e.is_resumed for e in diary if e.event == "launched"),
        "most tabs at once": tabs.most,
        "messages read": events["heard"],
        "reports given": events["reported"],
        "words of the user": events["said"],
    }
    surprises = [entry.text for entry in diary if entry.event == "question" and not entry.words]
    return Result(has_ended, faults, figures, surprises)


def _wreak_havoc(fleet, chance, calm_seconds):
    """Until the work is done, or no agent has reported for long."""
    began = time.time()
    while True:
        harm_at = time.time() + chance.uniform(0, 2 * calm_seconds)
        while time.time() < harm_at or not calm_seconds:
            time.sleep(min(3, max(0, harm_at - time.time())) if calm_seconds else 1)
            if _is_done(fleet):
                return True
            reports = (entry.at for entry in fleet.diary() if entry.event == "reported")
            if time.time() - max(reports, default=began) > STALLED_AFTER_SECONDS:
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
