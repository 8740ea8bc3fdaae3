"""Turns the steps of CI into single commands that can run in a worktree."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase

import attrs

from adapters.ui.setup.init.recipe.ci import Job, Step
from adapters.ui.setup.init.recipe.expressions import EXPRESSION
from adapters.ui.setup.projects.finding import Project
from adapters.ui.setup.projects.programs import NEEDS_SECRETS
from adapters.ui.setup.projects.shell_text import ASSIGNMENT, is_compound, statements, words_of
from adapters.ui.setup.projects.tree import below

FOREIGN = "is for another toolchain"

_TURNS_FOREIGN = re.compile(r"rustup (default|override set) \S*(nightly|beta)")
# These only report, or cache. The checks pass without them.
_OPTIONAL_SECRET = re.compile(r"GITHUB_TOKEN|CODECOV|COVERALLS|CODSPEED|SONAR|TURBO|NX_|DEVELOCITY")
# The variables that change what a check finds. Most others are about CI itself.
_FOR_CHECKS = re.compile(
    r"RUST(DOC)?FLAGS|CGO_ENABLED|GO(FLAGS|EXPERIMENT)|PYTHON(PATH|WARNINGS)|MYPYPATH|TZ"
    r"|DJANGO_\w+|NODE_OPTIONS|(NODE|RAILS|MIX|APP|FLASK)_ENV|ENV(IRONMENT)?|TEST\w*"
)
_VARIABLE = re.compile(r"\$\{?([A-Za-z_]\w*)\}?")
_ONLY_IN_CI = re.compile(r"\$|://")  # its variables, and the addresses of its services
_EVERYWHERE = ("PWD", "HOME", "PATH")
_FOR_THIS_MACHINE = (
    (r"^(\./)?(venv|\.?env)/bin/", ""),  # the set-up makes .venv
    (r"^(/\S*/python[\d.]*|python3\.\d+) ", "python "),
    (r"^(npm) (install-ci-test|install-test|cit)\b", r"\1 test"),
    (r"(?<=\S) (--python|-p)[ =](\$\{\{.*?\}\}|\S+)(?=.* (tox|nox|pytest|mypy)\b)", ""),
    (r"^(uvx?\b.*?) --python[ =](\$\{\{.*?\}\}|\S+)", r"\1"),
    (r"(\btox\b.* -e ?)[\"']?(py(py)?[\d.]+t?|[\d.]+|(py)?\$\{\{.*?\}\}|\$\w+)[\"']?", r"\1py"),
    (r"(\btox\b.*) -f py\S*", r"\1 -e py"),
    (r"(\btox(?: run| r)?)(?!\S)(?!.*( -[efm]\b| tox\b))", r"\1 -e py"),
    (r"(\btox\b.*) --(skip-pkg-install|installpkg \S+)", r"\1"),
    (r"^((\./)?mvnw? (.* )?)install\b", r"\1verify"),
    (r"^cargo \+(stable|[\d.]+) ", "cargo "),
    (r"( 2>&1)? \| tee .*", ""),  # with no pipefail, the failure would be lost
)


@attrs.frozen
class Command:
    text: str
    folder: str = ""
    env: Mapping[str, str] = attrs.Factory(dict)
    obstacle: str = ""  # why it cannot run outside CI
    is_from_ci: bool = attrs.field(default=False, eq=False)

    def __str__(self) -> str:
        return f"`{self.text}`" + (f" in {self.folder}/" if self.folder else "")


def commands_of(job: Job, projects: Sequence[Project]) -> Iterator[Command]:
    is_foreign = False
    for step in job.steps:
        is_foreign = is_foreign or bool(_TURNS_FOREIGN.search(step.script))
        # A folder that CI works out as it runs stands for each project that fits.
        pattern = EXPRESSION.sub("*", step.folder)
        fitting = (each.folder for each in projects if fnmatchcase(each.folder, pattern))
        for folder in [step.folder] if pattern == step.folder else dict.fromkeys(fitting):
            for command in _commands(step, folder):
                yield attrs.evolve(command, obstacle=FOREIGN) if is_foreign else command


def _commands(step: Step, folder: str) -> Iterator[Command]:
    env, parts, earlier = dict(step.env), statements(step.script), folder
    if any(map(is_compound, parts)):
        yield Command("; ".join(parts), folder, obstacle="is a script of several parts")
        return
    for text in parts:
        words = words_of(text)
        assigned = [ASSIGNMENT.fullmatch(word) for word in words if word != "export"]
        if all(assigned):
            env |= {each[1]: each[2] for each in assigned if each}
        elif words in (["popd"], ["cd", "-"]):
            folder = earlier
        elif words[0] in ("cd", "pushd"):
            earlier, folder = folder, below(folder, _filled(words[-1], env).replace("$PWD", "."))
        else:
            yield _command(_filled(text, env), folder, env)


def _filled(text: str, env: Mapping[str, str]) -> str:
    known = {**env, "GITHUB_WORKSPACE": "$PWD", "CI_PROJECT_DIR": "$PWD"}
    return _VARIABLE.sub(lambda use: known.get(use[1], use[0]), text)


def _command(text: str, folder: str, env: Mapping[str, str]) -> Command:
    for pattern, replacement in _FOR_THIS_MACHINE:
        text = re.sub(pattern, replacement, text)
    secrets = re.findall(r"secrets\.(\w+)", " ".join((text, *env.values())))
    if not all(_OPTIONAL_SECRET.match(name) for name in secrets):
        obstacle = NEEDS_SECRETS
    elif "${{" in text or "<<" in text or set(_VARIABLE.findall(text)) - set(_EVERYWHERE):
        obstacle = "uses a value that only CI has"
    elif re.search(r"\|\| *(true|:|echo)|--exit-zero|&$", text):
        obstacle = "cannot fail"
    elif re.search(r" \+nightly| --target[ =]\w+-\w+-|\bGO(OS|ARCH)=", text):
        obstacle = FOREIGN
    else:
        obstacle = ""
    kept = {
        name: shlex.quote(value)
        for name, value in env.items()
        if _FOR_CHECKS.fullmatch(name) and value and not _ONLY_IN_CI.search(value)
    }
    return Command(text, folder, kept, obstacle, is_from_ci=True)
