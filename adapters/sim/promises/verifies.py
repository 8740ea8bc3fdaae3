"""promise.verifies: no more run at once than `limits.verifies` allows."""

from actors.base import names
from actors.base.config import Config
from actors.ports.repo import SetUpAgain, VerifyBase, VerifyCommit, VerifyHead
from adapters.sim.promises.violations import Violations
from adapters.support.observer import Observer
from runtime import Message
from runtime.state import Envelope

_COMMANDS = (SetUpAgain, VerifyHead, VerifyBase, VerifyCommit)


class VerifiesPromise:
    """It never reads the queue: it counts what the repository has been asked and not answered."""

    def __init__(self, watch: Observer, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        self._limit = 0  # the highest that was read, since an agent keeps the one it started with
        watch.on_config(self._configured)
        for kind in _COMMANDS:
            watch.on_message(kind, self._count)

    def _configured(self, config: Config) -> None:
        self._limit = max(self._limit, config.limits.verifies)

    def _count(self, request: Message, envelope: Envelope) -> None:
        state = self._watch.state()
        waits = (state.waits[ask] for ask in state.asked.get(names.REPO, ()))
        running = sum(
            type(wait.request) in _COMMANDS and wait.owner in state.cells for wait in waits
        )
        detail = f"{envelope.sender} makes it {running} verifies at once"
        self._require(running <= self._limit, "verifies", detail)
