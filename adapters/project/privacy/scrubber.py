"""Clears a text of what is private: output, secrets and the paths of this machine."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import attrs

from actors.base.output import without_output
from adapters.project.home import Home
from adapters.project.privacy.secrets import HIDDEN, Secrets
from adapters.project.privacy.values import TOKEN

LOCAL_PATH = "[local path]"

_START = r"(?:file://|(?<![\w.-]))"
_WHOLE = r"(?![\w-]|\.\w)"
_REST = r"""(?:/[^\s'"`()<>\[\],;:]*(?<!\.))?"""


@attrs.frozen
class Scrubber:
    secrets: Secrets
    home: Home
    env: Mapping[str, str] = attrs.field(repr=False)

    def __call__(
        self, text: str, defuse: Callable[[str], str] = str, verbatim: Iterable[str] = ()
    ) -> str:
        """The `verbatim` passages lose only their secrets. All the rest is also defused."""
        kept = sorted({self._hide(each).strip() for each in verbatim} - {""}, key=len, reverse=True)
        # As whole words: a short answer must not cut a session's word in two.
        passages = rf"(?<!\S)({'|'.join(map(re.escape, kept))})(?!\S)"
        parts = re.split(passages, self._hide(text)) if kept else [self._hide(text)]
        parts[::2] = [defuse(self._without_paths(without_output(each))) for each in parts[::2]]
        return "".join(parts)

    def _hide(self, text: str) -> str:
        return TOKEN.sub(HIDDEN, self.secrets.hide(text))

    def _without_paths(self, text: str) -> str:
        """A file of the project keeps its path from the root, which anybody can follow."""
        if "/" not in text:
            return text
        state, repository = _any_of(self.home.state), _any_of(self.home.repository)
        own = (self.env.get(name, "") for name in ("HOME", "TMPDIR"))
        others = _any_of(*(Path(each) for each in own if each.startswith("/")))
        text = re.sub(rf"{_START}{state}/worktrees/[\w.-]+/(?=[\w.])", "", text)
        text = re.sub(rf"{_START}{state}{_WHOLE}{_REST}", LOCAL_PATH, text)
        text = re.sub(rf"{_START}{repository}/(?=\.?\w)", "", text)
        return re.sub(rf"{_START}(?:{repository}|{others}){_WHOLE}{_REST}", LOCAL_PATH, text)


def _any_of(*folders: Path) -> str:
    """The root, and the temporary folder of all users, say nothing about this one."""
    names = {name for each in folders for name in (str(each), os.path.realpath(each))}
    longest_first = sorted(names - {"/", "/tmp"}, key=len, reverse=True)
    return f"(?:{'|'.join(map(re.escape, longest_first)) or '(?!)'})"
