"""Milestones on GitHub."""

import msgspec

from actors.base.names import slug_of
from actors.ports.issues import Milestone, PostMilestone
from adapters.ports.github.shared.api import Api


class _Record(msgspec.Struct):
    number: int
    title: str
    state: str
    description: str | None = None
    open_issues: int = 0

    def milestone(self) -> Milestone:
        is_open = self.state == "open"
        return Milestone(self.number, self.title, self.description or "", is_open, self.open_issues)


async def list_milestones(api: Api) -> tuple[Milestone, ...]:
    records = await api.get_all("milestones", _Record, state="all")
    return tuple(each.milestone() for each in sorted(records, key=lambda each: each.number))


async def find_milestone(api: Api, slug: str) -> Milestone | None:
    """An open one, if several have the slug."""
    found = [each for each in await list_milestones(api) if slug_of(each.title) == slug]
    return max(found, key=lambda each: each.is_open, default=None)


async def post_milestone(api: Api, post: PostMilestone) -> Milestone:
    known = await find_milestone(api, slug_of(post.title))
    method, path = ("PATCH", f"milestones/{known.number}") if known else ("POST", "milestones")
    fields = {"title": post.title, "description": post.description, "state": "open"}
    return (await api.write(method, path, _Record, fields)).milestone()


async def close_milestone(api: Api, number: int) -> None:
    await api.write("PATCH", f"milestones/{number}", _Record, {"state": "closed"})
