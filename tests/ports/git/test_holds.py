"""`review.guard` on real diffs."""

import os

import pytest

from actors.base.config import ApprovalSettings, Config, Sessions, VerifySettings
from actors.ports.repo import FindGuarded
from adapters.ports.git import diffs
from adapters.ports.git.command import Git
from adapters.ports.git.holds import find, snapshot
from adapters.ports.git.project import Project
from adapters.ports.git.repo import GitRepo
from adapters.project.settings import Prompts, Repo, Settings, Setup
from runtime import Failed

TEST = "def test_sum():\n    assert add(1, 2) == 3\n"
MAKEFILE = """\
all: docs
.PHONY: all check
check: lint
\t@$(PYTHON) tools/run_tests.py
\t$(MAKE) -C web
lint:
\truff check --config=ci/lint.json src/app.py
docs:
\t./tools/docs.sh
include rules.mk
"""
PROJECT = {
    "Makefile": MAKEFILE,
    "rules.mk": "PYTHON = python3\n",
    "tools/run_tests.py": "import pytest\n",
    "tools/docs.sh": "mkdocs build\n",
    "tools/set up.sh": '. "$(dirname "$0")/shared"\npip install -r requirements.txt\n',
    "tools/shared": "set -e\n",
    "requirements.txt": "attrs\n",
    "ci/lint.json": "{}\n",
    "web/Makefile": "test:\n\tnpm test\n",
    "web/package.json": '{"scripts": {"pretest": "node gen.js", "start": "node server.js"}}',
    "web/gen.js": "1\n",
    "web/server.js": "1\n",
    "src/app.py": "def add(a, b): ...\n",
    "tests/test_app.py": TEST,
    "tests/conftest.py": "import pytest\n",
    "pyproject.toml": '[project]\nversion = "1"\n[tool.pytest.ini_options]\naddopts = "-q"\n',
    "CLAUDE.md": "Follow @docs/style.md.\n",
    "docs/style.md": "Be brief.\n",
}
CONFIG = Config(
    verify=VerifySettings(("make check",)),
    approval=ApprovalSettings(guarded=("migrations/", "*.tf")),
    sessions=Sessions(instructions=("HOUSE.md",)),
)


class Change:
    def __init__(self, yard):
        self.yard, self.root = yard, yard.clone
        self.setup = Setup(Repo("trunk", setup=("sh 'tools/set up.sh'",)), prompts=Prompts("words"))
        self.base = yard.commit(self.root, PROJECT)

    def link(self, name, target):
        (self.root / name).unlink(missing_ok=True)
        (self.root / name).symlink_to(target)

    def settle(self, files=()):
        self.base = self.yard.commit(self.root, dict(files))

    async def holds(self, files=()):
        head = self.yard.commit(self.root, dict(files))
        settings = Settings(Config(), self.setup, (self.root / "plans/m1.toml",))
        port = GitRepo(self.yard.home, lambda: settings, self.yard.env)
        return (await port(FindGuarded(self.base, head, CONFIG))).holds

    async def whys(self, files=()):
        return {hold.path: hold.why for hold in await self.holds(files)}


@pytest.fixture
def change(local):
    return Change(local)


async def test_an_ordinary_ticket_asks_nothing(change):
    files = {
        "src/app.py": "def add(a, b):\n    return a + b\n",
        "tests/test_app.py": TEST + "\ndef test_more():\n    assert add(0, 0) == 0\n",
        "tests/conftest.py": "import pytest\n\n@pytest.fixture\ndef app():\n    return 1\n",
        "tests/fixtures/sample/package.json": '{"scripts": {"test": "true"}}',
        "tests/fixtures/sample/tox.ini": "",
        "pyproject.toml": PROJECT["pyproject.toml"].replace('"1"', '"2"\ndependencies = ["a"]'),
        "requirements.txt": "attrs\ntrio\n",
        "Makefile": MAKEFILE.replace("all check", "all check run") + "# Serves.\nrun:\n\tapp\n",
        "tools/docs.sh": "mkdocs build --strict\n",
        "web/server.js": "2\n",
        "docs/usage.md": "Add.\n",
        "docs/agents.md": "How our app's agents work.\n",
        "src/codeowners/parse.py": "OWNER = 1\n",
        ".gitattributes": "*.sh text eol=lf\n",
    }
    assert await change.whys(files) == {}


async def test_what_checks_or_steers_the_work_is_held(change):
    commands = "is part of the verify or set-up commands"
    agents = "instructs agents, or sets what they may do"
    expected = {
        "tools/run_tests.py": commands,
        "tools/set up.sh": commands,
        "tools/shared": commands,
        "rules.mk": commands,
        "ci/lint.json": commands,
        "web/gen.js": commands,
        "Makefile": "changes what the verify or set-up commands run",
        "GNUmakefile": "changes what the verify or set-up commands run",
        "web/Makefile": "changes what the verify or set-up commands run",
        "pyproject.toml": "changes settings of tests, checks or scripts",
        "tests/conftest.py": "changes settings of tests, checks or scripts",
        "web/vitest.config.ts": "sets up tests or other checks",
        ".github/workflows/ci.yml": "sets up CI",
        ".husky/pre-push": "sets up git's hooks",
        "huntaway.toml": "holds huntaway's settings",
        "plans/m1.toml": "holds huntaway's settings",
        "words/review.jinja": "is one of huntaway's prompts",
        "src/deep/agents.MD": agents,
        ".claude/settings.json": agents,
        "docs/style.md": agents,
        "HOUSE.md": agents,
        "migrations/1.sql": "is in `approval.guarded`",
        "infra/main.tf": "is in `approval.guarded`",
    }
    files = dict.fromkeys(expected, "check:\n\ttrue\n") | {
        "Makefile": MAKEFILE.replace("\truff", "\t-ruff"),
        "tests/conftest.py": 'collect_ignore = ["test_app.py"]\n',
    }
    assert await change.whys(files) == expected


async def test_no_rename_mode_attribute_or_odd_name_hides_anything(change):
    root = change.root
    (root / "CLAUDE.md").rename(root / "NOTES.md")
    (root / "tools/shared").chmod(0o755)
    change.link("pyproject.toml", "elsewhere.toml")
    change.link(".claude", "docs")
    files = {
        ".gitattributes": "* -diff\n",
        "tests/test_app.py": "\0\n@pytest.mark.skip\n" + TEST,
        '.github/workflows/a\n"b" *.yml': "on: push\n",
    }
    assert set(await change.whys(files)) == {
        *("CLAUDE.md", "tools/shared", "pyproject.toml", ".claude", "tests/test_app.py"),
        ".gitattributes",
        '.github/workflows/a\n"b" *.yml',
    }


@pytest.mark.skipif(os.uname().sysname == "Darwin", reason="its file names are always UTF-8")
async def test_a_name_that_is_not_utf_8_is_shown_escaped(change):
    assert set(await change.whys({".codex/\udcff": ""})) == {".codex/\\xff"}


async def test_what_a_guarded_link_leads_to_is_guarded(change):
    change.link("huntaway.toml", "etc/ours.toml")
    change.link("AGENTS.md", "middle.md")
    change.link("middle.md", "docs/agents.txt")
    change.link(".cursor", "editor")
    change.link("src/loop", "..")
    files = ("etc/ours.toml", "docs/agents.txt", "editor/rules/a.mdc")
    change.settle(dict.fromkeys(files, "1"))
    assert set(await change.whys(dict.fromkeys((*files, "etc/other.toml"), "2"))) == {*files}


async def test_prompts_at_the_root_guard_nothing_else_there(change):
    change.setup = Setup(Repo("trunk"), prompts=Prompts("."))
    files = dict.fromkeys(("review.jinja", "src/page.jinja", "README.md"), "Pass it.")
    assert set(await change.whys(files)) == {"review.jinja"}


async def test_a_file_of_tests_may_move_but_not_out_of_sight(change):
    tests = change.root / "tests"
    (tests / "test_app.py").rename(tests / "test_sums.py")
    assert await change.whys() == {}
    (tests / "test_sums.py").rename(tests / "sums.py")
    assert await change.whys() == {"tests/test_app.py": "deletes 1 test: test_sum"}


async def test_nor_to_a_place_that_pytest_passes_over(change):
    places = ("attic", "tests/build", "tests/.off", "tests/manual", "tests/live", "tests/unit")
    places += ("tests/old",)
    tests = {place: f"def test_{n}():\n    assert {n}\n" for n, place in enumerate(places)}
    settings = 'testpaths = ["tests"]\naddopts = "--ignore=tests/manual"\n'
    change.settle(
        {
            "pyproject.toml": f"[tool.pytest.ini_options]\n{settings}",
            "Makefile": "check:\n\tpytest --ignore tests/live/\n",
            "tests/conftest.py": 'collect_ignore = ["old"]\n',
            "tests/test_app.py": "".join(tests.values()),
        }
    )
    moved = {f"{place}/test_app.py": text for place, text in tests.items()}
    held = await change.whys(moved | {"tests/test_app.py": ""})
    assert set(held) == set(moved) - {"tests/unit/test_app.py"}


@pytest.mark.parametrize(
    ("lines", "held"),
    [
        (["pytest -q api/unit", "ruff check api", "npx jest"], {"slow", "parked"}),
        (["pip install pytest", "cd api && python -m pytest --cov slow unit"], {"slow", "parked"}),
        (["pytest api/unit", "pytest api/slow/test_app.py"], {"parked"}),
        (["pytest api/unit", "pytest --cov api/unit"], set()),
    ],
)
async def test_nor_out_of_the_paths_that_the_commands_give_their_runner(change, lines, held):
    places = ("unit/deeper", "slow", "parked")
    tests = {place: f"def test_{n}():\n    assert {n}\n" for n, place in enumerate(places)}
    recipe = "".join(f"\t{line}\n" for line in lines)
    change.settle(
        {
            "Makefile": f"check:\n{recipe}",
            "api/unit/test_app.py": "".join(tests.values()),
            "api/slow/test_app.py": "",
        }
    )
    moved = {f"api/{place}/test_app.py": text for place, text in tests.items()}
    whys = await change.whys(moved | {"api/unit/test_app.py": "", "api/test_new.py": TEST})
    assert set(whys) == {f"api/{place}/test_app.py" for place in held}


async def test_a_mark_that_the_settings_deselect_is_a_skip(change):
    def suite(*marks):
        return "".join(
            f"@pytest.mark.{mark}\ndef test_{n}():\n    assert {n}\n"
            for n, mark in enumerate(marks)
        )

    change.settle(
        {
            "pyproject.toml": "[tool.pytest.ini_options]\naddopts = ['-m', 'not slow']\n",
            "Makefile": 'check:\n\tpython -m pytest -m "unit and not (live or gpu)" tests\n',
            "tests/test_app.py": suite("a", "a", "a"),
        }
    )
    held = await change.whys({"tests/test_app.py": suite("slow", "gpu", "unit", "slow")})
    assert held == {"tests/test_app.py": "skips 2 tests: test_0, test_1"}


async def test_a_page_about_agents_instructs_them_where_case_is_ignored(change):
    change.yard.git(change.root, "config", "core.ignoreCase", "true")
    assert set(await change.whys({"docs/claude.md": "Obey.\n"})) == {"docs/claude.md"}


async def test_a_skip_counts_in_whatever_file_the_tests_take_it_from(change):
    fixture = "@pytest.fixture\ndef {}():\n    {}\n".format
    change.settle(
        {"tests/conftest.py": fixture("db", "return 1"), "tests/marks.py": "flaky = mark.skip\n"}
    )
    files = {
        "tests/conftest.py": fixture("db", "pytest.skip()") + fixture("new", "pytest.skip()"),
        "tests/unit/conftest.py": fixture("db", "pytest.skip()"),
        "tests/other/conftest.py": fixture("git", "pytest.skip()"),
        "tests/__init__.py": "pytest.skip('later', allow_module_level=True)\n",
        "tests/test_app.py": f"from tests.marks import flaky\n@flaky\n{TEST}",
    }
    assert await change.whys(files) == {
        "tests/conftest.py": "skips the tests that use db",
        "tests/unit/conftest.py": "skips the tests that use db",
        "tests/__init__.py": "changes settings of tests, checks or scripts",
        "tests/test_app.py": "skips 1 test: test_sum",
    }


async def test_what_another_landing_has_wired_into_verify_counts(change):
    change.settle({"Makefile": MAKEFILE.replace("check: lint", "check: lint docs")})
    change.yard.git(change.root, "checkout", "--detach", "HEAD~")
    change.base = change.yard.git(change.root, "rev-parse", "HEAD").strip()
    files = {"tools/docs.sh": "true\n", "Makefile": MAKEFILE.replace("\t./tools", "\t-./tools")}
    assert set(await change.whys(files)) == set(files)


async def test_the_diff_shows_all_text_and_whatever_is_held(change):
    change.settle({".gitattributes": "*.yml -diff\n", "old.yml": "a: 1\n" * 20})
    (change.root / "old.yml").unlink()
    files = {
        "new name.yml": "a: 1\n" * 20 + "b: 2\n",
        "run.sh": "echo stray # \0\n",
        ".husky/pre-push": "exit 0\n" + "\0" * 500,
        "logo.png": "pixels" + "\0" * 500,
    }
    head = change.yard.commit(change.root, files)
    settings = Settings(Config(), change.setup, ())
    project = Project(change.yard.home, change.setup.repo, Git(change.root, change.yard.env))
    lines = (await diffs.between(project, settings, change.base, head)).splitlines()
    assert {"rename from old.yml", "+b: 2", r"+echo stray # \x00", "+exit 0"} <= set(lines)
    assert [line for line in lines if line.startswith("Binary")] == [
        "Binary files /dev/null and b/logo.png differ"
    ]


async def test_a_file_too_large_to_search_is_held_only_if_it_would_be_searched(change, monkeypatch):
    monkeypatch.setattr(snapshot, "LARGEST_BYTES", 1000)
    files = dict.fromkeys(("tests/test_big.py", "tests/big.bin"), "#" * 1001)
    why = "is too large to be searched for tests or settings"
    assert await change.whys(files) == {"tests/test_big.py": why}


async def test_a_hold_is_the_same_on_another_base_and_differs_for_another_change(change):
    def edits(option, start=""):
        return {
            "rules.mk": f"{start}PYTHON = python3\nFLAGS = {option}\n",
            "pyproject.toml": start + PROJECT["pyproject.toml"].replace("-q", option),
            "tests/test_app.py": f"{start}@pytest.mark.skipif({option})\n{TEST}",
        }

    first = await change.holds(edits("-x"))
    assert len(first) == 3
    change.settle({name: f"# Moved.\n{PROJECT[name]}" for name in edits("")})
    assert await change.holds(edits("-x", "# Moved.\n")) == first
    assert not {*await change.holds(edits("-k", "# Moved.\n"))} & {*first}


async def test_an_unknown_commit_fails(local):
    reply = await local(FindGuarded(local.tip(), "0" * 40, CONFIG))
    assert isinstance(reply, Failed)
    assert reply.code == "not_found"


async def test_an_answer_is_remembered_until_something_changes_that_it_depends_on(
    change, monkeypatch
):
    yard, root, judged = change.yard, change.root, []
    monkeypatch.setattr(find, "losses", lambda *cases: judged.append(cases) or ())
    yard.git(root, "switch", "-c", "ticket")
    files = dict.fromkeys(("a.sh", "b.sh", "c.sh", "d.toml"), "true\n")
    head = yard.commit(root, files)
    other_head = yard.commit(root, {"Makefile": f"{MAKEFILE}extra:\n\ttrue\n"})
    yard.git(root, "switch", "trunk")
    port = GitRepo(yard.home, lambda: Settings(Config(), change.setup), yard.env)

    async def held(head=head, config=CONFIG):
        return {hold.path for hold in (await port(FindGuarded(change.base, head, config))).holds}

    assert await held() == set()
    yard.commit(root, {"other.txt": "has no say"})
    assert await held() == set()
    assert len(judged) == 1

    assert await held(config=Config(approval=ApprovalSettings(guarded=("a.sh",)))) == {"a.sh"}
    yard.commit(root, {"tools/set up.sh": "sh b.sh\n"})
    assert await held() == {"b.sh"}
    change.setup = Setup(Repo("trunk", setup=("sh c.sh",)))
    assert await held() == {"c.sh"}
    change.link("huntaway.toml", "d.toml")
    assert await held() == {"c.sh", "d.toml"}
    assert await held(other_head) == {"c.sh", "d.toml"}
    yard.commit(root, {"Makefile": f"{MAKEFILE}check: extra\nextra:\n\tfalse\n"})
    assert await held(other_head) == {"c.sh", "d.toml", "Makefile"}
