"""What sets off a workflow of GitHub Actions, as its file says. Nothing here asks GitHub."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import attrs

FOLDER = ".github/workflows"
SUFFIXES = (".yml", ".yaml")
OTHER_CI = (".circleci", ".buildkite", ".travis.yml", "azure-pipelines.yml", "Jenkinsfile")
PULL_EVENTS = ("pull_request", "pull_request_target")

_USUAL_ACTIONS = ("opened", "synchronize", "reopened")
_TOKEN = re.compile(r"\*\*/?|\\.|\[[\w-]+\]|.", re.DOTALL)
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}


@attrs.frozen
class Event:
    name: str
    branch: str  # the one that is pushed to, or a pull request's base
    paths: Collection[str] | None = None  # None lets every filter of paths pass
    action: str = ""  # of a pull request


@attrs.frozen
class Workflow:
    path: str
    on: Mapping[str, Mapping[str, tuple[str, ...]]]  # the filters of each event

    @classmethod
    def parse(cls, path: str, text: str) -> "Workflow":
        """Nothing sets off a file that is no workflow."""
        import yaml

        try:
            # This loader builds only strings, lists and mappings, so `on` does not become True.
            document = yaml.load(text, yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError):
            document = None
        on = document.get("on") if isinstance(document, dict) else None
        events = on if isinstance(on, dict) else dict.fromkeys(_words(on))
        return cls(path, {name: _filters(given) for name, given in events.items()})

    @property
    def checks_changes(self) -> bool:
        """It runs for pull requests, or for pushes to some branch."""
        on_push = "push" in self.on and not _is_for_tags(self.on["push"])
        return on_push or any(name in self.on for name in PULL_EVENTS)

    def runs_on(self, event: Event) -> bool:
        filters = self.on.get(event.name)
        if filters is None or _is_for_tags(filters):
            return False
        if event.action and event.action not in filters.get("types", _USUAL_ACTIONS):
            return False
        return _lets_pass(filters, "branches", event.branch) and (
            event.paths is None
            or filters.keys().isdisjoint(("paths", "paths-ignore"))
            or any(_lets_pass(filters, "paths", path) for path in event.paths)
        )


def has_ci(root: Path, base: str) -> bool:
    """Whether this checkout sets up checks for the base branch, or for its pull requests."""
    is_set_off = any(checks_changes_to(base, text) for text in _workflows_in(root))
    return is_set_off or any((root / name).exists() for name in OTHER_CI)


def checks_changes_to(base: str, workflow: str) -> bool:
    """Whether a workflow with this text runs for the base branch, or for its pull requests."""
    events = [
        Event("push", base),
        *(Event(name, base, action="synchronize") for name in PULL_EVENTS),
    ]
    return any(map(Workflow.parse("", workflow).runs_on, events))


def _workflows_in(root: Path) -> Iterator[str]:
    for path in root.glob(f"{FOLDER}/*"):
        if path.suffix in SUFFIXES and path.is_file():
            with suppress(OSError):
                yield path.read_text("utf-8", errors="replace")


def _words(value: object) -> tuple[str, ...]:
    entries = value if isinstance(value, list) else [value]
    return tuple(each for each in entries if each and isinstance(each, str))


def _filters(given: object) -> dict[str, tuple[str, ...]]:
    entries = given.items() if isinstance(given, dict) else ()
    return {key: words for key, value in entries if (words := _words(value))}


def _is_for_tags(filters: Mapping[str, tuple[str, ...]]) -> bool:
    kinds = {key.removesuffix("-ignore") for key in filters}
    return "tags" in kinds and "branches" not in kinds


def _lets_pass(filters: Mapping[str, tuple[str, ...]], kind: str, name: str) -> bool:
    is_wanted = kind not in filters or _selects(filters[kind], name)
    return is_wanted and not _selects(filters.get(f"{kind}-ignore", ()), name)


def _selects(patterns: Iterable[str], name: str) -> bool:
    """The last pattern that matches decides."""
    is_selected = False
    for pattern in patterns:
        if re.fullmatch(_regex(pattern.removeprefix("!")), name, re.DOTALL):
            is_selected = not pattern.startswith("!")
    return is_selected


def _regex(pattern: str) -> str:
    """Unlike in a shell, `?` and `+` say how often the character before them stands."""
    atoms: list[str] = []
    for token in _TOKEN.findall(pattern):
        if token in ("?", "+") and atoms:
            atoms.append(f"(?:{atoms.pop()}){token}")
        elif len(token) > 2 and token.startswith("["):
            atoms.append(_one_of(token[1:-1]))
        else:
            atoms.append(_WILDCARDS.get(token) or re.escape(token[-1]))
    return "".join(atoms)


def _one_of(members: str) -> str:
    spans = [(first, last or first) for first, last in re.findall(r"(.)(?:-(.))?", members)]
    ranges = "".join(f"{re.escape(a)}-{re.escape(b)}" for a, b in spans if a <= b)
    return f"[{ranges}]" if ranges else "(?!)"
