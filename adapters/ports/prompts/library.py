"""The prompts: built-in templates, the user's overrides, and every revision that is in use."""

import difflib
import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path

import msgspec

from adapters.ports.prompts.revision import SUFFIX, How, Revision, Source, Templates
from adapters.project.home import Home
from adapters.project.settings import Settings
from adapters.support.durable import load_json, save_json
from adapters.support.errors import SetupError
from adapters.support.reading.place import InputError, Place
from adapters.support.reading.text import read_text
from runtime import Message

BUILT_IN = Path(__file__).with_name("templates")


class PromptLibrary:
    """Every method may raise `SetupError`."""

    def __init__(self, home: Home, settings: Callable[[], Settings]) -> None:
        self._home = home
        self._settings = settings
        self._revisions: dict[str, Revision] = {}

    def snapshot(self) -> str:
        """Names the templates as they are now, and keeps them under that name."""
        snapshot = self._read()
        name = hashlib.sha256(msgspec.json.encode(snapshot)).hexdigest()[:12]
        if name not in self._revisions:
            revision = Revision(snapshot)
            revision.check()
            try:
                save_json(self._home.folder("prompts") / f"{name}.json", snapshot)
            except OSError as error:
                cause = f"cannot keep the prompts in {self._home.state}: {error.strerror}"
                raise SetupError(cause, "make room there, or make it writable") from error
            self._revisions[name] = revision
        return name

    def check(self) -> None:
        """Tries every template as it is now, and keeps nothing."""
        Revision(self._read()).check()

    def standing(self, role: str, revision: str, how: How, report_command: str = "") -> str:
        return self._revision(revision).standing(role, how, report_command)

    def render(
        self, instruction: Message, revision: str, how: How, report_command: str = ""
    ) -> str:
        return self._revision(revision).render(instruction, how, report_command)

    def _revision(self, name: str) -> Revision:
        if name not in self._revisions:
            unsaved = Templates({}, "", ())
            saved = load_json(self._home.state / "prompts" / f"{name}.json", Templates, unsaved)
            if saved is unsaved:
                # Today's wording serves a ticket better than none.
                return self._revisions[self.snapshot()]
            # A newer release may have an instruction that the revision has no template for.
            sources = _built_in() | saved.sources
            self._revisions[name] = Revision(msgspec.structs.replace(saved, sources=sources))
        return self._revisions[name]

    def _read(self) -> Templates:
        settings = self._settings()
        folder = settings.setup.prompts.folder
        own = _overrides(self._home.repository / Path(folder).expanduser()) if folder else {}
        commands = settings.config.verify.commands
        return Templates(_built_in() | own, settings.setup.repo.base, commands)


@cache
def _built_in() -> dict[str, Source]:
    return _sources(BUILT_IN)


def _overrides(folder: Path) -> dict[str, Source]:
    if not folder.is_dir():
        raise SetupError(f"{folder} is not a folder", "make it, or correct `prompts.folder`")
    sources = _sources(folder)
    for name, source in sources.items():
        # A misspelt name would otherwise override nothing, in silence.
        if name not in _built_in() and not name.startswith("_"):
            [like] = difflib.get_close_matches(name, _built_in(), n=1, cutoff=0)
            fix = f"rename it, perhaps to {like}; a part of your own begins with _"
            raise SetupError(f"{source.path} overrides no template", fix)
    return sources


def _sources(folder: Path) -> dict[str, Source]:
    paths = sorted(folder.glob(f"[!.]*{SUFFIX}"))  # editors keep hidden copies
    try:
        return {path.name: Source(str(path), read_text(path, Place(str(path)))) for path in paths}
    except InputError as error:
        raise SetupError(str(error), "correct the template, or delete it") from error
