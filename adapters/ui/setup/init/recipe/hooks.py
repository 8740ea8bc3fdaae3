"""The hooks of pre-commit. It rewrites files, so a verify runs the linters among them itself."""

import re
import shlex
from collections.abc import Iterator
from posixpath import dirname
from typing import NamedTuple

from adapters.ui.setup.projects.tree import Tree, entries, strings, table

_WHEN_COMMITTING = frozenset(("commit", "pre-commit"))


class Hook(NamedTuple):
    name: str
    version: str  # that it is pinned to, if that shows
    folder: str
    command: str  # if the project defines it
    takes_files: bool

    @property
    def tool(self) -> str:
        return self.name.removesuffix("-check").replace("-", " ")


def read_hooks(tree: Tree) -> Iterator[Hook]:
    for path in sorted(each for each in tree.files if each.endswith(".pre-commit-config.yaml")):
        frozen = dict(re.findall(r"rev: *(\w+) +# frozen: (\S+)", tree.text(path)))
        for repo in map(table, entries(tree.yaml(path).get("repos"))):
            revision = str(repo.get("rev"))
            pin = re.fullmatch(r"v?(\d+(\.\d+)+)", frozen.get(revision, revision))
            for hook in map(table, entries(repo.get("hooks"))):
                if _WHEN_COMMITTING.isdisjoint(strings(hook.get("stages", "commit"))):
                    continue
                words = (*strings(hook.get("entry")), *map(shlex.quote, strings(hook.get("args"))))
                yield Hook(
                    name=str(hook.get("id")),
                    version=pin[1] if pin else "",
                    folder=dirname(path),
                    command=" ".join(words) if repo.get("repo") == "local" else "",
                    takes_files=hook.get("pass_filenames") != "false",
                )
