"""Where Claude Code's program is."""

from pathlib import Path

from adapters.project.settings import Tools
from adapters.support.errors import SetupError

PROGRAM = "claude"


def program_folder(tools: Tools, repository: Path) -> Path | None:
    """None if the PATH decides."""
    if tools.claude == PROGRAM:
        return None
    program = repository / Path(tools.claude).expanduser()
    if program.name != PROGRAM:
        cause = f"tools.claude is {tools.claude}, but herdr starts only a program named claude"
        raise SetupError(cause, "give the path of a link to it that is named claude")
    return program.parent
