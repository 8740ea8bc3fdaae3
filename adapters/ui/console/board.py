"""The board: every ticket, those in flight first, and the keys that steer them."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import ClassVar, get_args

import attrs
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content

from actors.base import names, words
from actors.board.stages import ON_BASE, Stage
from adapters.daemon import api
from adapters.ui.console import board_text, documents, styled
from adapters.ui.console.dialogs import Confirm, Option, Prompt, Proposal, Reader
from adapters.ui.console.jobs import in_background, send_in_background
from adapters.ui.console.run_client import RunClient
from adapters.ui.console.widgets import Painter, Rows, TextBlock
from adapters.views import shapes

_SHELVES = ("In flight", "To come", "Ended")
_ALL_THE_WAY = 1_000_000

_DIGITS = "123456789"

_Proposal = Proposal[words.UserWord]


@attrs.frozen
class _TicketRow:
    ticket: shapes.Ticket
    digits: int

    def __call__(self, width: int) -> Content:
        return board_text.ticket_row(self.ticket, self.digits, width)


def _shelf(ticket: shapes.Ticket) -> int:
    return 2 if board_text.has_ended(ticket) else 1 if ticket.stage == Stage.QUEUED else 0


class BoardPane(Vertical, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", priority=True),
        Binding("down,j", "move(1)", priority=True),
        Binding("pageup", "turn(-1)", priority=True),
        Binding("pagedown", "turn(1)", priority=True),
        Binding("home", f"move(-{_ALL_THE_WAY})", priority=True),
        Binding("end", f"move({_ALL_THE_WAY})", priority=True),
        Binding("enter,v", "read", priority=True),
        Binding("o", "steer('open')", priority=True),
        Binding("s", "steer('swap')", priority=True),
        Binding("p", "steer('park')", priority=True),
        Binding("r", "steer('retry')", priority=True),
        Binding("u", "steer('undo')", priority=True),
        Binding("A", "steer('ask')", priority=True),
        Binding("exclamation_mark", "steer('priority')", priority=True),
        Binding("x", "steer('stop')", priority=True),
        Binding("X", "steer('stop-role')", priority=True),
    ]

    def __init__(self, client: RunClient) -> None:
        super().__init__()
        self.selected: shapes.Ticket | None = None
        self._client = client
        self.border_title = "Board"
        self._tickets: list[shapes.Ticket] = []  # as they are listed
        self._lowest_shelf = 0  # of the selected ticket, which does not sink from under the cursor

        self._milestones = TextBlock(id="milestones")
        self._lander = Rows(id="lander")
        self._heads = Rows(id="heads")
        self._rows = Rows(id="tickets")
        self._details = TextBlock(id="details")

    @property
    def _has_keys(self) -> bool:
        return self.has_class("-active")

    def compose(self) -> ComposeResult:
        yield from (self._milestones, self._lander, self._heads, self._rows, self._details)

    def keys(self) -> Iterator[tuple[str, str]]:
        if self.selected and self.selected.stage in ON_BASE:
            yield from (("o", "open"), ("v", "view"), ("u", "undo"), ("r", "retry"))
        elif self.selected:
            yield from (("o", "open"), ("v", "view"), ("s", "swap"))
            yield from (("p", "park"), ("r", "retry"), ("x", "stop"))

    def take_news(self) -> None:
        if selected := self.selected:
            same = (each for each in self._client.status.tickets if each.number == selected.number)
            self.selected = next(same, None)
        if self.selected and _shelf(self.selected) > self._lowest_shelf and not self._has_keys:
            self.selected = None  # or it would stay among those in flight for good
        self._paint()

    def take_keys(self) -> None:
        self.screen.set_focus(self)
        if self.selected is None:
            self.action_move(0)

    def on_rows_clicked(self, click: Rows.Clicked) -> None:
        if isinstance(click.row, _TicketRow):
            self._select(click.row.ticket)

    def action_move(self, by: int) -> None:
        if self._tickets:
            numbers = [each.number for each in self._tickets]
            place = numbers.index(self.selected.number) + by if self.selected else 0
            self._select(self._tickets[max(0, min(place, len(numbers) - 1))])

    def action_turn(self, pages: int) -> None:
        self.action_move(pages * self._rows.page)

    def action_read(self) -> None:
        async def read(ticket: shapes.Ticket) -> None:
            found = await documents.fetch(self._client.backend, ticket.number)
            head = {"Ticket": board_text.details(ticket, self._tickets)}
            if trains := board_text.trains_of(ticket, self._client.status.lander):
                head["Trains"] = trains
            if self.has_focus and self.screen.is_active:
                self.app.push_screen(Reader(f"#{ticket.number}", documents.joined(head | found)))

        if self.selected:
            in_background(self, read, self.selected, group="read")

    def action_steer(self, verb: str) -> None:
        if (ticket := self.selected) is None:
            self._client.say(styled.line("No ticket is selected."))
            return
        match verb:
            case "open":
                send_in_background(self, self._client.send, api.Focus(ticket.number))
            case "retry":
                self._send(words.RetryTicket(names.ticket_id(ticket.number)))
            case "ask":
                prompt = Prompt(f"Ask the agent of #{ticket.number}", "It changes nothing")
                self.app.push_screen(prompt, partial(self._ask, names.ticket_id(ticket.number)))
            case "priority":
                self._propose(_priority_proposal(ticket))
            case "swap":
                self._propose(_swap_proposal(ticket))
            case "park":
                self._propose(_park_proposal(ticket))
            case "undo":
                self._propose(_undo_proposal(ticket))
            case "stop":
                self._propose(_abort_proposal(ticket))
            case "stop-role":
                self._propose(_stop_role_proposal(ticket.slug))

    def _propose(self, proposal: _Proposal | str) -> None:
        if isinstance(proposal, str):
            self._client.say(styled.line(proposal))
        else:
            self.app.push_screen(Confirm(proposal), self._send)

    def _ask(self, ticket: str, question: str | None) -> None:
        """The reply may take 90 seconds, so nothing opens for it under the user's hands."""
        if question:
            self._client.say(styled.line(f"Asking {ticket}. Its answer comes to the inbox."))
            self._send(words.Ask(ticket, question))

    def _send(self, word: words.UserWord | None) -> None:
        if word:
            send_in_background(self, self._client.send, api.Word(word))

    def _select(self, ticket: shapes.Ticket) -> None:
        self.selected, self._lowest_shelf = ticket, _shelf(ticket)
        self.take_news()
        self.refresh_bindings()

    def _shelf_of(self, ticket: shapes.Ticket) -> int:
        is_selected = ticket is self.selected
        return min(_shelf(ticket), self._lowest_shelf) if is_selected else _shelf(ticket)

    def _paint(self) -> None:
        status, selected = self._client.status, self.selected
        if selected:
            self._lowest_shelf = self._shelf_of(selected)
        self._tickets = sorted(status.tickets, key=self._shelf_of)
        digits = len(str(max((each.number for each in status.tickets), default=0)))
        rows: list[Painter] = []
        for shelf, group in groupby(self._tickets, self._shelf_of):
            tickets = [_TicketRow(each, digits) for each in group]
            rows += partial(board_text.heading_row, _SHELVES[shelf], len(tickets)), *tickets
        cursor = rows.index(_TicketRow(selected, digits)) if selected else None
        if assignments := status.assignments:
            rows.append(partial(board_text.heading_row, "Assignments", len(assignments)))
            rows += (partial(board_text.assignment_row, each) for each in assignments)
        idle = styled.line("Nothing is under way. `huntaway run` begins.", styled.FAINT)
        self._milestones.show(board_text.milestones(status) or idle)
        self._lander.display = status.lander != shapes.Lander()
        self._lander.show([partial(board_text.lander, status.lander)], None)
        self._heads.show([partial(board_text.heads, digits)] if status.tickets else [], None)
        self._rows.show(rows, cursor)
        self._details.show(
            board_text.details(selected, status.tickets) if selected else styled.NOTHING
        )


def _park_proposal(ticket: shapes.Ticket) -> _Proposal:
    return Proposal(
        f"Park #{ticket.number}, {ticket.title}?",
        "Its agent stops. Its work is kept, and its slot and files go to others.",
        [Option("y", "Park it", words.ParkTicket(names.ticket_id(ticket.number)))],
    )


def _priority_proposal(ticket: shapes.Ticket) -> _Proposal:
    return Proposal(
        f"Set the priority of #{ticket.number}, {ticket.title}?",
        "A free slot goes to the ticket with the highest.",
        [
            Option(key, level.capitalize(), words.Prioritize(ticket.number, level))
            for key, level in zip(_DIGITS, get_args(words.Priority), strict=False)
        ],
    )


def _abort_proposal(ticket: shapes.Ticket) -> _Proposal:
    return Proposal(
        f"Stop #{ticket.number}, {ticket.title}?",
        "The ticket is cancelled. Its worktree and branch are kept.",
        [Option("y", "Cancel the ticket", words.AbortTicket(names.ticket_id(ticket.number)))],
    )


def _undo_proposal(ticket: shapes.Ticket) -> _Proposal | str:
    """Or why there is none."""
    name = names.ticket_id(ticket.number)
    if ticket.stage not in ON_BASE:
        return f"{name} has not landed, so there is nothing to undo."
    return Proposal(
        f"Undo {name}, {ticket.title}?",
        "A new ticket reverts its change. That is verified, and lands as any other.",
        [Option("y", "Undo it", words.Undo(name))],
    )


def _swap_proposal(ticket: shapes.Ticket) -> _Proposal | str:
    """Or why there is none."""
    later, earlier = names.ticket_id(ticket.number), ticket.lands_after
    if not earlier:
        return f"No landing order holds {later} back, so there is nothing to swap."
    keys = "y" if len(earlier) == 1 else _DIGITS
    return Proposal(
        f"Let {later}, {ticket.title}, land first?",
        "The other ticket then waits for this one, and takes in its change.",
        [
            Option(key, f"Land {later} before {first}", words.SwapTickets(later, first))
            for key, first in zip(keys, map(names.ticket_id, earlier), strict=False)
        ],
    )


def _stop_role_proposal(slug: str) -> _Proposal:
    roles = (
        (names.orchestrator(slug), "starts no more tickets, and ends after its agents"),
        (names.planner(slug), "reports, and its tab closes"),
        (names.operator(slug), "ends last, after the other two"),
    )
    return Proposal(
        f"Stop a role of {slug}?",
        "No work is lost. `huntaway run` takes the milestone up again.",
        [
            Option(key, f"{name} {effect}", words.Dismiss(slug, name))
            for key, (name, effect) in zip(_DIGITS, roles, strict=False)
        ],
    )
