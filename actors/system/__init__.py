"""The actors that exist from the start. All others are their children."""

from actors.agent.work.verify_queue import VERIFY_QUEUE, VerifyQueue
from actors.assignments.desk.desk import Desk
from actors.base import names
from actors.chat.reception import Reception
from actors.inbox.inbox import Inbox
from actors.inbox.sleep_summary import Waking
from actors.lander.lander import Lander
from actors.orchestrator.issue_poller import IssuePoller
from actors.ports.rate_limit import RateLimit
from actors.session.quota import Quota
from actors.session.ref_watch import RefWatch
from actors.session.restarts import Restarts
from actors.session.troubles import Troubles
from actors.system.board import Board
from runtime import Actor

SUPERVISOR = names.INBOX

# A change of a stored type needs a migration: see tests/test_schema.py.
FORMAT_VERSION = 2


def roots(home: str = "") -> dict[str, Actor]:
    """`home` is the repository's web address, if it has one."""
    return {
        names.BOARD: Board(),
        names.LANDER: Lander(),
        names.LOOKOUT: IssuePoller(),
        names.QUOTA: Quota(),
        names.INBOX: Inbox(home),
        names.DESK: Desk(),
        names.RECEPTION: Reception(),
        names.RESTARTS: Restarts(),
        names.TROUBLES: Troubles(),
        names.REFS: RefWatch(),
        names.WAKING: Waking(),
        VERIFY_QUEUE: VerifyQueue(),
        names.RATE_LIMIT: RateLimit(),
    }
