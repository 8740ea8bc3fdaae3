"""How long the adapter waits before it concludes anything, in milliseconds."""

import attrs

from runtime import MINUTE, SECOND


@attrs.frozen
class Patience:
    poll: int = 2 * SECOND  # for a death, a pane's state, or a ring that was lost
    start: int = 30 * SECOND  # for a first hook and the report tool, which may be turned off
    inbox: int = 10 * SECOND  # for an idle session's receipt of what went to its inbox
    typing: int = 30 * SECOND  # for the receipt of a typed line
    settle: int = 2 * SECOND  # for the status line and the user's own hooks, after a turn
    hook: int = 2 * SECOND  # for the hook of a turn's end, once the session says that it is idle
    background: int = 10 * MINUTE  # for background work to wake a session whose turn has ended
    screen: int = 15 * SECOND  # before a pane's state is believed with no hook to back it
    dialog: int = 100 * SECOND  # before a delivery says that a dialog holds it up
