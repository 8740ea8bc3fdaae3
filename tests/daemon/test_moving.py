"""The daemon of a repository that is moved."""

import shutil
import subprocess

from adapters.daemon.lock import is_locked
from tests.daemon.bench import bench_of, plan_of, until


def test_it_follows_a_move_and_stops_once_the_repository_is_gone():
    with bench_of(plan_of('title = "First"', review="2s")) as bench:
        bench.start()
        old, pid = bench.repository, bench.pid
        bench.repository = old.rename(old.with_name("moved"))
        subprocess.run(["git", "init", "-q", old], env=bench.env, check=True)
        until(lambda: f"starts for {bench.repository}" in bench.layout.log.read_text())
        until(lambda: bench.json("status")["running"])
        until(lambda: bench.stages() == ["finished"])
        assert (bench.json("status")["running"], bench.pid) == (True, pid)

        shutil.rmtree(bench.repository / ".git")
        until(lambda: not is_locked(bench.home))
        assert "the repository is gone from" in bench.layout.last_words.read_text()
