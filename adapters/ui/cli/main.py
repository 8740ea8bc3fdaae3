"""The entry point. A command is imported only when it is used, so that each starts fast."""

import os
from importlib import import_module
from typing import Any

import click

from adapters.support.errors import SetupError
from adapters.support.garbage import collect_rarely

# The help, heading by heading: each command's module, whom it is for, and its line. No session may
# run one of the user's. The lines stand here so that the help imports no command.
_GROUPS = {
    "Start here": {
        "demo": ("console", "anyone", "Try it on a simulated run; nothing is written"),
        "init": ("maintenance", "anyone", "Write huntaway.toml for this repository"),
        "doctor": ("doctor", "anyone", "Check the tools, the config and your tests"),
        "run": ("run", "user", "Run a task list, a plan, a milestone, or issues"),
        "console": ("console", "user", "Answer, watch and steer, on one screen"),
        "review": ("review", "user", "Go through the changes that wait for your word"),
        "digest": ("digest", "anyone", "Sum up what landed, was decided and waits for you"),
    },
    "Answer and watch": {
        "inbox": ("inbox", "user", "List the open questions and the new reports"),
        "answer": ("inbox", "user", "Answer a question with a letter, or in words"),
        "status": ("status", "anyone", "Show each ticket's stage, and what it waits on"),
        "show": ("inbox", "anyone", "Show a ticket with its diff, or an item"),
        "log": ("reports", "anyone", "Tell the story of the run so far"),
        "forecast": ("reports", "anyone", "Say when the work will be done"),
        "report": ("reports", "anyone", "Write the run's timeline as one HTML page"),
    },
    "Steer a ticket": {
        "add": ("add", "user", "File an issue, and run it"),
        "ask": ("verbs", "user", "Put a question to a ticket's agent; nothing changes"),
        "tell": ("verbs", "user", "Pass your words to a session"),
        "correct": ("verbs", "user", "Change what a ticket is to build"),
        "priority": ("verbs", "user", "Say how soon a ticket gets a slot"),
        "park": ("verbs", "user", "Set a ticket aside"),
        "retry": ("verbs", "user", "Take up a parked, halted or cancelled ticket again"),
        "abort": ("verbs", "user", "Cancel a ticket"),
        "undo": ("verbs", "user", "Revert a ticket that has landed"),
        "hold": ("verbs", "user", "Put a ticket's issue on hold"),
        "release": ("verbs", "user", "End a ticket's hold"),
        "swap": ("verbs", "user", "Let a ticket land before the one that it waits for"),
        "take": ("verbs", "user", "Take a ticket over, with its worktree and session"),
        "give-back": ("verbs", "user", "Give a ticket back to its agent"),
    },
    "Steer the run": {
        "pause": ("verbs", "user", "Start nothing new"),
        "resume": ("verbs", "user", "End the pause, or try again under a usage limit"),
        "recommend": ("verbs", "user", "Let a milestone's roles take their own advice"),
        "end-planning": ("verbs", "user", "End a milestone's planning, and start its tickets"),
        "close": ("verbs", "user", "Close a milestone on the tracker"),
        "hand-off": ("verbs", "user", "Replace a session by a fresh one"),
        "stop": ("verbs", "user", "Stop a role or a session"),
        "down": ("servers", "user", "Stop the daemon, and leave the sessions running"),
        "clean": ("maintenance", "user", "Remove what finished runs left behind"),
    },
    "Other work and tools": {
        "simulate": ("simulate", "anyone", "Run a plan in simulated time"),
        "assign": ("tasks.commands", "anyone", "Hand one piece of work to a worker"),
        "task": ("tasks.commands", "anyone", "Read and move the board's tasks"),
        "mcp": ("servers", "anyone", "Serve the board to an MCP client"),
        "replay": ("reports", "anyone", "Run the journal again, and compare the state"),
        "herdr-plugin": ("maintenance", "anyone", "Let herdr open the console"),
    },
    "For sessions": {
        "message": ("sessions", "anyone", "Print the session's next message"),
        "session-report": ("sessions", "anyone", "Take the session's report, as JSON"),
    },
}
_UNLISTED = {"session-tools": ("sessions", "anyone", ""), "daemon": ("servers", "anyone", "")}
_COMMANDS = {name: row for group in (*_GROUPS.values(), _UNLISTED) for name, row in group.items()}


def _barred_session(command: str) -> str:
    """The session that this runs in, if the command is not for it."""
    from adapters.project.home import SESSION_VARIABLE  # once collections are rare

    _, audience, _ = _COMMANDS[command]
    return os.environ.get(SESSION_VARIABLE, "") if audience == "user" else ""


class _LazyGroup(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        collect_rarely()
        return super().__call__(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for name in _COMMANDS if not _barred_session(name)]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        allowed = self.list_commands(ctx)
        column = max(map(len, allowed))
        for heading, group in _GROUPS.items():
            rows = [(name.ljust(column), group[name][-1]) for name in group if name in allowed]
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        if session := _barred_session(cmd_name):
            refusal = f"`huntaway {cmd_name}` is for the user, and this is the session {session}"
            raise click.ClickException(refusal)
        module_name, _, _ = _COMMANDS[cmd_name]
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


@click.group(
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="New here? Try `huntaway demo`. `huntaway COMMAND --help` tells more.",
)
@click.version_option(package_name="huntaway")
def main() -> None:
    """Take a milestone from draft to merged with a fleet of coding agents and one inbox."""
