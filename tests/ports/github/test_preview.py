import pytest

from actors.base.config import Config, Landing
from adapters.ports.trackers import router
from adapters.ports.trackers.registry import GITHUB
from adapters.project.settings import Repo, Settings, Setup
from adapters.support.errors import SetupError
from adapters.ui.cli import preview


@pytest.fixture
def show_terms(rig, monkeypatch):
    monkeypatch.setattr(router, "open_reader", lambda *_: rig.ask)
    rig.github.add_rule("pull_request", required_approving_review_count=2)
    rig.github.methods = {"rebase"}

    def show(landing):
        repo = Repo("trunk", "origin", github="acme/widgets")
        settings = Settings(Config(landing=landing), Setup(repo))
        preview.print_terms(settings, preview.read_protection(None, GITHUB, settings))

    return show


def test_the_terms_say_what_the_protection_has_picked(show_terms, capsys):
    show_terms(Landing())
    terms = " ".join(capsys.readouterr().out.split())
    assert "by pull request to acme/widgets (rebase)" in terms
    assert "Who merges: you, after 2 approving reviews" in terms


def test_a_forbidden_config_is_refused_before_the_run(show_terms):
    with pytest.raises(SetupError, match="takes only pull requests"):
        show_terms(Landing("direct"))
