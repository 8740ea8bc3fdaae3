"""The base branch's protection, as `init` and `doctor` read it and tell of it."""

import attrs

from actors.agent.landing.policy import by_pull_request
from actors.base.config import Landing
from actors.ports.forge import Protection
from adapters.ports.github import protection_of
from adapters.support.errors import SetupError
from adapters.support.text import counted
from adapters.ui.setup.init.survey import Survey


async def with_protection(found: Survey) -> Survey:
    """One that cannot be read stops nothing: the user is told, and a run reads it again."""
    if not found.github:
        return found
    try:
        words = in_words(await protection_of(found.github, found.base), Landing())
    except SetupError as error:
        words = f"not read: {error.cause}"
    return attrs.evolve(found, protection=words)


def in_words(protection: Protection, landing: Landing) -> str:
    demands = {
        "a pull request": protection.pull_request,
        counted(protection.reviews, "approving review"): protection.reviews,
        f"checks ({', '.join(protection.checks)})": protection.checks,
        "the merge queue": protection.queue,
        "a linear history": protection.linear_history,
    }
    needs = ", ".join(words for words, applies in demands.items() if applies)
    way = "by pull request" if by_pull_request(landing, protection) else "directly"
    return f"{f'needs {needs}' if needs else 'asks for nothing'}; tickets land {way}"
