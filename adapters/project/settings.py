"""huntaway.toml: the protocol's settings, and those that only a live run needs."""

import os
import time
from functools import lru_cache
from pathlib import Path
from typing import Annotated

import attrs
from msgspec import Meta
from msgspec.structs import replace

from actors.base.config import Config, Landing, Positive, Word
from actors.ports.judge import Judge
from adapters.project.home import Home
from adapters.project.plans.checks import check_hours
from adapters.project.plans.model import Plan
from adapters.project.plans.plan_file import SETTINGS_KEYS, read_tables
from adapters.project.plans.read import read_overrides
from adapters.project.plans.simulation import SimulationSettings
from adapters.support.errors import SetupError
from adapters.support.reading.place import InputError, Place
from adapters.support.reading.syntax import parse_toml
from adapters.support.reading.tables import read_table
from adapters.support.reading.text import read_text
from adapters.support.reading.values import check_keys
from runtime import MINUTE, SECOND, Data

_CLOCK_TICK_SECONDS = 2


class Repo(Data):
    base: Word
    remote: str = ""  # with none, changes land on the local base branch
    setup: tuple[Word, ...] = ()  # shell commands for each new worktree
    setup_timeout: Annotated[int, Meta(gt=0, le=55 * MINUTE, title="duration")] = 9 * MINUTE
    github: str = ""  # OWNER/NAME, or HOST/OWNER/NAME
    copy: tuple[Word, ...] = ()  # ignored files, such as .env, that each worktree gets
    lock_files: tuple[Word, ...] = ()  # set-up runs again when one of these changes
    keep: tuple[Word, ...] = ()  # folders that stay in a clean checkout while the lock files do
    fork: str = ""  # the remote that gets the branches of pull requests, if it is not `remote`


class Tools(Data):
    herdr_socket: str = ""  # by default, the one that herdr itself would use
    claude: Word = "claude"
    gh: Word = "gh"
    codex: Word = "codex"

    @property
    def programs(self) -> tuple[str, ...]:
        return self.claude, self.gh, self.codex


class Drafts(Data):
    check: str = ""  # a shell command that reads a draft on its standard input


class Prompts(Data):
    folder: str = ""  # templates that override the built-in ones, relative to the repository


class Judging(Data):
    model: Annotated[str, Meta(pattern=r"^[!-~]*$")] = ""  # with none, only the rules read answers
    # The rest of the port's limit is for ending a program that hangs.
    timeout: Annotated[int, Meta(gt=0, le=Judge.limit - 10 * SECOND, title="duration")] = (
        30 * SECOND
    )


class Telegram(Data):
    enabled: bool = False  # it is also on as soon as `desk` names anyone or any chat there
    api: Annotated[str, Meta(pattern=r"^https?://[^\s/?#@]+(/[^\s?#]*)?$")] = (
        "https://api.telegram.org"
    )
    attachment_megabytes: Positive = 20


class Machine(Data):
    keep_awake: bool = False  # while work runs


class Confinement(Data):
    """What a session's commands may reach beyond their worktree."""

    enabled: bool = True
    network: tuple[Word, ...] = ()  # hosts, such as pypi.org or *.npmjs.org
    sockets: bool = False  # this machine's Unix sockets, herdr's and huntaway's among them
    writable: tuple[Annotated[str, Meta(pattern=r"^(/|~/)")], ...] = ()  # folders


class Setup(Data):
    repo: Repo
    tools: Tools = Tools()
    drafts: Drafts = Drafts()
    prompts: Prompts = Prompts()
    judge: Judging = Judging()
    telegram: Telegram = Telegram()
    machine: Machine = Machine()
    confinement: Confinement = Confinement()


@attrs.frozen
class Settings:
    config: Config
    setup: Setup
    files: tuple[Path, ...] = ()  # huntaway.toml, and then the plan whose tables override it
    plans: tuple[Path, ...] = ()  # every plan and task list that has run here
    simulation: SimulationSettings = attrs.Factory(SimulationSettings)


DEFAULTS = Settings(Config(), Setup(Repo(base="HEAD")))  # enough for the board and the desk


def read_settings(home: Home, plan: Path | None = None) -> Settings:
    """The files as they are now. A plan's own tables override those of huntaway.toml."""
    if not home.config.exists():
        raise SetupError(f"{home.config} does not exist", "run `huntaway init`")
    return _parse(home.config, plan, (_version(home.config), plan and _version(plan)))


def says_user_merges(settings: Settings) -> bool:
    """Whether `landing.merged_by = "user"` is written out, and is not just the default."""
    if not settings.files:
        return False
    path, *plans = settings.files
    place, other = Place(str(path)), Plan((), Config(landing=Landing(merged_by="huntaway")))
    try:
        found = read_tables(parse_toml(read_text(path, place), place), place, other)
        for plan in plans:
            found = read_overrides(plan, found)
    except InputError as error:
        raise SetupError(str(error), "correct the file") from error
    return found.config.landing.merged_by == "user"


def _version(path: Path) -> object:
    """Changes whenever the file does."""
    try:
        found = path.stat()
        # A file system's clock is coarse: a second edit this soon may leave the same times.
        is_fresh = abs(time.time() - found.st_ctime) < _CLOCK_TICK_SECONDS
        content = hash(path.read_bytes()) if is_fresh and path.is_file() else None
    except OSError:
        return None  # reading it will say what is wrong
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns, content


@lru_cache(maxsize=8)  # a plan may hold thousands of tickets, and each asks several times
def _parse(path: Path, plan: Path | None, _versions: object) -> Settings:
    place, live_keys = Place(str(path)), Setup.__struct_fields__
    try:
        document = parse_toml(read_text(path, place), place)
        check_keys(document, (*live_keys, *SETTINGS_KEYS), place)
        setup = read_table({k: v for k, v in document.items() if k in live_keys}, Setup, place)
        setup = replace(setup, tools=_anchored(setup.tools, path.parent))
        own = read_tables(document, place)
        check_hours(own.simulation.user, place)
        found = read_overrides(plan, own) if plan else own
    except InputError as error:
        raise SetupError(str(error), "correct the file") from error
    files = (path, plan) if plan and found.milestones else (path,)
    return Settings(found.config, setup, files, simulation=found.simulation)


def _anchored(tools: Tools, repository: Path) -> Tools:
    """A command may run in any folder of the repository, and must find what the daemon finds."""

    def absolute(path: str) -> str:
        return str(repository / os.path.expanduser(path))  # noqa: PTH111 (Path's own may raise)

    programs = (absolute(name) if "/" in name else name for name in tools.programs)
    return Tools(tools.herdr_socket and absolute(tools.herdr_socket), *programs)
