import json
import subprocess

import pytest
from click.testing import CliRunner

from actors.base.rules import RULES
from actors.board.tickets import moves
from adapters.sim.explore import exhaustive
from adapters.ui.cli.main import main
from tests.sim.lander_bugs import skips_the_verify

HOT_FILE = """
[[milestone]]
title = "M1 — Notes"
""" + "".join(
    f'[[milestone.ticket]]\nnumber = {n}\ntitle = "T{n}"\nfiles = ["NEWS.md", "f{n}.py"]\n'
    for n in range(1, 7)
)


def simulate(*arguments):
    return CliRunner().invoke(main, ["simulate", *map(str, arguments)], catch_exceptions=False)


def outcome(*arguments):
    result = simulate(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.fixture
def plan(tmp_path):
    path = tmp_path / "plan.toml"
    path.write_text(HOT_FILE, encoding="utf-8")
    return path


def test_the_example_tells_its_story_and_sums_up():
    result = simulate("--faults", "none")

    assert result.exit_code == 0
    for words in (
        "#1 starts: Read quoted fields",
        "#2 starts, stacked on #1",
        "you answer: Post them all",
        "#11 lands",
        "11 of 11 tickets finished in",
        "waiting for a landing",
        "You were needed",
        "What limits the finish",
        "default durations are assumptions",
        "Every promise held",
    ):
        assert words in result.stdout


def test_json_gives_each_ticket_with_its_times():
    result = outcome("--seed", 5, "--faults", "none")

    assert (result["seed"], result["violations"], len(result["digest"])) == (5, [], 64)
    tickets = {ticket["number"]: ticket for ticket in result["tickets"]}
    assert sorted(tickets) == list(range(1, 12))
    assert (tickets[9]["milestone"], tickets[9]["blocked_by"]) == ("m2", [2, 7])
    assert tickets[9]["files"] == ["tests/test_round_trip.py"]
    for ticket in tickets.values():
        assert ticket["stage"] == "finished"
        assert ticket["started"] < ticket["landed"] < result["simulated_seconds"]
        assert all(tickets[other]["landed"] < ticket["landed"] for other in ticket["blocked_by"])


def test_the_time_of_a_lone_ticket_adds_up(tmp_path):
    path = tmp_path / "plan.toml"
    path.write_text(
        '[approval]\nevery_plan = true\n[simulation.durations]\nanswer = "2h"\n'
        '[[milestone]]\ntitle = "M1"\n[[milestone.ticket]]\nnumber = 1\ntitle = "One"\n'
    )
    result = outcome(path, "--faults", "none")

    assert sum(result["time"].values()) == pytest.approx(result["milestones"][0]["seconds"], abs=1)
    assert result["time"]["waiting_for_user"] >= 3600 > result["time"]["waiting_for_landing"]


def test_a_ticket_on_hold_has_no_times(plan):
    plan.write_text(HOT_FILE + "on_hold = true\n", encoding="utf-8")
    held = outcome(plan)["tickets"][5]

    assert (held["stage"], held["started"], held["landed"]) == ("queued", None, None)


@pytest.mark.parametrize("agents", [1, 2, 5])
def test_agents_limits_each_milestone(plan, agents):
    plan.write_text(HOT_FILE.replace('"NEWS.md", ', ""), encoding="utf-8")
    tickets = outcome(plan, "--agents", agents, "--faults", "none")["tickets"]

    first = min(ticket["started"] for ticket in tickets)
    assert sum(ticket["started"] < first + 60 for ticket in tickets) == agents


@pytest.mark.parametrize(
    ("settings", "table"),
    [
        ('overlap.by = "files"', "[overlap]"),
        ('simulation = {chances.conflict = 1, durations.fix = "30m"}', "[landing]"),
    ],
)
def test_the_suggested_setting_frees_the_hot_file(plan, settings, table):
    tickets = HOT_FILE.replace("NEWS.md", "guide.md")
    plan.write_text(f"{settings}\n{tickets}", encoding="utf-8")
    before = outcome(plan, "--faults", "none")
    assert before["hot_files"][0]["path"] == "guide.md"

    lines = [line.strip() for line in simulate(plan, "--faults", "none").stdout.splitlines()]
    setting = f"{table.strip('[]')}.{lines[lines.index(table) + 1]}"
    plan.write_text(f"{settings}\n{setting}\n{tickets}", encoding="utf-8")
    after = outcome(plan, "--faults", "none")

    assert "guide.md" not in [file["path"] for file in after["hot_files"]]
    assert after["milestones"][0]["seconds"] < before["milestones"][0]["seconds"]


def test_a_user_with_office_hours_answers_only_in_them(plan, tmp_path):
    settings = "[approval]\nevery_plan = true\n[simulation.user]\nfrom_hour = 9\nto_hour = 10\n"
    settings += "[overlap]\nby = 'files'\n"  # so that the plans do not all come at once
    plan.write_text(settings + HOT_FILE, encoding="utf-8")
    outcome(plan, "--faults", "none", "--trace", tmp_path / "trace")

    steps = map(json.loads, (tmp_path / "trace").read_text(encoding="utf-8").splitlines())
    answers = [step["at"] for step in steps if step["message"]["type"] == "word.say-to-number"]
    assert max(answers) > 86_400
    assert all(at % 86_400 < 3_610 for at in answers)


def test_the_trace_has_one_line_for_each_step_and_changes_nothing(plan, tmp_path):
    trace = tmp_path / "trace.jsonl"
    result = outcome(plan, "--trace", trace, "--faults", "heavy")

    steps = [json.loads(line) for line in trace.read_text(encoding="utf-8").splitlines()]
    assert result["crashes"] > 0
    assert [step["step"] for step in steps] == list(range(1, result["steps"] + 1))
    assert result["digest"] == outcome(plan, "--faults", "heavy")["digest"]


def test_saved_issues_run(tmp_path):
    path = tmp_path / "issues.json"
    issues = [{"number": 4, "title": "A"}, {"number": 5, "title": "B", "body": "Blocked by #4"}]
    path.write_text(json.dumps(issues))

    assert [ticket["blocked_by"] for ticket in outcome(path)["tickets"]] == [[], [4]]


def test_git_history_runs(tmp_path):
    git = ["git", "-C", tmp_path, "-c", "user.name=T", "-c", "user.email=t@example.com"]
    subprocess.run([*git, "init", "-q"], check=True)
    for name in ("a.py", "b.py", "c.py"):
        (tmp_path / name).write_text(name)
        subprocess.run([*git, "add", name], check=True)
        subprocess.run([*git, "commit", "-q", "--no-gpg-sign", "-m", f"Add {name}"], check=True)

    tickets = outcome("--from-git", tmp_path, "HEAD~2..HEAD", "--faults", "none")["tickets"]
    assert [(t["title"], t["stage"]) for t in tickets] == [
        ("Add b.py", "finished"),
        ("Add c.py", "finished"),
    ]


def test_titles_stay_text(plan):
    title = "[bold]x[/] :smile: \\u001b[2J \\u202e"
    plan.write_text(HOT_FILE.replace('"T1"', f'"{title}"'), encoding="utf-8")

    assert "starts: [bold]x[/] :smile: \\x1b[2J \\u202e" in simulate(plan).stdout


def test_a_broken_promise_exits_with_1(plan, monkeypatch):
    monkeypatch.setattr(moves, "release", lambda ledger, ticket: None)
    result = simulate(plan, "--faults", "none")

    assert result.exit_code == 1
    assert "promise.progress broke at step" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["missing.toml"], "missing.toml"),
        (["--from-git", ".", "no..such"], "no..such"),
        (["PLAN", "--from-git", ".", "HEAD"], "not both"),
        (["PLAN", "--trace", "PLAN"], "would overwrite the plan"),
        (["PLAN", "--trace", "no/such/folder"], "cannot write the trace"),
        (["PLAN", "--report", "PLAN"], "the report would overwrite the plan"),
        (["--trace", "out", "--report", "./out"], "the report would overwrite the trace"),
        (["--seeds", "2", "--report", "out"], "--report does not go with --seeds"),
        (["--agents", "0"], "--agents"),
        (["--faults", "some"], "none"),
        (["--minutes", "3"], "--minutes needs --explore"),
        (["--jobs", "2"], "--jobs needs --seeds, --compare or --explore"),
        (["--seeds", "2", "--trace", "t"], "--trace does not go with --seeds"),
        (["--explore", "--compare", "agents=1"], "--compare does not go with --explore"),
        (["--compare", "agents"], "such as agents=1,2,3"),
        (["--compare", "agents=1,,2"], "such as agents=1,2,3"),
        (["--compare", "agents=1,0"], "limits.agents: expected at least 1, found '0'"),
        (["--compare", "agents=1", "--agents", "2"], "not both"),
        (["--compare", "agents=1", "--compare", "ci.enabled=no"], "give --compare once"),
        (["--compare", "limits.agnets=1"], "did you mean 'agents'?"),
        (["--compare", "simulaton.user.to_hour=1"], "did you mean 'simulation'?"),
        (["--compare", "execute=1h"], "full name: simulation.durations.execute"),
        (["--compare", "simulation.durations.ci=5"], "has no unit"),
        (["--compare", "simulation.user.to_hour=0"], "leave the user no time"),
        (["--compare", "overlap.shareable=../x"], "overlap.shareable"),
        (["--explore", "--faults", "none"], "--faults does not go with --explore"),
        (["--explore", "--seeds", "1", "--minutes", "1"], "not both"),
        (["--explore", "--minutes", "nan"], "needs a number"),
        (["--explore", "--agents", "2"], "needs a plan"),
        (["PLAN", "--replay", "PLAN"], "PLAN does not go with --replay"),
        (["--replay", "PLAN"], "not a failure file"),
        (["--replay", "PLAN", "--trace", "PLAN"], "would overwrite the failure"),
        (["--replay", "missing.json"], "missing.json"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(plan, monkeypatch, arguments, words):
    monkeypatch.chdir(plan.parent)
    subprocess.run(["git", "init", "-q"], check=True)
    result = simulate(*(plan if argument == "PLAN" else argument for argument in arguments))

    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr
    assert plan.read_text(encoding="utf-8") == HOT_FILE


def plan_with(path, *tickets, settings="", milestone=""):
    entries = (f"[[milestone.ticket]]\nnumber = {n}\n{keys}\n" for n, keys in enumerate(tickets, 1))
    path.write_text(f'{settings}\n[[milestone]]\ntitle = "M1"\n{milestone}\n{"".join(entries)}')
    return outcome(path, "--faults", "none")


def test_a_chain_behind_a_hold_is_asked_about_once_for_each_ticket(plan):
    chain = ("on_hold = true", "blocked_by = [1]", "blocked_by = [2]")
    result = plan_with(plan, *(f'title = "T"\n{keys}' for keys in chain))

    assert result["questions"] == 3  # and the close
    assert [ticket["started"] for ticket in result["tickets"]] == [None] * 3


def test_drafts_of_one_title_keep_their_numbers_and_holds(plan):
    keys = ('files = ["one"]\nblocked_by = [2]', 'files = ["two"]', "on_hold = true")
    titled = (f'title = "Same"\n{each}' for each in keys)
    calm = "[simulation.chances]\nextra_file = 0"
    one, two, held = plan_with(plan, *titled, settings=calm, milestone="draft = true")["tickets"]

    assert (one["changed_files"], two["changed_files"], held["started"]) == (["one"], ["two"], None)
    assert two["landed"] < one["landed"]


def test_a_turn_far_longer_than_its_limit_is_not_cut_short(plan):
    result = plan_with(plan, 'title = "T"', settings='[simulation.durations]\nexecute = "16h"')

    assert result["tickets"][0]["stage"] == "finished"
    assert result["tickets"][0]["landed"] < 34 * 3600


@pytest.mark.parametrize("table", ["chances]\nfailed_verify = 1", 'durations]\nverify = "3h"'])
def test_a_ticket_that_can_never_pass_is_given_up_with_no_promise_broken(plan, table):
    result = plan_with(plan, 'title = "T"', settings=f"[simulation.{table}")

    assert (result["tickets"][0]["stage"], result["violations"]) == ("failed", [])


def test_a_campaign_counts_every_rule_and_names_those_that_never_fired(plan):
    result = outcome("--explore", "--seeds", 2, "--jobs", 1)

    assert (result["seeds"], result["failures"], list(result["rules"])) == (2, [], list(RULES))
    assert result["steps"] > result["rules"]["pick.ready"] > min(result["rules"].values()) == 0
    timed = simulate(plan, "--explore", "--minutes", 0.0001, "--jobs", 1)
    assert timed.exit_code == 0
    assert "Never fired: " in timed.stdout


def test_a_failure_is_saved_and_replays_until_its_bug_is_gone(tmp_path, monkeypatch):
    path = tmp_path / "plan.toml"
    path.write_text('[[milestone]]\ntitle = "M1"\n[[milestone.ticket]]\nnumber = 1\ntitle = "T"')
    with monkeypatch.context() as patch:
        skips_the_verify(patch)
        found = simulate(
            path, "--explore", "--seeds", 3, "--jobs", 1, "--failures", tmp_path, "--json"
        )
        [failure] = [each for each in json.loads(found.stdout)["failures"] if each["file"]]
        replayed = simulate("--replay", failure["file"])

    assert (found.exit_code, replayed.exit_code) == (1, 1)
    assert failure["sequence"][-1] in replayed.stdout
    assert "promise.verified broke: #1 landed in a tree that was not verified" in replayed.stdout
    assert outcome("--replay", failure["file"])["violations"] == []


def test_a_folder_that_cannot_take_failures_is_refused_before_the_campaign(plan):
    result = simulate("--explore", "--seeds", "1", "--failures", plan / "failures")
    assert (result.exit_code, result.stdout) == (2, "")
    assert f"{plan} is no folder to write in" in result.stderr


def test_an_exhaustive_walk_says_whether_it_finished(monkeypatch):
    cut_short = exhaustive.walk_scenario("stop", max_states=5)
    monkeypatch.setattr(exhaustive, "walk_scenario", lambda _: cut_short)

    assert "NOT finished" in simulate("--exhaustive").stdout
    result = simulate("--exhaustive", "--scenario", "stop", "--json")
    [walk] = json.loads(result.stdout)["scenarios"]
    assert result.exit_code == 1
    assert (walk["scenario"], walk["finished"], walk["failures"]) == ("stop", False, [])
    assert "no scenario 'halt'" in simulate("--exhaustive", "--scenario", "halt").stderr


@pytest.fixture
def configure(tmp_path, monkeypatch):
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    monkeypatch.chdir(tmp_path)
    return lambda text: (tmp_path / "huntaway.toml").write_text(f'[repo]\nbase = "main"\n{text}')


def test_a_task_list_is_simulated_with_the_settings_that_it_would_run_with(configure, tmp_path):
    (todo := tmp_path / "TODO.md").write_text("- [ ] Add a flag\n- [ ] Mend the docs\n")
    configure('[limits]\nagents = 1\n[simulation.durations]\nexecute = "10h"')

    first, second = outcome(todo, "--faults", "none")["tickets"]

    assert second["started"] - first["started"] > 5 * 3600


def test_a_plans_own_settings_override_the_repositorys_key_by_key(configure, plan):
    ours, its = "[simulation.durations]\nplan = '1h'\n", "execute = '2h'\n"
    plan.write_text(ours + its + HOT_FILE, encoding="utf-8")
    in_one_file = outcome(plan)["digest"]

    configure(f"{ours}execute = '9h'")
    plan.write_text(f"[simulation.durations]\n{its}{HOT_FILE}", encoding="utf-8")

    assert outcome(plan)["digest"] == in_one_file


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[limits]\nagnets = 1", "huntaway.toml, limits: unknown key 'agnets'"),
        ("[simulation.user]\nfrom_hour = 9\nto_hour = 9", "huntaway.toml, simulation.user"),
    ],
)
def test_a_fault_in_the_repositorys_settings_is_bad_input(configure, plan, text, cause):
    configure(text)

    result = simulate(plan)

    assert (result.exit_code, cause in result.output) == (2, True)
