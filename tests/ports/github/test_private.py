"""Nothing private reaches GitHub, and a session's text makes it do nothing."""

import json

from actors.base.output import as_output
from actors.ports.forge import OpenPull
from actors.ports.issues import Comment, PostIssue, PostMilestone, SearchIssues
from adapters.ports.github.shared.bodies import MAX_TITLE
from runtime import Trouble
from tests.standins.github_effects import closed_by, mentioned_in

SECRET = "tr0ub4dor-and-3"


async def test_every_text_is_scrubbed_before_it_is_cut(rig, github):
    rig.env["DB_PASSWORD"] = SECRET
    rig.commit("huntaway/1", "feature")
    title = f"{'x' * (MAX_TITLE - 10)} {SECRET}"
    text = f"{SECRET} in {rig.folder}/state/outputs. `make` failed:\n{as_output('printed')}"
    for request in (
        PostMilestone("M2", text),
        PostIssue("key", 1, title, text, files=(SECRET,)),
        Comment("key", 1, text),
        SearchIssues(SECRET),
        OpenPull("huntaway/1", "trunk", title, text),
    ):
        assert not isinstance(await rig.ask(request), Trouble)

    sent = json.dumps([(each.path, each.data) for each in github.requests])
    assert sent.count("[hidden] in [local path]. `make` failed:\\n[output not posted]") == 4
    assert SECRET[:8] not in sent


async def test_a_pull_request_closes_nothing_and_only_the_user_mentions_anybody(rig, github):
    rig.commit("huntaway/1", "feature")
    said = "Fixes #3 and closes: acme/other#4, @ann. It fixes a typo in `@dataclass`."
    await rig.ask(OpenPull("huntaway/1", "trunk", "Fixes #1", said))
    await rig.ask(Comment("key", 1, f"{said}\n\nAsk @bob", verbatim=("Ask @bob",)))

    pull, comment = (each.data for each in github.writes)
    assert not closed_by(f"{pull['title']}\n{pull['body']}")
    assert not mentioned_in(pull["body"])
    assert "It fixes a typo in `@dataclass`." in pull["body"]
    assert mentioned_in(comment["body"]) == {"bob"}
