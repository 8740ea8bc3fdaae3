import os
import pty
import shutil
import subprocess
import tomllib

import anyio
import pytest
from click.testing import CliRunner

from actors.base.config import Ci, Config
from adapters.project.settings import Settings, read_settings
from adapters.ui.cli.doctor import doctor
from adapters.ui.cli.main import main
from adapters.ui.cli.maintenance import init
from adapters.ui.setup.doctor.config import check_config
from adapters.ui.setup.init.clashes import clash_rates
from adapters.ui.setup.init.shareable import shareable
from tests.standins.github import GitHubStandIn
from tests.standins.tools import HUNTAWAY, tool

NODE = '{"scripts": {"test": "vitest"}}'
PYTEST = ".venv/bin/python -m pytest"
EXTRAS = '[project.optional-dependencies]\ntest = ["pytest"]\ndev = []'


def initialise(home, files=None, *flags):
    for name, text in (files or {}).items():
        (home.repository / name).parent.mkdir(parents=True, exist_ok=True)
        (home.repository / name).write_text(text)
    subprocess.run(["git", "add", "."], check=True)
    result = CliRunner().invoke(init, flags)
    assert result.exit_code == 0, result.output
    return read_settings(home)


def test_with_no_remote_the_base_is_the_current_branch(home, git):
    git("branch", "main")
    git("switch", "-c", 'odd"{näme}')
    settings = initialise(home)
    assert (settings.setup.repo.base, settings.setup.repo.remote) == ('odd"{näme}', "")
    assert not settings.config.ci.enabled


@pytest.mark.parametrize("recorded", [None, "trunk", "renamed"])
def test_the_remotes_head_wins(home, git, folder, recorded):
    git("init", "--bare", "-b", "trunk", folder / "bare")
    git("remote", "add", "up", folder / "bare")
    git("push", "up", "trunk")
    git("switch", "-c", "main")
    if recorded:
        git("symbolic-ref", "refs/remotes/up/HEAD", f"refs/remotes/up/{recorded}")
    repo = initialise(home).setup.repo
    assert (repo.base, repo.remote, repo.github) == ("trunk", "up", "")


def test_a_detached_head_is_not_guessed_at(home, git):
    git("switch", "--detach")
    result = CliRunner().invoke(main, ["init"])
    assert (result.exit_code, home.config.exists()) == (1, False)
    assert "switch to the branch" in result.output


def test_a_config_is_replaced_only_by_force(home):
    home.config.write_text("mine")
    result = CliRunner().invoke(main, ["init"])
    assert (result.exit_code, home.config.read_text()) == (1, "mine")
    assert "--force" in result.output
    assert initialise(home, None, "--force").setup.repo.base == "trunk"


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        ({"Makefile": "test: build\n", "go.mod": ""}, ("make test",)),
        ({"Makefile": "test := 1\ncheck:\n"}, ("make check",)),
        ({"Makefile": "all:\n", "go.mod": ""}, ("go test ./...",)),
        ({"tests/unit/test_a.py": ""}, (PYTEST,)),
        ({"pyproject.toml": "[tool.pytest]", "uv.lock": ""}, (PYTEST,)),
        ({"Makefile": "test:", "setup.py": ""}, (". .venv/bin/activate && make test",)),
        ({"manage.py": ""}, (".venv/bin/python manage.py test",)),
        ({"package.json": NODE, "bun.lock": "", "go.mod": ""}, ("bun run test", "go test ./...")),
        ({"Cargo.toml": "[workspace]"}, ("cargo test --workspace",)),
        ({"package.json": NODE}, ("npm test",)),
        ({"package.json": NODE, "pnpm-lock.yaml": ""}, ("pnpm test",)),
        ({"package.json": '{"scripts": {"test": "echo no test specified"}}'}, ()),
        ({"package.json": "[", "Cargo.toml": ""}, ("cargo test",)),
    ],
)
def test_the_test_command_is_found(home, files, commands):
    assert initialise(home, files).config.verify.commands == commands


def test_submodules_are_checked_out_before_the_install(home):
    repo = initialise(home, {".gitmodules": "", "go.mod": ""}).setup.repo
    assert repo.setup == ("git submodule update --init --recursive", "go mod download")
    assert repo.lock_files == (".gitmodules", "go.mod")


@pytest.mark.parametrize(
    ("on_github", "workflow", "enabled"),
    [
        (True, "on: [push, pull_request]", True),
        (True, "on:\n  push:\n    branches: [trunk]", True),
        (True, "on: pull_request", True),
        (True, "on: release\njobs:\n  a:\n    with:\n      push: true", False),
        (True, None, False),
        (False, "on: push", False),
    ],
)
def test_ci_is_on_only_where_it_can_be_read(home, git, folder, on_github, workflow, enabled):
    url = "https://me:secret@github.com/acme/widgets.git"
    git("config", f"url.{folder}/bare.insteadOf", url)
    git("remote", "add", "origin", url if on_github else folder / "bare")
    (folder / "bin/gh").symlink_to(shutil.which("false"))
    settings = initialise(home, workflow and {".github/workflows/ci.yaml": workflow})
    assert settings.config.ci.enabled == enabled
    assert settings.setup.repo.github == ("acme/widgets" if on_github else "")
    assert "secret" not in home.config.read_text()

    switched_off = Settings(Config(ci=Ci(enabled=False)), settings.setup)
    fixes = [each.fix for each in check_config(home, switched_off) if each.name == "ci"]
    assert fixes == ["set ci.enabled = true"] * enabled


@pytest.mark.parametrize(
    ("files", "install", "lock_files"),
    [
        ({"pyproject.toml": EXTRAS, "uv.lock": ""}, "uv sync --frozen --extra=test", 2),
        ({"conftest.py": "", "uv.lock": ""}, "uv pip install --python .venv pytest", 1),
        ({"pyproject.toml": EXTRAS, "poetry.lock": ""}, "=1 poetry install --extras=test", 2),
        ({"pyproject.toml": EXTRAS}, "pip install -e '.[test]'", 1),
        ({"conftest.py": "", "requirements-dev.txt": ""}, "-r requirements-dev.txt pytest", 1),
        ({"package.json": NODE, "package-lock.json": ""}, "npm ci", 1),
        ({"package.json": NODE, "package-lock.json": "", ".gitignore": "*-lock*"}, "-lock", 1),
        ({"package.json": NODE, "yarn.lock": ""}, "yarn install --frozen-lockfile", 1),
        ({"package.json": NODE, "yarn.lock": "", ".yarnrc.yml": ""}, "--immutable", 1),
        ({"package.json": NODE, "bun.lockb": ""}, "bun install --frozen-lockfile", 1),
        ({"Cargo.toml": "", "Cargo.lock": ""}, "cargo fetch --locked", 2),
        ({"go.mod": "", "go.sum": ""}, "go mod download", 2),
    ],
)
def test_the_install_and_its_lock_files_are_found(home, files, install, lock_files):
    repo = initialise(home, files, "--yes").setup.repo
    assert repo.setup[-1].endswith(install)
    assert len(repo.lock_files) == lock_files
    assert set(repo.lock_files) <= set(files)


def test_local_settings_are_proposed_by_name_alone(home):
    names = (".env", "api/.env.local", ".env.production", "debug.log", "node_modules/a/.env")
    files = {".gitignore": ".env*\n*.log\nnode_modules", "api/app.py": ""}
    settings = initialise(home, files | dict.fromkeys(names, "KEY=hunter2"))
    assert settings.setup.repo.copy == (".env", "api/.env.local")
    said = CliRunner().invoke(init, ["--force"]).output
    assert ".env" in said
    assert "hunter2" not in said + home.config.read_text()


def test_ignored_instructions_are_proposed_but_no_login_or_transcript(home):
    wanted = (".claude/rules", ".codex/config.toml", ".mcp.json", "CLAUDE.md", "api/AGENTS.md")
    others = (".claude/worktrees/a/CLAUDE.md", ".codex/auth.json", "node_modules/a/CLAUDE.md")
    files = dict.fromkeys((".claude/rules/style.md", *wanted[1:], *others, "api/app.py"), "")
    files |= {"CLAUDE.md": "See @notes/mine.md, @../out.md", "notes/mine.md": "", "notes/b.md": ""}
    files[".gitignore"] = ".claude\n.codex\n.mcp.json\nCLAUDE.md\nAGENTS.md\nnode_modules\nnotes"
    assert initialise(home, files).setup.repo.copy == (*wanted, "notes/mine.md")


@pytest.mark.parametrize("way", ["moved", "rewritten"])
def test_a_renamed_file_keeps_its_history(home, git, way):
    old, new = ("NEWS.rst", "docs/news.rst" if way == "moved" else "CHANGELOG.md")
    for number in range(6):
        for name in (old, f"part{number}" if number else "a.lock"):
            (home.repository / name).write_text(f"{name} {number}")
        git("add", ".")
        git("commit", "-m", "Change")
    (home.repository / "docs").mkdir()
    git("mv", "a.lock", "docs/b.lock")
    git("mv", old, new)
    if way == "rewritten":
        (home.repository / new).write_text("# In other words")
    git("commit", "-am", "Rename")
    overlap = initialise(home).config.overlap
    assert (overlap.shareable, overlap.exclusive) == ((new,), ("docs/b.lock",))


def test_a_file_that_comes_along_with_everything_is_shareable(home, git):
    for number in range(6):
        for names in (
            ("NEWS é", f"part{number}"),
            ("schema", "schema_test", f"other{number}"),
            ("core.go", f"caller{number}"),
        ):
            for name in names:
                (home.repository / name).write_text(str(number))
            git("add", ".")
            git("commit", "-m", "Change")
    assert initialise(home).config.overlap.shareable == ("NEWS é",)


def test_neither_code_nor_a_guarded_file_is_proposed_as_shareable():
    never = (".github/workflows/ci.yml", "CLAUDE.md", "Makefile", "pyproject.toml", "huntaway.toml")
    never += ("src/__init__.py", "scripts/check", "lib/app.ex")
    often = (*never, "CHANGELOG.md")
    commits = [(path, f"{path}-{number}") for path in often for number in range(6)]
    assert shareable(commits, dict.fromkeys(often, 1.0), often) == ("CHANGELOG.md",)


@pytest.mark.parametrize("path", ["uv.lock", "go.sum", "package-lock.json", "requirements.txt"])
def test_no_lock_file_is_proposed_as_shareable(path):
    commits = [(path, f"part{number}") for number in range(6)]
    assert shareable(commits, {path: 1.0}, [path]) == ()


def test_what_merges_or_is_joined_is_not_proposed_as_shareable(home, git):
    for number in range(8):
        entries = "".join(f"Entry {each}\n" for each in range(number, -1, -1))
        (home.repository / "CHANGELOG.md").write_text(entries)
        (home.repository / "AUTHORS").write_text(entries)  # the same lines, but not joined
        topics = (f"Topic {each}\n{each <= number}\n" for each in range(8))
        (home.repository / "guide.md").write_text("".join(topics))
        git("add", ".")
        git("commit", "-m", "Change")
    rates = anyio.run(clash_rates, home.repository, {}, backend="trio")
    assert rates == {"AUTHORS": 7 / 8, "CHANGELOG.md": 1 / 8, "guide.md": 1 / 8}
    commits = [(path, f"{path}-{number}") for path in rates for number in range(6)]
    assert shareable(commits, rates, rates) == ("AUTHORS",)


def test_paths_where_any_two_changes_clash_are_exclusive(home, git):
    files = {
        "web/yarn.lock": "",
        "test-requirements.txt": "#    uv pip compile pyproject.toml\n",
        "requirements/dev.txt": "",
        "requirements/dev.in": "",
        "requirements.txt": "attrs\n",
        "app/migrations/0001_initial.py": "",
        "db/migrate/20240101_users.rb": "",
        "docs/migrations/guide.md": "",
        "gone.lock": "",
    }
    for name, text in files.items():
        (home.repository / name).parent.mkdir(parents=True, exist_ok=True)
        (home.repository / name).write_text(text)
    for number in range(10):
        (home.repository / "version.py").write_text(str(number))
        git("add", ".")
        git("commit", "-m", "Change")
    git("rm", "gone.lock")
    assert initialise(home).config.overlap.exclusive == (
        *("version.py", "app/migrations", "db/migrate"),
        *("requirements/dev.txt", "test-requirements.txt", "web/yarn.lock"),
    )


def test_in_a_terminal_each_proposal_can_be_changed(home):
    (home.repository / "go.mod").touch()
    keyboard, terminal = pty.openpty()
    # The base and the copies stay, the set-up goes, the lock files stay, and verify is changed.
    os.write(keyboard, b'\n\nn\n\n\nn\ngo vet\necho "a, b"\n\n\n\n')
    done = subprocess.run([HUNTAWAY, "init"], stdin=terminal, capture_output=True, timeout=30)
    os.close(keyboard)
    os.close(terminal)
    assert b"go mod download" in done.stdout, done.stderr
    written = tomllib.loads(home.config.read_text())
    assert written["repo"] == {"base": "trunk"}
    assert written["verify"] == {"commands": ["go vet", 'echo "a, b"']}


def test_the_protection_is_read_and_doctor_holds_the_config_against_it(home, git, folder):
    git("clone", "--bare", ".", folder / "bare")
    git("config", f"url.{folder}/bare.insteadOf", "https://github.com/acme/widgets")
    git("remote", "add", "origin", "https://github.com/acme/widgets")
    (home.repository / "Makefile").write_text("test:")
    (folder / "bin/gh").symlink_to(tool("gh"))
    with GitHubStandIn(folder / "github", folder / "bare") as github:
        os.environ.update(github.environment)
        github.add_rule("pull_request", required_approving_review_count=2)
        assert "2 approving reviews; tickets land by pull" in CliRunner().invoke(init).output
        assert read_settings(home).config.landing.mode == "auto"
        direct = home.config.read_text().replace('mode = "auto"', 'mode = "direct"')
        home.config.write_text(direct)
        assert "takes only pull requests" in CliRunner().invoke(doctor).output
