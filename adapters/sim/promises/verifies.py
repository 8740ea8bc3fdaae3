"""promise.verifies: no more run at once than `limits.verifies` allows."""

from actors.agent.work.job import Job
from actors.base import names
from actors.ports.repo import SetUpAgain, VerifyBase, VerifyHead
from adapters.sim.promises.violations import Violations
from adapters.support.observer import Observer
from runtime import Message
from runtime.state import Envelope

_COMMANDS = (SetUpAgain, VerifyHead, VerifyBase)


class VerifiesPromise:
    """It never reads the queue: it counts what the repository has been asked and not answered."""

    def __init__(self, watch: Observer, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        for kind in _COMMANDS:
            watch.on_message(kind, self._count)

    def _count(self, request: Message, envelope: Envelope) -> None:
        state = self._watch.state()
        waits = (state.waits[ask] for ask in state.asked.get(names.REPO, ()))
        owners = (state.cells.get(wait.owner) for wait in waits if type(wait.request) in _COMMANDS)
        # Each agent keeps the limit that it started with.
        limits = [
            cell.actor.charge.config.limits.verifies
            for cell in owners
            if cell and isinstance(cell.actor, Job)
        ]
        detail = f"{envelope.sender} makes it {len(limits)} verifies at once"
        self._require(len(limits) <= max(limits, default=0), "verifies", detail)
