"""Shows the user the items of every operator, and takes each word to whoever it is for."""

import attrs
from msgspec.structs import replace

from actors.base import names, words
from actors.base.items import DUE, ITEMS, SHELF, Raise, find_question, mark_known
from actors.base.words import Declined, Heard
from actors.board.messages import Park, Refused, RuleOnText, SetPaused, Swap, Trigger
from actors.board.task import TASKS
from actors.consult import Voice, describe
from actors.inbox.holding import Holding
from actors.inbox.inquiring import Inquiring
from actors.inbox.passing import PassingOn
from actors.inbox.prioritizing import Prioritizing
from actors.inbox.takeover import Taking
from actors.inbox.telling import Telling, slug_for
from actors.items import showing
from actors.items.keeper import Arrived, ensure_keeper
from actors.items.listing import arrival
from actors.messages.operator import HoldEnded
from actors.operator.kinds import operator_for
from actors.ports.files import MISSING, Draft, ReadDraft
from actors.ports.request import request
from actors.ports.terminal import FindBlocked, Rows
from actors.scope import ScopeChange
from actors.session.quota import TryNow
from actors.session.visits import PROMPTS
from runtime import (
    MINUTE,
    SECOND,
    Actor,
    Context,
    Failed,
    Faulted,
    Message,
    Step,
    Trouble,
    actor,
)

REPLY_WITHIN = 90 * SECOND  # a later outcome of a word comes as a report
SAME_BUG_WITHIN = 10 * MINUTE

PATIENCE = 2 * SECOND  # the user waits meanwhile, so there is no retry

_WAITS = "waits at a prompt in the tab of that name"  # herdr shows labels, and no ids


class ReadFile(Step, tag="inbox.read-file"):
    path: str
    ask: int


class LookBeforeList(Step, tag="inbox.look-before-list"):
    ask: int


class LookBeforeArrivals(Step, tag="inbox.look-before-arrivals"):
    pass


class AskBoard(Step, tag="inbox.ask-board"):
    confirmation: str
    ask: int


class Following(Step, tag="inbox.following"):
    voice: Voice
    subject: str
    ask: int
    timer: int
    is_kept: bool = False  # as a report, even if the user is still there to hear it


class Overdue(Step, tag="inbox.overdue"):
    subject: str
    ask: int


@actor("inbox")
class Inbox(Actor):
    home: str = ""  # the repository's web address, for links
    lists: int = 0
    listeners: list[int] = attrs.Factory(list)
    look: int = 0  # the ask that the listeners wait for
    bugs: dict[str, int] = attrs.Factory(dict)  # when each recent one was reported

    def receive(self, message: Message, ctx: Context) -> None:
        match message:
            case words.ReadInbox():
                look_for_blocked(ctx, then=LookBeforeList(ctx.asked))
            case words.AwaitArrivals():
                self.listeners.append(ctx.asked)
                self._look_if_due(ctx)
            case Arrived():
                self._look_if_due(ctx)
            case words.Seen(items):
                showing.mark_shown(items, ctx)
                ctx.reply(Heard(""))
            case words.ReadItem(item):
                ctx.reply(showing.text_of(item, self.home, ctx))
            case words.ShowDraft(item):
                self._show_draft(item, ctx)

            case words.SayToNumber():
                self._say_to_number(message, ctx)
            case words.Say():
                self._say(message, ctx)
            case words.Begin(slug) if not slug or slug != names.slug_of(slug):
                ctx.reply(Declined(f"{slug!r} is no slug: that is one word, in lower case."))
            case words.PassOn(slug, question) if ctx.is_alive(names.operator(slug)):
                subject = f"your answer to {question}"
                self._follow(PassingOn(message), _voice_of(slug, ctx), subject, ctx)
            case words.Begin(slug) | HoldEnded(slug):
                ctx.forward(self._operator(slug, ctx), message)
            case words.RunLoose() | words.Undo():
                ctx.forward(self._operator(names.GENERAL, ctx), message)
            case words.MilestoneWord(slug=slug):
                self._pass_on(message, names.operator(slug), f"{slug} has not begun.", ctx)
            case words.SteerStop(session):
                self._pass_on(message, names.stop_of(session), f"{session} is not stopping.", ctx)

            case words.ApproveText(number, wording):
                self._ask_board(RuleOnText(number, wording), "", ctx)
            case words.ParkTicket(task):
                self._ask_board(Park(task), f"{task} is parked.", ctx)
            case words.RetryTicket(task) if ticket := ctx.read(TASKS).get(task):
                ended = f"The milestone of {task} does not run. Begin it first."
                self._pass_on(message, names.operator(ticket.slug), ended, ctx)
            case words.HoldTicket(task, on) if (held := ctx.read(TASKS).get(task)) and held.number:
                voice = _voice_of(held.slug, ctx)
                self._follow(Holding(held, on), voice, f"the hold of {task}", ctx)
            case words.Prioritize(number, priority):
                task = names.ticket_id(number)
                subject = f"the priority of {task}"
                self._follow(Prioritizing(number, priority), _voice_on(task, ctx), subject, ctx)
            case words.TakeTicket(task, on):
                self._follow(Taking(task, on), _voice_on(task, ctx), f"who has {task}", ctx)
            case words.RetryTicket(task) | words.HoldTicket(task):
                ctx.reply(Declined(f"The board has no task {task}."))
            case words.AbortTicket(task):
                self._ask_board(Trigger(task, "cancel"), f"{task} is cancelled.", ctx)
            case words.Pause(on=True):
                self._ask_board(SetPaused(True), "Paused. Commands that run go to their end.", ctx)
            case words.Pause():
                ctx.send(names.QUOTA, TryNow())
                self._ask_board(SetPaused(False), "The work goes on.", ctx)
            case words.SwapTickets(later, earlier):
                ctx.rule("order.user-swap")
                self._ask_board(Swap(later, earlier, None), f"{later} lands before {earlier}.", ctx)

            case words.Correct(_, said) | words.Tell(_, said) | words.Ask(_, said) if (
                not said.strip()
            ):
                ctx.reply(Declined("There are no words to pass on."))
            case words.Correct(task, said, is_new):
                voice = _voice_on(task, ctx)
                change = ScopeChange(voice, task, said, is_new)
                self._follow(change, voice, f"your change to {task}", ctx)
            case words.Ask(task, said) if (asked := ctx.read(TASKS).get(task)) and asked.number:
                voice, subject = _voice_of(asked.slug, ctx), f"your question on {task}"
                self._follow(Inquiring(task, said), voice, subject, ctx, is_kept=True)
            case words.Ask(task):
                ctx.reply(Declined(f"{task} is no ticket of a milestone that has begun."))
            case words.Tell(session, said) if slug := slug_for(session, ctx):
                voice = _voice_of(slug, ctx)
                self._follow(Telling(session, said), voice, f"your words to {session}", ctx)
            case words.Tell(session):
                ctx.reply(Declined(f"No session and no ticket's agent is called {session}."))

            case Raise():  # from an actor that belongs to no milestone
                ctx.send(ensure_keeper(names.GENERAL, ctx), message)
                ctx.reply(Heard(""))
            case Faulted():
                self._report_bug(message, ctx)
            case _:
                super().receive(message, ctx)

    def on(self, step: Step, outcome: Message, ctx: Context) -> None:
        match step, outcome:
            case LookBeforeList(ask), _:
                ctx.reply(replace(self._list(ctx), blocked=blocked_lines(outcome, ctx)), to=ask)
            case LookBeforeArrivals(), _:
                self._tell_listeners(blocked_lines(outcome, ctx), ctx)
            case ReadFile(_, ask), Draft(text=text):
                ctx.reply(Heard(text), to=ask)
            case ReadFile(path, ask), Failed(code=code) if code == MISSING:
                ctx.reply(Declined(f"The draft {path} does not exist."), to=ask)
            case ReadFile(ask=ask) | AskBoard(ask=ask), Trouble(why) | Refused(_, why):
                ctx.reply(Declined(f"{why[:1].upper()}{why[1:]}."), to=ask)
            case AskBoard(confirmation, ask), _:
                ctx.reply(Heard(confirmation), to=ask)
            case Overdue(subject, ask), _:
                ctx.reply(Heard(f"There is no news of {subject} yet. A report follows."), to=ask)
            case Following(), Trouble():
                self._conclude(step, Declined(describe(outcome)), ctx)
            case Following(), Heard() | Declined():
                self._conclude(step, outcome, ctx)

    def _report_bug(self, bug: Faulted, ctx: Context) -> None:
        """Once for a while, since a bug in whoever passes reports on would feed on its own."""
        self.bugs = {key: at for key, at in self.bugs.items() if ctx.now < at + SAME_BUG_WITHIN}
        key = f"{bug.actor.partition('/')[0]} {bug.message}"
        if key not in self.bugs and bug.actor != names.keeper(names.GENERAL):
            self.bugs[key] = ctx.now
            text = f"{bug.error}\nIts message ({bug.message}) is set aside. Other work goes on."
            report = Raise(names.operator(names.GENERAL), f"reports a bug in {bug.actor}", text)
            ctx.send(ensure_keeper(names.GENERAL, ctx), report)

    def _follow(
        self, procedure: Actor, voice: Voice, subject: str, ctx: Context, *, is_kept: bool = False
    ) -> None:
        timer = ctx.after(REPLY_WITHIN, then=Overdue(subject, ctx.asked))
        ctx.call(procedure, then=Following(voice, subject, ctx.asked, timer, is_kept))

    def _conclude(self, word: Following, outcome: Heard | Declined, ctx: Context) -> None:
        if is_awaited := ctx.is_open(word.timer) and ctx.is_open(word.ask):
            ctx.reply(outcome, to=word.ask)
        if not is_awaited or (word.is_kept and isinstance(outcome, Heard)):
            text = outcome.text if isinstance(outcome, Heard) else outcome.reason
            word.voice.report(ctx, f"has news of {word.subject}", text)
        ctx.cancel(word.timer)

    def _list(self, ctx: Context) -> words.Listing:
        self.lists += 1
        return showing.numbered_list(self.lists, self.home, ctx)

    def _look_if_due(self, ctx: Context) -> None:
        self.listeners = [ask for ask in self.listeners if ctx.is_open(ask)]
        if self.listeners and ctx.read(ITEMS).count(SHELF, DUE) and not ctx.is_open(self.look):
            self.look = look_for_blocked(ctx, then=LookBeforeArrivals())

    def _tell_listeners(self, blocked: tuple[str, ...], ctx: Context) -> None:
        if self.listeners and (due := ctx.read(ITEMS).find(SHELF, DUE)):
            ctx.rule("item.arrival")
            mark_known([item.id for item in due], ctx)
            arrivals = words.Arrivals(tuple(arrival(item, self.home) for item in due), blocked)
            while self.listeners:
                ctx.reply(arrivals, to=self.listeners.pop())

    def _show_draft(self, item_id: str, ctx: Context) -> None:
        ctx.rule("item.draft")
        item = ctx.read(ITEMS).get(item_id)
        if item and item.draft:
            mark_known((item.id,), ctx)
            request(ctx, ReadDraft(item.draft), then=ReadFile(item.draft, ctx.asked))
        else:
            ctx.reply(Declined(f"{item_id} has no draft."))

    def _say_to_number(self, say: words.SayToNumber, ctx: Context) -> None:
        question = showing.question_at(say.listing, say.number, ctx)
        if isinstance(question, Declined):
            ctx.reply(question)
        else:
            self._say(words.Say(question, say.words), ctx)

    def _say(self, say: words.Say, ctx: Context) -> None:
        if not say.words.strip():
            ctx.reply(Declined("An answer needs words."))
        elif found := find_question(ctx.read(ITEMS), say.question):
            ctx.forward(self._operator(found.item.slug, ctx), say)
        else:
            ctx.reply(Declined(f"There is no question {say.question}."))

    def _operator(self, slug: str, ctx: Context) -> str:
        name = names.operator(slug)
        if not ctx.is_alive(name):
            ensure_keeper(slug, ctx)
            ctx.spawn(name, operator_for(slug, self.home))
        return name

    def _pass_on(self, word: Message, to: str, otherwise: str, ctx: Context) -> None:
        if ctx.is_alive(to):
            ctx.forward(to, word)
        else:
            ctx.reply(Declined(otherwise))

    def _ask_board(self, message: Message, confirmation: str, ctx: Context) -> None:
        ctx.ask(names.BOARD, message, then=AskBoard(confirmation, ctx.asked))


def _voice_of(slug: str, ctx: Context) -> Voice:
    """Its operator's, with a keeper to take what it raises."""
    slug = slug or names.GENERAL
    ensure_keeper(slug, ctx)
    return Voice.of_operator(slug)


def _voice_on(task: str, ctx: Context) -> Voice:
    ticket = ctx.read(TASKS).get(task)
    return _voice_of(ticket.slug if ticket else "", ctx)


# Names the sessions that show a prompt, which only the user can answer.


def look_for_blocked(ctx: Context, *, then: Step) -> int:
    return ctx.ask(FindBlocked.port, FindBlocked(), then=then, within=PATIENCE)


def blocked_lines(outcome: Message, ctx: Context) -> tuple[str, ...]:
    """Attendants know a prompt's command. herdr also sees those of sessions that are starting."""
    lines = {
        session: f"{session} {_WAITS}: {prompt.text}"
        for session, prompt in ctx.read(PROMPTS).items()
        if ctx.is_alive(prompt.attendant)
    }
    failure = []
    match outcome:
        case Rows(rows):
            for row in rows:
                lines.setdefault(row.title, f"{row.title} {_WAITS}.")
        case Trouble(error):
            failure.append(f"Could not look for sessions at a prompt: {error.rstrip('.')}.")
    if lines or failure:
        ctx.rule("blocked.tell")
    return (*lines.values(), *failure)
