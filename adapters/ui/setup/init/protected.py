"""The base branch's protection, as `init` and `doctor` read it and tell of it."""

import attrs

from actors.base.config import Landing
from actors.ports.forge import Protection, by_pull_request
from adapters.ports.github import protection_of
from adapters.support.errors import SetupError
from adapters.support.text import counted
from adapters.ui.setup.init.survey import Survey


async def with_protection(found: Survey) -> Survey:
    """One that cannot be read stops nothing: the user is told, and a run reads it again."""
    if not found.github:
        return found
    try:
        protection = await protection_of(found.github, found.base, from_fork=bool(found.fork))
        words = in_words(protection, Landing())
    except SetupError as error:
        words = f"not read: {error.cause}"
    return attrs.evolve(found, protection=words)


def in_words(protection: Protection, landing: Landing) -> str:
    is_explained = protection.other_rules or protection.from_fork
    demands = {
        "a pull request": protection.pull_request and not is_explained,
        counted(protection.reviews, "approving review"): protection.reviews,
        f"checks ({', '.join(protection.checks)})": protection.checks,
        "the merge queue": protection.queue,
        "a linear history": protection.linear_history,
        **dict.fromkeys(protection.other_rules, True),
        "whatever more its rule says, which only an admin may read": (
            protection.partly_hidden and not protection.pull_request
        ),
    }
    needs = ", ".join(words for words, applies in demands.items() if applies)
    way = "by pull request" if by_pull_request(landing, protection) else "directly"
    way += " from your fork" if protection.from_fork else ""
    return f"{f'needs {needs}' if needs else 'asks for nothing'}; tickets land {way}"
