"""A hook call and `huntaway status`, beside the start of a bare interpreter.

Run it as `python -m benchmarks.startup`. Each side's best round counts.
"""

import json
import platform
import sys
from collections.abc import Callable
from functools import partial

from adapters.ports.assistant.core.launches import Launches
from benchmarks import commands
from benchmarks.big_store import fill

TICKETS = 20

_TOOL_RAN = {
    "hook_event_name": "PostToolUse",
    "tool_name": "Bash",
    "tool_input": {"command": "pytest -q"},
    "tool_response": {"stdout": "." * 2000},
}
_PROMPTED = {"hook_event_name": "UserPromptSubmit", "prompt": "Keep the old name, please."}


def main() -> None:
    rounds = commands.rounds_asked(__doc__, 30)
    with commands.scratch() as folder:
        home = commands.new_home(folder / "repository")
        fill(home, tickets=TICKETS, steps=0)
        session = Launches(home).new_folder().path
        hook = partial(commands.run, home, commands.HOOK, "event", session)
        bare = partial(commands.run, home, sys.executable, "-c", "pass")
        sides: dict[str, tuple[Callable[[], commands.Took], int | None]] = {
            "bare interpreter": (bare, None),
            "hook, after a tool": (partial(hook, stdin=json.dumps(_TOOL_RAN).encode()), 3),
            "hook, at a prompt": (partial(hook, stdin=json.dumps(_PROMPTED).encode()), 3),
            f"status, {TICKETS} tickets": (commands.status(home), 10),
        }
        with commands.daemon(home):
            best = commands.best_of(rounds, {name: side for name, (side, _) in sides.items()})
    print(f"Python {platform.python_version()}, {platform.machine()}")
    for name, (_, target) in sides.items():
        commands.print_row(name, best[name], best["bare interpreter"], target)


if __name__ == "__main__":
    main()
