"""Whatever agents, teammates and the user do, in any order, only sound work lands and none is lost.

A failure prints its steps, which can be pasted here as a test.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from tests.ports.git.protocol import Protocol
from tests.ports.git.world import CLONES, Agent, Teammate, User, World

MOST_TICKETS = 4


def deeds(actor, *but):
    names = (name for name, value in vars(actor).items() if callable(value))
    return st.sampled_from([name for name in names if name[0] != "_" and name not in but])


AGENTS = st.lists(deeds(Agent, "starts_again"), min_size=1, max_size=4)
TEAMMATES = deeds(Teammate, "catch_up", "push")
USERS = deeds(User)
WHICH = st.integers(0, MOST_TICKETS - 1)


def with_a_ticket(*stages):
    return precondition(lambda state: state.protocol.at(*stages))


class Sequences(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp()).resolve()

    @initialize(clone=st.sampled_from(CLONES), by_pull=st.booleans(), first=AGENTS)
    def clone(self, clone, by_pull, first):
        self.world = World(self.folder, clone)
        self.protocol = Protocol(self.world, by_pull and clone != "no remote")
        self.teammate("pushes_a_file")  # so that there is a commit to drop
        self.begin(first, by_commit=False, is_stacked=False)

    @precondition(lambda state: len(state.protocol.tickets) < MOST_TICKETS)
    @rule(deeds=AGENTS, by_commit=st.booleans(), is_stacked=st.booleans())
    def begin(self, deeds, by_commit, is_stacked):
        parents = self.protocol.at("accepted") if is_stacked else []
        ticket = self.protocol.begin(by_commit=by_commit, parent=parents[0] if parents else None)
        self._work(ticket, ["adds_a_file", *deeds])

    @with_a_ticket("building", "accepted")
    @rule(which=WHICH, deeds=AGENTS)
    def agent(self, which, deeds):
        self._work(self._pick(which, "building", "accepted"), deeds)

    @rule(deed=TEAMMATES)
    def teammate(self, deed):
        getattr(Teammate(self.world), deed)()

    @with_a_ticket("building", "accepted")
    @rule(which=WHICH, deed=st.sampled_from(["rebases", "merges_the_base"]), then=TEAMMATES)
    def agent_follows_the_base(self, which, deed, then):
        """Too rare by chance, and where a dropped commit gets into a branch."""
        self.teammate("pushes_a_file")
        self.agent(which, [deed])
        self.teammate(then)

    @with_a_ticket("building", "accepted", "merged")
    @rule(which=WHICH, deed=USERS)
    def user(self, which, deed):
        if deed == "deletes_the_tracking_ref":  # until then, its log alone tells of a fetch
            self.protocol.inspect_all()
        getattr(User(self.world, self._pick(which, "building", "accepted", "merged")), deed)()

    @with_a_ticket("building")
    @rule(which=WHICH, updates=st.booleans())
    def build(self, which, updates):
        ticket = self._pick(which, "building")
        ticket.stale |= updates
        self.protocol.build(ticket)

    @with_a_ticket("accepted")
    @rule(meanwhile=st.none() | TEAMMATES)
    def train(self, meanwhile):
        waiting = self.protocol.at("accepted")
        self.protocol.run_train(waiting, meanwhile and (lambda: self.teammate(meanwhile)))

    @with_a_ticket("merged")
    @rule(which=WHICH)
    def finish(self, which):
        self.protocol.finish(self._pick(which, "merged"))

    def teardown(self):
        try:
            if hasattr(self, "protocol") and not sys.exception():
                self.protocol.run_to_the_end()
                self.protocol.check_the_base()
                self.protocol.check_the_heads()
        finally:
            shutil.rmtree(self.folder)

    def _pick(self, which, *stages):
        tickets = self.protocol.at(*stages)
        return tickets[which % len(tickets)]

    def _work(self, ticket, deeds):
        session = self.protocol.session(ticket)
        for deed in deeds:
            getattr(session, deed)()


# A sequence takes seconds, where other properties' examples take a millisecond.
TestSequences = Sequences.TestCase
TestSequences.settings = settings(
    max_examples=settings().max_examples // 25,
    stateful_step_count=12,
    phases=[Phase.generate],
)


@pytest.fixture
def state():
    state = Sequences()
    yield state
    shutil.rmtree(state.folder, ignore_errors=True)


@pytest.mark.parametrize("is_published", [False, True])
def test_a_pull_request_brings_back_no_dropped_commit(state, is_published):
    state.clone("full", by_pull=True, first=[])
    if is_published:
        state.build(0, updates=False)
    state.teammate("force_pushes_the_tip_away")
    state.teardown()


def test_a_dropped_commit_stays_away_though_the_reflog_is_gone(state):
    state.clone("shallow", by_pull=False, first=[])
    state.teammate("force_pushes_the_tip_away")
    state.user(0, "deletes_the_tracking_ref")
    state.teammate("pushes_a_file")
    state.agent(0, ["rebases"])
    state.teardown()
