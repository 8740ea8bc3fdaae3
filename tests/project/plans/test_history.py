import pytest

from adapters.project.plans import history
from adapters.project.plans.history import plan_from_git
from adapters.support.reading.place import InputError
from tests.project.plans.histories import commit, git


def changes(repo, revisions):
    (milestone,) = plan_from_git(repo, revisions).milestones
    return [(ticket.number, ticket.title, *ticket.files) for ticket in milestone.tickets]


def test_first_parent_commits_become_tickets(repo):
    git(repo, "switch", "--create", "side")
    commit(repo, "Side one", "c.txt")
    commit(repo, "Side two", "d.txt")
    git(repo, "switch", "main")
    commit(repo, "Nothing")
    git(repo, "mv", "a.txt", "z.txt")
    commit(repo, "Rename")
    git(repo, "merge", "side", "-m", "Merge")
    assert changes(repo, "main") == [
        (1, "Begin", "a.txt", "src/b.txt"),
        (2, "Rename", "a.txt", "z.txt"),
        (3, "Merge", "c.txt", "d.txt"),
    ]
    assert changes(repo, "main~1..main") == [(1, "Merge", "c.txt", "d.txt")]


def test_the_title_names_the_repository_and_the_range(repo):
    git(repo.parent, "clone", "--bare", "sheep", "sheep.git")
    for path in (repo, repo / "src", repo.with_suffix(".git")):
        assert plan_from_git(path, "main").milestones[0].title == "M1 — sheep main"


def test_odd_names_stay_as_they_are(repo):
    names = ["\nline", ' "quoted" ', "-dash", "main", "羊.txt"]
    commit(repo, "", *names)
    ((_, title, *files),) = changes(repo, "main~1..main")
    assert title.startswith("Commit ")
    assert files == names


def test_git_settings_change_nothing(repo, monkeypatch):
    expected = changes(repo, "main")
    git(repo, "config", "log.showRoot", "false")
    git(repo, "config", "diff.relative", "true")
    git(repo, "config", "color.ui", "always")
    git(repo, "config", "i18n.logOutputEncoding", "UTF-16")
    monkeypatch.setenv("GIT_DIR", "elsewhere")
    assert changes(repo / "src", "main") == expected


@pytest.mark.parametrize(
    ("revisions", "message"),
    [
        ("nope..main", "range 'nope..main': git says: bad revision"),
        ("a.txt", "bad revision"),
        ("main..main", "holds no commits"),
        ("main~1..main", "no commit in the range changes a file"),
        ("", "not a range"),
        ("--all", "not a range"),
        ("\0", "cannot run git"),
    ],
)
def test_a_bad_range_is_refused(repo, revisions, message):
    commit(repo, "Nothing")
    with pytest.raises(InputError, match=message):
        plan_from_git(repo, revisions)


@pytest.mark.parametrize(("name", "message"), [(".", "not a git repo"), ("absent", "No such")])
def test_what_is_no_repository_is_refused(repo, name, message):
    with pytest.raises(InputError, match=message):
        plan_from_git(repo.parent / name, "main")


def test_missing_git_is_named(repo, monkeypatch):
    monkeypatch.setenv("PATH", str(repo))
    with pytest.raises(InputError, match="git is not installed"):
        plan_from_git(repo, "main")


def test_commits_are_bounded(repo, monkeypatch):
    commit(repo, "More", "c.txt")
    monkeypatch.setattr(history, "MAX_TICKETS", 1)
    with pytest.raises(InputError, match="more than the limit"):
        plan_from_git(repo, "main")
