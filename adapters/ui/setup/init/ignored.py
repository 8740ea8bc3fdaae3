"""Finds the files that git ignores, and that a worktree needs all the same."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from posixpath import dirname, join, normpath

from adapters.project.guarded import is_sample
from adapters.project.privacy.files import LOCAL_SETTINGS
from adapters.support.git_process import peek

_NOT_FOR_WORK = re.compile(
    r"(^|[._-])(prod|production|staging|bak|backup|old|orig|swp)([._-]|$)|~$"
)
_INSTRUCTIONS = (
    *("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md", ".mcp.json"),
    *(".cursorrules", ".windsurfrules", ".clinerules", "opencode.json", "opencode.jsonc"),
)
# Never the whole of such a folder: it also holds logins, transcripts and other worktrees.
_PARTS = {
    ".claude": "CLAUDE.md rules commands skills agents hooks settings.json settings.local.json",
    ".codex": "config.toml rules skills prompts",
    ".agents": "skills rules",
    ".gemini": "settings.json commands",
    ".cursor": "rules mcp.json",
    ".github": "copilot-instructions.md instructions",
}
_IMPORT = re.compile(r"(?<!\S)@([\w./-]+\.md)\b")


async def local_settings(root: Path) -> tuple[str, ...]:
    """Known by their names alone: they hold secrets, and are never opened."""
    return tuple(
        path
        for path in await _ignored(root, "--directory")
        if LOCAL_SETTINGS.fullmatch(name := PurePosixPath(path).name)
        if not _NOT_FOR_WORK.search(name) and (root / path).is_file()
    )


async def instructions(root: Path) -> dict[str, list[str]]:
    """What instructs agents: each entry for `repo.copy`, with the ignored files that it names."""
    ignored = await _ignored(root, "--directory")
    pages = (await peek(root, "ls-files", "-z", "--", "*CLAUDE.md", "*AGENTS.md")).split("\0")
    entries = {each for path in ignored if not is_sample(path) for each in _entries(path)}
    entries |= _imported(root, {*pages, *entries})
    found = {
        entry: await _ignored(root, "--", f":(literal){entry}")
        for entry in sorted(entries)
        if (root / entry).exists()
    }
    return {entry: files for entry, files in found.items() if files}


async def _ignored(root: Path, *options: str) -> list[str]:
    command = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", *options)
    return (await peek(root, *command)).split("\0")[:-1]


def _entries(path: str) -> Iterator[str]:
    parts = PurePosixPath(path).parts
    for depth, part in enumerate(parts, 1):
        if part in _PARTS:
            yield from (join(*parts[:depth], name) for name in _PARTS[part].split())
            return
    if parts[-1] in _INSTRUCTIONS:
        yield join(*parts)


def _imported(root: Path, pages: set[str]) -> set[str]:
    """The pages that these take in by `@path`, at any depth."""
    found: set[str] = set()
    unread = [page for page in pages if page.endswith(".md")]
    while unread:
        if not (root / (page := unread.pop())).is_file():
            continue
        for name in _IMPORT.findall((root / page).read_text("utf-8", errors="replace")):
            path = normpath(join(dirname(page), name))
            if path not in found and not path.startswith(("/", "../")):
                found.add(path)
                unread.append(path)
    return found
