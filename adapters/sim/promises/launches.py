"""promise.one-session: huntaway forgets no session that runs, since nothing would ever stop it."""

from actors.session.tabs import TABS, ListedTab
from adapters.sim.promises.violations import Violations
from adapters.sim.twins.terminal import PANES
from adapters.support.observer import Observer


class LaunchPromise:
    def __init__(self, watch: Observer, violations: Violations) -> None:
        self._watch = watch
        self._require = violations.require
        watch.on_write(TABS, self._listed)

    def _listed(self, old: ListedTab | None, new: ListedTab | None) -> None:
        if old and not new and (pane := self._watch.read(PANES).get(old.pane)):
            name = old.seat.name
            self._require(pane.session != name, "one-session", f"{name} runs, and is forgotten")
