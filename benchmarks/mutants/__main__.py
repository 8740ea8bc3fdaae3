"""Tries mutants until enough of them have changed a run, and prints the shares that were found."""

import argparse
import subprocess
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from pathlib import Path

import msgspec

from adapters.support.parallel import cores, in_pool
from benchmarks import mutants
from benchmarks.mutants.bench import Bench, Finder, Verdict
from benchmarks.mutants.draw import Mutant, draw

CHANGES_A_RUN: tuple[Finder, ...] = ("explorer", "assertions", "phrases", "missed")
AHEAD_FOR_A_JOB = 4


def verdicts_on(drawn: Iterable[Mutant], bench: Bench, log: Path, jobs: int) -> Iterator[Verdict]:
    """In the order of the draw, or those that are quick to find would count more often."""
    log.touch()
    saved = {v.mutant: v for v in msgspec.json.Decoder(Verdict).decode_lines(log.read_bytes())}

    def judge(mutant: Mutant) -> Verdict:
        if mutant.name not in saved:
            saved[mutant.name] = bench.judge(mutant)
            with log.open("ab") as file:
                file.write(msgspec.json.encode(saved[mutant.name]) + b"\n")
        return saved[mutant.name]

    return in_pool(ThreadPoolExecutor(jobs), judge, drawn, jobs * AHEAD_FOR_A_JOB)


def print_shares(verdicts: list[Verdict]) -> None:
    counted = [each for each in verdicts if each.finder in CHANGES_A_RUN]
    for missed in (each for each in counted if each.finder == "missed"):
        print(f"\nMissed {missed.mutant} ({missed.evidence})\n{missed.diff}")
    print(f"\n{len(verdicts)} drawn, of which {len(counted)} change some run.")
    print(f"{'Operator':22} {'Mutants':>7} {'Explorer':>9} {'+ assertions':>13} {'+ phrases':>10}")
    for operator in (*sorted({each.operator for each in counted}), "all"):
        finders = Counter(each.finder for each in counted if operator in (each.operator, "all"))
        total = finders.total()
        alone, asserted, both, _ = accumulate(finders[each] / total for each in CHANGES_A_RUN)
        print(f"{operator:22} {total:7} {alone:9.1%} {asserted:13.1%} {both:10.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=mutants.__doc__)
    parser.add_argument("--draw", type=int, default=0, help="the seed of the draw")
    parser.add_argument("--mutants", type=int, default=200, help="that change some run")
    parser.add_argument("--commit", default="HEAD")
    parser.add_argument("--jobs", type=int, default=cores())
    options = parser.parse_args()
    commit = subprocess.check_output(("git", "rev-parse", options.commit), text=True).strip()
    folder = Path(".mutants", commit[:12]).resolve()
    bench = Bench(folder, commit)
    drawn, verdicts = draw(bench.root, options.draw), []
    for verdict in verdicts_on(drawn, bench, folder / "verdicts.jsonl", options.jobs):
        print(f"{verdict.finder:10} {verdict.mutant}: {verdict.evidence:.100}", flush=True)
        verdicts.append(verdict)
        if sum(each.finder in CHANGES_A_RUN for each in verdicts) == options.mutants:
            break
    print_shares(verdicts)


if __name__ == "__main__":
    main()
