"""The shell text behind a name: a target of make or just, or a task of tox, nox and their like."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from adapters.ui.setup.projects.tree import Tree, entries, strings, table

TASK_FILES = {
    "make": ("GNUmakefile", "Makefile", "makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
}
RUNNERS = (*TASK_FILES, "tox", "nox", "poe", "pdm", "hatch", "composer")

_RULE = re.compile(
    r"^@?(?P<names>[\w./%$(][^:=\n]*(?:=[^:\n]*)?)::?(?![:=])(?P<needs>[^;\n]*);?"
    r"(?P<body>.*(?:\n(?:[ \t#].*|(?:ifn?eq|ifn?def|else|endif)\b.*)?$)*)",
    re.MULTILINE,
)
_VARIABLE = re.compile(r"^(?:export +)?(\w+)[ \t]*[:?+]*=[ \t]*(.*)", re.MULTILINE)
_MACRO = re.compile(r"^define +([\w-]+).*\n((?s:.*?))\nendef", re.MULTILINE)
_GIVEN = {"MAKE": "make", "CURDIR": ".", "PWD": ".", "HOME": "~"}
_REFERENCE = re.compile(r"(?<!\$)\$[({](?:call +)?([\w-]+)(?:,[^()]*)?[)}]|\{\{ *(\w+) *\}\}")
_MOST_NESTED = 4  # variables within variables


def task(tree: Tree, runner: str, name: str) -> list[str] | None:
    """Each text starts in the task's folder. With no name, it is the runner's default task."""
    if runner in ("make", "just"):
        return _rule(tree, runner, name)
    if runner == "tox":
        return _tox(tree, name)
    if runner == "nox":
        return _nox(tree, name)
    if runner == "task":
        files = (table(tree.yaml(file), "tasks") for file in TASK_FILES["task"])
        tasks = next(filter(None, files), {})
    elif runner == "composer":
        tasks = table(tree.json("composer.json"), "scripts")
    else:
        tools = table(tree.toml("pyproject.toml"), "tool")
        env, _, script = name.rpartition(":")
        tasks = {
            "poe": table(tools, "poe", "tasks"),
            "pdm": table(tools, "pdm", "scripts"),
            "hatch": {name: table(tools, "hatch", "envs", env or "default", "scripts").get(script)},
        }[runner]
    return list(_texts(tasks, tasks[name], runner)) if tasks.get(name) else None


def _texts(tasks: dict[str, Any], value: object, runner: str) -> Iterator[str]:
    """These formats all nest commands, and the names of other tasks, in lists and tables."""
    for each in entries(value):
        if isinstance(each, str):
            name = each.removeprefix("@")
            yield f"{runner} {name}" if name in tasks and tasks[name] != value else each
        for key in ("deps", "cmds", "cmd", "shell", "task", "ref", "sequence", "composite"):
            yield from _texts(tasks, table(each).get(key, ""), runner)


def _rule(tree: Tree, runner: str, name: str) -> list[str] | None:
    text = next(filter(None, map(tree.text, TASK_FILES[runner])), "")
    for included in re.findall(r"^-?include +(\S+)", text, re.MULTILINE):
        text += f"\n{tree.text(included)}"
    text = text.replace("\\\n", " ")
    variables = dict(_VARIABLE.findall(text)) | dict(_MACRO.findall(text)) | _GIVEN
    rules = [
        (_expanded(rule["names"], variables).split()[: 1 if runner == "just" else None], rule)
        for rule in _RULE.finditer(_VARIABLE.sub("", _MACRO.sub("", text)))
    ]
    targets = [target for names, _ in rules for target in names]
    name = name or next((target for target in targets if not target.startswith(".")), "")
    if not (name := _target_for(name, targets)):
        return None
    found = []
    for rule in (rule for names, rule in rules if name in names):
        needs = _expanded(rule["needs"].partition("#")[0], variables).split()
        found += [f"{runner} {each}" for each in needs if _target_for(each, targets)]
        lines = _expanded(rule["body"], variables).replace("$$", "$").splitlines()
        found += [line.strip().lstrip("@-+") for line in lines if line.strip()]
    return found


def _target_for(name: str, targets: list[str]) -> str:
    """Its own, or else a pattern that fits. A bare `%` would fit whatever is asked for."""
    patterns = (each for each in targets if "%" in each != "%")
    fitting = (each for each in patterns if fnmatchcase(name, each.replace("%", "?*")))
    return name if name in targets else next(fitting, "")


def _expanded(text: str, variables: dict[str, str]) -> str:
    for _ in range(_MOST_NESTED):
        text = _REFERENCE.sub(lambda use: variables.get(use[1] or use[2], "").strip("\"'"), text)
    return text


def _tox(tree: Tree, name: str) -> list[str] | None:
    config = tree.toml("tox.toml") or table(tree.toml("pyproject.toml"), "tool", "tox")
    sections = tree.ini("tox.ini") or tree.ini("setup.cfg")
    for section in (
        table(config, "env", name),
        table(config, "env_run_base"),
        table(sections, f"testenv:{name}"),
        table(sections, "testenv"),
    ):
        if isinstance(commands := section.get("commands"), list):
            return [" ".join(strings(command)) for command in commands]
        if isinstance(commands, str):
            text = re.sub(r"\{env_?python\}", "python", commands.replace("\\\n", " "))
            lines = (re.fullmatch(r"(?:([\w,!{}-]+): +)?(.*)", each) for each in text.splitlines())
            return [line[2] for line in lines if line and _applies(line[1] or name, name)]
    return None


def _applies(factors: str, env: str) -> bool:
    return factors.startswith("!") or env in factors or "py" in factors[:2] == env[:2]


def _nox(tree: Tree, name: str) -> list[str] | None:
    function = re.escape(name.replace("-", "_"))
    session = re.search(
        rf"^def {function}\(.*?(?=^[^\s)]|\Z)", tree.text("noxfile.py"), re.M | re.S
    )
    if not (name and session):
        return None
    calls = re.findall(r"\.run\((.*?)\)", session[0], re.DOTALL)
    return [" ".join(re.findall(r"""["']([^"']*)["']""", call)) for call in calls]
