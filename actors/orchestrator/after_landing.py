"""What follows a ticket's finish, before the next pick: the re-read, and then the notes."""

from actors.base.config import Config
from actors.board.paths import covers
from actors.board.task import TASKS, Task
from actors.consult import Voice, describe
from actors.ports.files import (
    CONFIG_FILE,
    TEMPLATE_SUFFIX,
    CompareCheckout,
    Compared,
    Configured,
    PruneNotes,
    ReadConfig,
)
from actors.ports.request import request
from runtime import Context, Message, Procedure, Step, Trouble, actor

_DOC_SUFFIXES = (".md", ".mdx", ".rst", ".adoc", ".txt")


class Digested(Message, tag="aftermath.digested"):
    instructions: tuple[str, ...]  # the changed files that sessions are to hear of
    configured: Configured | None  # None if the config was not read


def has_aftermath(ticket: Task, config: Config) -> bool:
    """Most landings have none, and then no port is asked."""
    return bool(_maybe_settings(ticket) or _instructions(ticket, config) or _docs(ticket, config))


def _maybe_settings(ticket: Task) -> tuple[str, ...]:
    """Only the port knows which folder the templates are read from."""
    changed = ticket.work.changed_files
    return tuple(path for path in changed if path == CONFIG_FILE or path.endswith(TEMPLATE_SUFFIX))


def _instructions(ticket: Task, config: Config) -> tuple[str, ...]:
    changed = ticket.work.changed_files
    return tuple(path for path in changed if covers(config.sessions.instructions, path))


def _docs(ticket: Task, config: Config) -> tuple[str, ...]:
    """None without a session, since nobody then writes or reads notes."""
    changed = ticket.work.changed_files if config.sessions.orchestrator else ()
    instructions = config.sessions.instructions
    return tuple(p for p in changed if p.lower().endswith(_DOC_SUFFIXES) or covers(instructions, p))


def _local_commit(ticket: Task) -> str:
    """A merge that was made on the forge may not be fetched yet, but the head that it took is."""
    work = ticket.work
    return work.head if work.merged_head == work.head else work.merged


def _each_once(*paths: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(paths))


class Compare(Step, tag="aftermath.compare"):
    pass


class ReadAgain(Step, tag="aftermath.read-again"):
    pass


class Prune(Step, tag="aftermath.prune"):
    pass


@actor("aftermath")
class FollowUpLanding(Procedure):
    """Finishes with `Digested`. A failure is told and passed over."""

    voice: Voice
    task: str
    config: Config
    settings: tuple[str, ...] = ()  # the config and the templates, as far as they changed
    configured: Configured | None = None

    def start(self, ctx: Context) -> None:
        ticket = ctx.read(TASKS)[self.task]
        if files := _each_once(*_instructions(ticket, self.config), *_maybe_settings(ticket)):
            request(ctx, CompareCheckout(_local_commit(ticket), files), then=Compare())
        else:
            self._prune(ticket, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        ticket = ctx.read(TASKS)[self.task]
        match step, outcome:
            case Compare(), Compared(settings, stale):
                self.settings = settings
                self._tell_of_stale(stale, ticket, ctx)
                self._read_again(ticket, ctx)
            case Compare(), Trouble():
                self.settings = _maybe_settings(ticket)
                self._tell_of_failure("compare your checkout", outcome, ctx)
                self._read_again(ticket, ctx)
            case ReadAgain(), Configured(config):
                self.config, self.configured = config, outcome
                self._prune(ticket, ctx)
            case ReadAgain(), Trouble():
                self._tell_of_failure("read the config", outcome, ctx)
                self._prune(ticket, ctx)
            case Prune(), _:
                if isinstance(outcome, Trouble):
                    self._tell_of_failure("prune its notes", outcome, ctx)
                self._finish(ticket, ctx)

    def _read_again(self, ticket: Task, ctx: Context) -> None:
        if self._changed(ticket):
            request(ctx, ReadConfig(), then=ReadAgain())
        else:
            self._prune(ticket, ctx)

    def _prune(self, ticket: Task, ctx: Context) -> None:
        if docs := _docs(ticket, self.config):
            prune = PruneNotes(self.voice.slug, ticket.number, _local_commit(ticket), docs)
            request(ctx, prune, then=Prune())
        else:
            self._finish(ticket, ctx)

    def _finish(self, ticket: Task, ctx: Context) -> None:
        ctx.finish(Digested(self._changed(ticket), self.configured))

    def _changed(self, ticket: Task) -> tuple[str, ...]:
        return _each_once(*_instructions(ticket, self.config), *self.settings)

    def _tell_of_stale(self, stale: tuple[str, ...], ticket: Task, ctx: Context) -> None:
        if files := ", ".join(path for path in self._changed(ticket) if path in stale):
            topic = f"finds that your checkout lacks what {ticket.id} changed in {files}"
            text = (
                f"huntaway and new sessions there read it as it is. Take in {ticket.work.merged}."
            )
            self.voice.report(ctx, topic, text)

    def _tell_of_failure(self, purpose: str, trouble: Trouble, ctx: Context) -> None:
        ctx.rule("failure.tell")
        self.voice.report(ctx, f"could not {purpose} after {self.task} landed", describe(trouble))
