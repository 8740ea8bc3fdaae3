"""Does what the commands ask, mostly by passing a word to the inbox."""

import re
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal, Protocol, TypeVar, assert_never

import anyio
import attrs
import msgspec

from actors.assignments.messages import DeskRead
from actors.assignments.verbs import Verb
from actors.base import names, words
from actors.base.items import ITEMS, find_question
from actors.board.messages import ClearLease
from actors.board.refusals import Refused
from actors.board.stages import Stage
from actors.board.task import TASKS, Task
from actors.ports.issues import ListMilestones, Milestones
from actors.ports.terminal import NOT_FOUND, FocusTab
from actors.session.tabs import TABS, TABS_BY_TASK
from adapters.daemon import api
from adapters.daemon.board_tools.calls import BoardTools
from adapters.daemon.driver import Driver
from adapters.daemon.server.ports import Ports
from adapters.daemon.server.review import Reviews, cut
from adapters.project.plans.conversions import first_word
from adapters.support.errors import SetupError
from adapters.support.reading.place import InputError
from adapters.views import shapes
from adapters.views.changes import findings_view, waiting_changes
from adapters.views.inbox import inbox_view, peek
from adapters.views.status import life_of, status_of
from adapters.views.tallies import Tally
from runtime import SECOND, AnyMessage, Failed, Message, Trouble
from runtime.codec import decode, encode

_TICKET_ID = re.compile(r"#[1-9][0-9]{0,14}")

M = TypeVar("M", bound=Message)

# The console and sessions send these by themselves. Any other request shows that the user is here.
_UNATTENDED = (api.Ping, api.ReadStatus, api.PeekInbox, api.ReadChanges, api.UseBoard)

_SEE_THE_RESULT = "read the result with `huntaway task show`, and give its --revision"
_FIXES = {
    "not_found": "`huntaway task list --all` names every task",
    "stale_result": _SEE_THE_RESULT,
    "no_result": _SEE_THE_RESULT,
    "consent_required": "answer its question in `huntaway inbox`",
}


def now() -> int:
    return round(time.time() * SECOND)


class Chronicler(Protocol):
    @property
    def tallies(self) -> Mapping[str, Tally]: ...

    def tell(self, subject: Literal["huntaway", "you"], text: str, at: int, /) -> None: ...


@attrs.frozen
class Service:
    live: Driver
    ports: Ports
    chronicle: Chronicler
    stop: anyio.Event
    clock: Callable[[], int] = now
    _beginning: anyio.Lock = attrs.field(init=False, factory=anyio.Lock)

    async def __call__(self, request: api.AnyRequest[words.UserWord]) -> object:
        if not isinstance(request, _UNATTENDED):
            self.ports.quicken_polls()
        try:
            return await self._serve(request)
        finally:
            # No reply, and no refusal, may rest on a step that a crash could still undo.
            if not isinstance(request, api.Ping | api.Stop):
                await self.live.saved()

    async def _serve(self, request: api.AnyRequest[words.UserWord]) -> object:
        match request:
            case api.Ping():
                return api.Said("")
            case api.Stop():
                self.stop.set()
                return api.Said("")
            case api.ReadStatus(everything):
                return self._status(everything=everything)
            case api.Word(word):
                return await self._hear(word)
            case api.BeginPlan(path):
                return api.Said("\n".join(await self._begin_plan(Path(path))))
            case api.BeginSlug(slug, title, description, plan_first):
                begin = words.Begin(slug, title, description, skip_planning=not plan_first)
                return api.Said(await self._begin(begin, again=plan_first))
            case api.ReadInbox():
                listing = await self._ask(words.ReadInbox(), words.Listing)
                return shapes.Listed(listing.id, inbox_view(listing, self.live.state))
            case api.PeekInbox():
                return peek(self.live.state)
            case api.MarkSeen(items):
                return await self._say(words.Seen(items))
            case api.Show(subject):
                if isinstance(subject, int):
                    return await self._show_ticket(subject)
                return await self._show_item(subject)
            case api.ReadChanges():
                return waiting_changes(self.live.state)
            case api.ReadDiff(question):
                return api.Said(await Reviews(self.live, self.ports).diff(question))
            case api.Approve(questions):
                return api.Said(await Reviews(self.live, self.ports).approve(questions))
            case api.SendBack(question, said):
                return api.Said(await Reviews(self.live, self.ports).send_back(question, said))
            case api.Focus(ticket):
                return await self._focus(self._ticket(names.ticket_id(ticket)))
            case api.PassOn(slug, question, said):
                return await self._say(words.PassOn(slug, question, said))
            case api.UseBoard(who, tool, arguments):
                wire = BoardTools(self.live, lambda: self.ports.settings().config, self.clock)
                return await wire.use(who, tool, arguments)
            case api.ClearLease(key):
                return await self._clear_lease(key)
            case api.AskDesk(message):
                return api.FromDesk(await ask_desk(self.live, message))
            case _:
                assert_never(request)

    async def _hear(self, word: words.UserWord) -> api.Said:
        heard = await self._say(self._addressed(word))
        if isinstance(word, words.Pause):
            what = "pause the run" if word.on else "resume the run"
            self.chronicle.tell("you", what, self.clock())
        return heard

    def _addressed(self, word: words.UserWord) -> words.UserWord:
        """With what a client cannot know: which session is a ticket's, and whose a session is."""
        match word:
            case words.Dismiss(name=name):
                return words.Dismiss(self._slug_for(name), name)
            case words.HandOff(name=name):
                session = self._session(name)
                return words.HandOff(self._slug_for(session), session)
            case words.Tell(session, said):
                return words.Tell(self._session(session), said)
            case words.Correct(task, said, is_new):
                return words.Correct(self._ticket(task).id, said, is_new)
            case _:
                return word

    async def _clear_lease(self, key: str) -> api.Said:
        match await self.live.ask(names.BOARD, ClearLease(key)):
            case Refused(reason=reason) | Trouble(reason):
                raise SetupError(reason)
        return api.Said(f"{key} is free.")

    async def _focus(self, task: Task) -> api.Said:
        """On its reviewer while there is one, and else on its author."""
        tabs = self.live.state.rows(TABS).find(TABS_BY_TASK, task.id)
        seats = [tab.seat for tab in tabs if tab.is_open]
        for seat in sorted(seats, key=lambda seat: seat.role != "reviewer"):
            match await self.ports.by_name[names.TERMINAL](FocusTab(seat.name)):
                case Failed(code=code) if code == NOT_FOUND:
                    continue
                case Trouble(error):
                    raise SetupError(error)
            return api.Said(f"herdr shows {seat.name}.")
        if len(seats) < len(tabs):
            fix = f"`huntaway ask {task.number} WORDS` or `huntaway take {task.number}` opens one"
            raise SetupError(f"{task.id} has no open tab, since its sessions rest", fix)
        raise SetupError(f"{task.id} has no open tab")

    def _ticket(self, ticket_id: str) -> Task:
        if task := self.live.state.rows(TASKS).get(ticket_id):
            return task
        raise SetupError(f"there is no ticket {ticket_id}", "`huntaway status` lists them")

    def _session(self, name: str) -> str:
        if not _TICKET_ID.fullmatch(name):
            return name
        if agent := self._ticket(name).agent:
            return agent
        raise SetupError(f"{name} is not in flight, so it has no session")

    def _slug_for(self, name: str) -> str:
        """Of the operator that may stop this role or session."""
        if listed := self.live.state.rows(TABS).get(name):
            return listed.seat.voice.slug
        role = names.role_of(name)
        slug = role.partition("-")[2]
        if slug and role in (names.operator(slug), names.planner(slug), names.orchestrator(slug)):
            return slug
        fix = "give operator-SLUG, planner-SLUG, orchestrator-SLUG, or the label of a session's tab"
        raise SetupError(f"no role or open session is called {name}", fix)

    async def _ask(self, word: Message, kind: type[M]) -> M:
        match await self.live.ask(names.INBOX, word):
            case reply if isinstance(reply, kind):
                return reply
            case words.Declined(reason) | Trouble(reason):
                raise SetupError(reason)
            case reply:
                raise TypeError(f"the inbox gave {reply!r} for {word!r}")

    async def _say(self, word: Message) -> api.Said:
        return api.Said((await self._ask(word, words.Heard)).text)

    def _status(self, *, everything: bool) -> shapes.Status:
        try:
            self.ports.settings()
            problem = ""
        except SetupError as error:
            problem = str(error)
        state, tallies = self.live.state, self.chronicle.tallies
        return status_of(
            state,
            tallies,
            self.clock(),
            self.ports.usage,
            running=True,
            problem=problem,
            everything=everything,
        )

    async def _begin_plan(self, path: Path) -> list[str]:
        if self.ports.add_plan is None:
            raise SetupError(
                "this daemon does not run from plan files", "`huntaway down`, and try again"
            )
        try:
            plan = await self.ports.add_plan(path)
        except InputError as error:
            raise SetupError(str(error), "correct the plan") from error
        return [await self._begin(first_word(milestone)) for milestone in plan.milestones]

    async def _begin(self, word: words.Begin, *, again: bool = False) -> str:
        """Saying it twice changes nothing, but for tickets that are new."""
        async with self._beginning:  # or two at once would both find it idle
            return await self._begin_alone(word, again=again)

    async def _begin_alone(self, word: words.Begin, *, again: bool) -> str:
        slug, life = word.slug, life_of(self.live.state, word.slug)
        if life in ("opening", "planning"):
            return f"{slug} is already {life}. `huntaway inbox` shows what it needs from you."
        if life in ("done", "closed") and not again and not await self._has_open_issues(slug):
            return f"{slug} is {life}, and has no open ticket."
        heard = await self._say(word)
        return heard.text if life == "running" else f"{slug} has begun."

    async def _has_open_issues(self, slug: str) -> bool:
        match await self.ports.by_name[names.TRACKER](ListMilestones()):
            case Milestones(milestones):
                ours = (each for each in milestones if names.slug_of(each.title) == slug)
                return any(each.is_open and each.open_issues for each in ours)
            case reply:
                raise SetupError(reply.error if isinstance(reply, Trouble) else repr(reply))

    async def _show_item(self, name: str) -> shapes.ShownItem:
        items = self.live.state.rows(ITEMS)
        if name not in items and (found := find_question(items, name)):
            name = found.item.id
        text = (await self._say(words.ReadItem(name))).text
        has_draft = (item := items.get(name)) and item.draft
        draft = (await self._say(words.ShowDraft(name))).text if has_draft else ""
        task = self.live.state.rows(TASKS).get(item.task) if item else None
        if task is None or task.stage != Stage.IN_PEER_REVIEW:
            return shapes.ShownItem(name, text, draft)
        return shapes.ShownItem(name, text, draft, (await self._show_ticket(task.number)).diff)

    async def _show_ticket(self, number: int) -> shapes.ShownTicket:
        task = self._ticket(names.ticket_id(number))
        work = task.work
        return shapes.ShownTicket(
            number,
            task.title,
            task.body,
            task.stage,
            work.plan,
            work.worktree,
            work.merged,
            diff=cut(await self._diff_of(task), task),
            landed_after=work.merged_onto if work.by_commit else "",
            decisions=work.decisions,
            untested=work.untested,
            findings=findings_view(work.findings),
            task_id=task.own_id,
        )

    async def _diff_of(self, task: Task) -> str:
        work = task.work
        if not task.has_landed:
            return await self.ports.diff(task.number, work.base, "") if work.base else ""
        if not work.merged:
            return ""
        # Where the forge merged it, only the ticket's own commits say what was its.
        ends = (work.merged_onto, work.merged) if work.merged_onto else (work.base, work.head)
        try:
            return await self.ports.diff(task.number, *ends)
        except SetupError:
            return ""  # git has dropped those commits since, and the rest is still worth showing


async def ask_desk(live: Driver, encoded: msgspec.Raw) -> msgspec.Raw:
    """Takes a verb or a reading from the terminal to the desk."""
    message = decode(bytes(encoded), AnyMessage)
    if not isinstance(message, Verb | DeskRead):
        raise SetupError(f"the desk takes no {type(message).__name__}")
    if isinstance(message, DeskRead) and message.by.standing == "session":
        raise SetupError("a session that huntaway started does not read the desk")
    match await live.ask(names.DESK, message):
        case Refused(code, reason):
            raise SetupError(reason, _FIXES.get(code, ""))
        case Trouble(error):
            raise SetupError(error)
        case reply:
            return msgspec.Raw(encode(reply))
