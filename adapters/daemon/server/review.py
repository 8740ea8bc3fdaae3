"""The daemon's side of `huntaway review`. Every request names a change by its question."""

from collections.abc import Sequence
from typing import NamedTuple

import anyio
import attrs

from actors.base import names, words
from actors.base.approvals import approving_choice
from actors.base.items import ITEMS, Choice, Question, find_question
from actors.board.task import TASKS, Task
from adapters.daemon.driver import Driver
from adapters.daemon.server.ports import Ports
from adapters.support.errors import SetupError
from adapters.support.text import ticket_list
from runtime import Trouble

DIFF_CHARACTERS = 4 * 1024 * 1024


class _Waiting(NamedTuple):
    id: str
    question: Question
    approval: Choice
    ticket: Task


@attrs.frozen
class Reviews:
    live: Driver
    ports: Ports

    async def diff(self, question: str) -> str:
        """Of the commit that the question is on, wherever the branch has gone since."""
        ticket = self._waiting(question).ticket
        return cut(await self.ports.diff(ticket.number, ticket.work.base, ticket.work.head), ticket)

    async def approve(self, questions: Sequence[str]) -> str:
        """None of them, unless all still wait."""
        changes = [self._waiting(question) for question in dict.fromkeys(questions)]
        refusals: dict[str, str] = {}

        async def approve(change: _Waiting) -> None:
            choice = change.approval
            if why := await self._refusal(words.Say(change.id, choice.label, choice.key)):
                refusals[change.id] = why

        # Side by side, or the first could have left with a train before the last is heard.
        async with anyio.create_task_group() as group:
            for change in changes:
                group.start_soon(approve, change)
        approved = [change.ticket.number for change in changes if change.id not in refusals]
        news = f"Approved {ticket_list(approved)}." if approved else "Nothing was approved."
        if refusals:
            raise SetupError(" ".join((*refusals.values(), news)))
        return news

    async def send_back(self, question: str, said: str) -> str:
        change = self._waiting(question)
        if why := await self._refusal(words.Say(question, said, change.question.on_words)):
            raise SetupError(why)
        return f"{change.ticket.id} goes back to its agent, with your words."

    def _waiting(self, question: str) -> _Waiting:
        state, fix = self.live.state, "`huntaway review` shows what waits now"
        found = find_question(state.rows(ITEMS), question)
        if not found or not (approval := approving_choice(found.posed.question)):
            raise SetupError(f"{question} is no question on a change", fix)
        if found.posed.state != "open":
            cause = f"that change of {found.item.task} no longer waits, so nothing was done"
            raise SetupError(cause, fix)
        return _Waiting(
            question, found.posed.question, approval, state.rows(TASKS)[found.item.task]
        )

    async def _refusal(self, say: words.Say) -> str:
        match await self.live.ask(names.INBOX, say):
            case words.Declined(reason) | Trouble(reason):
                return reason
        return ""


def cut(diff: str, ticket: Task) -> str:
    if len(diff) <= DIFF_CHARACTERS:
        return diff
    whole = ticket.work.merged or ticket.work.worktree
    return f"{diff[:DIFF_CHARACTERS]}\n[cut here: the rest is in {whole}]"
