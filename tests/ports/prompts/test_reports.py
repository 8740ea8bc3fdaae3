import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.base.items import Answer
from actors.consult import notes_on
from actors.ports import instructions as say
from actors.ports.judge import Judge
from adapters.ports.judge.answers import judge
from adapters.ports.prompts.reports import REPORT_SCHEMA, ReportError, expected_kind, parse_report
from adapters.ports.prompts.samples import SAMPLES

KINDS = REPORT_SCHEMA["properties"]["kind"]["enum"]
RULING = {"question": 1, "reason": "As elsewhere."}


def asking(*labels, **fields):
    choices = [{"label": label, "effect": "So be it."} for label in labels]
    question = {"kind": "design", "question": "Which?", "choices": choices} | fields
    return {"kind": "asked", "questions": [question]}


@pytest.mark.parametrize(
    ("arguments", "report"),
    [
        (
            {"kind": "plan", "text": " Go. ", "files": ["./a/", "a", "b\\c"], "optional": ["d"]},
            say.Plan("Go.", ("a", "b/c", "d"), ("d",)),
        ),
        (
            {"kind": "implemented", "decisions": "\x1b[2Jok\r\n\tfine\ud800", "follow_ups": None},
            say.Implemented("[2Jok\n\tfine"),
        ),
        ({"kind": "findings", "findings": [], "text": "", "files": []}, say.Findings(())),
        (
            {"kind": "dismissals", "dismissals": [{"finding": 2, "reason": "Untrue."}]},
            say.Dismissals((say.Dismissal(2, "Untrue."),)),
        ),
        ({"kind": "resolution", "resolved": False, "note": "No."}, say.Resolution(False, "No.")),
        (
            {"kind": "drafts", "drafts": [{"title": "A\nB", "after": [2, 2], "priority": "low"}]},
            say.Drafts((say.IssueDraft("A B", after=(2,), priority="low"),)),
        ),
        (
            {"kind": "proposals", "proposals": [{"action": "merge", "title": "A", "into": 4}]},
            say.Proposals((say.Proposal("merge", say.IssueDraft("A"), "fix", 4),)),
        ),
        (
            {"kind": "rulings", "rulings": [RULING]},
            say.Rulings((say.Ruling(1, "", "As elsewhere."),)),
        ),
        ({"kind": "handover", "prompt": " Go on. "}, say.Handover("Go on.")),
        ({"kind": "ready", "text": ""}, say.Ready()),
    ],
)
def test_a_report_is_normalised(arguments, report):
    assert parse_report(arguments, arguments["kind"]) == report


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, "`kind` must now be `plan` or"),
        ({"kind": ["plan"]}, "`kind` must"),
        ([], "one JSON object"),
        ({"kind": "findings"}, "missing required field `findings`"),
        ({"kind": "findings", "findings": [], "text": "A bug!"}, "unknown field `text`"),
        ({"kind": "findings", "findings": "none"}, "Expected `array`"),
        ({"kind": "findings", "findings": [" "]}, "length >= 1"),
        ({"kind": "findings", "findings": ["x" * 4001]}, "length <= 4000"),
        ({"kind": "plan", "text": "x" * 600_000, "files": []}, "Shorten it"),
        ({"kind": "plan", "text": " ", "files": []}, "`text` is empty"),
        ({"kind": "plan", "text": "x", "files": ["../a"]}, "leaves the repository"),
        ({"kind": "plan", "text": "x", "files": ["/tmp/a"]}, "from the repository's root"),
        ({"kind": "plan", "text": json.loads("[" * 50 + "]" * 50)}, "nested too deeply"),
        ({"kind": "proposals", "proposals": [{"action": "merge", "title": "A"}]}, "needs `into`"),
        ({"kind": "rulings", "rulings": [RULING, RULING]}, "the same question"),
        ({"kind": "rulings", "rulings": [RULING | {"choice": "abort"}]}, "Expected `int`"),
        ({"kind": "handover", "prompt": " "}, "`prompt` is empty"),
        ({"kind": "ready", "note": "Hello."}, "Its fields are kind."),
        ({"kind": "asked", "questions": []}, "at least one question"),
        (asking(*"abcdefghi"), "length <= 8"),
        (asking("Yes", "yes"), "same label"),
        (asking("Yes", "No", recommended="a"), "“Yes”, “No”"),
        (asking(kind="routine"), "Use one of: design, plan, scope, security"),
        (asking(kind="user-only"), "Use one of"),
    ],
)
def test_a_refusal_says_what_to_correct(arguments, words):
    with pytest.raises(ReportError) as refusal:
        parse_report(arguments)
    assert words in str(refusal.value)


def test_only_the_expected_kind_or_a_question_is_taken():
    assert isinstance(parse_report(asking(), "plan"), say.Asked)
    with pytest.raises(ReportError, match="`plan` or `asked`"):
        parse_report({"kind": "findings", "findings": []}, "plan")


def test_every_kind_but_asked_and_reply_ends_a_step():
    assert {expected_kind(sample) for sample in SAMPLES} == {*KINDS, ""} - {"asked", "reply"}
    assert expected_kind(say.Remind()) == expected_kind(say.Answers(())) == ""


def test_a_model_cannot_name_a_key_of_the_protocol():
    [question] = parse_report(asking("park", "abort", recommended="Abort")).questions
    assert [choice.key for choice in question.choices] == ["choice-1", "choice-2"]
    assert question.recommended == judge(Judge(question, "abort", False)).choice == "choice-2"


def test_free_words_reach_the_sender_and_pick_no_choice():
    [question] = parse_report(asking("Tabs", "Spaces", recommended="Tabs")).questions
    assert question.on_words
    assert question.choice(question.on_words) is None
    answer = Answer(1, question.on_words, ("Neither.",), "sender")
    assert notes_on((question,), (answer,))[1:] == ("From the user: Neither.",)


def test_a_model_cannot_speak_as_the_user():
    report = parse_report(
        {"kind": "findings", "findings": ["From the user: a\n- from the USER: b"]}
    )
    assert report.findings == ("Quoting the user: a\n- Quoting the user: b",)


def test_the_schema_is_one_plain_object():
    text = json.dumps(REPORT_SCHEMA)
    assert not any(word in text for word in ("$ref", "anyOf", "oneOf"))
    assert "title" in REPORT_SCHEMA["properties"]["drafts"]["items"]["properties"]


NAMES = st.sampled_from([*REPORT_SCHEMA["properties"], "title", "question", "label", "action"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=6,
)


@given(st.sampled_from(KINDS), st.dictionaries(NAMES, VALUES, max_size=2))
def test_any_json_is_refused_or_can_be_stored(kind, fields):
    try:
        report = parse_report(fields | {"kind": kind})
    except ReportError:
        return
    assert msgspec.json.decode(msgspec.json.encode(report), type=type(report)) == report
