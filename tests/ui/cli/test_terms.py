"""What the preview says of the user's word."""

import pytest

from actors.ports.forge import Protection
from adapters.project.home import Home
from adapters.project.settings import read_settings
from adapters.ui.cli.preview import print_terms

USER_MERGES = 'landing.merged_by = "user"\n'


@pytest.fixture
def terms(tmp_path, capsys):
    def show(config, plan=""):
        home = Home(tmp_path, tmp_path / "state")
        home.config.write_text(f'repo.base = "trunk"\n{config}')
        (file := tmp_path / "plan.toml").write_text(
            f'{plan}[[milestone]]\ntitle = "M1"\n[[milestone.ticket]]\nnumber = 1\ntitle = "One"'
        )
        print_terms(read_settings(home, file), Protection())
        return " ".join(capsys.readouterr().out.split())

    return show


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("", "only guarded changes wait for you"),
        ("approval.guard = false", "no change waits for you"),
        (f"{USER_MERGES}approval.every_change = true", "every change waits for you (approval"),
        (f'{USER_MERGES}landing.mode = "pull-request"', "every change waits for you to merge"),
        ('landing = {mode = "pull-request", merged_by = "huntaway"}', "only guarded changes"),
    ],
)
def test_the_terms_say_which_changes_wait(terms, config, words):
    assert f"Your word: {words}" in (shown := terms(config))
    assert "no effect" not in shown


@pytest.mark.parametrize("files", [(USER_MERGES, ""), ("", USER_MERGES)])
def test_a_merger_that_direct_landing_ignores_is_named(terms, files):
    assert (
        'landing.merged_by = "user" has no effect, since changes land with no pull request: '
        "to see each change before it lands, set approval.every_change = true"
    ) in terms(*files)
