"""The tallies as the state folder has them, with what sessions have cost while nobody counted."""

from collections.abc import MutableMapping

from actors.session.tabs import TABS
from adapters.daemon.layout import Layout
from adapters.ports.assistant.core.launches import Launches, read_launches
from adapters.ports.assistant.core.spending import last_shown
from adapters.project.home import Home
from adapters.support.errors import SetupError
from adapters.views.tallies import Tally, charge
from adapters.views.timeline import history
from runtime.state import State


def read_tallies(home: Home, state: State) -> dict[str, Tally]:
    """They only inform, so a history that cannot be read counts as none."""
    try:
        tallies = history.read_tallies(Layout(home).history)
    except SetupError:
        tallies = {}
    catch_up(tallies, home, state)
    return tallies


def catch_up(tallies: MutableMapping[str, Tally], home: Home, state: State) -> None:
    """Sessions work on without a daemon, and the first release counted none of their costs."""
    launches = Launches(home)
    for session, launched in read_launches(home.state).items():
        may_be_behind = session in state.rows(TABS) or session not in tallies
        if may_be_behind and (shown := last_shown(launches, session)):
            charge(tallies, session, launched.request.role, shown.cost_usd, shown.at)
