"""Shows what verify covers: by what its runners report, and by breaking what it should notice."""

import itertools
import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto

import anyio
import attrs

from adapters.ports.git.preflight import Rehearsal
from adapters.project.home import CONFIG_NAME
from adapters.support.check_results import CheckResult, failure, ok, warning
from adapters.support.text import counted
from adapters.ui.setup.doctor.breakage import Breakage, Sources, silence, sources_of
from adapters.ui.setup.doctor.summaries import passed_tests, reports_failed_tests
from adapters.ui.setup.projects.effects import Effects, effects_of, reached
from adapters.ui.setup.projects.finding import Project, find_projects
from adapters.ui.setup.projects.tree import Tree, below, is_within

# No further project is tried after this long, or this many times the verify's own time.
PATIENCE_SECONDS = 120
PATIENCE_VERIFIES = 4

_ADD_TESTS = f"add a command that runs the tests to verify.commands in {CONFIG_NAME}"
_USE_THE_WORKTREE = (
    "have repo.setup install the project into the worktree, and editable, as in `.venv/bin/pip "
    "install -e .`. Build it in verify.commands, and name no path of your own checkout there"
)
_LOOKS_AT_GIT = re.compile(r"git (diff|status)\b")
_ALSO_BUILDS = ("tsc", "tsgo")


class _Verdict(Enum):
    NOTICED = auto()
    UNNOTICED = auto()
    UNCLEAR = auto()  # verify failed, but not visibly in a test
    NOT_TRIED = auto()
    NOT_IN_SRC = auto()  # noticed, but only in files beside src/


@attrs.frozen
class _Command:
    text: str
    effects: Effects
    passed: int | None

    @property
    def only_lints(self) -> bool:
        """It would object to a breakage, whichever code the tests then ran."""
        checks = self.effects.checks
        lints = all(each.role == "lint" and each.tool not in _ALSO_BUILDS for each in checks)
        return lints and not self.passed and bool(checks or _LOOKS_AT_GIT.match(self.text))


@attrs.frozen
class _Tried:
    tests: _Verdict | None = None  # None where there was nothing to break, or no need
    code: _Verdict | None = None


async def examine_verify(rehearsal: Rehearsal) -> list[CheckResult]:
    tree = Tree(rehearsal.folder, rehearsal.files)
    projects = find_projects(tree)
    commands = [
        _Command(text, effects_of(text, "", tree, projects), passed_tests(output))
        for text, output in rehearsal.outputs
    ]
    sources = sources_of(tree, projects)
    checks = (check for each in commands for check in each.effects.checks)
    linters = {
        each.tool.split()[0] for each in checks if each.role == "lint" and not each.is_opaque
    }
    silence(tree.root, {each.folder for each in projects}, linters - {*_ALSO_BUILDS})
    prober = _Prober(rehearsal, tree, projects, commands)
    tried = {
        project: await prober.try_project(project, each, is_alone=len(sources) == 1)
        for project, each in sources.items()
    }
    has_tests = any(each.tests for each in sources.values())
    findings = list(_on_tests(commands, tried, has_tests=has_tests))
    if findings[0].state == "ok":
        findings += _on_code(tried)
    return findings


@attrs.define
class _Prober:
    rehearsal: Rehearsal
    tree: Tree
    projects: Sequence[Project]
    commands: Sequence[_Command]
    _began: float = attrs.Factory(anyio.current_time)
    _numbers: Iterator[int] = attrs.Factory(itertools.count)

    async def try_project(self, project: Project, sources: Sources, *, is_alone: bool) -> _Tried:
        is_counted = is_alone and any(each.passed for each in self.commands)
        tests = None if is_counted else await self._try(project, sources.tests)
        if tests is _Verdict.UNNOTICED:
            return _Tried(tests)
        # A stub or a helper beside src/ is loaded whichever copy of src/ is tested.
        in_src = [path for path in sources.code if is_within(path, below(project.folder, "src"))]
        code = await self._try(project, in_src or sources.code)
        if code is _Verdict.UNNOTICED and in_src and in_src != sources.code:
            beside = await self._try(project, sources.code)
            code = _Verdict.NOT_IN_SRC if beside is _Verdict.NOTICED else beside
        return _Tried(tests, code)

    async def _try(self, project: Project, paths: list[str]) -> _Verdict | None:
        if not paths:
            return None
        patience = max(PATIENCE_SECONDS, PATIENCE_VERIFIES * self.rehearsal.seconds)
        if anyio.current_time() - self._began > patience:
            return _Verdict.NOT_TRIED
        breakage = Breakage(self.tree.root, paths, project.language, f"part {next(self._numbers)}.")
        whole = [each.text for each in self.commands if not each.only_lints]
        own = [each.text for each in self.commands if self._tests(each, project)]
        with breakage.applied():
            # The project's own commands are quicker, but may need the others before them.
            failed = await self.rehearsal.run(own) if own != whole else None
            if not (failed and breakage.shows_in(failed.output)):
                failed = await self.rehearsal.run(whole)
        if not failed:
            return _Verdict.UNNOTICED
        is_shown = breakage.shows_in(failed.output) or reports_failed_tests(failed.output)
        return _Verdict.NOTICED if is_shown else _Verdict.UNCLEAR

    def _tests(self, command: _Command, project: Project) -> bool:
        tests = (each for each in command.effects.checks if each.role == "test")
        return any(project in reached(each, self.tree, self.projects) for each in tests)


def _on_tests(
    commands: Sequence[_Command], tried: dict[Project, _Tried], *, has_tests: bool
) -> Iterator[CheckResult]:
    """The first finding says whether any test ran."""
    idle = ", ".join(f"`{each.text}`" for each in commands if each.passed == 0)
    verdicts = {each.tests for each in tried.values()}
    if count := sum(each.passed or 0 for each in commands):
        yield ok("tests", f"verify ran at least {counted(count, 'test')}")
        if idle:
            yield warning("idle tests", f"{idle} ran no test", "correct that command, or remove it")
    elif _Verdict.NOTICED in verdicts and not idle:
        yield ok("tests", "verify prints no count of tests, but fails when their files are broken")
    elif has_tests and (idle or verdicts <= {_Verdict.UNNOTICED, None}):
        cause = f"{idle} found none" if idle else "it passes even when their files are broken"
        yield failure("tests", f"verify runs none of the repository's tests: {cause}", _ADD_TESTS)
    else:
        yield warning("tests", "nothing shows that verify runs a test", _ADD_TESTS)


def _on_code(tried: dict[Project, _Tried]) -> Iterator[CheckResult]:
    named: dict[str, list[str]] = {}
    meets_no_code = {each.code for each in tried.values()} <= {_Verdict.UNNOTICED, None}
    for project, each in tried.items():
        named.setdefault(_standing(each, meets_no_code=meets_no_code), []).append(str(project))
    names = {standing: ", ".join(projects) for standing, projects in named.items()}
    if found := names.get("covered"):
        yield ok("code", f"verify fails when the worktree's code is broken in {found}")
    if found := names.get("elsewhere"):
        detail = f"the tests pass even when the worktree's code is broken in {found}"
        yield failure(
            "other code", f"{detail}, so they test another copy, or none", _USE_THE_WORKTREE
        )
    if found := names.get("not in src"):
        detail = f"the tests pass even when all of src/ is broken in {found}"
        yield warning("src", f"{detail}, so they test another copy, or none", _USE_THE_WORKTREE)
    if found := names.get("uncovered"):
        yield warning("uncovered", f"no verify command tests {found}", _ADD_TESTS)
    if found := names.get("unclear"):
        detail = f"verify fails when files of {found} are broken, but not visibly in a test"
        yield warning("unproven", detail, "give the tests a verify command of their own")
    if found := names.get("late"):
        detail = f"there was no time to try whether verify covers {found}"
        yield warning("not tried", detail, "check that verify.commands run their tests")


def _standing(tried: _Tried, *, meets_no_code: bool) -> str:
    verdicts = (tried.tests, tried.code)
    if tried.code is _Verdict.UNNOTICED and (meets_no_code or tried.tests is _Verdict.NOTICED):
        return "elsewhere"
    if tried.code is _Verdict.NOT_IN_SRC:
        return "not in src"
    if _Verdict.UNNOTICED in verdicts:
        return "uncovered"
    if _Verdict.NOT_TRIED in verdicts:
        return "late"
    if _Verdict.UNCLEAR in verdicts:
        return "unclear"
    return "covered" if tried.code else ""
