"""One commit's copies, and the trial of a mutant in one of them."""

import difflib
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import coverage
from msgspec import Struct

from benchmarks.mutants.draw import Mutant

SEEDS = 300
SECONDS_FOR_A_TEST = 60

_CACHE = re.compile(r"^\s*@(lru_)?cache\b", re.MULTILINE)

# Who found it first; or it changes a run and nobody did; or it changes none, or cannot be imported.
Finder = Literal["explorer", "assertions", "phrases", "missed", "same", "unloadable"]


class Verdict(Struct, frozen=True):
    mutant: str
    operator: str
    finder: Finder
    evidence: str
    diff: str


class Reach:
    """Which seeds, or which tests, execute each line. No other can notice a change of it."""

    def __init__(self, root: Path, measured: str) -> None:
        data = coverage.CoverageData(str(root / measured))
        data.read()
        self._all = data.measured_contexts() - {""}
        self._by_file = {
            Path(file).relative_to(root).as_posix(): data.contexts_by_lineno(file)
            for file in data.measured_files()
        }

    def of(self, mutant: Mutant) -> set[str]:
        by_line = self._by_file.get(mutant.path, {})
        found = {each for line in mutant.lines for each in by_line.get(line, ())}
        # What runs at an import or behind a cache runs once, and counts for all.
        return self._all if "" in found or (found and _CACHE.search(mutant.source)) else found


class Bench:
    def __init__(self, folder: Path, commit: str) -> None:
        self.root = folder / "project"
        if not self.root.exists():
            folder.mkdir(parents=True, exist_ok=True)
            _run("git", "clone", "--quiet", "--shared", "--no-checkout", ".", str(self.root))
        _run("git", "checkout", "--quiet", commit, cwd=self.root)
        saved = folder / "digests.json"
        if not saved.exists():
            print("Noting what each seed and test executes, once for this commit.", flush=True)
            _probe(self.root, "trace-tests", ".reach-of-tests")
            digests = _probe(self.root, "trace-seeds", ".reach-of-seeds", SEEDS)
            saved.write_text(json.dumps(digests))
        self._digests: dict[str, str] = json.loads(saved.read_text())
        self._seeds = Reach(self.root, ".reach-of-seeds")
        self._tests = Reach(self.root, ".reach-of-tests")

    def judge(self, mutant: Mutant) -> Verdict:
        before, after = (self.root / mutant.path).read_text(encoding="utf-8"), mutant.source
        seeds = self._seeds.of(mutant)
        digests = {seed: digest for seed, digest in self._digests.items() if seed in seeds}
        with TemporaryDirectory() as folder:
            copy = shutil.copytree(
                self.root, Path(folder, "p"), ignore=shutil.ignore_patterns(".*")
            )
            (copy / mutant.path).write_text(after, encoding="utf-8")
            finder, evidence = _probe(copy, "explore", digests)
            if finder == "missed":
                tests = sorted(self._tests.of(mutant))
                if failure := _first_failure(copy, tests, phrases="ignore"):
                    finder, evidence = "assertions", f"{evidence}; {failure}"
                elif failure := _first_failure(copy, tests, phrases="check"):
                    finder, evidence = "phrases", f"{evidence}; {failure}"
        diff = list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm=""))
        return Verdict(mutant.name, mutant.operator, finder, evidence, "\n".join(diff[2:]))


def _probe(copy: Path, job: str, *arguments: object) -> Any:
    probe = (sys.executable, "-m", "benchmarks.mutants.probe", job)
    return json.loads(_run(*probe, cwd=copy, given=json.dumps(arguments)))


def _first_failure(copy: Path, tests: list[str], *, phrases: str) -> str:
    if not tests:
        return ""
    options = ("--quiet", "--exitfirst", "--tb=no", f"--timeout={SECONDS_FOR_A_TEST}")
    pytest = (sys.executable, "-m", "pytest", *options, f"--phrases={phrases}", *tests)
    ended = subprocess.run(pytest, cwd=copy, stdout=subprocess.PIPE, text=True, check=False)
    failures = (line for line in ended.stdout.splitlines() if line.startswith(("FAILED", "ERROR")))
    failure = next(failures, "")
    if ended.returncode and not failure:
        sys.exit(f"{ended.stdout}pytest could not run the tests.")
    return failure


def _run(*command: str, cwd: Path | None = None, given: str = "") -> str:
    return subprocess.check_output(command, cwd=cwd, input=given, text=True)
