"""A program of another kind on the real herdr, through dialogs, drafts and failures."""

import shutil
import time

import pytest

from tests.live.machine import wait_until

AGENT = "agent-m1-1"
TICKET = '[[milestone.ticket]]\nnumber = {0}\ntitle = "Greet {0}"\n'

# It does what the docs say of other kinds, and herdr takes it for idle throughout.
PROGRAM = r"""#!/bin/bash
case $1 in --model) echo "error: unknown option $1"; exit 2 ;; esac
if [ -e ~/untrusted ]; then
  printf 'Do you trust this folder?\n  1. Yes\n  2. No\nChoice: '
  read -r line; echo "answer: $line" >> ~/heard
fi
while printf '> '; read -r line; do
  echo "$line" >> ~/heard
  command=${line#*\`}; command=${command%%\`*}
  message=$($(cat ~/wrapper 2>/dev/null) $command) || continue
  echo "$message"
  case $(head -1 <<< "$message") in
    *write-plan*) report='"plan", "text": "Greet.", "files": []' ;;
    *implement*)
      echo hello > "$(basename "$PWD").txt"; git add -A; git commit -qm Greet
      report='"implemented", "decisions": "None."' ;;
    *) report='"findings", "findings": []' ;;
  esac
  ${command/ message / session-report } <<< "{\"kind\": $report}"
done
"""

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("site", ["real-herdr"], indirect=True)]


class Run:
    def __init__(self, site, *flags, tickets=1, config="", wrapper=""):
        self.site, self.home, self.checkout = site, site.root / "home", site.one
        (self.home / "gemini").write_text(PROGRAM)
        (self.home / "gemini").chmod(0o755)
        (self.home / ".bashrc").write_text("PATH=$HOME:$PATH\n")
        (self.home / "wrapper").write_text(wrapper)
        for flag in flags:
            (self.home / flag).touch()
        plan = "".join(TICKET.format(n + 1) for n in range(tickets))
        (site.root / "plan.toml").write_text(f'[[milestone]]\ntitle = "M1"\n{plan}')
        with (site.one.folder / "huntaway.toml").open("a") as file:
            file.write(f'[sessions]\nkind = "gemini"\n{config}')
        site.one.huntaway("run", site.root / "plan.toml", "--yes")
        self.began = time.monotonic()

    @property
    def heard(self):
        path = self.home / "heard"
        return path.read_text().splitlines() if path.exists() else []

    def soon(self, condition, seconds=90):
        return wait_until(condition, seconds, lambda: f"{self.heard}{self.checkout.account()}", 2)

    def asked(self, about):
        return [each for each in self.checkout.read("inbox")["questions"] if about in each["text"]]

    def question(self, about):
        [found] = self.soon(lambda: self.asked(about))
        assert time.monotonic() - self.began < 60
        return found

    def press(self, session, **keystrokes):
        panes = self.site.herdr.call("pane.list")["panes"]
        [pane] = [each["pane_id"] for each in panes if each.get("label", "").startswith(session)]
        self.site.herdr.call("pane.send_input", {"pane_id": pane, **keystrokes})

    def lands(self):
        self.soon(
            lambda: {t["stage"] for t in self.checkout.read("status")["tickets"]} == {"finished"}
        )


def test_a_program_that_follows_the_docs_lands_its_ticket_with_no_question(site):
    run = Run(site)
    run.lands()
    assert len(run.heard) == 3
    asked = [line for line in site.one.huntaway("log").stdout.splitlines() if "asks you" in line]
    assert [line for line in asked if "has ended. Close the milestone?" not in line] == []


def test_a_dialog_and_a_draft_are_left_to_the_user_and_the_work_then_goes_on(site):
    run = Run(site, "untrusted", tickets=2, config="[approval]\nevery_plan = true\n")
    dialog = run.question("shows a dialog at its start")
    assert "Do you trust this folder?" in dialog["text"]
    assert "gemini shows a dialog at its start" in site.one.huntaway("status").stdout
    assert run.heard == []

    (run.home / "untrusted").unlink()
    for session in (AGENT, "agent-m1-2"):
        run.press(session, text="1", keys=["enter"])
    plans = run.soon(lambda: len(found := run.asked("plan")) == 2 and found)
    assert not run.asked("dialog")

    run.press(AGENT, text="half a thought")
    run.began = time.monotonic()
    for plan in plans:
        site.one.huntaway("answer", plan["id"], "a")
    assert "half a thought" in run.question("words that you have not sent")["text"]
    run.press(AGENT, keys=["ctrl+u"])
    run.lands()
    assert [line for line in run.heard if not line.startswith("[huntaway ")] == ["answer: 1"] * 2
    assert not run.asked("Held up")


def test_a_flag_that_the_program_refuses_is_named(site):
    run = Run(site, config='models.agent = { model = "large", effort = "high" }\n')
    assert "unknown option --model" in run.question("did not start")["text"]


def test_a_sandbox_in_which_the_command_cannot_write_is_named(site):
    bwrap = shutil.which("bwrap") or pytest.skip("bubblewrap is not installed")
    run = Run(site, wrapper=f"{bwrap} --ro-bind / / --dev /dev")
    question = run.question("does not fetch its first message")
    assert "Error: Cannot write to" in question["text"]

    (run.home / "wrapper").unlink()
    site.one.huntaway("answer", question["id"], "Type all the same")
    run.lands()
