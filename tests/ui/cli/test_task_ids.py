"""What the commands make of a task list's own ids."""

import subprocess

import click
import pytest

from actors.board.stages import Stage
from actors.board.task import Task, Work
from adapters.daemon import digest
from adapters.ports.plan_tracker import PlanTracker
from adapters.project.home import Home
from adapters.ui.cli.arguments import ticket_in
from adapters.views.digest.tick_off import to_tick

KIRO = """\
- [ ] 1. Store
  - [ ] 1.1 Tables
  - [ ] 1.2 Queries
- [ ] 2. Serve
  - _Requirements: 1.1_
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    subprocess.run(["git", "init", "-q", tmp_path / "repo"], check=True)
    monkeypatch.setenv("HUNTAWAY_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path / "repo")
    home = Home.find(tmp_path / "repo")
    add(home, "loans.md", KIRO)
    return home


def add(home, name, text):
    (home.repository / name).write_text(text)
    PlanTracker(home).add(home.repository / name)


def test_an_id_stands_for_its_ticket_unless_it_may_mean_two(home):
    assert list(map(ticket_in, ("1.2", "2", "3", "m1"))) == [4, 2, 3, None]
    add(home, "more.md", "- [ ] 2. Another")
    with pytest.raises(click.UsageError, match=r"'#2' \(Serve\) or '#5' \(Another\)"):
        ticket_in("2")
    assert list(map(ticket_in, ("#2", "more:2"))) == [2, 5]


def test_what_has_landed_is_to_be_ticked_until_it_is_ticked_or_undone(home):
    def landed(number, **fields):
        work = Work(merged="abc")
        return Task(f"#{number}", "", number=number, stage=Stage.FINISHED, work=work, **fields)

    def ids(*tickets):
        return [each.task_id for each in to_tick(digest.unticked_in(home), list(tickets))]

    assert ids(landed(3)) == ["1.1"]
    assert ids(landed(3), landed(4)) == ["1", "1.1", "1.2"]
    assert ids(landed(3), landed(4), landed(9, reverts="#4")) == ["1.1"]
    (home.repository / "loans.md").write_text(KIRO.replace("[ ] 1.1", "[x] 1.1"))
    assert ids(landed(3), landed(4)) == ["1", "1.2"]
    (home.repository / "loans.md").write_text(KIRO.replace("  - [ ]", "  - [x]"))
    assert ids(landed(3), landed(4)) == ids() == ["1"]
