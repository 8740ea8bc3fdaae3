"""A session's cost and the usage windows, as the status lines show them."""

import json
from types import SimpleNamespace

from actors.session.quota import Window
from adapters.ports.assistant.claude.file_names import STATUS, STATUS_OF
from adapters.ports.assistant.core.folder import Folder
from adapters.ports.assistant.core.kind import kind_named
from adapters.ports.assistant.core.spending import carry_cost, latest_windows, spent

CLAUDE = kind_named("claude")


def launch(root, name, **status):
    folder = Folder(root / "sessions" / name)
    folder.path.mkdir(parents=True)
    if status:
        show(folder, **status)
    return folder


def show(folder, **status):
    for path in (folder.path / STATUS, folder.path / STATUS_OF.format("talk")):
        path.write_text(json.dumps(status))


def window(percent, resets_at):
    return {"used_percentage": percent, "resets_at": resets_at}


def test_a_cost_outlives_each_replaced_launch(tmp_path):
    first = launch(tmp_path, "a", cost={"total_cost_usd": 2.0})
    second, third = launch(tmp_path, "b"), launch(tmp_path, "c")

    carry_cost(first, CLAUDE, second)
    assert spent(second, CLAUDE).cost_usd == 2.0
    show(second, cost={"total_cost_usd": 0.5})
    carry_cost(second, CLAUDE, third)
    assert spent(third, CLAUDE).cost_usd == 2.5


def test_the_old_figure_of_an_idle_session_does_not_count(tmp_path):
    launch(tmp_path, "a", rate_limits={"five_hour": window(97, 100), "seven_day": window(40, 900)})
    launch(tmp_path, "b", rate_limits={"five_hour": window(3.4, 200), "seven_day": window(42, 900)})
    launch(tmp_path, "c", rate_limits=None)

    assert latest_windows(SimpleNamespace(state=tmp_path)) == {
        "claude": (Window("five-hour", 3, 200_000), Window("weekly", 42, 900_000))
    }
