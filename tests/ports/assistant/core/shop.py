"""A small project with a remote, a ticket's worktree and a lander's checkout, for confining."""

import os
from pathlib import Path

from adapters.project.settings import Confinement
from tests.standins.tools import BIN, require_sandbox

BRANCH = "huntaway/7"
FILES = {
    ".gitignore": "__pycache__\nbuild\n",
    "shop.py": "PRICE = 1\n",
    "test_shop.py": "import shop\n\n\ndef test_price():\n    assert shop.PRICE > 0\n",
    "Makefile": "check:\n\t@echo all-checked\n",
    "README.md": "# Shop\n",
}


def open_shop(rig, **allowed):
    """The base is a commit ahead of the ticket, and packed, as after a clone or a `git gc`."""
    require_sandbox()
    rig.confinement = Confinement(**allowed)
    rig.env["PATH"] = f"{BIN}{os.pathsep}{rig.env['PATH']}"
    rig.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    (cargo := Path(rig.env["HOME"], ".cargo")).mkdir()
    (cargo / ".package-cache").touch()  # a cache that is no folder
    repository = rig.home.repository
    for name, text in FILES.items():
        (repository / name).write_text(text)
    rig.git("init", "-b", "main")
    rig.git("add", "--all")
    rig.git("commit", "-m", "Open the shop")
    rig.git("init", "--bare", rig.root / "remote")
    rig.git("remote", "add", "origin", rig.root / "remote")
    rig.git("worktree", "add", "-b", BRANCH, rig.worktree)
    (repository / "hours.txt").write_text("nine to five\n")
    rig.git("add", "--all")
    rig.git("commit", "-m", "Post the hours")
    rig.git("push", "origin", "main")
    rig.git("worktree", "add", "--detach", landers(rig))
    rig.git("pack-refs", "--all")


def landers(rig):
    return rig.home.state / "scratch" / "train"


def all_but_the_ticket(rig):
    """What no session may change."""
    refs = rig.git("for-each-ref").splitlines()
    return {
        "refs": [line for line in refs if not line.endswith(BRANCH)],
        "remote": rig.git("ls-remote", "origin"),
        "config": rig.git("config", "--local", "--list"),
        "checkout": state_of(rig, rig.home.repository),
        "lander's": state_of(rig, landers(rig)),
    }


def state_of(rig, folder: Path):
    return rig.git("status", "--porcelain=2", "--branch", "--ignored", cwd=folder)
