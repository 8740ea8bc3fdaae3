from actors.messages.orchestrator import Confirmed
from actors.orchestrator.landing_order import FollowLandingOrder
from adapters.sim.explore.scenarios.swap import relayed_swap
from runtime import Trouble
from runtime.walk import walk
from runtime.walk_moves import Budget


def test_a_failed_relay_that_passes_for_a_confirmation_is_found(monkeypatch):
    on = FollowLandingOrder.on

    def takes_silence_for_a_yes(self, step, outcome, ctx):
        on(self, step, Confirmed() if isinstance(outcome, Trouble) else outcome, ctx)

    monkeypatch.setattr(FollowLandingOrder, "on", takes_silence_for_a_yes)
    walked = walk(relayed_swap("swap", Budget()), max_states=2500)
    assert "the order changed with no confirmation" in [f.splitlines()[0] for f in walked.failures]
