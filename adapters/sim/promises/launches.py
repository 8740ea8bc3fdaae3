"""promise.one-session: huntaway forgets no session that runs, since nothing would ever stop it."""

from actors.session.tabs import TABS, ListedTab
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.assistant import MINDS, Mind
from adapters.sim.twins.terminal import BY_SESSION, PANES
from adapters.support.observer import Observer


def running_mind(watch: Observer, session: str) -> Mind | None:
    """None too if the launch that runs has been told nothing yet."""
    mind, panes = watch.read(MINDS).get(session), watch.read(PANES)
    runs = mind and any(pane.launch == mind.launch for pane in panes.scan(BY_SESSION, session))
    return mind if runs else None


class LaunchPromise:
    def __init__(self, watch: Observer, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        watch.on_write(TABS, self._listed)

    def _listed(self, old: ListedTab | None, new: ListedTab | None) -> None:
        if old and not new and (pane := self._watch.read(PANES).get(old.pane)):
            name = old.seat.name
            self._require(pane.session != name, "one-session", f"{name} runs, and is forgotten")
