"""Settings that would have no effect on the kinds of assistant that the roles use."""

from collections.abc import Iterator

from actors.base.config import Config, Sessions
from adapters.ports.assistant.core.kind import kind_named
from adapters.support.check_results import CheckResult, warning


def check_kinds(config: Config) -> Iterator[CheckResult]:
    yield from _unused_models(config.sessions)
    if config.budget.dollars and not config.budget.tokens and (silent := costless(config.sessions)):
        detail = f"budget.dollars does not count the sessions of {silent}, whose cost is not known"
        yield warning("budget", detail, "set budget.tokens too")


def costless(sessions: Sessions) -> str:
    """The kinds that tell no cost, in words."""
    kinds = sessions.roles_by_kind()
    return " and ".join(kind for kind in kinds if not kind_named(kind).tells_cost)


def _unused_models(sessions: Sessions) -> Iterator[CheckResult]:
    entries = [("models", sessions.kind, role) for role in sessions.models]
    for kind, models in sessions.models_for.items():
        entries += ((f"models_for.{kind}", kind, role) for role in models)
    for table, kind, role in entries:
        first, *others = sessions.kinds_of(role)
        # One that is left over from another set-up does no harm beside the role's own.
        if kind not in (first, *others) and not sessions.model_of(role, first):
            detail = f"sessions.{table}.{role} is for {kind}, and the {role} runs on {first}"
            yield warning(f"{role}'s model", detail, f"set sessions.models_for.{first}.{role}")
