"""Which kinds of assistant a first config names, going by those that are installed."""

import shutil

import attrs

from actors.base.config import Sessions
from adapters.ports.assistant.kinds import KINDS


@attrs.frozen
class Assistants:
    kind: str = Sessions().kind
    other: str = ""  # it reviews, so that one vendor's model judges another's work

    @property
    def reviewers(self) -> tuple[str, ...]:
        """Under the other's usage limit, a review by the author's kind is better than none."""
        return (self.other, self.kind) if self.other else ()


def installed_assistants() -> Assistants:
    return Assistants(*[kind for kind in KINDS if shutil.which(kind)][:2])
