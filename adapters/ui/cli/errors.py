"""How a command ends when it cannot do what it was asked."""

import click

from adapters.daemon.client import NotRunningError
from adapters.daemon.control import EXIT_LOCKED
from adapters.daemon.lock import LockedError
from adapters.daemon.staying_down import StaysDownError
from adapters.support.errors import SetupError, explain_os_error
from adapters.support.text import lines


class BadInputError(click.ClickException):
    exit_code = 2

    def __init__(self, message: str) -> None:
        super().__init__(lines(message))


class _FaultError(click.ClickException):
    exit_code = 1


class _NoDaemonError(click.ClickException):
    exit_code = 3


class _SecondDaemonError(click.ClickException):
    exit_code = EXIT_LOCKED


def for_the_terminal(error: SetupError | OSError) -> click.ClickException:
    if isinstance(error, OSError):
        error = explain_os_error(error)
    message = lines("\n".join((str(error), *getattr(error, "__notes__", ()))))
    if isinstance(error, NotRunningError | StaysDownError):
        return _NoDaemonError(message)
    return _SecondDaemonError(message) if isinstance(error, LockedError) else _FaultError(message)
