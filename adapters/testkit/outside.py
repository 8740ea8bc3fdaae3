"""What happens outside huntaway, as `t.outside`."""

from typing import Any

import attrs

from actors.base import names
from actors.ports.forge import Protection
from adapters.sim.simulation import CLIENT
from adapters.sim.twins import account, assistant, ci, pulls, repo, terminal, tracker
from adapters.sim.twins.assistant.port import FillsContext
from adapters.sim.twins.twin import Outage
from adapters.support.reading.values import as_duration
from adapters.testkit.spelling import require_known, require_literal
from adapters.testkit.world import PLACE, ScriptedWorld

_PORTS = (names.ASSISTANT, names.CHAT, names.FILES, names.REPO, names.TERMINAL, names.TRACKER)


@attrs.frozen
class Outside:
    _world: ScriptedWorld

    def outage(self, port: str, lasts: str) -> None:
        require_known(port, _PORTS, "port")
        self._world.happens(port, Outage(as_duration(lasts, PLACE)))

    # The repository

    def push(self, *files: str, breaks: bool = False) -> None:
        """A teammate pushes to the base."""
        self._world.happens(names.REPO, repo.Push(files, breaks))

    def force_push(self, drops: int = 1, *, keeps_changes: bool = False) -> None:
        self._world.happens(names.REPO, repo.ForcePush(drops, keeps_changes))

    def commit(
        self, ticket: int, *files: str, defective: bool = False, pushes: bool = False
    ) -> None:
        """The user commits by hand, in a ticket that they have taken."""
        self._world.happens(names.REPO, repo.CommitsByHand(ticket, files, defective, pushes))

    # The forge

    def pull_request(self, deed: pulls.Deed, number: int = 1, text: str = pulls.REMARK) -> None:
        """Somebody does this on its web page."""
        require_literal(deed, pulls.Deed, "deed")
        self._world.happens(names.TRACKER, pulls.Somebody(deed, number, text))

    def protect(self, **rules: Any) -> None:
        self._world.happens(names.TRACKER, pulls.Protect(Protection(**rules)))

    def workflow(self, **traits: bool) -> None:
        self._world.happens(names.TRACKER, ci.Workflow(**traits))

    def rate_limit(self, lasts: str) -> None:
        self._world.happens(names.TRACKER, tracker.SpendQuota(as_duration(lasts, PLACE)))

    # herdr

    def restart_herdr(self, *, forgets: bool = False) -> None:
        """If it `forgets`, its tabs are gone too."""
        self._world.happens(names.TERMINAL, terminal.HerdrRestarts(forgets))

    def close_tab(self, session: str) -> None:
        self._require_started(session)
        self._world.happens(names.TERMINAL, terminal.UserClosesTab(session))

    # A session

    def type(self, session: str, text: str, *, goes_on: bool = False) -> None:
        """The user does, in its tab. If it `goes_on`, it takes up a turn that was cut short."""
        self._require_started(session)
        self._world.happens(names.ASSISTANT, assistant.Types(session, text, goes_on))

    def press_esc(self, session: str) -> None:
        self._require_started(session)
        self._world.happens(names.ASSISTANT, assistant.PressesEsc(session))

    def show_prompt(self, session: str, text: str) -> None:
        self._require_started(session)
        self._world.happens(names.ASSISTANT, assistant.ShowsPrompt(session, text))

    def answer_prompt(self, session: str) -> None:
        self._require_started(session)
        self._world.happens(names.ASSISTANT, assistant.AnswersPrompt(session))

    def fill_context(self, session: str, percent: int) -> None:
        self._require_started(session)
        self._world.happens(names.ASSISTANT, FillsContext(session, percent))

    def usage_limit(self, lasts: str, **traits: Any) -> None:
        if kind := traits.get("kind"):
            require_known(kind, self._world.kinds, "configured kind of assistant")
        until = self._world.now + as_duration(lasts, PLACE)
        self._world.happens(names.ASSISTANT, account.UsesUp(until, **traits))

    def _require_started(self, session: str) -> None:
        """It may have ended since, but nothing can happen to a session that never was."""
        sent = (line.message for line in self._world.log if line.sender != CLIENT)
        known = {name for each in sent if (name := getattr(each, "session", ""))}
        require_known(session, [name for name in known if isinstance(name, str)], "session")
