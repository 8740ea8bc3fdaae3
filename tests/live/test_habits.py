"""A repository with habits of its own, on the real herdr and Claude Code."""

import json
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.live.machine import wait_until
from tests.standins.model import bash, report

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("site", ["real-herdr"], indirect=True)]

PLAN = '[[milestone]]\ntitle = "M1"\n[[milestone.ticket]]\nnumber = 1\ntitle = "Count"\n'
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
