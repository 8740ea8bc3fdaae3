"""Settings that are valid one by one, and still would not make a good run."""

from collections.abc import Iterator

from adapters.ports.prompts.library import PromptLibrary
from adapters.project.home import CONFIG_NAME, Home
from adapters.project.settings import Settings
from adapters.support.check_results import CheckResult, failure, ok, warning
from adapters.support.errors import SetupError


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

    try:
        PromptLibrary(home, lambda: settings).check()
    except SetupError as error:
        yield failure("prompts", error.cause, error.fix)
    else:
        yield ok("prompts", "every template renders")
