"""One vendor's assistant reviews the other's work, on the real herdr, through three upsets."""

import subprocess
import threading
import time

import pytest

from tests.live.machine import wait_until
from tests.live.phrase_book import EXAMPLE, PhraseBook
from tests.live.test_milestone import SECONDS, User, assert_landed_and_tidy
from tests.standins.model import usage_limit

LIMIT_SECONDS = 30


class Upset:
    """The phrase book, with a usage limit at Codex's first turn, and a later one that hangs."""

    def __init__(self):
        self.limited_at, self.hung = None, None
        self.herdr_is_back = threading.Event()
        self._book, self._steps = PhraseBook(), {}

    def __call__(self, turn):
        if turn.kind == "notice":
            return []
        if turn.kind != "remind":
            self._steps[turn.session_id] = self._book(turn)
        if turn.assistant == "codex" and not self.limited_at:
            self.limited_at = int(time.time())
        if turn.assistant == "codex" and time.time() < self.limited_at + LIMIT_SECONDS:
            return [usage_limit(self.limited_at + LIMIT_SECONDS)]
        if turn.assistant == "codex" and turn.kind != "remind" and not self.hung:
            self.hung = turn
            self.herdr_is_back.wait(SECONDS)
            return []
        return self._steps[turn.session_id]  # each can be done again


def processes_of(checkout):
    """The runners, servers and tools of its sessions all name their launch's folder."""
    found = subprocess.run(["pgrep", "-af", f"{checkout.state}/"], capture_output=True, text=True)
    return found.stdout.splitlines()


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("site", ["real-herdr"], indirect=True)
@pytest.mark.parametrize(("author", "reviewer"), [("claude", "codex"), ("codex", "claude")])
def test_a_milestone_lands_through_a_limit_a_kill_and_a_restart(site, author, reviewer):
    checkout, user, upset = site.one, User(site.one), Upset()
    site.model.script = upset
    with (checkout.folder / "huntaway.toml").open("a") as settings:
        settings.write(f'[sessions]\nkind = "{author}"\nkinds.reviewer = ["{reviewer}"]\n')
    config = site.root / "home/codex/config.toml"
    before = config.read_text()

    def until(condition):
        wait_until(lambda: user.is_done() or condition(), SECONDS, checkout.account, 1)

    checkout.huntaway("doctor")
    checkout.huntaway("run", EXAMPLE / "plan.toml", "--yes")
    until(lambda: "quota_blocked" in [each["stage"] for each in checkout.read("status")["tickets"]])
    checkout.kill_daemon()
    checkout.huntaway("run")
    until(lambda: upset.hung)
    site.herdr.restart()
    upset.herdr_is_back.set()
    user.see_it_through()

    assert_landed_and_tidy(checkout)
    turns = site.model.turns
    assert {turn.assistant for turn in turns if turn.kind == "implement"} == {author}
    assert {turn.assistant for turn in turns if turn.kind == "review"} == {reviewer}
    after = turns[turns.index(upset.hung) + 1 :]
    assert "remind" in [turn.kind for turn in after if turn.session_id == upset.hung.session_id]
    assert site.tabs.open_now() == {}
    wait_until(lambda: not processes_of(checkout), 20, lambda: processes_of(checkout))
    assert config.read_text() == before
