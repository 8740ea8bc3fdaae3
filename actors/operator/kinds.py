"""Which kind of operator leads a slug."""

from actors.base import names
from actors.operator.milestone import MilestoneOperator
from actors.operator.operator import Operator
from actors.operator.standing import StandingOperator


def operator_for(slug: str, home: str) -> Operator:
    kind = StandingOperator if slug == names.GENERAL else MilestoneOperator
    return kind(slug, home)
