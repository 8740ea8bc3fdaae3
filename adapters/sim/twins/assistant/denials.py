"""The commands that a simulated session is denied."""

from actors.ports.assistant import Cause, Denied

COMMAND = "rm -rf build && make test"
DENIED_AGAIN = 0.4  # the chance for a rerun, where denials happen by chance at all

_TEXTS: dict[Cause, str] = {
    "declined": "The tool use was rejected.",
    "denied": "Permission to use Bash has been denied.",
    "check-failed": "Auto mode cannot determine the safety of Bash right now.",
}


def denial(cause: Cause, turn: int, command: str, folder: str) -> Denied:
    return Denied(str(turn), cause, command, folder, _TEXTS[cause], "Run the tests afresh")
