"""Installers of hooks, in set-up and verify, leave the user's hooks and git config alone."""

import pytest

from actors.base.config import VerifySettings
from actors.ports.repo import Passed, VerifyCommit

# As husky, lefthook, pre-commit and simple-git-hooks each find their place.
INSTALL = """
    set -e
    echo "$PWD" > "$(git rev-parse --git-path hooks)/pre-push"
    echo "$PWD" > "$(git -C . rev-parse --git-common-dir)/hooks/pre-commit"
    test "$SKIP_INSTALL_SIMPLE_GIT_HOOKS"
    git -c a.b=config config --local core.hooksPath .husky/_
    test "$(git config core.hooksPath)" = .husky/_
    test "$(git rev-parse --git-path hooks)" = .husky/_
"""
# What must work as ever: the way to the user's checkout, and a repository that a test makes.
USUAL = """
    set -e
    grep -q mine "$(dirname "$(git rev-parse --git-common-dir)")/note"
    git init -q made; git -C made config a.b c; grep -q 'b = c' made/.git/config; rm -rf made
"""


@pytest.mark.parametrize("place", [".git/hooks", "tools"])
async def test_installers_change_nothing_of_the_users(local, place):
    hooks, config = local.clone / place, local.clone / ".git/config"
    if place == "tools":
        local.git(local.clone, "config", "core.hooksPath", str(hooks))
    local.script(hooks / "pre-commit", f"touch {local.folder}/heard")
    (local.clone / "note").write_text("mine")
    before = {file: file.read_bytes() for file in (config, *hooks.iterdir())}

    local.configure(setup=(INSTALL, USUAL))
    branch = await local.work(1, {"a.txt": "new\n"})
    assert (local.folder / "heard").exists()
    assert await local(VerifyCommit(branch.head, VerifySettings((USUAL,)))) == Passed(branch.head)
    assert await local.verify(INSTALL) == Passed(branch.head)
    assert {file: file.read_bytes() for file in (config, *hooks.iterdir())} == before
