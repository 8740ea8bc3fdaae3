"""gh, and whether the base branch's protection lets anything land under the config."""

from actors.agent.landing.policy import objection
from adapters.ports.github import check_access, protection_of
from adapters.project.settings import Settings, Setup
from adapters.support.check_results import CheckResult, failure, ok, warning
from adapters.support.errors import SetupError
from adapters.ui.setup.doctor.config import check_merger
from adapters.ui.setup.init.protected import in_words


async def check_github(setup: Setup) -> list[CheckResult]:
    access = await check_access(setup)
    return [CheckResult(name="gh", state=access.state, detail=access.detail, fix=access.fix)]


async def check_protection(settings: Settings) -> list[CheckResult]:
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
    merger = check_merger(settings, protection) if landing.mode == "auto" else ()
    return [ok("protection", f"{repo.base} {in_words(protection, landing)}"), *merger]
