"""gh: a read of the repository shows that it is there, logged in and allowed."""

import os
import re
import shutil
from urllib.parse import quote

import msgspec

from adapters import process
from adapters.decoding import decode_json
from adapters.doctor.finding import Finding, failure, ok, warning
from adapters.github.errors import NO_CHECKS_FOR_TOKEN, TOKEN_REFUSAL, GitHubError
from adapters.github.gh import NO_LOGIN, Repository, undecorated
from adapters.project.settings import Setup

OLDEST_GH = (2, 23)
READ_SECONDS = 15


class _Rights(msgspec.Struct, frozen=True):
    push: bool = True


class _Record(msgspec.Struct):
    full_name: str
    private: bool = False
    archived: bool = False
    permissions: _Rights = _Rights()


async def check_github(setup: Setup) -> list[Finding]:
    try:
        repository = Repository.parse(setup.repo.github)
    except GitHubError:
        fix = 'set repo.github to "OWNER/NAME" or "HOST/OWNER/NAME"'
        return [failure("gh", "repo.github names no repository", fix)]
    if not (program := shutil.which(setup.tools.gh)):
        fix = "install the GitHub CLI, or set tools.gh to its path"
        return [failure("gh", f"{setup.tools.gh} was not found", fix)]
    said = (await process.run([program, "--version"], seconds=READ_SECONDS)).text
    if (found := re.search(r"(\d+)\.(\d+)", said)) and tuple(map(int, found.groups())) < OLDEST_GH:
        fix = f"install gh {'.'.join(map(str, OLDEST_GH))} or later"
        return [failure("gh", f"version {found[0]} is too old", fix)]
    return [await _check_access(program, repository, setup.repo.base)]


async def _check_access(program: str, repository: Repository, base: str) -> Finding:
    host = [f"--hostname={repository.host}"] if repository.host else []
    login = " ".join(("gh auth login", *host))

    async def read(path: str) -> process.Ran:
        command = [program, "api", *host, f"repos/{repository}{path}"]
        return await process.run(command, seconds=READ_SECONDS, env=undecorated(os.environ))

    if (ran := await read("")).code != 0:
        return _explain(ran, repository, login)
    try:
        record = decode_json(ran.stdout, _Record)
    except msgspec.DecodeError as error:
        return warning("gh", f"the answer is not GitHub's: {error}", "check repo.github's host")
    # GitHub follows a renamed repository for reads, but gh does not for writes.
    if record.full_name.casefold() != str(repository).casefold():
        return failure("gh", f"{repository} is now {record.full_name}", "correct repo.github")
    if record.archived:
        return failure("gh", f"{repository} is archived, so it is read-only", "unarchive it")
    if not record.permissions.push:
        detail = f"this login may not write to {repository}, so it cannot merge or close anything"
        return warning("gh", detail, f"run `{login}` as someone who may")
    checks = f"/commits/{quote(base, safe='')}/check-runs?per_page=1"
    if record.private and (ran := await read(checks)).code and TOKEN_REFUSAL in ran.complaint:
        return warning("gh", "GitHub does not show this token the checks", NO_CHECKS_FOR_TOKEN)
    return ok("gh", f"logged in, and can write to {repository}")


def _explain(ran: process.Ran, repository: Repository, login: str) -> Finding:
    if ran.code == NO_LOGIN or "HTTP 401" in ran.complaint:
        return failure("gh", "not logged in", f"run `{login}`")
    detail = f"cannot read {repository}: {ran.complaint}"
    if re.search(r"HTTP 40[34]", ran.complaint) and "rate limit" not in ran.complaint:
        return failure("gh", detail, f"correct repo.github, or run `{login}` as someone who may")
    return warning("gh", detail, "check the network; a run tries again by itself")
