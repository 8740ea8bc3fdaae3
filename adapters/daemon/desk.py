"""Takes a verb or a reading from the terminal to the desk."""

import msgspec

from actors import names
from actors.board.assignments.verbs import Verb
from actors.board.refusals import Refused
from actors.desk.messages import Reading
from adapters.daemon.driver import Driver
from adapters.project.errors import SetupError
from runtime import AnyMessage, Trouble
from runtime.codec import decode, encode

_SEE_THE_RESULT = "read the result with `huntaway task show`, and give its --revision"
_FIXES = {
    "not_found": "`huntaway task list --all` names every task",
    "stale_result": _SEE_THE_RESULT,
    "no_result": _SEE_THE_RESULT,
    "consent_required": "answer its question in `huntaway inbox`",
}


async def ask_desk(live: Driver, encoded: msgspec.Raw) -> msgspec.Raw:
    message = decode(bytes(encoded), AnyMessage)
    if not isinstance(message, Verb | Reading):
        raise SetupError(f"the desk takes no {type(message).__name__}")
    if isinstance(message, Reading) and message.by.standing == "session":
        raise SetupError("a session that huntaway started does not read the desk")
    match await live.ask(names.DESK, message):
        case Refused(code, reason):
            raise SetupError(reason, _FIXES.get(code, ""))
        case Trouble(error):
            raise SetupError(error)
        case reply:
            return msgspec.Raw(encode(reply))
