import json

from hypothesis import given
from hypothesis import strategies as st

from adapters.project.plans.conventions import files_in
from adapters.project.plans.hidden_text import visible, visible_title
from adapters.project.plans.paths import normalise_path
from adapters.support.reading.place import InputError, Place
from adapters.support.reading.values import as_duration

KEYS = ["number", "title", "body", "state", "url", "labels", "milestone", "blockedBy", "nodes"]
PIECES = ["## Files\n", "- ", "`", "```\n", "\n", " ", "/", "\\", ".", "..", "a", "b.py", "*"]
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=5,
)


def outcome(read, content, name):
    """The plan's first ticket, or the message that refused it."""
    try:
        return read(content, name).milestones[0].tickets[0]
    except InputError as error:
        return str(error)


@given(st.binary(), st.sampled_from(["plan.toml", "issues.json", "unknown"]))
def test_noise_is_refused_in_one_line(refusal, content, name):
    assert "\n" not in refusal(content, name)


@given(st.sampled_from(KEYS[1:]), json_values)
def test_any_field_is_read_or_its_ticket_is_named(read, key, value):
    result = outcome(read, json.dumps({"number": 7, "title": "T", key: value}), "issues.json")
    if isinstance(result, str):
        assert "#7" in result or "milestone" in result
    else:
        assert result.number == 7


@given(st.text().filter(str.strip), st.text(), st.sampled_from(["utf-8", "utf-16", "utf-16-le"]))
def test_text_is_kept_as_it_shows(read, title, body, encoding):
    content = json.dumps([{"number": 1, "title": title, "body": body}], ensure_ascii=False)
    ticket = outcome(read, content.encode(encoding), "issues.json")
    assert (ticket.title, ticket.body) == (visible_title(title), visible(body))


@given(st.lists(st.sampled_from(PIECES), min_size=5).map("".join))
def test_paths_from_a_body_are_normal_and_distinct(body):
    files = files_in(body)
    assert files == tuple(dict.fromkeys(map(normalise_path, files)))


@given(st.integers(0, 999), st.integers(0, 999), st.integers(0, 999))
def test_the_terms_of_a_duration_add_up(hours, minutes, seconds):
    milliseconds = as_duration(f"{hours}h{minutes}m{seconds}s", Place("file"))
    assert milliseconds == ((hours * 60 + minutes) * 60 + seconds) * 1000
