"""gh, and whether the base branch's protection lets anything land under the config."""

from actors.agent.landing.policy import objection
from actors.ports.forge import SIGNED_COMMITS
from adapters.ports.github import check_access, protection_of
from adapters.project.home import Home
from adapters.project.settings import Settings, Setup
from adapters.support.check_results import CheckResult, failure, ok, warning
from adapters.support.errors import SetupError
from adapters.support.git_process import peek
from adapters.ui.setup.doctor.config import check_merger
from adapters.ui.setup.init.protected import in_words


async def check_github(setup: Setup) -> list[CheckResult]:
    access = await check_access(setup)
    return [CheckResult(name="gh", state=access.state, detail=access.detail, fix=access.fix)]


async def check_protection(home: Home, settings: Settings) -> list[CheckResult]:
    repo, landing = settings.setup.repo, settings.config.landing
    if not (repo.remote and repo.github):
        return []
    try:
        protection = await protection_of(
            repo.github, repo.base, settings.setup.tools.gh, from_fork=bool(repo.fork)
        )
    except SetupError as error:
        fix = error.fix or "check the network"
        return [warning("protection", f"it cannot be read: {error.cause}", fix)]
    if objected := objection(landing, protection):
        return [failure("protection", *objected)]
    merger = check_merger(settings, protection) if landing.mode == "auto" else ()
    results = [ok("protection", f"{repo.base} {in_words(protection, landing)}"), *merger]
    if SIGNED_COMMITS in protection.other_rules and not await _signs(home):
        detail = "GitHub will hold each pull request back, since your git signs no commits"
        results.append(warning("signing", detail, "set commit.gpgSign, with a key that GitHub has"))
    return results


async def _signs(home: Home) -> bool:
    return await peek(home.repository, "config", "--type=bool", "commit.gpgSign") == "true"
