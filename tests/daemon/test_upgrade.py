"""A daemon that goes on running while huntaway is upgraded."""

import shutil
import subprocess
import sys

import pytest

from tests.checkout import ROOT
from tests.daemon.bench import bench_of, plan_of, until

FIX = "Fix: `huntaway down`, then `huntaway run`"


@pytest.fixture
def bench():
    with bench_of(plan_of('title = "One"', settings="[approval]\nevery_plan = true")) as bench:
        bench.start()
        yield bench


@pytest.mark.parametrize("record", [None, "{pid} elsewhere other", "0 {install} {digest}"])
def test_a_daemon_of_another_build_is_named_and_refused(bench, record):
    pid, install, digest = bench.layout.build.read_text().split()
    bench.layout.build.unlink()
    if record:
        bench.layout.build.write_text(record.format(pid=pid, install=install, digest=digest))

    assert FIX in bench("status")
    assert FIX in bench("run", code=1)

    bench("down")
    assert "The daemon has started" in bench("run")
    assert bench.json("status")["problem"] == ""


def test_another_install_of_the_same_code_is_the_same_build(bench):
    pid, _, digest = bench.layout.build.read_text().split()
    bench.layout.build.write_text(f"{pid} elsewhere {digest}")

    assert bench.json("status")["problem"] == ""
    assert "running already" in bench("run")


@pytest.mark.slow
def test_a_daemon_stops_when_its_code_is_replaced_and_the_next_goes_on(tmp_path):
    for package in ("actors", "adapters", "runtime"):
        shutil.copytree(ROOT / package, tmp_path / package)
    marker = tmp_path / "adapters/daemon/build.py"
    with bench_of(plan_of('title = "One"', settings="[approval]\nevery_plan = true")) as bench:
        as_installed = bench.script.read_text()
        first = f"sys.path.insert(0, {str(tmp_path)!r})\nfrom tests"
        bench.script.write_text(as_installed.replace("from tests", first))
        bench.start()

        marker.touch()  # as a link or a backup may do
        [question] = until(lambda: bench.json("inbox")["questions"])
        bench("answer", question["id"], "a")
        marker.write_text(f"{marker.read_text()}# newer\n")
        until(lambda: "huntaway was upgraded" in bench("status"))

        bench.script.write_text(as_installed)
        bench("run")
        until(lambda: "#1 lands" in bench("log"))


def test_the_guard_outlives_its_file(tmp_path):
    shutil.copytree(ROOT / "adapters", tmp_path / "adapters")
    daemon = """
import os, subprocess
from adapters.ports.git import locks
assert locks.__file__.startswith(os.getcwd())
os.rename("adapters", "moved")
with locks.guarded() as (guard, descriptors):
    subprocess.run([*guard, "echo", "verified"], pass_fds=descriptors, start_new_session=True)
"""
    assert subprocess.check_output([sys.executable, "-c", daemon], cwd=tmp_path) == b"verified\n"
