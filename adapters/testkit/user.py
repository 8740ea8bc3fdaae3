"""What the user says, as `t.user`. Each verb is named after its command, and gives the reply."""

from typing import Any

import attrs

from actors.base import names, words
from actors.base.names import ticket_id
from adapters.testkit.spelling import require_literal, require_session
from adapters.testkit.world import ScriptedWorld
from runtime import Message


@attrs.frozen
class User:
    _world: ScriptedWorld

    def __call__(self, word: Message) -> Any:
        """Says any word to the inbox."""
        return self._world.ask(names.INBOX, word)

    # Tickets

    def run(self, *issues: int, label: str = "") -> Any:
        return self(words.RunLoose(issues, label))

    def add(self, text: str) -> Any:
        return self(words.RunLoose(text=text))

    def ask(self, ticket: int, question: str) -> Any:
        return self(words.Ask(ticket_id(ticket), question))

    def correct(self, ticket: int, said: str, *, new: bool = False) -> Any:
        return self(words.Correct(ticket_id(ticket), said, new))

    def priority(self, ticket: int, level: words.Priority) -> Any:
        require_literal(level, words.Priority, "priority")
        return self(words.Prioritize(ticket, level))

    def park(self, ticket: int) -> Any:
        return self(words.ParkTicket(ticket_id(ticket)))

    def retry(self, ticket: int) -> Any:
        return self(words.RetryTicket(ticket_id(ticket)))

    def abort(self, ticket: int) -> Any:
        return self(words.AbortTicket(ticket_id(ticket)))

    def undo(self, ticket: int) -> Any:
        return self(words.Undo(ticket_id(ticket)))

    def hold(self, ticket: int) -> Any:
        return self(words.HoldTicket(ticket_id(ticket), on=True))

    def release(self, ticket: int) -> Any:
        return self(words.HoldTicket(ticket_id(ticket), on=False))

    def swap(self, later: int, earlier: int) -> Any:
        return self(words.SwapTickets(ticket_id(later), ticket_id(earlier)))

    def take(self, ticket: int) -> Any:
        return self(words.TakeTicket(ticket_id(ticket), on=True))

    def give_back(self, ticket: int) -> Any:
        return self(words.TakeTicket(ticket_id(ticket), on=False))

    # Sessions

    def tell(self, session: str, said: str) -> Any:
        return self(words.Tell(session, said))

    def hand_off(self, session: str) -> Any:
        return self(words.HandOff(_slug_in(session), session))

    def stop(self, name: str, word: words.StopWord | None = None) -> Any:
        """With a `word`, it steers a stop that waits for its report."""
        if word is None:
            return self(words.Dismiss(_slug_in(name), name))
        require_literal(word, words.StopWord, "word for a stop")
        return self(words.SteerStop(name, word))

    # The run

    def pause(self) -> Any:
        return self(words.Pause(on=True))

    def resume(self) -> Any:
        return self(words.Pause(on=False))

    def recommend(self, slug: str, *, on: bool = True) -> Any:
        return self(words.Recommend(slug, on))

    def end_planning(self, slug: str, said: str) -> Any:
        return self(words.EndPlanning(slug, said))

    def close(self, slug: str, *, begin: bool = False) -> Any:
        return self(words.BeginClose(slug) if begin else words.CloseOnTracker(slug))


def _slug_in(name: str) -> str:
    """`m1`, for `planner-m1`, `operator-m1+2` and `reviewer-m1-7-1` alike."""
    require_session(name)
    role, _, rest = names.role_of(name).partition("-")
    numbers = {"agent": 1, "reviewer": 2}.get(role, 0)
    return names.GENERAL if role == "worker" else rest.rsplit("-", numbers)[0]
