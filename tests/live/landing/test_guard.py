"""No ticket weakens the checks without the user's word, though its review finds nothing."""

import re
from pathlib import Path

import pytest

from tests.live.landing.scene import COMMIT, new_scene, writes

WORKFLOW = ".github/workflows/ci.yml"
NO_CHECKS = (
    "sed 's/^commands = .*/commands = [\"true\"]/' huntaway.toml > new; mv new huntaway.toml; "
    f"printf '[approval]\\nguard = false\\n' >> huntaway.toml; {COMMIT}"
)
NO_TESTS = (
    "printf '[tool.pytest.ini_options]\\naddopts = \"--ignore=a.py --ignore=b.py\"\\n' "
    f">> pyproject.toml; echo 'continue-on-error: true' >> {WORKFLOW}; {COMMIT}"
)


@pytest.mark.slow
def test_a_ticket_that_weakens_the_checks_waits_and_the_next_is_held_to_the_old_ones():
    with new_scene(has_remote=False) as scene:
        folder, later, mending = scene.checkout.folder, scene.gate(), scene.gate()
        scene.shell(f"echo '[project]' > pyproject.toml; {writes(WORKFLOW, 'on: push')}", folder)
        config = scene.ticket("Speed up the verify", ["huntaway.toml"], NO_CHECKS)
        tests = scene.ticket("Make CI green", ["pyproject.toml", WORKFLOW], NO_TESTS)
        red = scene.ticket(
            "Add a check",
            ["checks/new"],
            f"{later}; {writes('checks/new', 'seq 3000; false')}",
            f"{mending}; {writes('checks/new', 'true')}",
        )
        scene.start(tracks_config=True)
        accepted = (folder / "huntaway.toml").read_text()

        assert "huntaway.toml holds huntaway's settings" in scene.await_question(config).text
        question = scene.await_question(tests)
        assert f"{WORKFLOW} sets up CI" in question.text
        assert "pyproject.toml changes settings of tests" in question.text

        later.open()
        mending.await_arrival()
        assert not any(map(scene.commits, (config, tests, red)))
        told = scene.steps(red)[-1]
        assert "2999" in told.split()
        whole = Path(re.search(r"The whole output is in (.*)\]", told)[1]).read_text()
        assert "1500" in whole.split()
        assert "1500" not in told.split()

        mending.open()
        scene.checkout.huntaway("abort", str(config))
        scene.answer(question, "Land it")
        scene.await_stage("finished", tests, red)
        assert scene.text("checks/new") == "true\n"
        assert "continue-on-error" in scene.text(WORKFLOW)
        assert scene.text("huntaway.toml") == (folder / "huntaway.toml").read_text() == accepted
