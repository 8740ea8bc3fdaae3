"""The tickets, and what an agent does at each step. A word is a token that must get somewhere."""

import itertools
import re
import shutil
import subprocess
from pathlib import Path

from tests.soak import diary

WORD = re.compile(r"word-[a-z]+-\d+")
CONFLICT = re.compile(r"^<{7} .*\n((?s:.*?))^={7}\n((?s:.*?))^>{7} .*\n", re.MULTILINE)
MENDED = "mended"
ASKS_EVERY, HAS_FINDING_EVERY, SHARES_EVERY, SHARED_FILES = 10, 4, 5, 8


def plain_tickets(count):
    """Numbers of tickets that have no question, no finding and no shared file."""
    numbers = (n for n in itertools.count(1) if n % HAS_FINDING_EVERY and n % SHARES_EVERY)
    return list(itertools.islice((n for n in numbers if n % ASKS_EVERY != 1), count))


def files_of(number):
    return [own_file(number), *[shared_file(number)] * (number % SHARES_EVERY == 0)]


def shared_file(number):
    return f"shared/{number // SHARES_EVERY % SHARED_FILES}.txt"


def own_file(number):
    return f"tickets/{number}.txt"


def ticket_of(author):
    return int(author.rpartition("-")[2])


def subject(number):
    return f"Write ticket {number}"


def question_word(number):
    return f"word-question-{number}"


def answer_word(number):
    return f"word-answer-{number}"


def note_word(number):
    return f"word-note-{number}"


def finding_word(number):
    return f"word-finding-{number}"


def report_kind(step):
    return re.search(r'^{"kind": "(?!asked)([a-z]+)"', step, re.MULTILINE)[1]


def do(desk, step, said, strays):
    """The report that the step shows, and the words that it passes on. A repeat does no harm."""
    number = int(found[1]) if (found := re.search(r"## Ticket #(\d+)", step)) else 0
    match kind := report_kind(step):
        case "plan":
            return _plan(number, said, strays.get(str(number)))
        case "implemented":
            _implement(number, WORD.findall(said))
            return {"kind": kind, "decisions": "Wrote it."}, []
        case "resolution":
            onto, base = re.search(r"git rebase --onto (\w+) (\w+)", step).groups()
            if lines := _resolve(number, onto, base):
                diary.note(desk, "resolved", ticket=number, lines=lines)
            return {"kind": kind, "resolved": True, "note": "Kept both sides."}, []
        case "findings" if number and number % HAS_FINDING_EVERY == 0:
            words = [finding_word(number)] * (MENDED not in Path(own_file(number)).read_text())
            return {"kind": kind, kind: words}, words
        case "findings" | "dismissals":
            return {"kind": kind, kind: []}, []
    raise AssertionError(f"no ticket should need this step:\n{step}")


def _plan(number, said, stray):
    asks = number % ASKS_EVERY == 1 and answer_word(number) not in WORD.findall(said)
    words = [question_word(number)] * asks
    choices = [{"label": label, "effect": f"It is {label}."} for label in ("short", "long")]
    questions = [{"kind": "design", "question": word, "choices": choices} for word in words]
    text = " ".join(("Write it.", *sorted(set(WORD.findall(said)))))  # so a new plan has them too
    files = [*files_of(number), *[stray] * bool(stray)]
    plan = {"text": text, "files": files, "questions": questions}
    return {"kind": "plan", **plan}, words


def _implement(number, words):
    mends = finding_word(number) in words
    is_new = not _git("ls-tree", "HEAD", own_file(number))
    for name in files_of(number):
        Path(name).parent.mkdir(exist_ok=True)
        _add_line(Path(name), str(number))
    for line in (*words, *[MENDED] * mends):
        _add_line(Path(own_file(number)), line)
    length = len(Path(own_file(number)).read_text().splitlines())
    _unlock()
    _git("add", "--all")
    if _git("status", "--porcelain"):
        _git(
            "commit",
            "--message",
            subject(number) if is_new else f"Add line {length} to ticket {number}",
        )


def _resolve(number, onto, base):
    """Gives the lines in conflict. It keeps just what git shows, and so hides no earlier loss."""
    _unlock()
    if (rebase := _git_path("rebase-merge")).exists():  # a restart has cut it short, anywhere
        shutil.rmtree(rebase)
        _git("checkout", "--force", f"huntaway/{number}")
        _git("clean", "--force", "-d")
    if _succeeds("merge-base", "--is-ancestor", onto, "HEAD"):
        return []
    lines, is_done = [], _succeeds("rebase", "--onto", onto, base)
    while not is_done:
        names = _git("diff", "--name-only", "--diff-filter=U").split()
        assert names, f"the rebase has stopped with no conflict:\n{_git('status')}"
        for path in map(Path, names):
            text = path.read_text()
            lines += [line for sides in CONFLICT.findall(text) for line in "".join(sides).split()]
            path.write_text(CONFLICT.sub(r"\1\2", text))
        _git("add", *names)
        is_done = _succeeds("-c", "core.editor=true", "rebase", "--continue")
    return lines


def _unlock():
    """As a model would, after a restart has killed its git."""
    _git_path("index.lock").unlink(missing_ok=True)


def _add_line(path, line):
    if not path.exists() or line not in path.read_text().splitlines():
        with path.open("a") as file:
            file.write(f"{line}\n")


def _git_path(name):
    return Path(_git("rev-parse", "--git-path", name).strip())


def _succeeds(*arguments):
    return subprocess.run(["git", *arguments], capture_output=True).returncode == 0


def _git(*arguments):
    return subprocess.run(["git", *arguments], check=True, capture_output=True, text=True).stdout
