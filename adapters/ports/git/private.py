"""What is private in this repository, and whether commits would take any of it along."""

import json
import os
from collections.abc import AsyncIterator, Callable
from functools import lru_cache, partial
from pathlib import Path

import anyio
from msgspec.structs import replace

from actors.ports.repo import ReviewedChange
from adapters.ports.git import additions, commits, copies, encrypted
from adapters.ports.git.messages import listed
from adapters.ports.git.project import Project
from adapters.project.privacy import values
from adapters.project.privacy.defusing import defused
from adapters.project.privacy.scrubber import Scrubber
from adapters.project.privacy.secrets import Secrets
from adapters.support.errors import SetupError

FILE_BYTES = 256 * 1024  # a larger copy is data, and no file of settings

_TIPS_KEPT = 8
_public_at: dict[tuple[str, frozenset[str]], frozenset[str]] = {}  # by the tip and what was sought


async def scrubber_of(project: Project) -> Scrubber:
    """With the copied and encrypted files as they are now, but for values that the base shows."""
    folder, env = project.git.folder, project.git.env
    paths = [*await copies.wanted(project), *await encrypted.files(project.git, project.base_ref)]

    def read() -> list[values.Secret]:
        copied = (secret for path in paths for secret in _in_copy(folder, path))
        return [*copied, *values.in_environment(env)]

    found = await anyio.to_thread.run_sync(read)
    try:
        public = await _held_by_the_base(project, frozenset(each.value for each in found))
    except SetupError:  # chat must still be able to say that the checkout is gone
        public = frozenset()
    private = [each for each in found if each.value not in public]
    return Scrubber(await anyio.to_thread.run_sync(Secrets, private), project.home, env)


async def with_public_message(project: Project, change: ReviewedChange) -> ReviewedChange:
    return replace(change, message=(await scrubber_of(project))(change.message, defused))


async def flaws(project: Project, base: str, head: str, by_commit: bool) -> list[str]:
    """A sentence for each leak, which never repeats it."""
    scrubber = await scrubber_of(project)
    if not by_commit:
        return [each async for each in _added_leaks(project, scrubber.secrets, base, base, head)]
    return await _in_commits(
        project, scrubber.secrets, base, head, partial(scrubber, defuse=defused)
    )


async def secrets_in(project: Project, base: str, head: str) -> list[str]:
    """As `flaws`, for the very commits that are about to be pushed."""
    secrets = (await scrubber_of(project)).secrets
    if not (secrets or await encrypted.is_in_use(project.git, base, head)):
        return []
    return await _in_commits(project, secrets, base, head, secrets.hide)


async def _in_commits(
    project: Project, secrets: Secrets, base: str, head: str, scrub: Callable[[str], str]
) -> list[str]:
    """Those that a remote has are out already, and may be somebody else's."""
    found = []
    for commit in await commits.read(project.git, head, "--not", base, "--remotes"):
        added = _added_leaks(project, secrets, base, "--root", "-c", commit.id)
        found += [each async for each in added]
        if scrub(commit.message) != commit.message:
            found.append(
                f"The message of {commit.id[:12]} cannot be published. Reword it, with no secret, "
                "no path of this machine, no output of a command, no @name outside backticks, "
                "nothing that skips CI, such as `[skip ci]` or `skip-checks: true`, and "
                "no word such as `Fixes` right before an issue's number."
            )
    return list(dict.fromkeys(found))


async def _added_leaks(
    project: Project, secrets: Secrets, base: str, *what: str
) -> AsyncIterator[str]:
    for leak in await encrypted.leaks(project.git, base, *what):
        yield leak
    # A session works below this folder. The home folder or the checkout may be a mere /app.
    state = {str(project.home.state), str(await anyio.Path(project.home.state).resolve())}

    def find(text: str) -> list[tuple[str, values.Secret | None]]:
        return [*secrets.found_in(text).items(), *((each, None) for each in state if each in text)]

    for (form, secret), paths in (await additions.search(project.git, find, *what)).items():
        if await _is_public(project, form, base):
            continue
        yield secrets.hide(
            f"The change adds the secret value of {secret.source} to {listed(paths)}. "
            "Take it out, have the code read it from where it is kept, and commit. "
            "Repeat the value nowhere."
            if secret
            else f"The change adds a path in huntaway's state folder to {listed(paths)}. "
            "No other clone has that folder. Use a relative path, and commit."
        )


async def _is_public(project: Project, form: str, base: str) -> bool:
    """The base has it already, as it has the values of a `.env.example`."""
    search = ("grep", "--quiet", "--fixed-strings", "-f", "-", base, "--")
    return (await project.git.attempt(*search, stdin=os.fsencode(form))).code == 0


async def _held_by_the_base(project: Project, sought: frozenset[str]) -> frozenset[str]:
    """In one search for each tip. Whatever git cannot tell stays a secret."""
    lines = "\n".join(filter(str.isprintable, sought))
    if not lines:
        return frozenset()
    git = project.git
    tip = (await git.attempt("rev-parse", "--quiet", "--verify", project.base_ref)).text.strip()
    if not tip:
        return frozenset()
    if (tip, sought) not in _public_at:
        search = ("grep", "--only-matching", "-h", "-I", "--fixed-strings", "-f", "-", tip, "--")
        ran = await git.attempt(*search, stdin=os.fsencode(lines))
        if ran.code not in (0, 1):
            return frozenset()
        if len(_public_at) >= _TIPS_KEPT:
            _public_at.clear()
        held = (each for each in lines.split("\n") if os.fsencode(each) in ran.stdout)
        _public_at[tip, sought] = frozenset(held)
    return _public_at[tip, sought]


def _in_copy(folder: Path, path: str) -> tuple[values.Secret, ...]:
    file = folder / path
    if not file.is_file() or file.stat().st_size > FILE_BYTES:
        return ()
    return _in_content(path, file.read_bytes())


@lru_cache(maxsize=256)
def _in_content(path: str, content: bytes) -> tuple[values.Secret, ...]:
    # It may be UTF-16, as PowerShell's `>` writes it.
    text = content.decode(json.detect_encoding(content), errors="replace")
    return () if "\0" in text else tuple(values.in_file(path, text))
