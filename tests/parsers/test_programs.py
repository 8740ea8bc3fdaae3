"""What other programs give us: Claude Code's hooks and files, sessions, git, gh and Telegram."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import msgspec
import pytest
from click.testing import CliRunner
from hypothesis import example, given
from hypothesis import strategies as st

from adapters.ports.assistant.claude import file_names, hook, usage
from adapters.ports.assistant.claude.hook_input import author_of
from adapters.ports.assistant.claude.status import read_status, status_in
from adapters.ports.assistant.core import log
from adapters.ports.assistant.core.events import AnyEvent
from adapters.ports.assistant.core.folder import Folder
from adapters.ports.github.remotes import place_of
from adapters.ports.github.shared import gh
from adapters.ports.github.shared.errors import GitHubError
from adapters.ports.prompts.reports import ReportError, parse_report
from adapters.ports.telegram import wire
from adapters.ports.telegram.reading import UpdateReader
from adapters.project.plans.git_log import commits_in
from adapters.support.decoding import decode_json
from adapters.support.process import Ran
from adapters.ui.cli.main import main
from tests.parsers.inputs import damaged, few, made_of, quickly, some, spliced, texts

CALL = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "t1"}
DENIED = CALL | {"tool_response": "Permission to use Bash has been denied"}
HOOKS = (
    {"hook_event_name": "SessionStart", "source": "startup", "transcript_path": ""},
    {"hook_event_name": "UserPromptSubmit", "prompt": "Hello", "transcript_path": ""},
    {"hook_event_name": "PreToolUse", **CALL},
    {"hook_event_name": "PostToolUse", **CALL},
    {"hook_event_name": "PermissionDenied", "reason": "No.", "cwd": "a", **CALL},
    {"hook_event_name": "PostToolBatch", "tool_calls": [DENIED]},
    {"hook_event_name": "StopFailure", "error": "rate_limit"},
)
STATUS = {
    "status": "idle",
    "context_window": {"used_percentage": 12.5},
    "cost": {"total_cost_usd": 0.5},
    "rate_limits": {"five_hour": {"used_percentage": 99, "resets_at": 1_900_000_000}},
    "message": {"id": "m", "usage": {"input_tokens": 3}},
}
QUESTION = {"kind": "plan", "question": "Which?", "choices": [{"label": "A"}], "recommended": "A"}
REPORTS = (
    {"kind": "plan", "text": "Do it.", "files": ["a.py"], "questions": [QUESTION]},
    {"kind": "drafts", "drafts": [{"title": "T", "body": "B", "files": ["a"], "after": [1]}]},
    {"kind": "outcome", "status": "done", "result": "It is.", "options": ["a"]},
)
MESSAGE = {"message_id": 1, "chat": {"id": 5, "type": "private"}, "from": {"id": 5}, "text": "Hi"}
UPDATE = {"update_id": 1, "message": MESSAGE | {"document": {"file_id": "f", "file_name": "a"}}}
READER = UpdateReader(wire.User(9, username="dog_bot"), str, str)

names = st.text(st.characters(codec="ascii", categories=["L", "N"]), min_size=1)


def fire(given):
    """The hook's exit code, what it complained of, and the events that it noted."""
    with TemporaryDirectory() as name:
        folder = Folder(Path(name, "session"))
        folder.create(Path(name, "doorbell"))
        argv, stdin = ["hook", "event", str(folder.path)], io.TextIOWrapper(io.BytesIO(given))
        with (
            mock.patch.multiple(sys, argv=argv, stdin=stdin),
            mock.patch.dict("os.environ", {"CLAUDE_CONFIG_DIR": name}, clear=True),
            mock.patch("os.fsync"),
            redirect_stdout(io.StringIO()),
            redirect_stderr(io.StringIO()) as complaint,
        ):
            code = hook.main()
        events = folder.path / log.EVENTS
        noted = events.read_bytes().splitlines() if events.exists() else []
        folder.history()
        return code, complaint.getvalue(), [line for line in noted if line]


@some
@given(damaged(*HOOKS))
def test_a_hook_never_blocks_and_fails_only_in_one_line(given):
    code, complaint, _ = fire(given)
    assert (code, complaint.count("\n")) in ((0, 0), (1, 1))


@few
@given(texts | made_of("[huntaway ", "1", "9" * 5000, "] stop\n", "<task-notification>"))
@example(f"[huntaway {'9' * 5000}] stop\n")
def test_every_prompt_is_noted_and_the_users_words_are_kept(prompt):
    _, _, [line] = fire(json.dumps(HOOKS[1] | {"prompt": prompt}).encode())
    event = decode_json(line, AnyEvent)
    assert event.typed == (prompt if event.by == "user" else "")


@some
@given(st.integers(0, 10**9), texts)
def test_a_message_is_known_by_its_heading_whatever_follows(number, text):
    heading = f"[huntaway {number}] implement #7\n"
    assert author_of(heading + text) == {"by": "huntaway", "message": number}
    assert "message" not in author_of(f"{text}>{heading}")


def test_a_hook_names_the_limit_that_its_input_has_passed(monkeypatch):
    with quickly():
        assert "100 levels" in fire(b"[" * 100_000)[1]
        monkeypatch.setattr(hook, "INPUT_MIB", 1)
        assert "1 MiB" in fire(b" " * 2**21)[1]


@some
@given(damaged(STATUS))
@example(b'{"cost": {"total_cost_usd": 1e308}, "rate_limits": {"five_hour": {"resets_at": 1e308}}}')
@example(b'{"status": "\xff", "rate_limits": {"\xff": null}}')
def test_claude_codes_files_give_figures_that_can_be_stored_or_nothing(content):
    with TemporaryDirectory() as name:
        for file in (file_names.STATUS, file_names.STATUS_OF.format("a")):
            (path := Path(name, file)).write_bytes(content)
        status = read_status(path)
        read = usage.measure(Path(name), [str(path)]), status_in(str(path))
        assert msgspec.json.encode((read, status and (status.windows, status.reset_after(0))))


@some
@given(damaged(*REPORTS))
def test_a_damaged_report_is_refused_or_can_be_stored(content):
    with suppress(ReportError, msgspec.DecodeError):
        report = parse_report(decode_json(content))
        assert msgspec.json.decode(msgspec.json.encode(report), type=type(report)) == report


@pytest.mark.parametrize(
    ("given", "limit"), [("[" * 5000, "100 levels"), (" " * 2**21, "1,048,576 bytes")], ids=len
)
def test_a_report_past_a_limit_is_refused_with_that_limit(tmp_path, given, limit):
    Folder(tmp_path / "session").create(tmp_path / "doorbell")
    command = ["session-report", "--session", str(tmp_path / "session")]
    with quickly():
        result = CliRunner().invoke(main, command, given)
    assert (result.exit_code, limit in result.stderr) == (2, True)


def test_a_report_with_too_many_globs_is_refused():
    with pytest.raises(ReportError, match="more than 200 globs"):
        parse_report(REPORTS[0] | {"files": [f"{number}*" for number in range(201)]})


@some
@given(st.integers(200, 599), names, st.binary())
def test_a_response_of_gh_reads_back(status, etag, body):
    head = f"HTTP/2.0 {status} Words\nEtag: {etag}\r\nLink: a:b\r\n\r\n".encode()
    response = gh._response(Ran(int(status >= 300), head + body, b""))
    assert response == gh.Response(status, {"etag": etag, "link": "a:b"}, body)


@some
@given(spliced(b"HTTP/2.0 200 OK\nEtag: a\r\n\r\n"), damaged({"errors": [{"message": "No."}]}))
def test_a_success_from_which_gh_broke_off_counts_only_if_it_is_whole(head, body):
    with suppress(GitHubError):
        response = gh._response(Ran(1, head + body, b""))
        assert response.status >= 300 or "errors" in decode_json(response.body)


@some
@given(names, names, st.sampled_from(["git@github.com:{}.git", "ssh://git@github.com:22/{}/"]))
def test_a_remote_names_its_repository(owner, name, form):
    assert place_of(form.format(f"{owner}/{name}")) == gh.Repository(None, owner, name)


in_git = texts.filter(lambda text: text.strip() and "\0" not in text)


@some
@given(st.lists(st.tuples(in_git, st.lists(in_git, max_size=3).map(tuple)), max_size=3))
def test_the_log_of_git_reads_back(commits):
    log = "".join(
        f"\0{'0' * 40} {title}\0"
        + "\n" * bool(files)
        + "".join(f":000000 100644 0 1 A\0{file}\0" for file in files)
        + "\0" * bool(files)
        + "diff --git a b\n" * len(files)
        for title, files in commits
    )
    read = [(each.title, tuple(edit.path for edit in each.edits)) for each in commits_in(log)]
    assert read == commits


@some
@given(damaged(UPDATE))
def test_a_damaged_update_is_refused_or_can_be_stored(content):
    with suppress(msgspec.DecodeError):
        if said := READER.read(decode_json(content, wire.Update)):
            assert msgspec.json.decode(msgspec.json.encode(said), type=type(said)) == said


@some
@given(texts.filter(lambda text: text and text == text.lstrip() and "@" not in text))
def test_words_after_a_mention_are_kept(text):
    update = {"update_id": 1, "message": MESSAGE | {"text": f"@Dog_Bot, {text}"}}
    assert READER.read(msgspec.convert(update, wire.Update)).text == text
