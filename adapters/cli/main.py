"""The entry point. A command is imported only when it is used, so that each starts fast."""

import atexit
import gc
import os
from importlib import import_module
from typing import Any

import click

from adapters.project.errors import SetupError
from adapters.project.home import SESSION_VARIABLE

# Each is `adapters.cli.NAME.NAME`. The help lists them in this order.
_STEERING = (
    *("tell", "correct", "park", "retry", "abort", "hold", "release", "swap", "pause", "resume"),
    *("take", "give-back", "recommend", "end-planning", "close", "hand-off", "stop"),
    *("clean", "down"),
)
_LISTED = (
    *("init", "doctor", "run", "add", "console", "status", "inbox", "answer", "show", "log"),
    *("forecast", "report", *_STEERING, "assign", "task", "mcp", "replay", "simulate", "demo"),
    "herdr-plugin",
)
_FOR_SESSIONS = ("message", "session-report", "session-tools")
_THE_USERS_OWN = ("run", "add", "console", "inbox", "answer", *_STEERING)
_COMMANDS = (*_LISTED, *_FOR_SESSIONS, "daemon")

# Imports and a store's rows make many objects and no garbage, so collecting then is time lost.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def _barred_session(command: str) -> str:
    """The session that this runs in, if the command is not for it."""
    return os.environ.get(SESSION_VARIABLE, "") if command in _THE_USERS_OWN else ""


class _LazyGroup(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)  # spares the last collection, of what the exit frees anyway
        return super().__call__(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for name in (*_LISTED, *_FOR_SESSIONS) if not _barred_session(name)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        if session := _barred_session(cmd_name):
            refusal = f"`huntaway {cmd_name}` is for the user, and this is the session {session}"
            raise click.ClickException(refusal)
        name = cmd_name.replace("-", "_")
        command: click.Command = getattr(import_module(f"adapters.cli.{name}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader has left
        except click.UsageError as error:
            from adapters.report.text import lines

            # click repeats a stray argument as it was given.
            if (escaped := lines(error.format_message())) != error.format_message():
                raise click.UsageError(escaped, error.ctx) from error
            raise
        except (SetupError, OSError) as error:
            from adapters.cli.errors import for_the_terminal

            raise for_the_terminal(error) from error


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="huntaway")
def main() -> None:
    """Take a milestone from draft to merged with a fleet of coding agents and one inbox."""
