"""Where a message was said, and which tasks it can be about."""

from itertools import islice

import attrs

from actors.assignments.rows import (
    ASSIGNMENTS,
    OPEN_IN_CHAT,
    OPEN_IN_CONVERSATION,
    Assignment,
    Speaker,
    chat_of,
    find,
)
from actors.base.config import DeskSettings
from actors.chat.relay.letters import POSTBAG, SHELF, UNSETTLED
from actors.chat.rows import About, last_question, replied_to
from actors.ports.chat import Said
from runtime import Context

TASKS_IN_VIEW = 50


@attrs.frozen
class Situation:
    said: Said
    speaker: Speaker
    desk: DeskSettings
    ctx: Context

    @property
    def reply(self) -> About | None:
        return replied_to(self.said, self.ctx)

    @property
    def in_thread(self) -> Assignment | None:
        place = self.said.place
        assignments = self.ctx.read(ASSIGNMENTS)
        return assignments.first(OPEN_IN_CONVERSATION, place.key) if place.thread else None

    @property
    def placed(self) -> Assignment | None:
        """The task of the message that it replies to, or else of its thread."""
        return (self.named(self.reply.task) if self.reply else None) or self.in_thread

    @property
    def in_chat(self) -> list[Assignment]:
        tasks = self.ctx.read(ASSIGNMENTS).scan(OPEN_IN_CHAT, self.said.place.chat)
        return list(islice(tasks, TASKS_IN_VIEW))

    @property
    def is_overheard(self) -> bool:
        """People in a group also talk to each other."""
        return not (self.said.is_addressed or self.placed)

    @property
    def is_confidential(self) -> bool:
        """Whether other chats' tasks may be shown here without being asked for."""
        return self.speaker.is_admin and (self.said.is_private or self._is_at_the_inbox)

    @property
    def may_answer_the_inbox(self) -> bool:
        """Whether the relay has a question open here that is this sender's to answer."""
        is_theirs = self.speaker.is_admin and self._is_at_the_inbox
        return is_theirs and self.ctx.read(POSTBAG).count(SHELF, UNSETTLED) > 0

    @property
    def _is_at_the_inbox(self) -> bool:
        return self.desk.inbox_chat in (self.said.place.chat, self.said.place.key)

    def named(self, name: str) -> Assignment | None:
        task = find(self.ctx.read(ASSIGNMENTS), name) if name else None
        if task is None or not task.is_visible_to(self.speaker):
            return None
        # In a group, a plain word must not happen upon the handle of another chat's task.
        is_here = chat_of(task.conversation) == self.said.place.chat
        is_meant = task.id == name.upper() or self.said.is_private or self.is_confidential
        return task if is_here or is_meant else None

    def seen(self, task: Assignment) -> About | None:
        """The task's question that these words can answer, which need not be its current one."""
        reply = self.reply
        if reply and reply.task == task.id and reply.asks:
            return reply
        if self.said.reply_to and not reply:
            return None  # perhaps an old result, whose post's id was lost
        return last_question(self.said, self.ctx, task.id)
