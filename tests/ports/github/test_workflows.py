"""What sets off a workflow."""

import pytest

from adapters.ports.github.forge.workflows import Event, Workflow

PUSH = Event("push", "main", ("src/a.py",))
PULL = Event("pull_request", "main", ("src/a.py",), "synchronize")


def runs(text, event):
    return Workflow.parse("ci.yml", text).runs_on(event)


@pytest.mark.parametrize(
    ("text", "on_push", "on_pull"),
    [
        ("on: push", True, False),
        ('"on": [push]', True, False),
        ("\ufeffon:\n- pull_request\n- push", True, True),
        ("on:\n  push:\n  pull_request: {}", True, True),
        ("on: release\njobs:\n  a:\n    with:\n      push: true", False, False),
        ("on: {push: {branches: main}, pull_request: {branches: [dev]}}", True, False),
        ("on: {push: {branches-ignore: ['ma*']}}", False, False),
        ("on: {push: {branches: ['**', '!main']}}", False, False),
        ("on: {push: {branches: ['**', '!m*', main]}}", True, False),
        ("on: {push: {tags: ['v*']}}", False, False),
        ("on: {push: {tags-ignore: ['v*'], branches: [main]}}", True, False),
        ("on: {push: {paths: &p [docs/**]}, pull_request: {paths-ignore: *p}}", False, True),
        ("on: {push: {paths: [src/**, '!**.py']}}", False, False),
        ("on: {pull_request: {types: [closed, opened]}}", False, False),
        ("on: {pull_request: {types: synchronize}}", False, True),
        ("on: {push: {paths: [[], {}]}}", True, False),
        ("on: [push", False, False),
        ("- on", False, False),
        ("on: push\0", False, False),
        ("", False, False),
    ],
)
def test_triggers(text, on_push, on_pull):
    assert (runs(text, PUSH), runs(text, PULL)) == (on_push, on_pull)


@pytest.mark.parametrize(
    ("pattern", "hit", "miss"),
    [
        ("*", "a.md", "docs/a.md"),
        ("*.jsx?", "a.js", "a.jsxx"),
        ("**.js", "src/a.js", "ajs"),
        ("**/README.md", "README.md", "xREADME.md"),
        ("docs/**/*.md", "docs/a/b/c.md", "src/docs/c.md"),
        ("v[12].[0-9]+", "v1.10", "v3.1"),
        (r"a\*", "a*", "ab"),
        ("+(a[z-a]?[", "+(a[", "a"),
    ],
)
def test_patterns(pattern, hit, miss):
    text = f"on: {{push: {{paths: ['{pattern}']}}}}"
    assert runs(text, Event("push", "main", (miss, hit)))
    assert not runs(text, Event("push", "main", (miss,)))


def test_one_path_that_is_not_ignored_is_enough():
    assert runs("on: {push: {paths-ignore: [docs/**]}}", Event("push", "main", ("docs/a", "b")))
