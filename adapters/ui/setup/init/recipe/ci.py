"""The steps that CI runs for a change, from the files of GitHub Actions, GitLab CI and CircleCI."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

import attrs

from adapters.ports.github import checks_changes_to
from adapters.ui.setup.init.recipe.expressions import (
    Context,
    combinations,
    filled,
    is_elsewhere,
    may_hold,
)
from adapters.ui.setup.projects.programs import SIDELINE
from adapters.ui.setup.projects.tree import Tree, below, entries, strings, table

MOST_NESTED = 4  # workflows and actions that use others

_WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
_UNREAD = (".travis.yml", "azure-pipelines.yml", "Jenkinsfile", "bitbucket-pipelines.yml")
_MAIN = re.compile(r"(ci|tests?|main|build|checks?)")
_PLUMBING = re.compile(
    r"^(actions|github|docker|step-security)/|setup|install|cache|toolchain|checkout|upload|download"
    r"|codecov|coveralls|comment|label|report|filter|changed-files|alls-green|cancel|login"
)
# The command that an action stands for, and its inputs with their defaults.
_ACTIONS = {
    "actions-rs/cargo": ("cargo", {"command": "", "args": ""}),
    "actions-rs/clippy-check": ("cargo clippy", {"args": ""}),
    "astral-sh/ruff-action": ("ruff", {"args": "check", "src": "."}),
    "chartboost/ruff-action": ("ruff", {"args": "check", "src": "."}),
    "dominikh/staticcheck-action": ("staticcheck ./...", {}),
    "golangci/golangci-lint-action": ("golangci-lint run", {}),
    "j178/prek-action": ("prek run --all-files", {}),
    "jakebailey/pyright-action": ("pyright", {}),
    "pre-commit/action": ("pre-commit run --all-files", {}),
    "psf/black": ("black", {"options": "--check --diff", "src": "."}),
}


@attrs.frozen
class Step:
    script: str
    folder: str = ""
    env: Mapping[str, str] = attrs.Factory(dict)


@attrs.frozen
class Job:
    name: str
    steps: tuple[Step, ...]
    services: tuple[str, ...] = ()


@attrs.define
class Ci:
    jobs: list[Job] = attrs.Factory(list)  # one for each combination of a matrix
    unread: list[str] = attrs.Factory(list)
    unknown: list[str] = attrs.Factory(list)  # actions, any of which may be a check
    passed_over: list[str] = attrs.Factory(list)  # jobs and workflows, by their names

    def wants(self, name: str) -> bool:
        if is_sideline := _is_sideline(name):
            self.passed_over.append(name)
        return not is_sideline


def read_ci(tree: Tree, base: str) -> Ci:
    ci = Ci(unread=list(tree.tracked(*_UNREAD)))
    names = {path: PurePosixPath(path).stem for path in tree.files if _WORKFLOW.fullmatch(path)}
    for path in sorted(names, key=lambda each: (not _MAIN.fullmatch(names[each]), each)):
        if checks_changes_to(base, tree.text(path)) and ci.wants(names[path]):
            _read_workflow(tree, path, {}, ci, 0)
    ci.jobs += _gitlab(tree.yaml(".gitlab-ci.yml"), ci)
    ci.jobs += _circle(tree.yaml(".circleci/config.yml"), ci)
    return ci


def _is_sideline(name: str) -> bool:
    """A name such as `test-and-release` is for both."""
    is_both = re.search(r"(test|lint|build|ci)\w*[-_ ]+(and[-_ ]+)?(deploy|publish|release)", name)
    return bool(SIDELINE.search(name)) and not is_both


def _read_workflow(tree: Tree, path: str, given: Context, ci: Ci, depth: int) -> None:
    workflow = tree.yaml(path)
    inputs = _defaults(table(workflow, "on", "workflow_call")) | dict(given)
    for name, job in table(workflow, "jobs").items():
        if "environment" in table(job) or not ci.wants(name):
            continue
        for matrix in combinations(table(job, "strategy", "matrix")):
            context = inputs | dict(matrix)
            if not _counts(table(job), context):
                continue
            if (used := str(job.get("uses", ""))).startswith("./") and depth < MOST_NESTED:
                _read_workflow(tree, below("", used), _inputs(job, context), ci, depth + 1)
            elif used:
                ci.unread.append(used.partition("@")[0])
            elif not is_elsewhere(filled(str(job.get("runs-on")), context).partition("${{")[0]):
                outer = Step("")
                for level in (workflow, job):
                    outer = _within(outer, table(level, "defaults", "run"), level, context)
                steps = tuple(_steps(tree, job.get("steps"), outer, context, ci, depth))
                ci.jobs.append(Job(f"{path}: {name}", steps, tuple(table(job, "services"))))


def _steps(
    tree: Tree, steps: object, outer: Step, context: Context, ci: Ci, depth: int
) -> Iterator[Step]:
    for step in map(table, entries(steps)):
        if not _counts(step, context):
            continue
        here, inputs = _within(outer, step, step, context), _inputs(step, context)
        used = str(step.get("uses", ""))
        action = used.partition("@")[0].lower()
        if "toolchain" in action and is_elsewhere(used + inputs.get("inputs.toolchain", "")):
            yield Step("rustup default nightly")
        if action == "actions/checkout" and "inputs.repository" in inputs:
            return  # the rest is about another project
        if used.startswith("./") and depth < MOST_NESTED:
            file = tree.yaml(f"{used}/action.yml") or tree.yaml(f"{used}/action.yaml")
            inner, start = table(file, "runs").get("steps"), Step("", "", here.env)
            yield from _steps(tree, inner, start, _defaults(file) | inputs, ci, depth + 1)
        elif action in _ACTIONS:
            command, defaults = _ACTIONS[action]
            words = (inputs.get(f"inputs.{key}", value) for key, value in defaults.items())
            folder = below("", inputs.get("inputs.working-directory", ""))
            yield Step(" ".join((command, *words)), folder, here.env)
        elif action:
            ci.unknown += [] if _PLUMBING.search(action) else [action]
        elif re.match(r"(ba)?sh", str(step.get("shell", "sh"))):
            known = {f"env.{name}": value for name, value in here.env.items()}
            yield attrs.evolve(here, script=filled(step.get("run"), known | dict(context)))


def _counts(part: dict[str, Any], context: Context) -> bool:
    may_fail = filled(part.get("continue-on-error"), context) == "true"
    return bool(part) and may_hold(part.get("if"), context) and not may_fail


def _within(outer: Step, run: dict[str, Any], level: object, context: Context) -> Step:
    own = {name: filled(value, context) for name, value in table(level, "env").items()}
    env = {**outer.env, **own}
    known = {f"env.{name}": value for name, value in env.items()} | {"github.workspace": "."}
    folder = filled(run.get("working-directory"), known | dict(context))
    return Step("", below("", folder) if folder else outer.folder, env)


def _inputs(user: object, context: Context) -> dict[str, str]:
    return {f"inputs.{key}": filled(value, context) for key, value in table(user, "with").items()}


def _defaults(declarer: object) -> dict[str, str]:
    declared = table(declarer, "inputs").items()
    return {f"inputs.{key}": str(table(each).get("default", "")) for key, each in declared}


def _gitlab(config: dict[str, Any], ci: Ci) -> Iterator[Job]:
    for name, own in config.items():
        job = table(config, "default") | _extended(config, own, 0)
        is_optional = job.get("when") == "manual" or job.get("allow_failure") == "true"
        is_aside = _is_sideline(str(job.get("stage"))) or "environment" in job
        if (
            "script" in job
            and not (name.startswith(".") or is_optional or is_aside)
            and ci.wants(name)
        ):
            parts = (job.get("before_script", config.get("before_script")), job["script"])
            lines = (line for part in parts for each in entries(part) for line in strings(each))
            variables = table(config, "variables") | table(job, "variables")
            env = {key: value for key, value in variables.items() if isinstance(value, str)}
            services = (str(table(each).get("name", each)) for each in entries(job.get("services")))
            yield Job(f".gitlab-ci.yml: {name}", (Step("\n".join(lines), "", env),), (*services,))


def _extended(config: dict[str, Any], job: object, depth: int) -> dict[str, Any]:
    found: dict[str, Any] = {}
    named = (config.get(name) for name in strings(table(job).get("extends")))
    for parent in (*entries(table(job).get("<<")), *named) if depth < MOST_NESTED else ():
        found |= _extended(config, parent, depth + 1)
    return found | table(job)


def _circle(config: dict[str, Any], ci: Ci) -> Iterator[Job]:
    for name, job in table(config, "jobs").items():
        runs = (table(step).get("run") for step in entries(table(job).get("steps")))
        steps = (
            Step(str(table(run).get("command", run)), str(table(run).get("working_directory", "")))
            for run in runs
            if run
        )
        if ci.wants(name):
            yield Job(f".circleci/config.yml: {name}", tuple(steps))
