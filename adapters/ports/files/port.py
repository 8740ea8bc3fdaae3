"""The port `files`: the config as it is now, and drafts and notes in the state folder."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Protocol

from actors.base.output import as_output
from actors.ports import files as port
from adapters.ports.files import notes
from adapters.ports.git.command import Git
from adapters.ports.git.messages import RefusedError
from adapters.project.home import Home
from adapters.project.settings import Settings
from adapters.support import process
from adapters.support.durable import write_atomically
from adapters.support.errors import SetupError
from adapters.support.git_process import shown
from runtime import Done, Failed, Message

CHECK_SECONDS = 20
PROBLEM_BYTES = 4000

_SEPARATOR_OR_CONTROL = re.compile(r"^\.|[%/\\\x00-\x1f\x7f]")


class PromptSource(Protocol):
    def snapshot(self) -> str: ...


class ProjectFiles:
    def __init__(
        self,
        home: Home,
        settings: Callable[[], Settings],
        prompts: PromptSource,
        env: Mapping[str, str] | None = None,
    ) -> None:
        self._home = home
        self._settings = settings
        self._prompts = prompts
        self._env = env

    async def __call__(self, request: Message) -> Message:
        try:
            match request:
                case port.ReadConfig():
                    return port.Configured(self._settings().config, self._prompts.snapshot())
                case port.WriteDraft(slug, name, text):
                    return await self._write(slug, name, text)
                case port.ReadDraft(path):
                    return self._read(Path(path))
                case port.CompareCheckout(commit, files):
                    return await self._compare(commit, files)
                case port.ReadNotes(slug):
                    return port.Notes(notes.latest(map(_text_of, self._notes(slug))))
                case port.AddToNote():
                    return self._add_to_note(request)
                case port.PruneNotes():
                    return await self._prune(request)
        except RefusedError as error:
            return Failed(shown(str(error)), error.code, error.transient)
        except SetupError as error:
            return Failed(str(error))
        except OSError as error:
            cause = f"cannot use {error.filename or self._home.state}: {error.strerror}"
            return Failed(str(SetupError(cause, "`huntaway doctor` checks the state folder")))
        return Failed(f"the files port does not take {type(request).__name__}")

    async def _write(self, slug: str, name: str, text: str) -> port.Draft:
        content = text.encode()
        # The check comes first, so that its failure leaves nothing written.
        problems = await self._check(content)
        path = self._home.folder(f"drafts/{_file_name(slug)}") / f"{_file_name(name)}.md"
        write_atomically(path, content)
        return port.Draft(str(path), text, problems)

    async def _check(self, content: bytes) -> str:
        command = self._settings().setup.drafts.check
        if not command:
            return ""
        ran = await process.run(
            ["/bin/sh", "-c", command],
            seconds=CHECK_SECONDS,
            cwd=self._home.repository,
            env=self._env,
            stdin=content,
            keep=PROBLEM_BYTES,
            merge_output=True,
        )
        return "" if ran.code == 0 else as_output(ran.complaint)

    def _read(self, path: Path) -> Message:
        if not path.resolve().is_relative_to((self._home.state / "drafts").resolve()):
            return Failed(f"{path} is not a draft", port.MISSING)
        try:
            return port.Draft(str(path), _text_of(path))
        except FileNotFoundError:
            return Failed(f"no file {path}", port.MISSING)

    async def _compare(self, commit: str, files: tuple[str, ...]) -> port.Compared:
        git = self._git
        commit, head = await git.commit(commit), await git.find("HEAD")
        stale: list[str] = []
        if not await git.contains(head, commit):  # a squash brings the same text in another commit
            stale = await git.fields("diff-tree", "-r", "--name-only", head, commit, "--", *files)
        return port.Compared(
            tuple(filter(self._is_setting, files)), tuple(path for path in files if path in stale)
        )

    def _is_setting(self, path: str) -> bool:
        if not path.endswith(port.TEMPLATE_SUFFIX):
            return path == port.CONFIG_FILE
        repository, folder = self._home.repository, self._settings().setup.prompts.folder
        templates = (repository / Path(folder).expanduser()).resolve()
        return bool(folder) and (repository / path).parent.resolve() == templates

    def _notes(self, slug: str) -> list[Path]:
        """Oldest first. Editors keep hidden copies."""
        paths = (self._home.state / "notes" / _file_name(slug)).glob("[!.]*.md")
        return sorted(filter(Path.is_file, paths), key=lambda path: (path.stat().st_mtime_ns, path))

    def _add_to_note(self, addition: port.AddToNote) -> Done:
        path = self._home.folder(f"notes/{_file_name(addition.slug)}") / f"{addition.ticket}.md"
        text = _text_of(path) if path.exists() else ""
        _rewrite(path, text, notes.extended(text, addition))
        return Done()

    async def _prune(self, prune: port.PruneNotes) -> Done:
        docs = await self._committed(prune.commit, prune.docs) if self._notes(prune.slug) else []
        for path in self._notes(prune.slug):
            text = _text_of(path)
            _rewrite(path, text, notes.pruned(text, prune.ticket, docs))
        return Done()

    async def _committed(self, commit: str, paths: tuple[str, ...]) -> list[str]:
        """From the commit, since the user's checkout may be anywhere. Deleted files give none."""
        git = self._git
        commit = await git.commit(commit)
        there = await git.fields("ls-tree", "--name-only", commit, "--", *paths)
        return [await git("cat-file", "blob", f"{commit}:{path}") for path in there]

    @property
    def _git(self) -> Git:
        return Git(self._home.repository, os.environ if self._env is None else self._env)


def _text_of(path: Path) -> str:
    return path.read_bytes().decode(errors="replace")


def _rewrite(path: Path, old: str, new: str) -> None:
    if new == old:
        return
    if new:
        write_atomically(path, new.encode())
    else:
        path.unlink(missing_ok=True)


def _file_name(word: str) -> str:
    """A slug comes from a milestone's title, which may hold anything."""
    return _SEPARATOR_OR_CONTROL.sub(lambda found: f"%{ord(found[0]):02X}", word)
