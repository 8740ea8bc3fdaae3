"""Serves `FindGuarded`. What is guarded follows from the user's settings and base branch alone."""

import difflib
import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

import anyio
import attrs

from actors.base.config import Config
from actors.board.paths import covers
from actors.ports.files import TEMPLATE_SUFFIX
from actors.ports.repo import FindGuarded, Hold, Holds
from adapters.ports.git import changes
from adapters.ports.git.holds import definitions, places
from adapters.ports.git.holds.commands import CommandFiles
from adapters.ports.git.holds.languages import language_of
from adapters.ports.git.holds.lost_tests import Case, cases_in, losses, skips_in, with_skips_for
from adapters.ports.git.holds.parts import Part, attributes, guarded_part
from adapters.ports.git.holds.snapshot import Snapshot
from adapters.ports.git.project import Project
from adapters.project.guarded import AGENTS, is_sample, why_guarded
from adapters.project.settings import Settings
from adapters.support.git_process import shown
from adapters.support.text import counted

TESTS_NAMED = 3
ANSWERS_KEPT = 256

_IMPORT = re.compile(r"(?<!\S)@([\w./-]*\w)")  # of another file, in an agent's instructions


@attrs.define
class KnownHolds:
    """The latest answers, each by a digest of all that it depends on."""

    _answers: dict[str, Holds] = attrs.Factory(dict)

    def get(self, grounds: str) -> Holds | None:
        return self._answers.get(grounds)

    def add(self, grounds: str, holds: Holds) -> None:
        self._answers[grounds] = holds
        if len(self._answers) > ANSWERS_KEPT:
            del self._answers[next(iter(self._answers))]


async def find_holds(
    project: Project, settings: Settings, request: FindGuarded, known: KnownHolds
) -> Holds:
    """The rules are read each time, since the tip and the user's own files have a say in them."""
    git = project.git
    base, head = await git.commits(request.base, request.head)
    # What has landed since may have added to what the commands run.
    tip = await git.find(project.base_ref)
    has_moved = bool(tip) and tip != base and not await git.contains(tip, head)
    ignores_case = await git("config", "--type=bool", "--default=no", "core.ignoreCase") == "true"
    setup = settings.setup
    lines = [*request.config.verify.commands, *setup.repo.setup, setup.drafts.check]

    def read_rules() -> tuple[_Judge, str]:
        before, after = Snapshot.of(git, base), Snapshot.of(git, head)
        commands = CommandFiles(before)
        commands.follow(lines)
        if has_moved:
            at_tip = CommandFiles(Snapshot.of(git, tip))
            at_tip.follow(lines)
            commands.include(at_tip)
        named = dict.fromkeys(sorted(commands.whole), "is part of the verify or set-up commands")
        named |= dict.fromkeys(sorted(_imported(before)), AGENTS)
        named |= _own_files(project, settings, after.entries)
        judge = _Judge(before, after, request.config, named, commands, ignores_case)
        return judge, _digest([base, head, *lines, judge.rules])

    judge, grounds = await anyio.to_thread.run_sync(read_rules)  # parsing would stall the daemon
    if (answer := known.get(grounds)) is None:
        holds = []
        for hold in await anyio.to_thread.run_sync(lambda: list(judge.holds())):
            change = hold.change or await changes.identity_at(git, base, head, hold.path)
            holds.append(Hold(shown(hold.path), shown(hold.why), change))
        answer = Holds(tuple(sorted(holds, key=lambda hold: hold.path)))
        known.add(grounds, answer)
    return answer


@attrs.frozen
class _Judge:
    """A hold on a whole file has no `change` yet."""

    base: Snapshot
    head: Snapshot
    config: Config
    named: dict[str, str]  # why each file or folder is guarded
    commands: CommandFiles
    ignores_case: bool

    @property
    def rules(self) -> str:
        """All that has a say in the holds, beside the two commits."""
        names = (name for path in self._changed for name in self.base.names(path))
        goals = {
            name: sorted(self.commands.goals[name]) for name in names if name in self.commands.goals
        }
        return repr((self.config, self.named, goals, self.commands.lines, self.ignores_case))

    def holds(self) -> Iterator[Hold]:
        changed = self._changed
        for path in changed:
            names = self.base.names(path)
            if why := next(filter(None, map(self._why_whole, names)), ""):
                yield Hold(path, why, "")
            elif hold := next(filter(None, (self._in_part(path, name) for name in names)), None):
                yield hold
        yield from self._lost_tests([path for path in changed if language_of(path)])
        yield from self._new_skips(changed)
        for path in sorted((self.base.too_large | self.head.too_large).intersection(changed)):
            yield Hold(path, "is too large to be searched for tests or settings", "")

    @cached_property
    def _changed(self) -> list[str]:
        return sorted({path for path, _ in self.base.entries.items() ^ self.head.entries.items()})

    def _why_whole(self, path: str) -> str:
        folded = f"{path.lower()}/"
        for name, why in self.named.items():
            # A link or a submodule may stand where one of its folders does.
            if folded.startswith(f"{name.lower()}/") or (
                name.startswith(f"{path}/") and name not in self.head.entries
            ):
                return why
        if covers(self.config.sessions.instructions, path):
            return AGENTS
        if covers(self.config.approval.guarded, path):
            return "is in `approval.guarded`"
        return why_guarded(path, ignores_case=self.ignores_case)

    def _in_part(self, path: str, name: str) -> Hold | None:
        if part := self.commands.recipe_part(name):
            why = "changes what the verify or set-up commands run"
        elif (part := guarded_part(name)) is attributes:
            why = "changes how git shows or filters files"
        elif part:
            why = "changes settings of tests, checks or scripts"
        else:
            return None
        old, new = _lines(self.base, path, part), _lines(self.head, path, part)
        diff = [line for line in difflib.unified_diff(old, new, n=0) if not line.startswith("@@")]
        return Hold(path, why, _digest(diff)) if diff else None

    def _lost_tests(self, files: list[str]) -> Iterator[Hold]:
        before = [case for path in files for case in self._cases(self.base, path)]
        after = [case for path in files for case in self._cases(self.head, path)]
        lost: dict[tuple[str, str], list[Case]] = defaultdict(list)
        for verb, case in losses(before, after):
            lost[case.path, verb].append(case)
        for (path, verb), cases in lost.items():
            names = ", ".join(case.name for case in cases[:TESTS_NAMED])
            more = ", …" if len(cases) > TESTS_NAMED else ""
            change = _digest(sorted(f"{case.name} {sorted(case.marks)}" for case in cases))
            yield Hold(path, f"{verb} {counted(len(cases), 'test')}: {names}{more}", change)

    def _cases(self, snapshot: Snapshot, path: str) -> list[Case]:
        text, sources = snapshot.text(path), []
        if path.endswith(".py"):
            marks = places.deselected_marks(self.base, self.commands.lines, path)
            texts = (*definitions.sources(snapshot, path), text)
            *sources, text = (with_skips_for(marks, each) for each in texts)
        of_its_place = []
        if places.is_passed_over(self.base, self.commands.lines, path):
            of_its_place.append("in a place that is passed over")
        if self.commands.leave_out(path):
            of_its_place.append("outside the paths that the commands list")
        return cases_in(path, text, skips=skips_in(sources), of_its_place=of_its_place)

    def _new_skips(self, changed: list[str]) -> Iterator[Hold]:
        """In fixtures and helpers that were there before, whose tests may be anywhere."""
        for path in filter(definitions.supports_tests, changed):
            if language_of(path) or is_sample(path):
                continue
            old, new = (
                skips_in([*definitions.sources(each, path), each.text(path)])
                for each in (self.base, self.head)
            )
            own = skips_in([self.head.text(path)])
            if names := sorted(name for name in own if name in old and new[name] - old[name]):
                change = _digest(f"{name} {sorted(new[name] - old[name])}" for name in names)
                yield Hold(path, f"skips the tests that use {', '.join(names)}", change)


def _lines(snapshot: Snapshot, path: str, part: Part) -> list[str]:
    return [f"-> {snapshot.links[path]}"] if path in snapshot.links else part(snapshot.text(path))


def _own_files(project: Project, settings: Settings, in_head: Iterable[str]) -> dict[str, str]:
    """What huntaway reads or runs in the user's checkout, and each link on the way there."""
    root, setup = project.home.repository.resolve(), settings.setup
    folder = setup.prompts.folder and root / Path(setup.prompts.folder).expanduser()
    # Each by itself too, since it may be a link, and the folder may be the root.
    names = {Path(path).name for path in in_head if path.endswith(TEMPLATE_SUFFIX)}
    templates = (
        [*folder.glob(f"*{TEMPLATE_SUFFIX}"), *map(folder.joinpath, names)] if folder else []
    )
    reasons: dict[str, Iterable[Path]] = {
        "lists the tasks that huntaway runs": settings.plans,
        "holds huntaway's settings": [project.home.config, *settings.files],
        "is one of huntaway's prompts": [folder, *templates] if folder else [],
        "is a program that huntaway runs": [
            Path(name) for name in setup.tools.programs if "/" in name
        ],
    }
    return {
        place.relative_to(root).as_posix(): why
        for why, files in reasons.items()
        for file in files
        for place in changes.way_to(file.absolute())
        if place.is_symlink() or place == Path(os.path.realpath(file))
        if root in place.parents
    }


def _imported(base: Snapshot) -> set[str]:
    """The files that agents' instructions take in with `@path`."""
    found: set[str] = set()
    waiting = [path for path in base.entries if path.endswith(("CLAUDE.md", "AGENTS.md"))]
    while waiting:
        path = waiting.pop()
        for name in _IMPORT.findall(base.text(base.real(path))):
            other = os.path.normpath(Path(path).parent / name)
            if other in base.entries and other not in found and not guarded_part(other):
                found.add(other)
                waiting.append(other)
    return found


def _digest(lines: Iterable[str]) -> str:
    return hashlib.sha256(ascii(list(lines)).encode()).hexdigest()[:40]
