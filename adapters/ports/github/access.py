"""Whether gh is there, logged in and allowed, as a read of the repository shows."""

import os
import re
import shutil
from typing import Literal
from urllib.parse import quote

import attrs
import msgspec

from adapters.ports.github.rights import Rights
from adapters.ports.github.shared.errors import NO_CHECKS_FOR_TOKEN, TOKEN_REFUSAL, GitHubError
from adapters.ports.github.shared.gh import NO_LOGIN, Repository, undecorated
from adapters.project.settings import Repo, Setup
from adapters.support import process
from adapters.support.decoding import decode_json

OLDEST_GH = (2, 23)
READ_SECONDS = 15


@attrs.frozen
class Access:
    state: Literal["ok", "warning", "failure"]
    detail: str
    fix: str = ""


class _Record(msgspec.Struct):
    full_name: str
    private: bool = False
    archived: bool = False
    permissions: Rights = Rights()


async def check_access(setup: Setup) -> Access:
    try:
        repository = Repository.parse(setup.repo.github)
    except GitHubError:
        fix = 'set repo.github to "OWNER/NAME" or "HOST/OWNER/NAME"'
        return Access("failure", "repo.github names no repository", fix)
    if not (program := shutil.which(setup.tools.gh)):
        fix = "install the GitHub CLI, or set tools.gh to its path"
        return Access("failure", f"{setup.tools.gh} was not found", fix)
    said = (await process.run([program, "--version"], seconds=READ_SECONDS)).text
    if (found := re.search(r"(\d+)\.(\d+)", said)) and tuple(map(int, found.groups())) < OLDEST_GH:
        fix = f"install gh {'.'.join(map(str, OLDEST_GH))} or later"
        return Access("failure", f"version {found[0]} is too old", fix)
    return await _read_repository(program, repository, setup.repo)


async def _read_repository(program: str, repository: Repository, repo: Repo) -> Access:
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
        return Access("warning", f"the answer is not GitHub's: {error}", "check repo.github's host")
    # GitHub follows a renamed repository for reads, but gh does not for writes.
    if record.full_name.casefold() != str(repository).casefold():
        return Access("failure", f"{repository} is now {record.full_name}", "correct repo.github")
    if record.archived:
        return Access("failure", f"{repository} is archived, so it is read-only", "unarchive it")
    if not (record.permissions.push or repo.fork):
        detail = f"this login may not write to {repository}, so it cannot merge or close anything"
        return Access("warning", detail, f"work from a fork, or run `{login}` as someone who may")
    checks = f"/commits/{quote(repo.base, safe='')}/check-runs?per_page=1"
    if record.private and (ran := await read(checks)).code and TOKEN_REFUSAL in ran.complaint:
        return Access("warning", "GitHub does not show this token the checks", NO_CHECKS_FOR_TOKEN)
    if not record.permissions.push:
        return Access("ok", f"logged in; the maintainers of {repository} merge and close")
    return Access("ok", f"logged in, and can write to {repository}")


def _explain(ran: process.Ran, repository: Repository, login: str) -> Access:
    if ran.code == NO_LOGIN or "HTTP 401" in ran.complaint:
        return Access("failure", "not logged in", f"run `{login}`")
    detail = f"cannot read {repository}: {ran.complaint}"
    if re.search(r"HTTP 40[34]", ran.complaint) and "rate limit" not in ran.complaint:
        return Access(
            "failure", detail, f"correct repo.github, or run `{login}` as someone who may"
        )
    return Access("warning", detail, "check the network; a run tries again by itself")
