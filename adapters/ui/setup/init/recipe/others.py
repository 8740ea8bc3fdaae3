"""The languages in which the manifest's name settles how a project is installed and checked."""

from collections.abc import Iterator
from typing import NamedTuple

from adapters.ui.setup.projects.tree import Tree

# Variables that the checks need, where the user sets them. A shared target folder would mix builds.
VARIABLES = {
    "Rust": ("CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"),
    "Go": ("GOROOT", "GOPATH", "GOMODCACHE", "GOCACHE", "GOFLAGS", "GOTOOLCHAIN"),
    "JVM": ("JAVA_HOME", "GRADLE_USER_HOME"),
    "Ruby": ("GEM_HOME", "GEM_PATH"),
    ".NET": ("DOTNET_ROOT",),
}


class _Usual(NamedTuple):
    sign: str  # the file that calls for the command
    command: str


_INSTALLS = {
    "Rust": (_Usual("Cargo.lock", "cargo fetch --locked"), _Usual("", "cargo fetch")),
    "Go": (_Usual("vendor/modules.txt", ""), _Usual("", "go mod download")),
    "Ruby": (_Usual("", "bundle install"),),
    "PHP": (_Usual("", "composer install --no-interaction"),),
    "Elixir": (_Usual("", "mix deps.get"),),
    ".NET": (_Usual("", "dotnet restore"),),
}
_LOCKS = {
    "Rust": ("Cargo.lock", "Cargo.toml"),
    "Go": ("go.mod", "go.sum"),
    "Ruby": ("Gemfile.lock", "Gemfile"),
    "PHP": ("composer.lock", "composer.json"),
    "Elixir": ("mix.lock", "mix.exs"),
}
_TESTS = {
    "Rust": (_Usual("", "cargo test"),),
    "Go": (_Usual("", "go test ./..."),),
    "JVM": (
        _Usual("gradlew", "./gradlew check"),
        _Usual("mvnw", "./mvnw --batch-mode test"),
        _Usual("pom.xml", "mvn --batch-mode test"),
        _Usual("build.sbt", "sbt test"),
        _Usual("", "gradle check"),
    ),
    "Ruby": (_Usual("spec", "bundle exec rspec"), _Usual("test", "bundle exec rake test")),
    "PHP": tuple(_Usual(f"phpunit.xml{end}", "vendor/bin/phpunit") for end in ("", ".dist")),
    "Elixir": (_Usual("", "mix test"),),
    ".NET": (_Usual("", "dotnet test"),),
    "Swift": (_Usual("", "swift test"),),
}
_LINTERS = {
    "Rust": (
        *(_Usual(f"{dot}rustfmt.toml", "cargo fmt --all --check") for dot in ("", ".")),
        *(_Usual(f"{dot}clippy.toml", "cargo clippy --workspace") for dot in ("", ".")),
    ),
    "Go": tuple(_Usual(f".golangci.{end}", "golangci-lint run") for end in ("yml", "yaml", "toml")),
    "Ruby": (_Usual(".rubocop.yml", "bundle exec rubocop"),),
}


def usual_checks(tree: Tree, language: str) -> Iterator[str]:
    yield from (each.command for each in _LINTERS.get(language, ()) if tree.has(each.sign))
    if language == "Rust" and "workspace" in tree.toml("Cargo.toml"):
        yield "cargo test --workspace"
    else:
        yield from [each.command for each in _TESTS.get(language, ()) if tree.has(each.sign)][:1]


def set_up(tree: Tree, language: str) -> tuple[list[str], tuple[str, ...]]:
    fitting = (each for each in _INSTALLS.get(language, ()) if each.sign in ("", *tree.files))
    install = next((each.command for each in fitting), "")
    return [install] if install else [], tree.tracked(*_LOCKS.get(language, ()))
