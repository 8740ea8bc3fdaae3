"""The actors that exist from the start. All others are their children."""

from actors import names
from actors.agent.verify_queue import VERIFY_QUEUE, VerifyQueue
from actors.board.board import Board
from actors.desk.desk import Desk
from actors.inbox.inbox import Inbox
from actors.lookout import Lookout
from actors.quota import Quota
from actors.reception.reception import Reception
from actors.restarts import Restarts
from actors.waking import Waking
from runtime import Actor

SUPERVISOR = names.INBOX

# Raise it with any change of a stored type, and add the migration.
FORMAT_VERSION = 1


def roots(home: str = "") -> dict[str, Actor]:
    """`home` is the repository's web address, if it has one."""
    return {
        names.BOARD: Board(),
        names.LOOKOUT: Lookout(),
        names.QUOTA: Quota(),
        names.INBOX: Inbox(home),
        names.DESK: Desk(),
        names.RECEPTION: Reception(),
        names.RESTARTS: Restarts(),
        names.WAKING: Waking(),
        VERIFY_QUEUE: VerifyQueue(),
    }
