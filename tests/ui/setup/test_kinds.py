"""What `init`, `doctor` and the preview make of several kinds of assistant."""

import tomllib

import pytest

from actors.base.config import Model
from adapters.project.plans.plan_file import read_config
from adapters.support.reading.place import Place
from adapters.ui.cli.preview import _other_roles
from adapters.ui.setup.doctor.kinds import check_kinds
from adapters.ui.setup.init.assistants import installed_assistants
from adapters.ui.setup.init.first_config import first_config
from adapters.ui.setup.init.survey import Survey

OPUS = '{ model = "opus", effort = "high" }'
GPT = '{ model = "gpt", effort = "low" }'
MIXED = 'sessions.kinds.reviewer = "codex"\n'


def config_of(text, base=None):
    return read_config(tomllib.loads(text), Place("file"), base)


@pytest.mark.parametrize(
    ("installed", "agents", "reviewers"),
    [
        ([], ["claude"], ["claude"]),
        (["claude"], ["claude"], ["claude"]),
        (["codex"], ["codex"], ["codex"]),
        (["codex", "claude"], ["claude"], ["codex", "claude"]),
    ],
)
def test_init_proposes_a_reviewer_of_the_other_kind(
    tmp_path, monkeypatch, installed, agents, reviewers
):
    for name in installed:
        (tmp_path / name).touch(mode=0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    found = Survey("main", "", "", False, *[()] * 7, assistants=installed_assistants())

    sessions = config_of(first_config(found)).sessions
    assert [[*sessions.kinds_of(role)] for role in ("agent", "reviewer")] == [agents, reviewers]


@pytest.mark.parametrize(
    ("text", "fixes"),
    [
        (f"sessions.models.reviewer = {OPUS}\nbudget.dollars = 9", []),
        (f"{MIXED}sessions.models.reviewer = {GPT}", ["set sessions.models_for.codex.reviewer"]),
        (
            f"{MIXED}sessions.models_for.codx.reviewer = {GPT}",
            ["set sessions.models_for.codex.reviewer"],
        ),
        (
            f"{MIXED}sessions.models.reviewer = {OPUS}\nsessions.models_for.codex.reviewer = {GPT}",
            [],
        ),
        (f"{MIXED}budget.dollars = 9", ["set budget.tokens too"]),
        (f"{MIXED}budget.dollars = 9\nbudget.tokens = 9", []),
    ],
)
def test_doctor_names_a_setting_that_misses_a_kind(text, fixes):
    assert [each.fix for each in check_kinds(config_of(text))] == fixes


def test_a_plan_with_another_kind_does_not_get_the_models_of_the_first():
    base = config_of(f"sessions.models.agent = {OPUS}\nsessions.models.reviewer = {OPUS}")
    plan = f'sessions.kind = "codex"\nsessions.models.reviewer = {GPT}'
    sessions = config_of(plan, base).sessions

    assert sessions.model_of("agent", "codex") is None
    assert sessions.model_of("agent", "claude") == Model("opus", "high")
    assert sessions.model_of("reviewer", "codex") == Model("gpt", "low")


def test_the_preview_names_the_roles_that_differ_from_the_agents():
    sessions = config_of('sessions.kinds.reviewer = ["codex", "claude"]').sessions

    assert _other_roles(config_of("").sessions) == {}
    assert _other_roles(sessions)["Sessions"].splitlines() == [
        "reviewers: codex, or claude under its usage limit",
        "Costs leave out codex",
    ]
