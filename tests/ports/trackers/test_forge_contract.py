"""Checks and pull requests: alike on the twin, on GitHub, and on GitHub behind plan files."""

from collections import namedtuple

import pytest
from msgspec.structs import replace

from actors.ports import repo
from actors.ports.forge import (
    Checks,
    Edited,
    EditPull,
    MergePull,
    OpenPull,
    Pull,
    ReadChecks,
    ReadPull,
    RerunChecks,
    Wording,
)
from adapters.ports.plan_tracker import PlanTracker
from adapters.ports.trackers.router import Router
from adapters.project.home import Home
from adapters.sim.twins.repo import CommitsByHand
from runtime import Done, Failed
from tests.standins.github_rig import github_rig
from tests.standins.twins import Twins

Forge = namedtuple("Forge", "ask open head")


@pytest.fixture(params=["twin", "plan", "github"])
async def forge(request, tmp_path):
    """With one branch pushed."""
    if request.param == "twin":
        ask = Twins()
        base = (await ask(repo.CreateWorktree(1))).base
        await ask(CommitsByHand(1, ("file",)), "repo")
        head = (await ask(repo.Inspect(1, base))).head
        pushed = await ask(repo.Publish(1, head))
        yield Forge(ask, OpenPull(pushed.branch, pushed.base_branch, "Title", ""), head)
        return
    with github_rig(tmp_path) as rig:
        rig.github.default_checks = "none"
        plans = Router(PlanTracker(Home(tmp_path, tmp_path / "state")), rig.ask.forge)
        ask = plans if request.param == "plan" else rig.ask
        yield Forge(ask, OpenPull("work", "trunk", "Title", ""), rig.commit("work", "file"))


async def test_a_pull_request_opens_once_and_merges_once_as_it_was_seen(forge):
    ask = forge.ask
    opened = await ask(forge.open)
    assert opened == Pull(opened.number, opened.url, forge.head, wording=Wording("Title", ""))
    merge = MergePull(opened.number, forge.head, "squash")
    assert isinstance(await ask(replace(merge, head="f" * 40)), Failed)
    assert await ask(replace(merge, base="f" * 40)) == await ask(forge.open) == opened
    merged = await ask(merge)
    assert merged.state == "merged"
    assert merged.merged_as not in ("", forge.head)
    assert await ask(merge) == await ask(ReadPull(opened.number)) == merged


async def test_what_does_not_exist_is_refused(forge):
    assert (await forge.ask(ReadPull(9))).code == "not_found"
    assert isinstance(await forge.ask(replace(forge.open, branch="absent")), Failed)


async def test_a_new_commit_has_no_checks(forge):
    assert await forge.ask(ReadChecks(forge.head)) == Checks("none")
    assert await forge.ask(RerunChecks("key", forge.head)) == Done()


async def test_an_edit_changes_only_what_is_as_it_was_seen(forge):
    number = (await forge.ask(forge.open)).number
    edit = EditPull(number, "fix: title", "New", Wording("Title", "An older body"))
    assert await forge.ask(edit) == Edited(Wording("fix: title", "An older body"))
    assert (await forge.ask(ReadPull(number))).wording == Wording("fix: title", "")
