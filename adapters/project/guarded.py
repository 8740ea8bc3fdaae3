"""The files that are guarded as a whole, by their names alone."""

import re
from functools import lru_cache

AGENTS = "instructs agents, or sets what they may do"
CI = "sets up CI"
CHECKS = "sets up tests or other checks"
HOOKS = "sets up git's hooks"

# Each counts at any depth, and in any case: some file systems know no difference.
# Those that begin with a dot may be folders.
_NAMES = {
    AGENTS: """
        CLAUDE.md CLAUDE.local.md AGENTS.md AGENTS.override.md GEMINI.md .mcp.json
        .claude .claude-plugin .codex .agents .gemini .opencode opencode.json opencode.jsonc
        .cursor .cursorrules .cursorignore .windsurf .windsurfrules .clinerules .roo .aider.conf.yml
        .github/copilot-instructions.md .github/instructions .github/agents .vscode/mcp.json
    """,
    CI: """
        .github/workflows .github/actions CODEOWNERS .gitlab-ci.yml .gitlab/ci .circleci .buildkite
        .travis.yml azure-pipelines.yml bitbucket-pipelines.yml Jenkinsfile .drone.yml .cirrus.yml
        appveyor.yml .appveyor.yml .woodpecker .woodpecker.yml .forgejo/workflows .gitea/workflows
        codecov.y*ml .codecov.y*ml .mergify.yml sonar-project.properties
    """,
    HOOKS: """
        .pre-commit-config.y*ml .husky .githooks lefthook.y*ml .lefthook.y*ml .lintstagedrc*
        lint-staged.config.* .overcommit.yml
    """,
    CHECKS: """
        pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini tox.toml noxfile.py .coveragerc
        sitecustomize.py ruff.toml .ruff.toml .flake8 mypy.ini .mypy.ini pyrightconfig.json ty.toml
        pylintrc .pylintrc .importlinter .bandit

        jest.config.* jest.setup.* vitest.config.* vitest.workspace.* vitest.setup.* .mocharc*
        ava.config.* karma.conf.* playwright.config.* cypress.config.* jasmine.json .taprc
        .nycrc* nyc.config.* .c8rc* eslint.config.* .eslintrc* .eslintignore xo.config.*
        .xo-config* biome.json biome.jsonc .oxlintrc.json .prettierignore .stylelintrc* bunfig.toml

        .golangci.* staticcheck.conf
        clippy.toml .clippy.toml nextest.toml tarpaulin.toml deny.toml .cargo/config*
        junit-platform.properties testng.xml checkstyle.xml detekt.yml .mvn/maven.config
        .rspec .rubocop.yml .rubocop_todo.yml .simplecov .standard.yml
        phpunit.xml* phpstan.neon* *.runsettings .clang-tidy .swiftlint.yml .shellcheckrc
    """,
}
_SAMPLES = re.compile(r"(^|/)(_*fixtures?_*|test_?data|node_modules|vendor)/")
_PAGES = re.compile(r"(^|/)docs?/([\w-]+/)*(agents|claude|gemini)\.md\Z")  # about agents


def _pattern(names: str) -> re.Pattern[str]:
    choices = "|".join(re.escape(name).replace(r"\*", "[^/]*") for name in names.split())
    return re.compile(rf"(^|/)((?=\.)({choices})/|({choices})\Z)", re.IGNORECASE)


_PATTERNS = {why: _pattern(names) for why, names in _NAMES.items()}


@lru_cache(maxsize=4096)
def why_guarded(path: str, *, ignores_case: bool = False) -> str:
    """Empty if its name does not guard it. `ignores_case` is said of the file system."""
    if not ignores_case and (page := _PAGES.search(path)):
        path = path[: page.start()]
    why = next((why for why, pattern in _PATTERNS.items() if pattern.search(path)), "")
    # An agent obeys the instructions of any folder in which it reads.
    return "" if why != AGENTS and is_sample(path) else why


def is_sample(path: str) -> bool:
    """Test data and other people's code, whose settings are not the project's."""
    return bool(_SAMPLES.search(path))
