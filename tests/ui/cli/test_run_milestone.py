"""`huntaway run`, from a milestone's title to its close."""

import pytest

from tests.daemon.bench import bench_of, plan_of, until

OFFER = "Closing:      a milestone closes once nothing of it is left."


def life(bench):
    return bench.status().milestones[0].life


@pytest.mark.parametrize(
    ("flags", "end"),
    [
        ((), "closed"),
        pytest.param(("--no-close",), "done", marks=pytest.mark.slow),
        pytest.param(("--yes",), "done", marks=pytest.mark.slow),
        pytest.param(("--yes", "--close"), "closed", marks=pytest.mark.slow),
    ],
)
def test_a_milestone_closes_unasked_only_on_the_users_word(flags, end):
    with bench_of(plan_of('title = "One"')) as bench:
        said = bench("run", bench.plan, *flags, typed="y\n")
        assert (OFFER in said) == (end == "closed")
        assert ("Closing:      you are asked" in said) == (end == "done")
        until(lambda: (life(bench), bench.status().open_questions) == (end, end == "done"))


def test_with_nobody_to_answer_it_says_what_yes_alone_leaves_out():
    with bench_of(plan_of('title = "One"')) as bench:
        said = " ".join(bench("run", bench.plan, typed="", code=1).split())
        assert "give --yes --close (--yes alone asks before a milestone closes)" in said


def test_with_no_github_a_bare_word_is_taken_for_a_mistyped_file():
    with bench_of(plan_of('title = "One"')) as bench:
        bench.home.config.write_text('[repo]\nbase = "main"\n')
        assert "there is no file 'todo'" in bench("run", "todo", code=1)
