"""What well-known programs do: which are checks, and which must never be part of a verify."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from adapters.ui.setup.projects.shell_text import operands
from adapters.ui.setup.projects.tree import below

Role = Literal["test", "lint", "build"]  # type checkers count as linters

REWRITES = "rewrites files"
PUBLISHES = "deploys or publishes"
DESTROYS = "destroys data"
REACHES_OUT = "changes files outside the worktree"
INSTALLS = "installs outside the worktree"
HARMS = (PUBLISHES, DESTROYS, REACHES_OUT)  # too much even for a set-up
NEEDS_SECRETS = "needs secrets"

# Each pattern matches the beginning of a command, from its program's bare name.
_CHECKS: dict[str, dict[Role, str]] = {
    "Python": {
        "test": r"pytest|py\.test|unittest|nose2|stestr|(manage\.py|django-admin|hatch) test",
        "lint": r"ruff format|ruff|mypy|(based)?pyright|ty check|pyrefly check|flake8|pylint|black"
        r"|isort|pycodestyle|pyflakes|pydocstyle|bandit|codespell|lint-imports|deptry|vulture",
    },
    "JavaScript": {
        "test": r"jest|vitest|_?mocha|ava|tap|tape|uvu|jasmine|borp|karma|(node|tsx)(?=.* --test\b)"
        r"|(bun|deno|react-scripts|craco|ng) test",
        "lint": r"eslint|prettier|biome|oxlint|oxfmt|xo|standard|stylelint|tsc|tsgo|vue-tsc|tsd"
        r"|svelte-check|knip|dprint|(next|ng|deno) lint|deno (fmt|check)",
    },
    "Rust": {
        "test": r"cargo (test|nextest|llvm-cov|hack test)",
        "lint": r"cargo (hack )?(clippy|fmt|check|doc)|rustfmt",
        "build": r"cargo build",
    },
    "Go": {
        "test": r"(rich)?go test|gotestsum|ginkgo",
        "lint": r"go (vet|fmt)|gofmt|gofumpt|goimports|golangci-lint|staticcheck|revive",
        "build": r"go build",
    },
    "JVM": {"test": r"(mvnw?|gradlew?|sbt)(?=.*[ :+](test|verify|package|install|check|build)\b)"},
    "Ruby": {"test": r"rspec|rake$|(rake|rails) (test|spec)", "lint": r"rubocop|standardrb"},
    "PHP": {"test": r"phpunit|pest", "lint": r"phpstan|psalm|phpcs|php-cs-fixer"},
    "Elixir": {"test": r"mix test", "lint": r"mix (format|credo)", "build": r"mix compile"},
    ".NET": {"test": r"dotnet test", "lint": r"dotnet format", "build": r"dotnet build"},
    "Swift": {"test": r"swift test", "build": r"swift build"},
    "Dart": {"test": r"(dart|flutter) test", "lint": r"(dart|flutter) (analyze|format)"},
    "Perl": {"test": r"prove"},
    "C": {"test": r"ctest|meson test", "build": r"cmake|meson (setup|compile)"},
    "": {"lint": r"shellcheck|pre-commit run|prek run"},
}
_ONLY_LOOKS = (
    r"--(check|check-only|diff|dry-run|verify-no-changes|check-formatted|output=none)|-c|-diff"
)
_OBJECTIONS = {
    PUBLISHES: (
        r"(git|docker|gem|nuget) push|(mvnw?|gradlew?|sbt) .*\b(deploy|publish\w*|release:\w+)"
        r"|twine|semantic-release|release-it|goreleaser|gh-pages|codecov|coveralls|goveralls"
        r"|vercel|netlify|kubectl|aws|gcloud|az|gh|ssh|scp|(terraform|tofu|pulumi) (apply|up)"
        r"|np|(p?npm|yarn) (unpublish|deprecate|dist-tag)|helm (install|upgrade)|rsync .* \S+:\S*"
        r"|(rake|mix) (.* )?(hex\.)?(release|deploy|publish)\S*"
        r"|curl(?!.*(localhost|127\.0\.0\.1)) (.* )?"
        r"((-X|--request) ?(POST|PUT|PATCH|DELETE)|-[dFT]|--(data|form|upload)\S*)"
    ),
    DESTROYS: (
        r"dropdb|(psql|mysql|mysqladmin|mariadb|mongosh|redis-cli) .*\b(?i:drop|truncate|flush).*"
        r"|prisma (migrate (reset|deploy)|db push)|supabase db (reset|push)|alembic downgrade"
        r"|(manage\.py|django-admin) (flush|reset_db)|artisan (db:wipe|migrate:(fresh|re\w+))"
        r"|(rake|rails|mix|sequelize\S*) (.* )?(db:|ecto\.)(drop|reset|purge)\S*"
        r"|(terraform|tofu|pulumi|cdk|sst|serverless|sls|helm) (.* )?(destroy|remove|uninstall)"
    ),
    "ends processes that are not its own": r"pkill|killall|kill-port|fkill|fuser (.* )?-k",
    # All worktrees share these.
    "changes the repository's branches, settings or hooks": (
        r"git (branch (.* )?(-[dDfmM]|--delete)|worktree (prune|remove)|update-ref|gc|prune"
        r"|config( --local)? [\w.]+ \S+|remote (add|remove|rm|set-url))"
        r"|(pre-commit|prek|lefthook) install"
    ),
    NEEDS_SECRETS: r"(doppler|op|infisical) run|vault|sops|.*\$\{?\w*(TOKEN|SECRET|API_KEY)\w*.*",
    REWRITES: (
        r".* --(fix|fix-only|write|write-changes|in-place|apply|apply-unsafe|auto-?correct(-all)?"
        r"|update-?[sS]napshots?|snapshot-update|bless)(=true)?"
        r"|(gofmt|gofumpt|goimports|prettier|codespell|shfmt)\b.* -[a-z]?w[a-z]?"
        r"|(jest|vitest)\b.* (-u|--update)|rubocop.* -[aA]|(sed|clang-format|yapf)\b.* -i"
        r"|(black|isort|ruff format|cargo fmt|rustfmt|go fmt|go mod tidy|(dotnet|mix|dart) format"
        rf"|(deno|dprint|terraform) fmt|oxfmt|php-cs-fixer fix)(?!.* ({_ONLY_LOOKS})( |$))"
        r"|(pre-commit|prek) run|lint-staged|automd|doctoc|go generate|cargo fix"
        r"|git (add|commit|tag|checkout|reset|stash|clean|pull|merge|rebase|switch|restore)"
        r"|(p?npm|yarn) version \S+"
    ),
    INSTALLS: (
        r"sudo|apt(-get)?|brew|rustup (install|update|default)|(go|cargo|gem|pipx|uv tool) install"
        r"|(npm|pnpm|yarn) .*(-f?g|--global|global add)|mvnw? (.* )?install|git config --global"
        r"|(p?npm|yarn|bun) link|(pip3?|uv pip) install (.* )?--(user|system)"
    ),
    "needs Docker": r"docker|docker-compose|podman",
    "needs a browser or a server": r"playwright|cypress|start-server-and-test|start-test",
    "never ends": r".* --watch(All)?|vitest (watch|dev)|nodemon",
}
_TRIVIAL = re.compile(
    r"echo|printf|set|export|cd|pushd|popd|exit|true|false|test|\[\[?|fi|done|esac|for"
    r"|ls|cat|pwd|env|which|mkdir|rm|cp|mv|ln|touch|chmod|tee|grep|sleep|corepack|coverage"
)
_WRITES_ALL = ("rm", "rmdir", "rimraf", "del", "del-cli", "shred", "truncate", "mv", "tee")
_WRITES_LAST = ("cp", "ln", "install", "rsync")
_OUTSIDE = re.compile(r"\.\.(/|$)|/(?!(var/)?tmp/|dev/)|(.*/)?(~|\$\{?(HOME|XDG_))")
_VERBS_THAT_PUBLISH = re.compile(r"(deploy|publish|release|upload)(?![a-z])")
_PUBLISHING = re.compile(
    r"\b((p?npm|yarn|cargo|uv|poetry)\W{1,6}publish|(git|docker)\W{1,6}push|twine\W{1,6}upload)\b"
)
_NAMES: dict[Role, re.Pattern[str]] = {
    "lint": re.compile(
        r"lint|type-?check|(types|typing|vet|style)\b|(fmt|format)\Wcheck|check\W\w"
    ),
    "test": re.compile(r"(unit\W?)?(tests?|specs?)\b|(check|verify|ci)$"),
    "build": re.compile(r"(dev\W)?(build|compile|prepare)\b"),
}
_NO_CHECK = re.compile(r"\b(clean|fix|update|gen|generate|watch|serve|start|setup|install)\b")
# Too slow, or in need of more than a checkout, to run for each change.
SIDELINE = re.compile(
    r"(?<![a-z])(e2e|bench\w*|fuzz\w*|codeql|docs?|nightly|stryker|mutation|autofix|storybook"
    r"|miri|canary|deploy|publish|release)(?![a-z])",
    re.IGNORECASE,
)


class Checker(NamedTuple):
    tool: str
    role: Role
    language: str


def checker(command: str) -> Checker | None:
    if re.search(r" --(version|help|collect-only|no-run)\b", command):
        return None
    for language, roles in _CHECKS.items():
        for role, pattern in roles.items():
            if found := re.match(rf"({pattern})(?!\S)", command):
                return Checker(found[0], role, language)
    return None


def objection(command: str) -> str:
    for reason, pattern in _OBJECTIONS.items():
        if re.match(rf"({pattern})(?!\S)", command):
            return reason
    return ""


def writes_outside(program: str, arguments: Sequence[str], folder: str) -> bool:
    paths = operands(arguments)
    if program == "find" and not {"-delete", "rm"}.isdisjoint(arguments):
        paths = paths[:1]
    elif program in _WRITES_LAST:
        paths = paths[-1:]
    elif program not in _WRITES_ALL:
        return False
    return any(_OUTSIDE.match(below(folder, path)) for path in paths)


def is_trivial(program: str) -> bool:
    return bool(_TRIVIAL.fullmatch(program))


def sounds_like_publishing(name: str) -> bool:
    return bool(_VERBS_THAT_PUBLISH.match(name))


def mentions_publishing(source: str) -> bool:
    """For a script in any language, whose commands may be lists of words."""
    return bool(_PUBLISHING.search(source))


def role_by_name(name: str) -> Role | None:
    """Of a script or a target whose commands say nothing."""
    words = re.sub(r"^(run|ci)\W|\.\w+$", "", name.replace("_", "-").lower())
    found = (role for role, pattern in _NAMES.items() if pattern.match(words))
    return None if SIDELINE.search(words) or _NO_CHECK.search(words) else next(found, None)
