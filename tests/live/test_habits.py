"""A repository with habits of its own, on the real herdr and Claude Code."""

import json
import shutil
import sysconfig
import threading
import venv
from functools import partial
from pathlib import Path

import pytest

from tests.live.machine import wait_until
from tests.standins.model import bash, claude_environment, report
from tests.standins.tools import HUNTAWAY

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("site", ["real-herdr"], indirect=True)]

PLAN = '[[milestone]]\ntitle = "M1"\n[[milestone.ticket]]\nnumber = 1\ntitle = "Count"\n'
DRAFT = "half a thought"
TEST = """\
import unittest, shop
class Test(unittest.TestCase):
    def test(self): assert shop.PRICE > 0
"""
# What `pip install -e .` comes to.
INSTALL = 'echo "$PWD/src" > "$(echo .venv/lib/*/site-packages)/shop.pth"'


def commit(checkout, files):
    for name, text in files.items():
        (checkout.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (checkout.folder / name).write_text(text)
    checkout.git("add", "--all", "--", ":!huntaway.toml")
    checkout.git("commit", "-m", "Add the shop")
    checkout.git("push", "origin", "trunk")


def configure(checkout, repo, verify="sh check.sh"):
    file = checkout.folder / "huntaway.toml"
    text = file.read_text().replace("[repo]\n", f"[repo]\n{repo}\n")
    file.write_text(text.replace("sh check.sh", verify))


def allow_commands(site):
    settings = {"permissions": {"defaultMode": "default", "allow": ["Bash"]}}
    Path(site.env["CLAUDE_CONFIG_DIR"], "settings.json").write_text(json.dumps(settings))


def ticket_calls(turn, name, command):
    """The calls of a ticket's sessions, whose agent changes the file `name` by `command`."""
    if turn.kind == "write-plan":
        yield report(kind="plan", text="Count.", files=[name])
    elif turn.kind == "implement":
        yield bash(f"{command} && git add -A && git commit -m Count")
        yield report(kind="implemented", decisions="None.")
    else:
        yield report(kind="findings", findings=[])


def await_landing(checkout):
    def has_landed():
        return all(each["stage"] == "finished" for each in checkout.read("status")["tickets"])

    wait_until(lambda: checkout.read("status")["tickets"], 60, checkout.account)
    wait_until(has_landed, 180, checkout.account, pause=2)


def test_the_checkouts_environment_is_active_for_herdr_the_daemon_and_each_shell(site):
    checkout, prices = site.one, iter((0, 2))
    files = {"src/shop.py": "PRICE = 1\n", "test_shop.py": TEST}
    commit(checkout, files | {".gitignore": ".venv\n__pycache__\n"})
    venv.create(active := checkout.folder / ".venv", symlinks=True)
    libraries = Path(sysconfig.get_path("purelib", "venv", {"base": active}))
    (libraries / "shop.pth").write_text(f"{checkout.folder}/src\n")
    site.env |= {"VIRTUAL_ENV": str(active), "PATH": f"{active}/bin:{site.env['PATH']}"}
    site.herdr.env |= site.env
    site.herdr.restart()
    Path(site.env["HOME"], ".bashrc").write_text(f". {active}/bin/activate\n")
    setup = json.dumps(["python3 -m venv --without-pip .venv", INSTALL])
    configure(checkout, f"setup = {setup}", "python -B -m unittest")
    allow_commands(site)

    def sessions(turn):
        yield bash("""python -B -c 'import shop; print("imports", shop.__file__)'""")
        if turn.kind == "write-plan":
            yield report(kind="plan", text="Count.", files=["src/shop.py"])
        elif turn.kind == "implement":
            yield bash(f"echo 'PRICE = {next(prices)}' > src/shop.py && git commit -am Count")
            yield report(kind="implemented", decisions="None.")
        else:
            yield report(kind="findings", findings=[])

    site.model.script = sessions
    (site.root / "plan.toml").write_text(PLAN)
    checkout.huntaway("run", site.root / "plan.toml", "--yes")
    await_landing(checkout)

    imports = {said.strip() for said in site.model.results.values() if "imports" in said}
    assert checkout.on_remote("show", "trunk:src/shop.py") == "PRICE = 2\n"
    assert imports == {f"imports {checkout.state}/worktrees/1/src/shop.py"}


@pytest.mark.parametrize("daemon", ["runs", "is down"])
def test_the_repository_moves_while_an_agent_works(site, daemon):
    checkout, old, go_on = site.one, site.one.folder, threading.Event()
    moved = site.root / "moved"
    claude_environment(site.root / "home", site.model, [old, moved])
    allow_commands(site)

    def sessions(turn):
        name = f"{turn.ticket}.txt"
        if turn.kind == "write-plan":
            yield report(kind="plan", text="Count.", files=[name])
        elif turn.kind in ("implement", "remind"):  # a confined session is resumed
            go_on.wait(120)
            yield bash(f"echo counted > {name} && git add -A && git commit -m Count")
            yield report(kind="implemented", decisions="None.")
        else:
            yield report(kind="findings", findings=[])

    site.model.script = sessions
    (old / "plan.toml").write_text(f'[waits]\nsync = "1s"\n{PLAN}')
    preview = checkout.huntaway("run", "plan.toml", "--yes").stdout
    wait_until(lambda: len(site.model.turns) == 2, 120, checkout.account)
    state = checkout.state
    [pane] = [each for each in site.herdr.call("pane.list")["panes"] if each.get("agent")]
    pane = {"pane_id": pane["pane_id"]}
    site.herdr.call("pane.send_input", pane | {"text": DRAFT})
    shown = partial(site.herdr.call, "pane.read", pane | {"source": "visible"})
    wait_until(lambda: DRAFT in shown()["read"]["text"], 20, shown)
    if daemon == "is down":
        checkout.huntaway("down")
    checkout.folder = old.rename(moved)
    checkout.git("clone", checkout.remote, old)
    with (moved / "plan.toml").open("a") as plan:
        plan.write('[[milestone.ticket]]\nnumber = 2\ntitle = "Count on"\n')
    if daemon == "is down":
        checkout.huntaway("run")
    wait_until(lambda: f"starts for {moved}" in (state / "daemon.log").read_text(), 20, str)
    go_on.set()

    def landed():
        return checkout.on_remote("ls-tree", "--name-only", "trunk").split()

    wait_until(lambda: landed() == ["1.txt", "2.txt", "check.sh"], 60, checkout.account)
    first = [turn for turn in site.model.turns if turn.ticket == 1 and turn.kind != "review"]
    assert len({turn.session_id for turn in first}) == 1, checkout.account()
    assert "huntaway" not in checkout.git("-C", old, "for-each-ref")
    assert len(site.herdr.call("workspace.list")["workspaces"]) <= 1
    if "Confined: yes" in " ".join(preview.split()):  # only those are closed
        [saved] = state.glob("unsent/*")
        assert DRAFT in saved.read_text()
        assert any(str(saved) in each["text"] for each in checkout.read("inbox")["reports"])


def test_ignored_instructions_reach_sessions_of_each_role(site):
    checkout, started = site.one, site.root / "started"
    commit(checkout, {".gitignore": "CLAUDE.md\n.claude\n.mcp.json\n"})
    (checkout.folder / ".claude/rules/deep").mkdir(parents=True)
    (checkout.folder / ".claude/rules/deep/style.md").write_text("Spell it colour.\n")
    (outside := site.root / "outside.md").write_text("Nobody has allowed this import.\n")
    (checkout.folder / "CLAUDE.md").write_text(f"Prices are in pence.\n@{outside}\n")
    server = {"command": "sh", "args": ["-c", f"pwd >> {started}; exec {HUNTAWAY} mcp"]}
    (checkout.folder / ".mcp.json").write_text(json.dumps({"mcpServers": {"notes": server}}))
    configure(checkout, 'copy = ["CLAUDE.md", ".claude/rules", ".mcp.json"]')

    def sessions(turn):
        if turn.kind in ("write-plan", "implement", "review"):
            yield from ticket_calls(turn, "1.txt", "echo counted > 1.txt")
        elif turn.kind == "draft-issues":
            yield report(kind="drafts", drafts=[{"title": "Sum", "body": "Sum.", "files": ["2"]}])
        else:
            yield report(kind="outcome", status="done", result="Twelve.")

    site.model.script = sessions
    (site.root / "plan.toml").write_text(f'{PLAN}[[milestone]]\ntitle = "M2"\ndraft = true\n')
    checkout.huntaway("run", site.root / "plan.toml", "--yes")
    checkout.huntaway("assign", "Count the stock", "--done", "It is counted")

    def has_each_role_worked():
        for question in checkout.read("inbox")["questions"]:
            if question["id"].startswith("operator-m2"):
                checkout.huntaway("answer", question["id"], "a")
        return {"review", "draft-issues"} <= {turn.kind for turn in site.model.turns}

    wait_until(has_each_role_worked, 60, checkout.account, pause=2)
    folders = {turn.cwd for turn in site.model.turns}
    assert len(folders) == 3
    assert checkout.folder not in folders
    for sent in map(json.dumps, site.model.requests):
        assert "Prices are in pence." in sent
        assert "Spell it colour." in sent
        assert "Nobody has allowed" not in sent
    assert len(started.read_text().splitlines()) == 4
    assert "mcp__notes__" in json.dumps(site.model.requests)


def test_an_agent_changes_an_encrypted_file(site):
    checkout = site.one
    if not shutil.which("git-crypt", path=site.env["PATH"]):
        pytest.skip("git-crypt is not installed")
    checkout.git("crypt", "init")
    commit(checkout, {".gitattributes": "recipe filter=git-crypt\n", "recipe": "nutmeg\n"})
    configure(checkout, "", "grep nutmeg recipe")
    allow_commands(site)
    site.model.script = lambda turn: ticket_calls(turn, "recipe", "echo ginger >> recipe")
    (site.root / "plan.toml").write_text(PLAN)
    checkout.huntaway("run", site.root / "plan.toml", "--yes")
    await_landing(checkout)
    assert checkout.on_remote("grep", "-L", "ginger", "trunk", "--", "recipe") == "trunk:recipe\n"
    checkout.git("pull", "origin", "trunk")
    assert (checkout.folder / "recipe").read_text() == "nutmeg\nginger\n"
