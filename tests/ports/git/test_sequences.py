"""Whatever agents, teammates and the user do, in any order, only sound work lands and none is lost.

A sequence takes seconds, so hypothesis gives only its seed: each is then of full length and unlike
the last. A failure prints its steps, which can be pasted here as a test.
"""

import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, given, note, settings
from hypothesis import strategies as st

from tests.ports.git.protocol import Protocol
from tests.ports.git.world import CLONES, Agent, Teammate, User, World

STEPS = 12
MOST_TICKETS = 3


def deeds_of(actor, *but):
    names = (name for name, value in vars(actor).items() if callable(value))
    return [name for name in names if name[0] != "_" and name not in but]


# Those named again come more often, since they matter only if much else goes well.
AGENTS = [*deeds_of(Agent, "starts_again"), *["relies_on_an_ignored_file"] * 3]
TEAMMATES = [*deeds_of(Teammate, "catch_up", "push"), "force_pushes_the_tip_away"]
USERS = deeds_of(User)


class Sequence:
    def __init__(self, folder, clone, by_pull):
        self.world = World(folder, clone)
        self.protocol = Protocol(self.world, by_pull and clone != "no remote")
        self.teammate("pushes_a_file")  # so that there is a commit to drop

    def begin(self, deeds, by_commit, parent):
        ticket = self.protocol.begin(by_commit=by_commit, parent=parent and self._ticket(parent))
        self.agent(ticket.number, ["adds_a_file", *deeds])

    def agent(self, number, deeds):
        session = self.protocol.session(self._ticket(number))
        for deed in deeds:
            getattr(session, deed)()

    def teammate(self, deed):
        getattr(Teammate(self.world), deed)()

    def follow_the_base(self, number, deed, then):
        """Too rare by chance, and the way in which a dropped commit gets into a branch."""
        self.teammate("pushes_a_file")
        self.agent(number, [deed])
        self.teammate(then)

    def user(self, number, deed):
        if deed == "deletes_the_tracking_ref":  # until then, its log alone tells of a fetch
            self.protocol.inspect_all()
        getattr(User(self.world, self._ticket(number)), deed)()

    def build(self, number, updates):
        self._ticket(number).stale |= updates
        self.protocol.build(self._ticket(number))

    def train(self, meanwhile):
        waiting = self.protocol.at("accepted")
        self.protocol.run_train(waiting, meanwhile and (lambda: self.teammate(meanwhile)))

    def finish(self, number):
        self.protocol.finish(self._ticket(number))

    def end(self):
        self.protocol.run_to_the_end()
        self.protocol.check_the_base()
        self.protocol.check_the_heads()

    def _ticket(self, number):
        return self.protocol.tickets[number - 1]


def next_step(protocol, random):
    """A method of `Sequence` that may come now, and its arguments."""

    def one_of(*stages):
        return random.choice([ticket.number for ticket in protocol.at(*stages)] or [0])

    def sometimes(value):
        return value if random.random() < 1 / 3 else type(value)()

    deeds, teammates = random.sample(AGENTS, random.randint(1, 4)), random.choice(TEAMMATES)
    begin = ("begin", deeds, sometimes(True), sometimes(one_of("accepted")))
    if not protocol.at("building", "accepted", "merged"):
        return begin
    live = one_of("building", "accepted", "merged")
    steps = [("teammate", teammates), ("user", live, random.choice(USERS))]
    if len(protocol.tickets) < MOST_TICKETS:
        steps.append(begin)
    if number := one_of("building") or sometimes(one_of("accepted")):
        way = random.choice(["rebases", "merges_the_base", "edits_in_a_merge"])
        steps += [("agent", number, deeds), ("follow_the_base", number, way, teammates)]
    if number := one_of("building"):
        steps += [("build", number, sometimes(True))] * 3
    if protocol.at("accepted"):
        steps += [("train", sometimes(teammates))] * 2
    if number := one_of("merged"):
        steps.append(("finish", number))
    return random.choice(steps)


@settings(max_examples=settings().max_examples // 50, phases=[Phase.generate])
@given(st.randoms(use_true_random=True))
def test_any_sequence(random):
    clone, by_pull = random.choice(CLONES), random.random() < 1 / 3
    with tempfile.TemporaryDirectory() as folder:
        note(f"run = Sequence(tmp_path, {clone!r}, {by_pull})")
        run = Sequence(Path(folder).resolve(), clone, by_pull)
        for _ in range(STEPS):
            name, *arguments = next_step(run.protocol, random)
            note(f"run.{name}({', '.join(map(repr, arguments))})")
            getattr(run, name)(*arguments)
        note("run.end()")
        run.end()


@pytest.mark.parametrize("is_published", [False, True])
def test_a_pull_request_brings_back_no_dropped_commit(tmp_path, is_published):
    run = Sequence(tmp_path, "full", by_pull=True)
    run.begin([], by_commit=False, parent=0)
    if is_published:
        run.build(1, updates=False)
    run.teammate("force_pushes_the_tip_away")
    run.end()


def test_a_dropped_commit_stays_away_though_the_reflog_is_gone(tmp_path):
    run = Sequence(tmp_path, "shallow", by_pull=False)
    run.begin([], by_commit=False, parent=0)
    run.teammate("force_pushes_the_tip_away")
    run.user(1, "deletes_the_tracking_ref")
    run.teammate("pushes_a_file")
    run.agent(1, ["rebases"])
    run.end()
