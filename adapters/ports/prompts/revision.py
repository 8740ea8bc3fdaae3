"""The templates of one moment, and how they are filled in."""

import traceback
from typing import Literal, get_args

import jinja2
import msgspec
from jinja2.sandbox import ImmutableSandboxedEnvironment

from actors.base.config import SessionRole
from adapters.ports.prompts.filters import FILTERS
from adapters.ports.prompts.samples import SAMPLES
from adapters.support.errors import SetupError
from runtime import Message

SUFFIX = ".jinja"
ROLES: tuple[str, ...] = get_args(SessionRole)

How = Literal["tool", "command"]


class Source(msgspec.Struct, frozen=True):
    path: str
    text: str


class Templates(msgspec.Struct, frozen=True):
    """All that a prompt depends on, so that a later edit cannot change or break it."""

    sources: dict[str, Source]
    base_branch: str
    verify_commands: tuple[str, ...]


class Revision:
    def __init__(self, snapshot: Templates) -> None:
        self._snapshot = snapshot
        self._environment = ImmutableSandboxedEnvironment(
            loader=jinja2.FunctionLoader(self._load),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        self._environment.filters.update(FILTERS)

    def standing(self, role: str, how: How, report_command: str) -> str:
        return self._fill(role, how=how, report_command=report_command)

    def render(self, instruction: Message, how: How, report_command: str) -> str:
        name = str(instruction.__struct_config__.tag).removeprefix("instruction.")
        fields = msgspec.structs.asdict(instruction)
        return self._fill(name, how=how, report_command=report_command, **fields)

    def check(self) -> None:
        """Raises `SetupError` for the first template that is broken."""
        for how in get_args(How):
            for role in ROLES:
                self.standing(role, how, "huntaway session-report")
            for sample in SAMPLES:
                self.render(sample, how, "huntaway session-report")

    def _fill(self, name: str, **variables: object) -> str:
        snapshot, name = self._snapshot, name + SUFFIX
        variables.update(base_branch=snapshot.base_branch, verify_commands=snapshot.verify_commands)
        try:
            text = self._environment.get_template(name).render(variables).strip()
        except Exception as error:  # a template is a program, and can raise anything
            raise self._explain(error, name) from error
        if not text:
            raise self._explain(ValueError("the template gives no text"), name)
        return text

    def _load(self, name: str) -> tuple[str, str, None] | None:
        source = self._snapshot.sources.get(name)
        return (source.text, source.path, None) if source else None

    def _explain(self, error: Exception, name: str) -> SetupError:
        paths = {key: source.path for key, source in self._snapshot.sources.items()}
        place = paths.get(name, name)
        # Jinja puts the template's own lines into the traceback. The last is the innermost.
        for frame, line in traceback.walk_tb(error.__traceback__):
            if frame.f_code.co_filename in paths.values():
                place = f"{frame.f_code.co_filename}, line {line}"
        cause = error.message if isinstance(error, jinja2.TemplateError) else str(error)
        if isinstance(error, jinja2.TemplateNotFound):
            cause = f"there is no template {error.name}"
        fix = "correct the template, or delete it to use the built-in one"
        return SetupError(f"{place}: {cause}", fix)
