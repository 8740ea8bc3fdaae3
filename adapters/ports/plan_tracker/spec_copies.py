"""Copies of the documents that a list belongs to. No worktree has what is not committed."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from adapters.project.home import SPECS, Home
from adapters.support.durable import write_atomically


class SpecCopies:
    def __init__(self, home: Home) -> None:
        self._home = home

    def directions(self, slug: str, source: str, specs: Sequence[Path]) -> str:
        path, repository = Path(source), self._home.repository
        name = path.relative_to(repository) if path.is_relative_to(repository) else path.name
        said = (
            f"The list is {name}. Its other tasks are other tickets. Leave that file as it is: "
            "the user ticks tasks off."
        )
        if not specs:
            return said
        copies = "".join(f"\n- {copy}" for copy in self._copies(slug, specs).values())
        return f"{said}\n\nRead what bears on this task in these copies of its documents:{copies}"

    def update(self, slug: str, specs: Sequence[Path]) -> None:
        for spec, copy in self._copies(slug, specs).items():
            with suppress(FileNotFoundError):  # a checkout may soon put it back
                content = spec.read_bytes()
                if not copy.is_file() or copy.read_bytes() != content:
                    (self._home.folder(SPECS) / copy.parent).mkdir(parents=True, exist_ok=True)
                    write_atomically(copy, content)

    def _copies(self, slug: str, specs: Sequence[Path]) -> dict[Path, Path]:
        """They lie to each other as the documents do, so that their links hold."""
        root = os.path.commonpath([each.parent for each in specs]) if specs else ""
        return {each: self._home.state / SPECS / slug / each.relative_to(root) for each in specs}
