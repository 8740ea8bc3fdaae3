"""Which commands `init` takes from manifests and CI."""

import json

import pytest

from adapters.ui.setup.init.recipe.compose import recipe_for
from adapters.ui.setup.projects.tree import Tree

PYTEST = ".venv/bin/python -m pytest"
PYTHON = {"pyproject.toml": "[project]\nname = 'a'\n", "tests/test_a.py": ""}
WORKFLOW = ".github/workflows/ci.yml"


@pytest.fixture
def recipe(tmp_path):
    def make(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return recipe_for(Tree(tmp_path, frozenset(files)), "main")

    return make


def package(folder="", members=(), **scripts):
    return {f"{folder}package.json": json.dumps({"workspaces": members, "scripts": scripts})}


def ci(*steps, on="pull_request", **job):
    listed = [{"run": each} if isinstance(each, str) else each for each in steps]
    return {WORKFLOW: json.dumps({"on": on, "jobs": {"test": {"steps": listed, **job}}})}


def test_each_project_of_a_monorepo_gets_its_commands(recipe):
    api = {"api/requirements.txt": "", "api/tests/test_api.py": ""}
    aside = {"examples/a/go.mod": "", "tests/fixtures/b/Cargo.toml": ""}
    found = recipe(package(test="jest") | api | aside | {"my tool/go.mod": ""} | package("ui/"))
    assert found.verify == ("npm test", f"cd api && {PYTEST}", "cd 'my tool' && go test ./...")
    assert "cd api && .venv/bin/python -m pip install -r requirements.txt pytest" in found.setup
    assert "api/requirements.txt" in found.lock_files
    assert "no command tests ui/ (JavaScript)" in found.gaps


@pytest.mark.parametrize(
    ("script", "verify"),
    [
        ("npm test --workspaces", ("npm test",)),
        ("turbo run test", ("npm test",)),
        ("npm test -w libs/a", ("npm test", "cd libs/b && npm test")),
    ],
)
def test_a_workspace_is_installed_once_and_each_member_tested(recipe, script, verify):
    members = package("libs/a/", test="mocha") | package("libs/b/", test="mocha")
    found = recipe(package(members=["libs/*"], test=script) | members)
    assert (found.setup, found.verify) == (("npm install --no-package-lock",), verify)


def test_configured_linters_are_installed_and_only_look(recipe):
    config = "[dependency-groups]\ntypes = ['mypy']\n[tool.ruff]\nfix = true\n[tool.mypy]\n"
    hooks = "repos:\n- rev: v0.9.1\n  hooks: [{id: ruff}, {id: ruff-format}]"
    files = {"pyproject.toml": config, "uv.lock": "", ".pre-commit-config.yaml": hooks}
    found = recipe(PYTHON | files)
    linters = ("ruff check --no-fix .", "ruff format --check .", "mypy .")
    assert found.verify == (*(f".venv/bin/{each}" for each in linters), PYTEST)
    assert found.setup == (
        "uv sync --frozen --group=types",
        "uv pip install --python .venv ruff==0.9.1 pytest",
    )


def test_what_ci_installs_goes_into_the_worktree_and_stays_editable(recipe):
    config = "[project.optional-dependencies]\nci = ['pytest']\n[tool.mypy]"
    steps = ci("pip install -U pip\npip install '.[ci]' flake8==7.0", "flake8 && pytest -q")
    found = recipe(PYTHON | {"pyproject.toml": config} | steps)
    assert found.setup[1:] == (".venv/bin/python -m pip install -e '.[ci]' flake8==7.0",)
    assert found.verify == (
        ".venv/bin/flake8 --extend-exclude=.venv",
        ". .venv/bin/activate && pytest -q",
    )
    assert found.gaps == ("`mypy .` is left out: CI does not run it",)


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("eslint --fix . && jest", "rewrites files"),
        ("jest -u", "rewrites files"),
        ("jest && make tidy", "rewrites files"),
        ("jest; npm publish", "deploys or publishes"),
        ("jest && npx wrangler deploy", "deploys or publishes"),
        ("jest && bash ship.sh", "deploys or publishes"),
        ("node ship.js", "deploys or publishes"),
        ("jest && npm run deploy:preview", "deploys or publishes"),
        ("doppler run -- jest", "needs secrets"),
        ("jest --watch", "never ends"),
        ("jest && git -C site push", "deploys or publishes"),
        ("jest && . ./ship.sh", "deploys or publishes"),
        ("jest && eval 'npm publish'", "deploys or publishes"),
        ("jest && make send-all", "deploys or publishes"),
        ("rm -rf ~/.shop && jest", "changes files outside the worktree"),
        ("cd .. && rimraf data; cd -; jest", "changes files outside the worktree"),
        ("prisma migrate reset --force && jest", "destroys data"),
        ("pkill node; jest", "ends processes that are not its own"),
        ("git branch -D old; jest", "changes the repository's branches, settings or hooks"),
    ],
)
def test_no_command_is_taken_that_does_harm_at_any_depth(recipe, script, reason):
    files = {
        "Makefile": "FORMAT = prettier\ntidy: inner\ninner:\n\t@$(FORMAT) --write .\n"
        "define ship\ngit push\nendef\nsend-%:\n\t$(call ship)\n",
        "ship.sh": "if true; then\n  git push origin\nfi",
        "ship.js": 'spawn("npm", ["publish"])',
    }
    found = recipe(package(test=script, **{"deploy:preview": "true"}) | files | ci("npm test"))
    assert found.verify == ()
    assert f"`npm test` is left out: it {reason}" in found.gaps


@pytest.mark.parametrize(
    ("secret", "verify"), [("STRIPE", ()), ("CODECOV_TOKEN", ("CI=true npm test",))]
)
def test_tests_that_need_a_secret_do_not_come_back_from_the_manifest(recipe, secret, verify):
    step = {"run": "npm test", "env": {"KEY": f"${{{{ secrets.{secret} }}}}"}}
    assert recipe(package(test="jest") | ci(step)).verify == verify


@pytest.mark.parametrize(
    ("files", "verify"),
    [
        (ci("go test -race ./...", on="release"), ["go test ./..."]),
        (ci("go vet ./... || true", "go test -v ./... | tee log"), ["go test -v ./..."]),
        (ci("go test \\\n  -short ./...  # it's quick"), ["go test -short ./..."]),
        (ci("make clean-ci", "make test-update", "make vet"), ["make vet", "go test ./..."]),
        (ci("cd /tmp\ngo vet\ncd -\ngo test ."), ["go test ."]),
        (ci("rustup default $nightly", "go vet"), ["go test ./..."]),
        (ci("for a in b; do\ngo test $a\ndone"), ["go test ./..."]),
        (ci({"run": "go vet", "if": "runner.os == 'Windows'"}), ["go test ./..."]),
        (ci('test -z "$(gofmt -l .)"'), ['test -z "$(gofmt -l .)"', "go test ./..."]),
        (ci("go test .", env={"CGO_ENABLED": "0", "COLOR": "1"}), ["CGO_ENABLED=0 go test ."]),
        (
            ci(
                "go test ${{ matrix.flag }} ./${{ matrix.part }}",
                strategy={
                    "matrix": {
                        "os": ["windows", "ubuntu"],
                        "part": ["a", "b"],
                        "include": [{"os": "windows", "flag": "-short"}],
                    }
                },
            ),
            ["go test  ./a", "go test  ./b"],
        ),
        (
            ci({"uses": "./check", "with": {"what": "./a"}})
            | {"check/action.yml": "runs:\n  steps:\n  - run: go test ${{ inputs.what }}"},
            ["go test ./a"],
        ),
        ({".gitlab-ci.yml": ".go:\n  script: [go test .]\nunit:\n  extends: .go"}, ["go test ."]),
        ({".circleci/config.yml": "jobs:\n  a:\n    steps: [{run: go test .}]"}, ["go test ."]),
        ({WORKFLOW: "on: push\njobs: {a: 1, b: {steps: [2, {run: [3]}]}}"}, ["go test ./..."]),
        ({WORKFLOW: "on: ["}, ["go test ./..."]),
    ],
)
def test_ci_is_read_as_it_runs_for_a_change_on_linux(recipe, files, verify):
    assert list(recipe({"go.mod": ""} | files).verify) == verify


def test_a_script_may_clear_its_own_output_but_an_install_may_not_publish(recipe):
    found = recipe(package(test="rm -rf dist /tmp/shop && jest", prepare="gh-pages -d dist"))
    assert found.verify == ("npm test",)
    assert found.setup == ("npm install --no-package-lock --ignore-scripts",)


@pytest.mark.parametrize("python", ["/usr/bin/python3", "python3.12", "venv/bin/python"])
def test_whichever_python_ci_names_is_the_worktrees(recipe, python):
    assert recipe(PYTHON | ci(f"{python} -m pytest -q")).verify == (f"{PYTEST} -q",)


def test_pipenv_finds_its_own_environment(recipe):
    assert recipe(PYTHON | {"Pipfile": ""} | ci("pipenv run pytest")).verify == (
        "pipenv run pytest",
    )


def test_a_folder_that_ci_computes_stands_for_each_project_that_fits(recipe):
    step = {"run": "go test -race ./...", "working-directory": "src/${{ matrix.name }}"}
    projects = {"src/a/go.mod": "", "src/b/go.mod": ""} | package("src/c/")
    found = recipe(projects | ci(step, strategy={"matrix": "${{ fromJson(needs.a.outputs.b) }}"}))
    assert found.verify == tuple(f"cd src/{name} && go test -race ./..." for name in "ab")


def test_the_linters_among_the_hooks_that_ci_runs_are_taken(recipe):
    entries = ("mypy -p a", "black .", "make docs")
    own = [{"id": "a", "entry": each, "pass_filenames": False} for each in entries]
    hooks = json.dumps({"repos": [{"repo": "local", "hooks": own}]})
    found = recipe(PYTHON | {".pre-commit-config.yaml": hooks} | ci("pre-commit run -a"))
    assert found.verify == (".venv/bin/mypy -p a", PYTEST)


def test_tox_runs_for_one_python_and_is_judged_by_its_commands(recipe):
    tox = "[testenv]\ncommands = pytest {posargs}\n[testenv:lint]\ncommands = black ."
    found = recipe(PYTHON | {"tox.ini": tox} | ci("tox", "tox -e lint"))
    assert found.verify == (". .venv/bin/activate && tox -e py",)
    assert found.setup[-1].endswith("-e . tox")
    assert "`tox -e lint` is left out: it rewrites files" in found.gaps


def test_what_the_tests_get_only_in_ci_is_named(recipe):
    actions = ({"uses": each} for each in ("actions/setup-go@v5", "crate-ci/typos@v1"))
    steps = ci(
        "./seed",
        "go test ./...",
        "go install apidiff",
        "apidiff a .",
        *actions,
        services={"postgres": {}},
    )
    gaps = recipe({"go.mod": "", "Jenkinsfile": ""} | steps).gaps
    assert gaps[:4] == (
        "`./seed` is left out, though CI runs it before the tests",
        "`go test ./...` needs what CI starts for it: postgres",
        "CI also runs these, and what they do is not known: `apidiff a .`, crate-ci/typos",
        "Jenkinsfile is not read, and may run more",
    )
