"""Takes a call of a tool to the daemon, which it starts if it must. It always gives an envelope."""

from contextlib import suppress

from adapters.daemon import api, client, control
from adapters.daemon.board_tools import envelope
from adapters.daemon.board_tools.envelope import Json, WireError, require_within_limits
from adapters.project.home import Home
from adapters.support.errors import SetupError, explain_os_error

RETRY_AFTER_MS = 1000


def use(home: Home, who: api.Who, tool: str, arguments: Json) -> Json:
    try:
        require_within_limits(arguments)
        return control.call(home, api.UseBoard(who, tool, arguments), dict, may_start=who.may_start)
    except WireError as error:
        return envelope.failure(error)
    except client.CutOffError:
        if who.may_start:
            with suppress(SetupError, OSError):  # the next call says why it cannot start
                control.start_for_the_board(home)
        cause = "the daemon ended during the call, which was either done whole or not at all"
        return envelope.failure(WireError("internal", cause, retry_after_ms=RETRY_AFTER_MS))
    except (SetupError, OSError) as error:
        fault = explain_os_error(error) if isinstance(error, OSError) else error
        return envelope.failure(
            WireError("unavailable", fault.cause, fix=fault.fix, retry_after_ms=RETRY_AFTER_MS)
        )
