"""What a commit's submodules point at, and whether anybody else can get it."""

import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import attrs

from actors.base.output import as_output
from adapters.ports.git.command import Git
from adapters.ports.git.project import Project

MODE = "160000"
FILE = ".gitmodules"


@attrs.frozen(order=True)
class Pointer:
    path: str
    commit: str
    url: str  # empty if it is no submodule, but a repository that was added by mistake


async def pointers(git: Git, commit: str) -> set[Pointer]:
    ran = await git.attempt("config", "-z", "--blob", f"{commit}:{FILE}", "--list")
    settings = dict(each.partition("\n")[::2] for each in os.fsdecode(ran.stdout).split("\0"))
    urls = {
        path: settings.get(f"{key.removesuffix('.path')}.url", "")
        for key, path in settings.items()
        if key.endswith(".path")
    }
    rows = (row.partition("\t") for row in await git.fields("ls-tree", "-r", commit))
    return {
        Pointer(path, facts.split()[2], urls.get(path, ""))
        for facts, _, path in rows
        if facts.startswith(MODE)
    }


async def why_unfetchable(project: Project, pointer: Pointer) -> str:
    """Tries it from an empty repository, as a fresh clone would. Empty if that works."""
    url = resolve(pointer.url, await project.url())
    if url.removeprefix("file://").startswith(f"{project.home.state}/"):
        return "that folder goes with the ticket"
    with tempfile.TemporaryDirectory(dir=project.home.folder("git")) as folder:
        git = project.git.at(Path(folder))
        hashes = await project.git("rev-parse", "--show-object-format")
        await git("init", "--quiet", "--template=", f"--object-format={hashes}")
        await git("config", "--", "remote.origin.url", url)
        fetch = ("fetch", "--quiet", "--no-tags", "--filter=tree:0", "origin")
        ran = await git.over_network(*fetch, "--depth=1", pointer.commit)
        if "unadvertised object" in ran.complaint:  # an old server gives only what has a name
            await git.over_network(*fetch, "refs/heads/*:refs/b/*", "refs/tags/*:refs/t/*")
            if pointer.commit in await git("rev-list", "--all"):
                return ""
    return "" if ran.code == 0 else as_output(ran.complaint.splitlines()[-1])


def clones_in(git_folder: Path) -> Iterator[Path]:
    """A worktree has its own clone of each submodule, also of one that it no longer uses."""
    for parent, folders, files in os.walk(git_folder / "modules"):
        if "HEAD" in files and "objects" in folders:
            folders[:] = {"modules"} & {*folders}
            yield Path(parent)


async def has_unpushed(git: Git, clone: Path) -> bool:
    """A tag may be the remote's or a session's, which only the remote can tell."""
    git, here = git.at(clone), ("--git-dir=.", "--work-tree=.")

    async def has_more_than(listing: str) -> bool:
        theirs = "".join(f"^{each}\n" for each in re.findall(r"^\w+(?=\t)", listing, re.MULTILINE))
        choice = ("--ignore-missing", "--stdin", "--all", "--reflog", "--not", "--remotes")
        ran = await git.attempt(*here, "rev-list", "--max-count=1", *choice, stdin=theirs.encode())
        return ran.code != 0 or bool(ran.stdout)

    file = clone / "FETCH_HEAD"
    fetched = os.fsdecode(file.read_bytes()) if file.exists() else ""
    return await has_more_than(fetched) and await has_more_than(
        fetched + (await git.over_network(*here, "ls-remote", "origin")).text
    )


def resolve(url: str, parent: str) -> str:
    """A submodule's relative address starts from that of the repository around it."""
    if not url.startswith(("./", "../")):
        return url
    parent = parent.rstrip("/")
    while url.startswith(("./", "../")):
        step, _, url = url.partition("/")
        if step == "..":
            parent = re.sub(r"/?[^/:]*$", "", parent, count=1)
    return f"{parent}{'' if parent.endswith(':') else '/'}{url}"
