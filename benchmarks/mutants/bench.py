"""One commit's copies, and the trial of a mutant in one of them."""

import difflib
import json
import shutil
import subprocess
import sys
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import coverage
from msgspec import Struct

from benchmarks.mutants.draw import Mutant

SEEDS = 300
SECONDS_FOR_A_TEST = 60

# Who found it; or it changes a run and nobody did; or it changes none, or cannot be imported.
Finder = Literal["explorer", "tests", "missed", "same", "unloadable"]


class Verdict(Struct, frozen=True):
    mutant: str
    operator: str
    finder: Finder
    evidence: str
    diff: str


class Bench:
    def __init__(self, folder: Path, commit: str) -> None:
        self.root = folder / "project"
        if not self.root.exists():
            folder.mkdir(parents=True, exist_ok=True)
            _run("git", "clone", "--quiet", "--shared", "--no-checkout", ".", str(self.root))
        _run("git", "checkout", "--quiet", commit, cwd=self.root)
        saved = folder / "digests.json"
        if not saved.exists():
            print(f"Noting what each of {SEEDS} seeds executes, once for this commit.", flush=True)
            if (tests := _run_protocol_tests(self.root)).returncode:
                sys.exit(f"{tests.stdout}The protocol tests fail with no mutant.")
            saved.write_text(json.dumps(_probe(self.root, "baseline", list(range(SEEDS)))))
        self._digests: dict[str, str] = json.loads(saved.read_text())

    def judge(self, mutant: Mutant) -> Verdict:
        before, after = (self.root / mutant.path).read_text(encoding="utf-8"), mutant.source
        with TemporaryDirectory() as folder:
            copy = shutil.copytree(
                self.root, Path(folder, "p"), ignore=shutil.ignore_patterns(".*")
            )
            (copy / mutant.path).write_text(after, encoding="utf-8")
            finder, evidence = _probe(copy, "explore", self._seeds_that_reach(mutant))
            if finder == "missed" and (tests := _run_protocol_tests(copy)).returncode:
                finder, evidence = "tests", f"{evidence}; {tests.stdout.splitlines()[-3]}"
        diff = list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm=""))
        return Verdict(mutant.name, mutant.operator, finder, evidence, "\n".join(diff[2:]))

    def _seeds_that_reach(self, mutant: Mutant) -> dict[str, str]:
        by_line = self._seeds_by_line[mutant.path]
        seeds = {seed for line in mutant.lines for seed in by_line.get(line, ())}
        runs_at_import = "" in seeds
        return {seed: d for seed, d in self._digests.items() if runs_at_import or seed in seeds}

    @cached_property
    def _seeds_by_line(self) -> dict[str, dict[int, list[str]]]:
        data = coverage.CoverageData(str(self.root / ".coverage"))
        data.read()
        by_file = {
            Path(file).relative_to(self.root).as_posix(): data.contexts_by_lineno(file)
            for file in data.measured_files()
        }
        return defaultdict(dict, by_file)


def _probe(copy: Path, job: str, given: object) -> Any:
    probe = (sys.executable, "-m", "benchmarks.mutants.probe", job)
    return json.loads(_run(*probe, cwd=copy, given=json.dumps(given)))


def _run_protocol_tests(copy: Path) -> subprocess.CompletedProcess[str]:
    options = ("--quiet", "--exitfirst", "--tb=no", f"--timeout={SECONDS_FOR_A_TEST}")
    pytest = (sys.executable, "-m", "pytest", *options, "tests/protocol")
    return subprocess.run(pytest, cwd=copy, stdout=subprocess.PIPE, text=True, check=False)


def _run(*command: str, cwd: Path | None = None, given: str = "") -> str:
    return subprocess.check_output(command, cwd=cwd, input=given, text=True)
