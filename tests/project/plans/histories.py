"""Makes the commits of a small repository."""

import subprocess


def git(repo, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "-C", repo, *identity, *arguments], check=True, capture_output=True)


def commit(repo, subject, *names):
    for name in names:
        (repo / name).parent.mkdir(exist_ok=True)
        (repo / name).write_text(subject)
    git(repo, "add", "--all")
    git(repo, "commit", "--allow-empty", "--allow-empty-message", "-m", subject)
