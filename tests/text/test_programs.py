"""Awkward text on its way through git, gh, a shell and Telegram."""

import os
import subprocess
from unittest import mock

from actors.ports import issues, repo
from actors.ports.chat import Button, Poll
from actors.ports.terminal import StartAgent
from adapters.ports.herdr.claims import Claim
from adapters.ports.herdr.command import Scripts
from adapters.project.home import Home
from adapters.project.plans.history import plan_from_git
from tests.awkward import ALL_IN_ONE, FILE_NAMES, PRINTABLE, TEXTS, TRACE, lost_from
from tests.ports.git.yard import PASS, Yard
from tests.ports.telegram.rig import PRIVATE, LiveRig, post
from tests.standins.github_rig import github_rig
from tests.standins.telegram import TelegramStandIn


async def test_files_and_a_commits_title_land_and_are_read_back(tmp_path):
    yard = Yard(tmp_path, remote=True)
    branch = await yard(repo.CreateWorktree(1))
    head = yard.commit(branch.worktree, dict.fromkeys(FILE_NAMES, "text"), ALL_IN_ONE)

    assert sorted((await yard(repo.Inspect(1, branch.base))).files) == FILE_NAMES
    assert await yard(repo.VerifyHead(1, PASS)) == repo.Passed(head)
    assert await yard(repo.Merge(1, head, branch.base)) == repo.Landed(head)
    assert yard.git(yard.clone, "branch", "--format=%(refname:short)") == "huntaway/1\ntrunk"
    with mock.patch.dict(os.environ, yard.env, clear=True):
        [ticket] = plan_from_git(yard.bare, "trunk~..trunk").milestones[0].tickets
    assert (ticket.title, sorted(ticket.files)) == (ALL_IN_ONE.replace("\n", " "), FILE_NAMES)
    assert not list(tmp_path.rglob(TRACE))


async def test_no_text_passes_for_a_commit(tmp_path):
    yard = Yard(tmp_path, remote=False)
    for text in TEXTS[::4]:
        assert "is not a commit" in (await yard(repo.CreateWorktree(1, text))).error


async def test_a_check_that_no_shell_can_be_given_says_why(tmp_path):
    yard = Yard(tmp_path, remote=False)
    assert "null byte" in str(await yard(repo.RunCheck("echo \0", "T-1")))


async def test_an_issue_and_a_label_reach_github_as_written(tmp_path):
    title, label = ALL_IN_ONE[:256], "-a $(x)&state=closed#{owner}"
    with github_rig(tmp_path) as rig:
        rig.github.add_milestone("M1")
        rig.github.add_issue("Labelled", labels=[label])
        words = (title, ALL_IN_ONE)
        posted = await rig.ask(issues.PostIssue("key", 1, *words, PRINTABLE, verbatim=words))
        read = await rig.ask(issues.ReadIssue(posted.number))
        assert "Labelled" in str(await rig.ask(issues.FindIssues(label=label)))
    assert rig.github.issues[posted.number]["title"] == title
    assert rig.github.issues[posted.number]["body"].startswith(ALL_IN_ONE)
    # gh itself turns control characters into such as ^[ on their way back.
    assert lost_from(read.body, PRINTABLE) == []
    assert read.files == PRINTABLE
    assert not list(tmp_path.rglob(TRACE))


def test_the_arguments_and_the_folder_of_a_session_reach_it_through_a_shell(tmp_path):
    words = PRINTABLE * 2
    folder = tmp_path / f"$(touch {TRACE}) it's"
    (programs := folder / "bin").mkdir(parents=True)
    (programs / "dog").write_text('#!/bin/sh\nprintf "%s\\n" "$PWD" "$@"\n')
    (programs / "dog").chmod(0o700)

    start = StartAgent("pane", "agent-m1-1", "dog", words)
    scripts = Scripts(Home(folder, folder / "state"), Claim(start.name, "mark", str(folder)))
    typed, env = f"{scripts.prepare(start, programs, str(folder))}\ndog", {"PATH": os.defpath}
    ran = subprocess.run(["sh", "-c", typed], cwd=tmp_path, env=env, capture_output=True)
    assert ran.stdout.decode().splitlines() == [str(folder), *words]
    assert not list(tmp_path.rglob(TRACE))


async def test_chat_carries_text_both_ways_with_no_markup(tmp_path):
    with TelegramStandIn() as telegram:
        async with LiveRig(telegram, tmp_path).running() as chat:
            await chat(post(ALL_IN_ONE, buttons=(Button("<b>*a*", "y"),)))
            await chat.says(PRIVATE, ALL_IN_ONE)
            assert [said.text for said in (await chat(Poll(0))).updates] == [ALL_IN_ONE]
        assert chat.shown(PRIVATE) == [(ALL_IN_ONE, ["<b>*a*"])]
        [sent] = telegram.called("sendMessage")
    assert "parse_mode" not in sent.arguments
    assert {each["type"] for each in sent.arguments["entities"]} == {"code"}  # for each @name
