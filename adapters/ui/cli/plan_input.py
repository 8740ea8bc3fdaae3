"""The plan that `huntaway simulate` is given, in any of its ways."""

from pathlib import Path

import attrs
from msgspec.structs import replace

from adapters.project.home import Home, main_checkout
from adapters.project.plans.examples import EXAMPLE
from adapters.project.plans.model import NO_SETTINGS, Plan
from adapters.project.plans.read import read_plan
from adapters.support.errors import SetupError
from adapters.support.reading.place import InputError
from adapters.ui.cli.errors import BadInputError
from adapters.ui.cli.printing import echo


@attrs.frozen
class PlanInput:
    source: Path | None
    from_git: tuple[Path, str] | None
    github: tuple[str, str] | None
    agents: int | None

    @property
    def is_given(self) -> bool:
        return bool(self.source or self.from_git or self.github)

    def read(self) -> Plan:
        """The bundled example, if none is given."""
        if self.source and self.from_git:
            raise BadInputError("give either a plan or --from-git, not both")
        if self.github and (self.source or self.from_git):
            raise BadInputError("give --github alone, with no plan and no --from-git")
        try:
            plan = self._as_written(_repositorys_settings() if self.is_given else NO_SETTINGS)
        except InputError as error:
            raise BadInputError(str(error)) from error
        limits = replace(plan.config.limits, agents=self.agents or plan.config.limits.agents)
        return attrs.evolve(plan, config=replace(plan.config, limits=limits))

    def _as_written(self, base: Plan) -> Plan:
        if self.github:
            from adapters.ports.github import plan_from_github

            return plan_from_github(*self.github, warn=_warn).with_settings_of(base)
        if self.from_git:
            from adapters.project.plans.history import plan_from_git

            return plan_from_git(*self.from_git).with_settings_of(base)
        return read_plan(self.source or EXAMPLE, base, _warn)


def _repositorys_settings() -> Plan:
    """Those that `run` would use here. Outside a repository there are none."""
    try:
        home = Home.of(main_checkout(Path()))
    except SetupError:
        return NO_SETTINGS
    if not home.config.exists():
        return NO_SETTINGS
    from adapters.project.settings import read_settings

    try:
        settings = read_settings(home)
    except SetupError as error:
        raise BadInputError(error.cause) from error
    _warn(f"With the settings of {home.config}.")
    return Plan((), settings.config, settings.simulation)


def _warn(note: str) -> None:
    echo(note, err=True)
