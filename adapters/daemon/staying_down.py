"""Work that the user has stopped stays stopped, though a client of the board may start a daemon."""

from contextlib import suppress

from adapters.daemon.layout import Layout
from adapters.project.home import Home
from adapters.support.errors import SetupError


class StaysDownError(SetupError):
    def __init__(self) -> None:
        cause = "the daemon was stopped by `huntaway down` or Ctrl-C, with work under way"
        super().__init__(cause, "`huntaway run`, once that work should go on")


def mark(home: Home) -> None:
    with suppress(OSError):  # it has no state folder yet, or a full disk that stops any daemon
        Layout(home).down.touch()


def unmark(home: Home) -> None:
    Layout(home).down.unlink(missing_ok=True)


def refuse_if_marked(home: Home) -> None:
    if Layout(home).down.exists():
        raise StaysDownError


def unmark_if_idle(home: Home) -> None:
    """A daemon that would only serve the board undoes nothing."""
    if Layout(home).down.exists() and not _has_work(home):
        unmark(home)


def _has_work(home: Home) -> bool:
    from adapters.daemon.storage import read_state
    from adapters.ports.telegram.account import wants_chat
    from adapters.views.status import UNREAD, has_work

    return has_work(read_state(home, without=UNREAD)) or wants_chat(home)
