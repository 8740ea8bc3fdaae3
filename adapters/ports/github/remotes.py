"""Which repository on GitHub a git remote stands for, behind SSH aliases and `insteadOf`."""

import os
import re
from pathlib import Path

from adapters.ports.github.shared.errors import GitHubError
from adapters.ports.github.shared.gh import Repository
from adapters.project.settings import Repo
from adapters.support import process
from adapters.support.git_process import PEEK_SECONDS, peek

_URL = re.compile(
    r"(?:(?P<scheme>[\w+]+)://)?(?:[^/@]+@)?(?P<host>\w[\w.-]*)(?(scheme)(?::\d+)?/|:/?)"
    r"(?P<owner>\w[\w.-]*)/(?P<name>[\w.-]+?)(?:\.git)?/?"
)
_GITHUB_COM = re.compile(r"(ssh\.|www\.)?github\.com")
_USUAL_ALIAS = re.compile(r"github(\.com)?[-_][\w-]+")  # for when ssh cannot say


async def github_of(root: Path, remote: str) -> str:
    """`OWNER/NAME`, `HOST/OWNER/NAME` for GitHub Enterprise, or nothing."""
    places = await _places(root, remote, push=False)
    return next((_as_setting(each) for each in places if _is_github(each)), "")


async def fork_of(root: Path, repo: Repo) -> Repository | None:
    """Where the branches of pull requests go, if that is not `repo.github`."""
    if not repo.fork:
        return None
    if places := await _places(root, repo.fork, push=True):
        return next(filter(_is_github, places), places[0])
    raise GitHubError(
        f"the remote {repo.fork} is no repository on GitHub",
        "set repo.fork to the name of the git remote of your fork",
    )


async def require_match(root: Path, repo: Repo) -> None:
    """Raises if changes would land somewhere else than where their issues are closed.

    A folder tells nothing, and another host may be a proxy, so there only the name counts.
    """
    if not (repo.remote and repo.github):
        return
    wanted = Repository.parse(repo.github)
    for push in (False,) if repo.fork else (False, True):
        places = await _places(root, repo.remote, push=push)
        if places and not any(_may_be(each, wanted) for each in places):
            raise GitHubError(
                f"the remote {repo.remote} {'pushes to' if push else 'is'} "
                f"{_as_setting(places[-1])}, but repo.github is {repo.github}",
                f"if that is your fork, set repo.fork to its remote and repo.remote to a remote "
                f"of {repo.github}. Otherwise correct repo.github, or run "
                f"`git remote set-url {'--push ' * push}{repo.remote} URL`",
            )


async def _places(root: Path, remote: str, *, push: bool) -> list[Repository]:
    """`insteadOf` may turn a short name into GitHub's address, or that address into a mirror's."""
    used = await peek(root, "remote", "get-url", *(["--push"] * push), "--", remote)
    if (place := await _place(root, used)) and _is_github(place):
        return [place]
    written = await peek(root, "config", f"remote.{remote}.pushurl") if push else ""
    written = written or await peek(root, "config", f"remote.{remote}.url")
    return list(filter(None, (place, await _place(root, written) if written != used else None)))


async def _place(root: Path, url: str) -> Repository | None:
    found = _URL.fullmatch(url)
    if found and "ssh" in (found["scheme"] or "ssh") and not _GITHUB_COM.fullmatch(found["host"]):
        real = place_of(url, await _behind_alias(root, found["host"]))
        # An Enterprise server may take SSH under another name than it serves the API.
        is_named = _is_enterprise(found["host"]) and not _USUAL_ALIAS.fullmatch(found["host"])
        if real and (_is_github(real) or not is_named):
            return real
    return place_of(url)


def place_of(url: str, host: str = "") -> Repository | None:
    """Its host is none for github.com. `host` stands in for that of the address."""
    if not (found := _URL.fullmatch(url)):
        return None
    host = (host or found["host"]).lower()
    is_public = _GITHUB_COM.fullmatch(host) or _USUAL_ALIAS.fullmatch(host)
    return Repository(None if is_public else host, found["owner"], found["name"])


async def _behind_alias(root: Path, host: str) -> str:
    """`ssh -G` only prints its settings, and connects to nothing."""
    ssh = os.environ.get("GIT_SSH_COMMAND") or await peek(root, "config", "core.sshCommand")
    command = ["sh", "-c", f'{ssh or "ssh"} -G "$1"', "ssh", host]
    ran = await process.run(command, seconds=PEEK_SECONDS, cwd=root)
    found = re.search(r"^hostname (\S+)$", ran.text, re.MULTILINE)
    return found[1] if found else host


def _is_enterprise(host: str) -> bool:
    return (
        host.startswith("github.") or host.endswith(".ghe.com") or host == os.environ.get("GH_HOST")
    )


def _is_github(place: Repository) -> bool:
    return place.host is None or _is_enterprise(place.host)


def _may_be(place: Repository, wanted: Repository) -> bool:
    # With no host in the setting, gh takes its default, which may be an Enterprise server.
    is_elsewhere = place.host is None and wanted.host not in (None, "github.com")
    return str(place).casefold() == str(wanted).casefold() and not is_elsewhere


def _as_setting(place: Repository) -> str:
    return f"{place.host}/{place}" if place.host else str(place)
