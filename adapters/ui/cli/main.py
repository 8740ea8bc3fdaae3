"""The entry point. A command is imported only when it is used, so that each starts fast."""

import atexit
import gc
import os
from importlib import import_module
from typing import Any

import click

from adapters.support.errors import SetupError

# Each command's module, and whom it is for: no session may run one of the user's. The help lists
# them in this order.
_COMMANDS = {
    "init": ("maintenance", "anyone"),
    "doctor": ("doctor", "anyone"),
    "run": ("run", "user"),
    "add": ("add", "user"),
    "console": ("console", "user"),
    "status": ("status", "anyone"),
    "inbox": ("inbox", "user"),
    "answer": ("inbox", "user"),
    "show": ("inbox", "anyone"),
    "log": ("reports", "anyone"),
    "forecast": ("reports", "anyone"),
    "report": ("reports", "anyone"),
    "tell": ("verbs", "user"),
    "correct": ("verbs", "user"),
    "park": ("verbs", "user"),
    "retry": ("verbs", "user"),
    "abort": ("verbs", "user"),
    "undo": ("verbs", "user"),
    "hold": ("verbs", "user"),
    "release": ("verbs", "user"),
    "swap": ("verbs", "user"),
    "pause": ("verbs", "user"),
    "resume": ("verbs", "user"),
    "take": ("verbs", "user"),
    "give-back": ("verbs", "user"),
    "recommend": ("verbs", "user"),
    "end-planning": ("verbs", "user"),
    "close": ("verbs", "user"),
    "hand-off": ("verbs", "user"),
    "stop": ("verbs", "user"),
    "clean": ("maintenance", "user"),
    "down": ("servers", "user"),
    "assign": ("tasks.commands", "anyone"),
    "task": ("tasks.commands", "anyone"),
    "mcp": ("servers", "anyone"),
    "replay": ("reports", "anyone"),
    "simulate": ("simulate", "anyone"),
    "demo": ("console", "anyone"),
    "herdr-plugin": ("maintenance", "anyone"),
    "message": ("sessions", "anyone"),
    "session-report": ("sessions", "anyone"),
    "session-tools": ("sessions", "anyone"),
    "daemon": ("servers", "anyone"),
}

# Imports and a store's rows make many objects and no garbage, so collecting then is time lost.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def _barred_session(command: str) -> str:
    """The session that this runs in, if the command is not for it."""
    from adapters.project.home import SESSION_VARIABLE  # once collections are rare

    _, audience = _COMMANDS[command]
    return os.environ.get(SESSION_VARIABLE, "") if audience == "user" else ""


class _LazyGroup(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)  # spares the last collection, of what the exit frees anyway
        return super().__call__(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for name in _COMMANDS if not _barred_session(name)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        if session := _barred_session(cmd_name):
            refusal = f"`huntaway {cmd_name}` is for the user, and this is the session {session}"
            raise click.ClickException(refusal)
        module_name, _ = _COMMANDS[cmd_name]
        module = import_module(f"{__package__}.{module_name}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader has left
        except click.UsageError as error:
            from adapters.support.text import lines

            # click repeats a stray argument as it was given.
            if (escaped := lines(error.format_message())) != error.format_message():
                raise click.UsageError(escaped, error.ctx) from error
            raise
        except (SetupError, OSError) as error:
            from adapters.ui.cli.errors import for_the_terminal

            raise for_the_terminal(error) from error


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="huntaway")
def main() -> None:
    """Take a milestone from draft to merged with a fleet of coding agents and one inbox."""
