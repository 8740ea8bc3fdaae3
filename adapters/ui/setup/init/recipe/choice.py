"""Chooses the verify commands: those of CI, and then the usual ones for what CI leaves open."""

import re
import shutil
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import attrs

from adapters.ui.setup.init.recipe import node, others, python
from adapters.ui.setup.init.recipe.ci import Job
from adapters.ui.setup.init.recipe.commands import FOREIGN, Command, commands_of
from adapters.ui.setup.init.recipe.hooks import Hook
from adapters.ui.setup.projects.effects import Call, Check, Effects, effects_of, reached
from adapters.ui.setup.projects.finding import Project, is_aside, owner
from adapters.ui.setup.projects.programs import INSTALLS, NEEDS_SECRETS, PUBLISHES
from adapters.ui.setup.projects.shell_text import operands
from adapters.ui.setup.projects.tasks import task
from adapters.ui.setup.projects.tree import Tree, below

# CI installs these by itself: no manifest brings them.
_ADD_ONS = re.compile(
    r"golangci-lint|staticcheck|revive|gofumpt|goimports|gotestsum|ginkgo|shellcheck|richgo"
    r"|cargo-(nextest|llvm-cov|hack)"
)
_HOUSEKEEPING = re.compile(
    r"\$GITHUB_|(^|/)install(\.sh)?$| (--)?version$|^go env|^rustup |^git config "
)
_CHORE = re.compile(r"(git|sed|(p?npm|yarn) add|docker compose (up|down|build)) |\w+=\$\(")
_RUN_HOOKS = frozenset(("pre-commit run", "prek run"))
_LINT_TARGETS = ("lint", "typecheck", "type-check")
_TEST_TARGETS = ("test", "tests", "check")


class Chosen(NamedTuple):
    command: Command
    effects: Effects


@attrs.define
class Choice:
    tree: Tree
    projects: Sequence[Project]
    hooks: Sequence[Hook]
    chosen: list[Chosen] = attrs.Factory(list)
    installs: list[Call] = attrs.Factory(list)  # by the jobs whose commands are chosen
    gaps: list[str] = attrs.Factory(list)
    unknown: list[str] = attrs.Factory(list)  # any of these steps may be a check
    _jobs: dict[tuple[object, ...], Job] = attrs.Factory(dict)  # the first to run each check
    _refused: list[Check] = attrs.Factory(list)  # CI runs them, in a way that a verify cannot
    _secret: set[Project] = attrs.Factory(set)  # their tests need secrets

    def take_from(self, job: Job) -> None:
        steps = [self._read(each) for each in commands_of(job, self.projects)]
        before, unknown = len(self.chosen), []
        for step in (each for each in steps if self._is_a_place(each.command.folder)):
            if not step.effects.checks:
                is_covered = step.effects.installs or _HOUSEKEEPING.search(step.command.text)
                if step.effects.unknown and not is_covered:
                    unknown.append(step)
            elif self._is_new(step, job):
                if self._admit(step):
                    for check in step.effects.checks:
                        self._jobs.setdefault(_identity(check), job)
                if step.effects.tests and step.command.obstacle != FOREIGN:
                    self.gaps += _unmet(step.command, [each.command for each in unknown], job)
                    unknown.clear()
        self.unknown += (f"`{_brief(each.command).text}`" for each in unknown if _may_check(each))
        if len(self.chosen) > before:
            self.installs += (call for step in steps for call in step.effects.installs)

    def fill_in(self) -> None:
        """Where CI checks a project, it alone says which linters count."""
        if any(each.tool in _RUN_HOOKS for each in self._refused):
            self._take_hooks()
        in_ci = {project for project in self.projects if self._checks_of(project)}
        for check in (each for each in self._refused if each.language and each.role == "lint"):
            in_ci.update(reached(check, self.tree, self.projects))
        if not in_ci and not any(each.folder == "" for each in self.projects):
            for step in self._targets(""):
                self._admit(step)
        for project in self.projects:
            workspace = attrs.evolve(project, folder=project.workspace)
            for step in (*self._targets(project.folder), *self._usual(project)):
                if not self._adds_to(project, step):
                    continue
                is_open = in_ci.isdisjoint((project, workspace))
                if step.effects.tests or is_open or self._was_refused(step):
                    self._admit(step)
                elif not any(each.is_opaque for each in self._checks_of(workspace)):
                    self.gaps.append(f"{step.command} is left out: CI does not run it")
        for project in self.projects:
            if not self._is_tested(project) and not self._only_holds_others(project):
                self.gaps.append(f"no command tests {project}")

    def _take_hooks(self) -> None:
        for hook in self.hooks:
            step = self._read(Command(hook.command, hook.folder))
            if {each.role for each in step.effects.checks} != {"lint"}:
                continue
            if hook.takes_files or step.effects.objection:
                self._refused += step.effects.checks
            elif all(step.command != each.command for each in self.chosen):
                self._admit(step)

    def _is_a_place(self, folder: str) -> bool:
        """CI also works in folders that it makes, and in those of no project."""
        is_there = not folder.startswith("/") and self.tree.has(folder)
        return is_there and not is_aside(folder)

    def _read(self, command: Command) -> Chosen:
        effects = effects_of(command.text, command.folder, self.tree, self.projects)
        # A step for each folder of a matrix also meets the projects of other languages.
        effects.checks = [each for each in effects.checks if not self._is_astray(each)]
        return Chosen(command, effects)

    def _is_astray(self, check: Check) -> bool:
        is_known = any(each.language == check.language for each in self.projects)
        around = any(each.folder == check.folder != "" for each in self.projects)
        return is_known and around and not reached(check, self.tree, self.projects)

    def _is_new(self, step: Chosen, job: Job) -> bool:
        """Other jobs repeat a check for other versions and systems."""
        firsts = [self._jobs.get(_identity(each), job) for each in step.effects.checks]
        return job in firsts and all(step.command != each.command for each in self.chosen)

    def _admit(self, step: Chosen) -> bool:
        command, effects = step
        reason = effects.objection or command.obstacle or self._missing(effects)
        if not reason:
            self.chosen.append(step)
            return True
        self._refused += effects.checks
        if NEEDS_SECRETS in (effects.objection, command.obstacle):
            self._secret |= self._tested_by(step)
        if effects.objection or any(each.role != "build" for each in effects.checks):
            self.gaps.append(f"{_brief(command)} is left out: it {reason}")
        return False

    def _missing(self, effects: Effects) -> str:
        for folder, words in effects.needs:
            program = "-".join(words[:2]) if words[0] == "cargo" else words[0]
            has_no_home = program in python.PACKAGES and not any(
                each.language == "Python" for each in self.projects
            )
            is_built = f"bin/{program}" in self.tree.at(folder).text("Makefile")
            if (has_no_home or _ADD_ONS.fullmatch(program)) and not (
                shutil.which(program) or is_built
            ):
                return f"needs {program}, which is not installed"
        return ""

    def _targets(self, folder: str) -> Iterator[Chosen]:
        tree = self.tree.at(folder)
        for runner in ("make", "just"):
            tests = [name for name in _TEST_TARGETS if task(tree, runner, name) is not None]
            linters = [name for name in _LINT_TARGETS if task(tree, runner, name) is not None]
            for name in (*linters, *tests[:1]):
                yield self._read(Command(f"{runner} {name}", folder))

    def _usual(self, project: Project) -> Iterator[Chosen]:
        tree, folder = self.tree.at(project.folder), project.folder
        if project.language == "Python":
            own = (
                p for p in tree.files if owner(self.projects, below(folder, p), "Python") == project
            )
            texts = python.usual_checks(
                Tree(tree.root, frozenset(own)), {h.tool for h in self.hooks}
            )
        elif project.language == "JavaScript":
            texts = node.usual_checks(tree, self.tree.at(project.workspace))
        else:
            folder = project.workspace
            texts = others.usual_checks(self.tree.at(folder), project.language)
        steps = [self._read(Command(text, folder)) for text in texts]
        # A test script may run the linters too.
        in_tests = {c.tool for each in steps if each.effects.tests for c in each.effects.checks}
        for step in steps:
            is_within = all(each.tool in in_tests for each in step.effects.checks)
            if step.effects.tests or not is_within:
                yield step

    def _adds_to(self, project: Project, step: Chosen) -> bool:
        if any(step.command == each.command for each in self.chosen):
            return False
        if step.effects.tests:
            tested = self._tested_by(step)
            is_needed = not all(map(self._is_tested, tested or {project}))
            return is_needed and tested.isdisjoint(self._secret)
        known = {each.tool for each in self._checks_of(project)}
        new = (each for each in step.effects.checks if each.tool not in known)
        return any(project in reached(each, self.tree, self.projects) for each in new)

    def _was_refused(self, step: Chosen) -> bool:
        refused = {each.tool for each in self._refused}
        if refused & _RUN_HOOKS:
            refused |= {hook.tool for hook in self.hooks}
        return all(each.tool in refused for each in step.effects.checks)

    def _checks_of(self, project: Project) -> list[Check]:
        checks = (check for each in self.chosen for check in each.effects.checks)
        return [each for each in checks if project in reached(each, self.tree, self.projects)]

    def _tested_by(self, step: Chosen) -> set[Project]:
        tests = (each for each in step.effects.checks if each.role == "test")
        return {project for each in tests for project in reached(each, self.tree, self.projects)}

    def _is_tested(self, project: Project) -> bool:
        return any(each.role == "test" for each in self._checks_of(project))

    def _only_holds_others(self, project: Project) -> bool:
        inner = (each for each in self.projects if each.folder != project.folder)
        return any((p.workspace, p.language) == (project.folder, project.language) for p in inner)


def _may_check(step: Chosen) -> bool:
    is_a_chore = _CHORE.match(step.command.text) or step.effects.objection in (INSTALLS, PUBLISHES)
    return not (is_a_chore or step.command.obstacle == FOREIGN)


def _unmet(tests: Command, preparations: list[Command], job: Job) -> Iterator[str]:
    for each in preparations:
        yield f"{_brief(each)} is left out, though CI runs it before the tests"
    if job.services:
        yield f"{tests} needs what CI starts for it: {', '.join(job.services)}"


def _identity(check: Check) -> tuple[object, ...]:
    reports = [
        each for each in check.arguments if each.startswith(("--cov", "--junit", "--report"))
    ]
    named = operands(check.arguments, [each for each in reports if "=" not in each])
    return check.folder, check.tool, *sorted(named)


def _brief(command: Command) -> Command:
    return attrs.evolve(command, text=command.text[:77] + "…") if command.text[80:] else command
