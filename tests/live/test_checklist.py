"""A checklist runs to its last landing and is edited on the way, with real git and Claude Code."""

import re
import threading

import pytest

from tests.live.machine import wait_until
from tests.standins.model import bash, read, report, write

SECONDS = 300
SPEC = "Every phrase is in Welsh."

BEFORE = """\
# Phrases
See [the spec](spec.md).

- [x] 1. Add a welcome in welcome.txt
- [ ] 2. Add a greeting in greeting.txt
- [ ] 3. Add a farewell in farewell.txt
- [ ] 4. Add a curse in curse.txt
- [ ] 5. Add thanks in thanks.txt
- [ ] 6. Add an oath in oath.txt
"""
# While the farewell is being built: reworded, numbered anew, grown, ticked and cut.
AFTER = """\
# Phrases
See [the spec](spec.md).

## First
* [ ] 1. Add thanks in thanks.txt
* [ ] 2. Add a toast in toast.txt
* [x] 3. Add a curse in curse.txt

## Under way
* [ ] 4. Add a farewell in farewell.txt
* [ ] 5. Add a warm greeting in greeting.txt
"""


class Writer:
    """It reads the spec, which is not committed. For the toast it also ticks the list."""

    def __init__(self):
        self.at_the_farewell, self.may_go_on = threading.Event(), threading.Event()

    def __call__(self, turn):
        name = re.search(r"Ticket #\d+: .* in (\w+\.txt)", turn.text)
        match turn.kind:
            case "write-plan":
                spec = read(re.search(r"/\S+/spec\.md", turn.text)[0])
                return [spec, report(kind="plan", text="Write it.", files=[name[1]], questions=[])]
            case "implement":
                if name[1] == "farewell.txt":
                    self.at_the_farewell.set()
                    self.may_go_on.wait(SECONDS)
                files = [name[1], *["TODO.md"] * (name[1] == "toast.txt")]
                return [
                    *(write(each, "- [x] done\n") for each in files),
                    bash("git add -A"),
                    bash(f'git commit -m "Add {name[1]}"'),
                    report(kind="implemented", decisions="Wrote it."),
                ]
            case "review":
                spec = read(re.search(r"/\S+/spec\.md", turn.text)[0])
                return [spec, report(kind="findings", findings=[])]
        return [report(kind="findings", findings=[])]


@pytest.mark.parametrize(
    "site", [pytest.param("stand-in", marks=pytest.mark.slow), "real-herdr"], indirect=True
)
def test_a_checklist_is_edited_while_it_runs(site):
    checkout, writer = site.one, Writer()
    site.model.script = writer
    todo, config = checkout.folder / "TODO.md", checkout.folder / "huntaway.toml"
    config.write_text(f"{config.read_text()}\n[limits]\nagents = 1\n")
    todo.write_text(BEFORE)
    (checkout.folder / "spec.md").write_text(SPEC)

    def stages():
        return {each["number"]: each["stage"] for each in checkout.read("status")["tickets"]}

    assert "#2 [2] Add a greeting" in checkout.huntaway("run", todo, "--yes", "--close").stdout
    wait_until(writer.at_the_farewell.is_set, SECONDS, checkout.account)
    wait_until(lambda: stages()[2] == "finished", SECONDS, checkout.account)
    checkout.kill_daemon()
    todo.write_text(AFTER)
    checkout.huntaway("run")
    writer.may_go_on.set()

    [question] = wait_until(lambda: checkout.read("inbox")["questions"], SECONDS, checkout.account)
    assert "TODO.md" in question["text"]
    assert "lists the tasks that huntaway runs" in checkout.huntaway("review", "todo:2").stdout
    assert "write '#2' (Add a warm" in checkout.huntaway("park", "2", check=False).stderr
    checkout.huntaway("review", "todo:2", "--approve")
    wait_until(
        lambda: [each["life"] for each in checkout.read("status")["milestones"]] == ["closed"],
        SECONDS,
        checkout.account,
    )

    assert stages() == dict.fromkeys((2, 3, 5, 7), "finished")
    landed = checkout.on_remote("log", "--reverse", "--format=%s", "trunk").splitlines()[1:]
    assert [subject.split()[-1] for subject in landed] == [
        *("greeting.txt", "farewell.txt", "thanks.txt", "toast.txt")
    ]
    assert todo.read_text() == AFTER
    assert SPEC in str(site.model.requests)
    assert "To tick off in TODO.md\n  #5  [1] Add thanks" in checkout.huntaway("digest").stdout
    assert "Nothing new starts." in checkout.huntaway("run", todo, "--yes").stdout
    todo.write_text(AFTER.replace("[ ]", "[x]", 3))
    assert [each["ticket"] for each in checkout.read("digest")["to_tick"]] == [2]
