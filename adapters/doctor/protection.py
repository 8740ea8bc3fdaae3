"""Whether the base branch's protection lets anything land under the config."""

from actors.agent.terms import objection
from adapters.doctor.finding import Finding, failure, ok, warning
from adapters.github import protection_of
from adapters.project.errors import SetupError
from adapters.project.protected import in_words
from adapters.project.settings import Settings


async def check_protection(settings: Settings) -> list[Finding]:
    repo, landing = settings.setup.repo, settings.config.landing
    if not (repo.remote and repo.github):
        return []
    try:
        protection = await protection_of(repo.github, repo.base, settings.setup.tools.gh)
    except SetupError as error:
        fix = error.fix or "check the network"
        return [warning("protection", f"it cannot be read: {error.cause}", fix)]
    if objected := objection(landing, protection):
        return [failure("protection", *objected)]
    return [ok("protection", f"{repo.base} {in_words(protection, landing)}")]
