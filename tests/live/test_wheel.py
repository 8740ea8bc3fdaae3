"""What a user installs, run in a repository whose packages have the same names as ours."""

import os
import re
import select
import subprocess
import termios
import zipfile
from importlib import metadata

import pytest

from tests.live import shipping
from tests.live.machine import Checkout, wait_until
from tests.live.phrase_book import FILES_AT_THE_END
from tests.standins.tools import bare_environment

PACKAGES = ("actors", "adapters", "runtime")
PLAN = """
[[milestone]]
title = "M1"
[[milestone.ticket]]
number = 1
title = "Add an apology"
files = ["apology.txt"]
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return shipping.build(tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="module")
def distribution(wheel):
    (info,) = (each for each in zipfile.Path(wheel).iterdir() if each.name not in PACKAGES)
    return metadata.PathDistribution(info)


@pytest.fixture(scope="module")
def program(wheel, distribution, tmp_path_factory):
    return shipping.install(wheel, tmp_path_factory.mktemp("installed"), distribution.requires)


@pytest.fixture
def checkout(program, tmp_path):
    return with_namesakes(Checkout(tmp_path / "one", bare_environment(tmp_path / "home")), program)


def with_namesakes(checkout, program):
    checkout.program = program
    for name in PACKAGES:
        (checkout.folder / name).mkdir()
        (checkout.folder / name / "__init__.py").write_text("raise SystemExit('the wrong one')\n")
    checkout.git("add", *PACKAGES)
    checkout.git("commit", "--quiet", "-m", "Add packages")
    checkout.git("push", "--quiet", "origin", "trunk")
    return checkout


def test_it_holds_every_file_of_the_packages_and_no_other(wheel):
    source = {
        path.relative_to(shipping.ROOT).as_posix()
        for package in PACKAGES
        for path in (shipping.ROOT / package).rglob("[!.]*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}

    assert shipped == source
    assert shipped >= {f"{package}/py.typed" for package in PACKAGES}


def test_it_carries_the_readme_and_the_licence(distribution):
    assert distribution.metadata["Description"].startswith("# huntaway\n")
    assert distribution.read_text("licenses/LICENSE") == (shipping.ROOT / "LICENSE").read_text()


def test_every_command_loads(checkout, distribution):
    assert distribution.version in checkout.huntaway("--version").stdout
    assert "herdr-plugin" in checkout.huntaway("--help").stdout


def test_it_simulates_the_example_and_draws_its_timeline(checkout):
    said = checkout.huntaway("simulate", "--report", "page.html").stdout

    assert re.search(r"^(1\d) of \1 tickets finished", said, re.MULTILINE)  # a run may add some
    assert "Read quoted fields" in (checkout.folder / "page.html").read_text(encoding="utf-8")


def test_the_demo_runs_on_a_terminal(checkout):
    ours, its = os.openpty()
    termios.tcsetwinsize(its, (40, 120))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), its)
    shown = bytearray()

    def screen():
        while select.select([ours], [], [], 0)[0]:
            shown.extend(os.read(ours, 65536))
        return shown.decode(errors="replace")

    command = [checkout.program, "demo"]
    with subprocess.Popen(command, cwd=checkout.folder, env=checkout.env, **streams) as demo:
        try:
            wait_until(lambda: "asks you to approve" in screen(), 120, screen)
            os.write(ours, b"q")
            wait_until(lambda: screen() and demo.poll() is not None, 60, screen)
            assert demo.returncode == 0, screen()
        finally:
            demo.kill()
            os.close(ours)
            os.close(its)


def test_a_ticket_lands(site, program):
    checkout = with_namesakes(site.one, program)
    (site.root / "plan.toml").write_text(PLAN)

    checkout.huntaway("run", site.root / "plan.toml", "--yes")
    wait_until(
        lambda: "apology.txt" in checkout.on_remote("ls-tree", "trunk"), 240, checkout.account
    )

    assert checkout.on_remote("show", "trunk:apology.txt") == FILES_AT_THE_END["apology.txt"]
    assert {turn.kind for turn in site.model.turns} >= {"write-plan", "implement", "review"}
