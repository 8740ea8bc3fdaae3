"""What each session has cost over all its launches, and what they show of the usage windows."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from actors.session.quota import Window
from adapters.ports.assistant.core.folder import Folder
from adapters.ports.assistant.core.kind import Kind, Spending, known_kinds
from adapters.ports.assistant.core.launches import Launches
from adapters.project.home import Home
from adapters.support.durable import save_json
from runtime import SECOND

_EARLIER = "earlier-cost.json"


def spent(folder: Folder, kind: Kind) -> Spending | None:
    """Its cost includes that of the launches which this one has replaced."""
    now, earlier = kind.spending(folder), _earlier_cost(folder)
    if earlier is None:
        return now
    now = now or Spending()
    return Spending(now.context_percent, earlier + (now.cost_usd or 0))


def carry_cost(old: Folder, kind: Kind, new: Folder) -> None:
    if (total := spent(old, kind)) and total.cost_usd is not None:
        save_json(new.path / _EARLIER, total.cost_usd)


def spent_by(launches: Launches, session: str) -> Spending | None:
    launched = launches.get(session)
    return spent(launches.folder(launched), launched.kind) if launched else None


class Shown(NamedTuple):
    cost_usd: float
    at: int


def last_shown(launches: Launches, session: str) -> Shown | None:
    """For a cost that rose while nobody looked: a launch's folder changes as it shows figures."""
    if not (launched := launches.get(session)):
        return None
    folder = launches.folder(launched)
    if not ((total := spent(folder, launched.kind)) and total.cost_usd):
        return None
    try:
        return Shown(total.cost_usd, round(folder.path.stat().st_mtime * SECOND))
    except OSError:
        return None


def last_shown_at(home: Home) -> int:
    """Changes whenever any session has shown its figures."""
    try:
        return (home.state / "sessions").stat().st_mtime_ns
    except OSError:
        return 0


def latest_windows(home: Home) -> dict[str, tuple[Window, ...]]:
    """By kind, of those that have shown any."""
    shown = {kind.name: _latest(kind.windows(home.state / "sessions")) for kind in known_kinds()}
    return {kind: windows for kind, windows in shown.items() if windows}


def _latest(windows: Iterable[Window]) -> tuple[Window, ...]:
    """An idle session repeats an old figure, so the latest window and its highest figure count."""
    in_order = sorted(windows, key=lambda window: (window.name, window.resets_at, window.percent))
    return tuple({window.name: window for window in in_order}.values())


def _earlier_cost(folder: Folder) -> float | None:
    try:
        return msgspec.json.decode((folder.path / _EARLIER).read_bytes(), type=float)
    except (OSError, msgspec.DecodeError):
        return None
