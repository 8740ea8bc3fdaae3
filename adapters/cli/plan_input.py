"""The plan that `huntaway simulate` is given, in any of its ways."""

from pathlib import Path

import attrs
from msgspec.structs import replace

from adapters.cli.errors import BadInputError
from adapters.cli.printing import echo
from adapters.plans.examples import EXAMPLE
from adapters.plans.history import plan_from_git
from adapters.plans.model import Plan, PlanError
from adapters.plans.read import read_plan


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
            plan = self._as_written()
        except PlanError as error:
            raise BadInputError(str(error)) from error
        limits = replace(plan.config.limits, agents=self.agents or plan.config.limits.agents)
        return attrs.evolve(plan, config=replace(plan.config, limits=limits))

    def _as_written(self) -> Plan:
        if self.github:
            from adapters.github import plan_from_github

            return plan_from_github(*self.github, warn=lambda note: echo(note, err=True))
        return plan_from_git(*self.from_git) if self.from_git else read_plan(self.source or EXAMPLE)
