"""What is private in this repository, and whether commits would take any of it along."""

import os
from collections.abc import AsyncIterator, Callable
from functools import partial
from pathlib import Path

import anyio
import attrs
from msgspec.structs import replace

from actors.ports.repo import ReviewedChange
from adapters.ports.git import additions, commits, copies, duplicates, encrypted
from adapters.ports.git.command import Git
from adapters.ports.git.messages import listed
from adapters.ports.git.project import Project
from adapters.project.privacy import files, values
from adapters.project.privacy.defusing import defused
from adapters.project.privacy.scrubber import Scrubber
from adapters.project.privacy.secrets import Secrets
from adapters.support.errors import SetupError

_LONGEST = 4096  # of a pattern. One that is too long for git would fail the search for all
_TIPS_KEPT = 8
_public_at: dict[tuple[str, frozenset[str]], frozenset[str]] = {}  # by the tip and what was sought


async def scrubber_of(project: Project) -> Scrubber:
    """With the private files as they are now, but for values that the base shows."""
    return await _scrubber(project, await _private_files(project))


async def with_public_message(project: Project, change: ReviewedChange) -> ReviewedChange:
    return replace(change, message=(await scrubber_of(project))(change.message, defused))


async def flaws(project: Project, base: str, head: str, by_commit: bool) -> list[str]:
    """A sentence for each leak, which never repeats it."""
    search = await _Search.of(project, base)
    if by_commit:
        return await search.in_commits(head, partial(search.scrubber, defuse=defused))
    return [each async for each in search.in_diff(base, head)]


async def secrets_in(project: Project, base: str, head: str) -> list[str]:
    """As `flaws`, for the very commits that are about to be pushed."""
    search = await _Search.of(project, base)
    secrets = search.scrubber.secrets
    if not (secrets or search.data or await encrypted.is_in_use(project.git, base, head)):
        return []
    return await search.in_commits(head, secrets.hide)


@attrs.frozen
class _Search:
    """For what is private, in what builds on `base`."""

    project: Project
    base: str
    scrubber: Scrubber
    data: list[str]  # the private files that are large or binary

    @classmethod
    async def of(cls, project: Project, base: str) -> "_Search":
        folder, paths = project.git.folder, await _private_files(project)
        data = await anyio.to_thread.run_sync(
            lambda: [path for path in paths if files.is_data(folder / path)]
        )
        return cls(project, base, await _scrubber(project, paths), data)

    async def in_commits(self, head: str, scrub: Callable[[str], str]) -> list[str]:
        """Those that a remote has are out already, and may be somebody else's."""
        found = []
        for commit in await commits.read(self.project.git, head, "--not", self.base, "--remotes"):
            found += [each async for each in self.in_diff("--root", "-c", commit.id)]
            if scrub(commit.message) != commit.message:
                found.append(
                    f"The message of {commit.id[:12]} cannot be published. Reword it, with no "
                    "secret, no path of this machine, no output of a command, no @name outside "
                    "backticks, nothing that skips CI, such as `[skip ci]` or `skip-checks: true`, "
                    "and no word such as `Fixes` right before an issue's number."
                )
        return list(dict.fromkeys(found))

    async def in_diff(self, *what: str) -> AsyncIterator[str]:
        git, secrets = self.project.git, self.scrubber.secrets
        for leak in await encrypted.leaks(git, self.base, *what):
            yield leak
        for path, original in (await duplicates.find(git, self.data, self.base, *what)).items():
            yield secrets.hide(
                f"The change adds the user's private file {original} as {path}. "
                "Take it out, and commit."
            )
        local = _local_folders(self.project)

        def find(text: str) -> list[tuple[str, values.Secret | None]]:
            paths = ((each, None) for each in local if each in text)
            return [*secrets.found_in(text).items(), *paths]

        for (form, secret), paths in (await additions.search(git, find, *what)).items():
            if await _is_public(self.project, form, self.base):
                continue
            yield secrets.hide(
                f"The change adds the secret value of {secret.source} to {listed(paths)}. "
                "Take it out, have the code read it from where it is kept, and commit. "
                "Repeat the value nowhere."
                if secret
                else f"The change adds a path of this machine to {listed(paths)}. "
                f"No other clone has {form}. Use a relative path, and commit."
            )


def _local_folders(project: Project) -> set[str]:
    """The home folder, or a checkout outside it, may be a mere /app that any Dockerfile names."""
    folders, checkout = [project.home.state], project.home.repository
    if Path(os.path.realpath(project.git.env.get("HOME") or "/")) in checkout.parents[:-1]:
        folders.append(checkout)
    return {name for each in folders for name in (str(each), os.path.realpath(each))}


async def _private_files(project: Project) -> list[str]:
    given = (*await copies.wanted(project), *await encrypted.files(project.git, project.base_ref))
    return list(dict.fromkeys((*given, *await _ignored_secrets(project.git))))


async def _ignored_secrets(git: Git) -> list[str]:
    """Such as `.env.production`. No worktree gets it, but a session can read the checkout."""
    options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    try:
        ran = await git.attempt("ls-files", *options)  # a bare repository has none, and fails
    except SetupError:  # the checkout is gone
        return []
    return [
        path
        for path in os.fsdecode(ran.stdout).split("\0")[:-1]
        if files.is_named_for_secrets(Path(path).name) and os.access(git.folder / path, os.R_OK)
    ]


async def _scrubber(project: Project, paths: list[str]) -> Scrubber:
    folder, env = project.git.folder, project.git.env

    def read() -> list[values.Secret]:
        in_files = (secret for path in paths for secret in files.secrets_in(folder, path))
        return [*in_files, *values.in_environment(env)]

    found = await anyio.to_thread.run_sync(read)
    try:
        public = await _held_by_the_base(project, frozenset(each.value for each in found))
    except SetupError:  # chat must still be able to say that the checkout is gone
        public = frozenset()
    private = [each for each in found if each.value not in public]
    return Scrubber(await anyio.to_thread.run_sync(Secrets, private), project.home, env)


async def _is_public(project: Project, form: str, base: str) -> bool:
    """The base has it already, as it has the values of a `.env.example`."""
    search = ("grep", "--quiet", "--fixed-strings", "-f", "-", base, "--")
    return (await project.git.attempt(*search, stdin=os.fsencode(form))).code == 0


async def _held_by_the_base(project: Project, sought: frozenset[str]) -> frozenset[str]:
    """In one search for each tip. Whatever git cannot tell stays a secret."""
    lines = "\n".join(each for each in sought if each.isprintable() and len(each) <= _LONGEST)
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
