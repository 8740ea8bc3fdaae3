import pytest

from adapters.ports.assistant.core.landing_commands import lands


@pytest.mark.parametrize(
    "command",
    [
        "git push",
        "git -C 'a b' -c x=y --no-pager push origin",
        "make && /usr/bin/git --git-dir=.git merge main",
        "cd a\nA=1 env git -C . push",
        "(git -C . \\\n merge main) | cat",
        "gh pr merge 7",
        "cat <<END\ntext\nEND\ngit -C . push",
    ],
)
def test_a_push_or_a_merge_is_told(command):
    assert lands(command)


@pytest.mark.parametrize(
    "command",
    [
        'git -C /work commit -m "Fix the merge of settings"',
        "git -C merge log --grep push",
        "git -C . merge-base a b",
        "git stash push",
        "git commit -m 'Docs\n\ngit push is denied; git merge too'",
        "cat > a.md <<'END'\ngit push\nIt's done\nEND",
        "grep -r 'git push' docs",
        "git -C",
        "echo '",
    ],
)
def test_those_words_elsewhere_are_not(command):
    assert not lands(command)
