"""A session rests in mid-step, on the real herdr and each real assistant."""

import pytest

from actors.session.tabs import TABS
from adapters.daemon.storage import read_state
from adapters.project.home import Home
from tests.live.machine import wait_until
from tests.standins.model import INPUT_TOKENS, bash, report, write

PLAN = '[[milestone]]\ntitle = "M1"\n[[milestone.ticket]]\nnumber = 1\ntitle = "Greet"\n'
SETTINGS = '\n[waits]\nrest = "3s"\n\n[limits]\nreplacements = 0\n'
AGENT, ANSWER = "agent-m1-1", "The issue names none."
QUESTION = {"kind": "scope", "question": "In which language?"}


def sessions(turn):
    match turn.kind:
        case "write-plan":
            yield report(kind="plan", text="Greet.", files=["hello.txt"])
        case "implement":
            yield report(kind="asked", questions=[QUESTION])
        case "inquiry":
            number = int(turn.text.partition('"to": ')[2].partition(",")[0])
            yield report(kind="reply", to=number, answer=ANSWER)
        case "answers":
            yield write("hello.txt", "bonjour\n")
            yield bash("git add -A && git commit -m Greet")
            yield report(kind="implemented", decisions="In French.")
        case _:
            yield report(kind="findings", findings=[])


@pytest.mark.slow
@pytest.mark.parametrize("site", ["real-herdr"], indirect=True)
@pytest.mark.parametrize("kind", ["claude", "codex"])
def test_a_session_rests_and_goes_on_in_its_conversation(site, kind):
    checkout, turns = site.one, site.model.turns
    site.model.script = sessions
    with (checkout.folder / "huntaway.toml").open("a") as settings:
        settings.write(f'{SETTINGS}\n[sessions]\nkind = "{kind}"\n')
    (site.root / "plan.toml").write_text(PLAN)

    def ticket():
        return checkout.read("status")["tickets"][0]

    def rests():
        return ticket()["resting"] == [AGENT] and AGENT not in site.tabs.open_now().values()

    checkout.huntaway("run", site.root / "plan.toml", "--yes")
    wait_until(lambda: turns and rests(), 120, checkout.account)
    assert f"resting until needed: {AGENT}" in checkout.huntaway("status").stdout
    state = read_state(Home(checkout.folder, checkout.state))
    assert state.rows(TABS)[AGENT].rest.context == INPUT_TOKENS

    assert ANSWER in checkout.huntaway("ask", "1", "Why do you ask?").stdout
    wait_until(rests, 60, checkout.account)

    checkout.kill_daemon()
    site.herdr.restart()
    checkout.huntaway("run")
    checkout.huntaway("inbox")
    checkout.huntaway("answer", "1", "In French.")
    wait_until(lambda: ticket()["stage"] == "finished", 120, checkout.account)

    heard = [turn.kind for turn in turns if turn.session_id == turns[0].session_id]
    assert heard == ["write-plan", "implement", "inquiry", "answers"]
    assert checkout.on_remote("show", "trunk:hello.txt") == "bonjour\n"
    assert checkout.huntaway("replay").returncode == 0
