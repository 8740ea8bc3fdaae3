"""Who speaks on an issue: whether its author may write, and what those who may have added."""

import anyio
import attrs

from actors.ports.issues import IssueComment
from adapters.ports.github.issues.records import Authored, IssueRecord
from adapters.ports.github.rights import is_writer
from adapters.ports.github.shared.api import Api
from adapters.ports.github.shared.bodies import is_huntaways
from adapters.project.plans.hidden_text import without_comments

ACCESS_HOLDS = 3600  # seconds
MAX_KEPT = 2000  # issues, and logins
MAX_COMMENT = 8_000  # characters
MAX_COMMENTS = 24_000  # characters of one issue's. All of it goes into each instruction

_DELETED = "ghost"  # as GitHub shows a deleted account
_CUT = "\n(The rest of this comment is on GitHub.)"
_OLDER = "(Older comments are left out for their length. They are on GitHub.)\n"


@attrs.frozen
class _Thread:
    stamp: tuple[str, int]  # the issue's, when these were read
    comments: list[Authored]


@attrs.define
class Voices:
    """It lasts from one request to the next, so that an unchanged issue costs none."""

    _threads: dict[int, _Thread] = attrs.field(init=False, factory=dict)  # by the issue's id
    _access: dict[tuple[str, str], tuple[bool, float]] = attrs.field(init=False, factory=dict)
    _asking: anyio.Lock = attrs.field(init=False, factory=anyio.Lock)

    async def stranger(self, api: Api, issue: IssueRecord) -> str:
        """Its author's login, unless they may write."""
        if await self._is_by_a_writer(api, issue):
            return ""
        return issue.user.login if issue.user else _DELETED

    async def comments(self, api: Api, issue: IssueRecord) -> tuple[IssueComment, ...]:
        """Those of people who may write, oldest first."""
        said = [
            IssueComment(each.user.login, text)
            for each in await self._thread(api, issue)
            if each.user and each.user.type != "Bot" and not is_huntaways(each.body or "")
            if (text := without_comments(each.body or "").strip())
            if await self._is_by_a_writer(api, each)
        ]
        return _newest(said)

    def forget_comments(self, issue: IssueRecord) -> None:
        self._threads.pop(issue.id, None)

    async def _thread(self, api: Api, issue: IssueRecord) -> list[Authored]:
        if not issue.comments:
            return []
        stamp, thread = (issue.updated_at, issue.comments), self._threads.get(issue.id)
        if not (thread and thread.stamp == stamp):
            thread = _Thread(stamp, await api.get_all(f"issues/{issue.number}/comments", Authored))
            if len(self._threads) >= MAX_KEPT:
                self._threads.clear()
            self._threads[issue.id] = thread
        return thread.comments

    async def _is_by_a_writer(self, api: Api, text: Authored) -> bool:
        if text.user is None or text.author_association == "OWNER":
            return text.user is not None
        key = str(api.connection.gh.repository), text.user.login
        async with self._asking:  # issues are read side by side, and many have one author
            may_write, until = self._access.get(key, (False, 0.0))
            if until <= anyio.current_time():
                may_write = await is_writer(api, text.user.login, text.author_association)
                if len(self._access) >= MAX_KEPT:
                    self._access.clear()
                self._access[key] = may_write, anyio.current_time() + ACCESS_HOLDS
        return may_write


def _newest(comments: list[IssueComment]) -> tuple[IssueComment, ...]:
    """As many as an instruction has room for."""
    kept: list[IssueComment] = []
    room = MAX_COMMENTS
    for each in reversed(comments):
        text = each.text[:MAX_COMMENT] + (_CUT if each.text[MAX_COMMENT:] else "")
        if (room := room - len(text)) < 0:
            kept[-1] = IssueComment(kept[-1].author, _OLDER + kept[-1].text)
            break
        kept.append(IssueComment(each.author, text))
    return tuple(reversed(kept))
