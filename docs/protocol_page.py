"""Writes the parts of docs/protocol.md that come from the code: the diagrams and the rules."""

import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from actors.base.phases import TRIGGERS
from actors.base.rules import RULES
from actors.board.stages import HALTED, MOVES, Stage

# So many stages lead to these that their arrows would hide a ticket's way.
_UNDRAWN_STAGES = HALTED | {Stage.CANCELLED, Stage.UPDATING_BRANCH}


class Move(NamedTuple):
    source: str
    event: str
    target: str | None  # None leads back


def refreshed(page: str) -> str:
    """The page, with each generated part written anew between its two comments."""
    parts = {"stages": _stages(), "phases": _phases(), "rules": _rules()}
    for name, text in parts.items():
        begin, end = f"<!-- generated: {name} -->", "<!-- end -->"
        # A part that has lost its end must not swallow the prose up to the next part's.
        found = re.search(f"{begin}((?:(?!<!--).)*){end}", page, re.DOTALL)
        if found is None:
            raise ValueError(f"the page needs {begin} and then {end}")
        page = f"{page[: found.start(1)]}\n{text}\n{page[found.end(1) :]}"
    return page


def _stages() -> str:
    moves = [Move(stage, event, target) for (stage, event), target in MOVES.items()]
    return _machine(list(Stage), moves, _UNDRAWN_STAGES)


def _phases() -> str:
    moves = [Move(phase, *move) for phase, row in TRIGGERS.items() for move in row.items()]
    return _machine(list(TRIGGERS), moves, {"blocked"})


def _rules() -> str:
    rows = (f"| `{name}` | {line} |" for name, line in RULES.items())
    return "\n".join(("| Rule | What huntaway does |", "|---|---|", *rows, ""))


def _machine(states: Sequence[str], moves: Iterable[Move], undrawn: Collection[str]) -> str:
    """Every move appears once: as an arrow, or in a sentence below the diagram."""
    arrows: dict[tuple[str, str], list[str]] = defaultdict(list)
    others: dict[tuple[str, str | None], list[str]] = defaultdict(list)
    # Sorted, since part of a table comes from sets.
    for source, event, target in sorted(moves, key=lambda m: (states.index(m.source), m.event)):
        if target is None or source in undrawn or target in undrawn:
            others[event, target].append(source)
        else:
            arrows[source, target].append(event)
    return "\n".join(
        (
            "```mermaid",
            "stateDiagram-v2",
            f"    [*] --> {states[0]}",
            *(f"    {a} --> {b}: {', '.join(events)}" for (a, b), events in arrows.items()),
            "```",
            "",
            "Not drawn:",
            "",
            *(_sentence(*move, sources, states) for move, sources in others.items()),
            "",
        )
    )


def _sentence(event: str, target: str | None, sources: list[str], states: Sequence[str]) -> str:
    rest = [state for state in states if state not in sources]
    where = (
        f"anywhere but {_either(rest)}" if 0 < len(rest) * 2 < len(sources) else _either(sources)
    )
    return f"- *{event}* leads {f'to `{target}`' if target else 'back'} from {where}."


def _either(states: Sequence[str]) -> str:
    *first, last = (f"`{state}`" for state in states)
    return f"{', '.join(first)} or {last}" if first else last


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        path.write_text(refreshed(path.read_text(encoding="utf-8")), encoding="utf-8")
