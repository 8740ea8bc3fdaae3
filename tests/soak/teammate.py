"""Someone who pushes to the base from a clone of their own, while the tickets are under way."""

import subprocess

from tests.soak import rote
from tests.soak.habit import Habits

LOOK_SECONDS = 0.3
HEADING = "Shared by all\n\n"  # keeps a line above it apart from those that tickets add below


class Teammate(Habits):
    """A ticket's first build sets off a push, so a slow machine gets no more than a fast one."""

    def __init__(self, fleet, tickets):
        super().__init__(LOOK_SECONDS, self._keep_up)
        self._fleet, self._clone = fleet, fleet.root / "teammate"
        self._due = {number: change for number in tickets if (change := change_beside(number))}
        fleet.checkout.git("clone", "--quiet", fleet.checkout.remote, self._clone)

    def start_shared_files(self):
        (self._clone / "shared").mkdir()
        for index in range(rote.SHARED_FILES):
            (self._clone / f"shared/{index}.txt").write_text(HEADING)
        self._commit("Start the shared files")
        self._git("push", "origin", "trunk")
        self._fleet.note("founded", commit=self._head())

    def _keep_up(self):
        for entry in self._fleet.diary():
            if entry.event == "reported" and entry.kind == "implemented":
                number = rote.ticket_of(entry.session)
                if change := self._due.pop(number, None):
                    self._push(f"teammate-{number}", *change)

    def _push(self, line, name, is_on_top):
        path, subject = self._clone / name, f"Add {line}"
        while True:
            self._git("fetch", "origin")
            self._git("reset", "--hard", "origin/trunk")
            tip, text = self._head(), path.read_text() if path.exists() else ""
            path.parent.mkdir(exist_ok=True)
            path.write_text(f"{line}\n{text}" if is_on_top else f"{text}{line}\n")
            self._commit(subject)
            try:
                self._git("push", "origin", "trunk")
                break
            except subprocess.CalledProcessError as refusal:
                is_locked = "cannot lock ref" in refusal.stderr
                if not is_locked and self._git("ls-remote", "origin", "trunk").startswith(tip):
                    raise  # no other push came first
        self._fleet.note("pushed", commit=self._head(), subject=subject, file=name, line=line)

    def _commit(self, subject):
        self._git("add", "--all")
        self._git("commit", "--author", "Teammate <teammate@example.com>", "--message", subject)

    def _head(self):
        return self._git("rev-parse", "HEAD").strip()

    def _git(self, *arguments):
        given = {"cwd": self._clone, "env": self._fleet.env, "text": True, "capture_output": True}
        return subprocess.run(["git", *arguments], check=True, **given).stdout


def change_beside(number):
    """The file that gets a line while this ticket is under way, and whether that goes on top."""
    if number % 40 == 2:  # both add the file
        return rote.own_file(number), False
    if number % 40 == 10:  # both add to its end
        return rote.shared_file(number), False
    if number % 20 == 5:  # merges cleanly
        return rote.shared_file(number), True
    if number % 4 == 3:
        return f"team/{number % 3}.txt", False
    return None
