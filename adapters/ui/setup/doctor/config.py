"""Settings that are valid one by one, and still would not make a good run."""

from collections.abc import Iterator

from actors.ports.forge import Protection, by_pull_request
from adapters.ports.github import has_ci
from adapters.ports.prompts.library import PromptLibrary
from adapters.project.home import CONFIG_NAME, Home
from adapters.project.settings import Settings, says_user_merges
from adapters.support.check_results import CheckResult, failure, ok, warning
from adapters.support.errors import SetupError
from adapters.ui.setup.doctor.kinds import check_kinds


def check_config(home: Home, settings: Settings) -> Iterator[CheckResult]:
    config, repo = settings.config, settings.setup.repo
    yield ok("config", str(home.config))

    if config.verify.commands:
        yield ok("verify", "; ".join(config.verify.commands))
    else:
        detail = "no commands are set, and nothing lands unverified"
        yield failure("verify", detail, f"set verify.commands in {CONFIG_NAME}")

    needs = {"repo.remote": repo.remote, "repo.github": repo.github}
    missing = " and ".join(key for key, value in needs.items() if not value)
    if missing and config.landing.mode == "pull-request":
        fix = f'set {missing}, or set landing.mode = "direct"'
        yield failure("landing", "pull requests need a remote on GitHub", fix)
    elif missing and config.ci.enabled:
        detail = "there are no checks to read, so each ticket would wait for them and then ask you"
        yield warning("ci", detail, f"set {missing}, or set ci.enabled = false")
    elif not (missing or config.ci.enabled) and has_ci(home.repository, repo.base):
        detail = "the project has CI, but a change whose checks never start would count as green"
        yield warning("ci", detail, "set ci.enabled = true")

    if missing or config.landing.mode == "direct":  # else the branch's protection has a say
        yield from check_merger(settings, Protection())

    yield from check_kinds(config)

    try:
        PromptLibrary(home, lambda: settings).check()
    except SetupError as error:
        yield failure("prompts", error.cause, error.fix)
    else:
        yield ok("prompts", "every template renders")


def check_merger(settings: Settings, protection: Protection) -> Iterator[CheckResult]:
    """Whoever writes that they merge expects to see each change first."""
    config = settings.config
    is_seen = config.approval.every_change or by_pull_request(config.landing, protection)
    if not is_seen and says_user_merges(settings):
        detail = 'landing.merged_by = "user" has no effect, since changes land with no pull request'
        fix = "to see each change before it lands, set approval.every_change = true"
        yield warning("merged_by", detail, fix)
