"""Which kind of operator leads a slug."""

from actors.operator.operator import Operator


def operator_for(slug: str, home: str) -> Operator:
    return Operator(slug, home)
