"""What people who may write to the repository have said on a pull request."""

import msgspec

from actors.ports.forge import Remark
from adapters.ports.github.rights import is_writer
from adapters.ports.github.shared.api import Account, Api
from adapters.ports.github.shared.bodies import is_huntaways


class _Said(msgspec.Struct):
    """A review, a comment on a line, or a comment on the whole."""

    id: int
    user: Account | None = None  # none, once the account is deleted
    body: str | None = None
    state: str = ""
    path: str = ""
    line: int | None = None
    original_line: int | None = None
    pull_request_review_id: int | None = None
    author_association: str = ""

    @property
    def author(self) -> str:
        return self.user.login if self.user else ""


async def read_remarks(api: Api, number: int) -> tuple[Remark, ...]:
    # Reviews are read after their comments, so that an unsent one is known for each.
    on_lines = await api.get_all(f"pulls/{number}/comments", _Said)
    reviews = await api.get_all(f"pulls/{number}/reviews", _Said)
    comments = await api.get_all(f"issues/{number}/comments", _Said)
    unsent = {each.id for each in reviews if each.state == "PENDING"}
    approved = {each.author: each.id for each in reviews if each.state == "APPROVED"}
    remarks = [
        *(
            Remark(f"review-{each.id}", each.author, _review_text(each))
            for each in reviews
            if each.id > approved.get(each.author, 0)
        ),
        *(
            Remark(f"line-{each.id}", each.author, f"{_place(each)}: {each.body}")
            for each in on_lines
            if each.pull_request_review_id not in unsent
        ),
        *(Remark(f"comment-{each.id}", each.author, each.body or "") for each in comments),
    ]
    remarks = [
        each for each in remarks if each.author and each.text and not is_huntaways(each.text)
    ]
    ties = {each.author: each.author_association for each in (*reviews, *on_lines, *comments)}
    authors = {each.author for each in remarks}
    writers = {name for name in authors if await is_writer(api, name, ties[name])}
    return tuple(each for each in remarks if each.author in writers)


def _review_text(review: _Said) -> str:
    if review.state == "CHANGES_REQUESTED":
        return review.body or "Changes are requested."
    return (review.body or "") if review.state == "COMMENTED" else ""


def _place(comment: _Said) -> str:
    line = comment.line or comment.original_line
    return f"{comment.path}:{line}" if line else comment.path
