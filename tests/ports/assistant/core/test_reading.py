import pytest

from adapters.ports.assistant.core.reading import only_reads


@pytest.mark.parametrize(
    "command", ["git diff main -- a.py | head -40", "ls; cat 'a b.py'", "grep -n 'a|b' a.py && pwd"]
)
def test_plain_readers_only_read(command):
    assert only_reads(command)


@pytest.mark.parametrize(
    "command",
    [
        "git commit -am Fix",
        "git status && git add -A",
        "ls # first\ntouch a.py",
        "ls & touch a.py",
        "echo fixed >> a.py",
        "cat $(touch a.py)",
        "git diff --output=a.py",
        "sed -i s/a/b/ a.py",
        "cat 'a.py",
    ],
)
def test_anything_else_may_write(command):
    assert not only_reads(command)
