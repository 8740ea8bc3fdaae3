"""A daemon that goes on running while huntaway is upgraded."""

import shutil
import subprocess
import sys

import pytest

from tests.checkout import ROOT
from tests.daemon.bench import bench_of, plan_of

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
