"""Where a kind's program is."""

from pathlib import Path

from adapters.support.errors import SetupError


def program_folder(name: str, configured: str, repository: Path) -> Path | None:
    """`configured` is the setting `tools.NAME`. None if the PATH decides."""
    if configured == name:
        return None
    program = repository / Path(configured).expanduser()
    if program.name != name:
        cause = f"tools.{name} is {configured}, but herdr starts only a program named {name}"
        raise SetupError(cause, f"give the path of a link to it that is named {name}")
    return program.parent
