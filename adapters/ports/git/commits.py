"""Reads commits, and writes them with the name and the signature that the user's git would give."""

import os

import attrs

from actors.base.output import as_output
from adapters.ports.git.command import Git
from adapters.ports.git.messages import RefusedError
from adapters.ports.git.wrapping import wrapped

TRAILER = "Huntaway-Ticket"
_FIELDS = ("%H", "%T", "%P", "%an", "%ae", "%ad", "%B")


@attrs.frozen
class Commit:
    id: str
    tree: str
    parents: tuple[str, ...]
    author: dict[str, str]  # as git's variables
    message: str


async def read(git: Git, *selection: str) -> list[Commit]:
    """Oldest first."""
    options = ("--reverse", "--encoding=UTF-8", "--date=raw", f"--format={'%x00'.join(_FIELDS)}")
    fields = await git.fields("log", *options, *selection, "--")
    commits = []
    for start in range(0, len(fields), len(_FIELDS)):
        id_, tree, parents, name, email, date, message = fields[start : start + len(_FIELDS)]
        author = {"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_EMAIL": email, "GIT_AUTHOR_DATE": f"@{date}"}
        commits.append(Commit(id_, tree, tuple(parents.split()), author, message))
    return commits


async def write(
    git: Git, tree: str, parent: str, message: str, author: dict[str, str] | None = None
) -> str:
    signs = await git("config", "--type=bool", "--default=false", "commit.gpgSign") == "true"
    command = ("commit-tree", "--gpg-sign" if signs else "--no-gpg-sign", "-p", parent, tree)
    ran = await git.with_variables(**author or {}).attempt(
        "-c", "i18n.commitEncoding=UTF-8", *command, stdin=os.fsencode(message)
    )
    if ran.code != 0:
        raise RefusedError(
            f"git cannot make a commit: {as_output(ran.complaint)}\n"
            f"Make `git commit` work without a prompt in {git.folder}",
            "commit",
        )
    return ran.text.strip()


def with_trailer(message: str, ticket: int) -> str:
    text = message.replace("\0", "").strip() or f"Ticket {ticket}"
    return f"{wrapped(text)}\n\n{TRAILER}: {ticket}\n"
