"""The huntaway.toml that `huntaway init` writes."""

import tomlkit
from tomlkit.items import Array

from adapters.ui.setup.init.survey import Survey

WIDEST = 100

_TEMPLATE = """\
# huntaway's settings for this repository. `huntaway doctor` checks them.

[repo]
# Tickets start from this branch, and land on it.
{base}
# With no remote, they land on the local branch.
{remote}{fork}
# For issues, checks and pull requests.
{github}
# Ignored files that each worktree gets from this checkout.
{copy}
# Shell commands that make each new worktree ready for work.
{setup}
# The set-up runs again when one of these changes.
{lock_files}

[verify]
# These must pass in a ticket's worktree before it lands.
{commands}{env}

[overlap]
# Tickets that share a file work side by side, and land in order if their lines conflict.
# For these they take turns from the start.
{exclusive}
# These hold no ticket up, even where they conflict.
{shareable}

[ci]
# Whether you are asked when a change gets no checks on GitHub. Those that it gets always count.
enabled = {has_ci}

[landing]
# "direct" merges each reviewed ticket; "pull-request" opens one for you to merge.
# "auto" opens one where the base branch's protection asks for it.
{mode}

[approval]
# Whether every change waits for your word before it lands.
every_change = false
# Whether one waits that drops tests, or touches what checks or steers the work, such as CI.
guard = true
# More paths, folders or globs for that guard.
# guarded = ["migrations/"]

[sessions]
# The kind of assistant, for each role that has none of its own.
{kind}
# A role's own kinds. Under the usage limit of the first, it goes on with the next.
{reviewers}

[limits]
# How many tickets of a milestone are worked on at once.
agents = 3
"""
_FORK = "\n# The remote of your fork, which gets the branches of pull requests.\n"
_ENV = "\n# They see these variables, besides PATH, HOME and the like.\n"


def first_config(found: Survey) -> str:
    return _TEMPLATE.format(
        base=_line("base", found.base),
        remote=_line("remote", found.remote, "origin"),
        fork=_FORK + _line("fork", found.fork) if found.fork else "",
        github=_line("github", found.github, "OWNER/NAME"),
        copy=_line("copy", found.copy, (".env",)),
        setup=_line("setup", found.setup, ("make install",)),
        lock_files=_line("lock_files", found.lock_files, ("package-lock.json",)),
        commands=_line("commands", found.verify, ("make test",)),
        env=_ENV + _line("env", found.env) if found.env else "",
        shareable=_line("shareable", found.shareable, ("CHANGELOG.md",)),
        exclusive=_line("exclusive", found.exclusive, ("package-lock.json", "migrations")),
        has_ci=tomlkit.item(found.has_ci).as_string(),
        mode=_line("mode", found.mode),
        kind=_line("kind", found.assistants.kind),
        reviewers=_line("kinds.reviewer", found.assistants.reviewers, ("codex", "claude")),
    )


def _line(key: str, value: str | tuple[str, ...], example: str | tuple[str, ...] = "") -> str:
    """Where nothing was found, the example stands in a comment."""
    item = tomlkit.item(value or example)
    if isinstance(item, Array) and len(f"{key} = {item.as_string()}") > WIDEST:
        item.multiline(True)
    line = f"{key} = {item.as_string()}"
    return line if value else f"# {line}"
