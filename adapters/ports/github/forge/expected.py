"""Which workflows a commit should get, by the workflow files that it holds."""

import attrs

from actors.ports.forge import Occasion
from adapters.ports.github.forge.workflows import (
    FOLDER,
    OTHER_CI,
    PULL_EVENTS,
    SUFFIXES,
    Event,
    Workflow,
)
from adapters.ports.github.shared.api import Api
from adapters.ports.github.shared.graphql import Node, read_repository

MAX_KEPT = 100

_QUERY = """query Workflows($owner: String!, $name: String!, $commit: String!, $folder: String!) {
  repository(owner: $owner, name: $name) {
    commit: object(expression: $commit) { ... on Commit { tree { entries { name } } } }
    folder: object(expression: $folder) {
      ... on Tree { entries { name object { ... on Blob { text } } } }
    }
  }
}"""


class _Blob(Node):
    text: str | None = None


class _Entry(Node):
    name: str
    object: _Blob | None = None


class _Tree(Node):
    entries: tuple[_Entry, ...] | None = None


class _Commit(Node):
    tree: _Tree


class _Repository(Node):
    commit: _Commit | None = None
    folder: _Tree | None = None


@attrs.frozen
class CiSetup:
    """What one commit says of its CI."""

    workflows: tuple[Workflow, ...] = ()
    has_other_ci: bool = False

    def expected(self, occasion: Occasion, base: str) -> list[str]:
        """The paths of the workflows. A `[skip ci]` excuses none: it may be anybody's."""
        return self._set_off(occasion, base, occasion.paths)

    def are_checks_due(self, occasion: Occasion, base: str) -> bool:
        """They are, unless the workflows are the project's CI and their filters leave this out."""
        if self.has_other_ci or self.expected(occasion, base):
            return True
        if occasion.pull:  # if no change would set one off, an unknown service may check it
            return not self._set_off(occasion, base, None)
        return not any(each.checks_changes for each in self.workflows)

    def _set_off(self, occasion: Occasion, base: str, paths: tuple[str, ...] | None) -> list[str]:
        events = [Event("push", occasion.branch or base, paths)]
        if occasion.pull:
            action = "opened" if occasion.opens else "synchronize"
            events += (Event(name, base, paths, action) for name in PULL_EVENTS)
        return [each.path for each in self.workflows if any(map(each.runs_on, events))]


class CiSetups:
    """A commit never changes, so each is read once."""

    def __init__(self) -> None:
        self._known: dict[str, CiSetup] = {}  # oldest first

    async def of(self, api: Api, commit: str) -> CiSetup:
        if commit in self._known:
            return self._known[commit]
        folder = f"{commit}:{FOLDER}"
        found = await read_repository(api, _QUERY, _Repository, commit=commit, folder=folder)
        if found.commit is None:
            return CiSetup()  # GitHub may have it at the next read
        if len(self._known) >= MAX_KEPT:
            del self._known[next(iter(self._known))]
        self._known[commit] = _setup(found.commit, found.folder or _Tree())
        return self._known[commit]


def _setup(commit: _Commit, folder: _Tree) -> CiSetup:
    workflows = tuple(
        Workflow.parse(f"{FOLDER}/{each.name}", each.object.text)
        for each in folder.entries or ()
        if each.name.endswith(SUFFIXES) and each.object and each.object.text
    )
    has_other_ci = any(each.name in OTHER_CI for each in commit.tree.entries or ())
    return CiSetup(workflows, has_other_ci)
