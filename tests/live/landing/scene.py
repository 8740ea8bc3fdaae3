"""A real daemon on real git, whose sessions follow a test's cues, and what its user can see."""

import itertools
import json
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import attrs

from adapters.daemon import api, client
from adapters.project.home import Home
from adapters.views import shapes
from tests.live.machine import wait_until
from tests.soak import cues
from tests.soak.fleet import DIRECT, SLUG, new_fleet, when_clean
from tests.standins.github import GitHubStandIn
from tests.standins.herdr import HerdrStandIn
from tests.standins.tools import tool

SECONDS = 180
COMMIT = "git add --all; git commit --quiet --message 'Some work'"
# A ticket brings its tests as scripts in checks/.
CHECKS = 'for check in checks/*; do [ ! -e "$check" ] || sh "$check" || exit 1; done'

_HOLD = """\
mv "$1.shut" "$1.held" 2> /dev/null || exit 0
while [ -e "$1.held" ]; do sleep 0.2; done
! rm "$1.cut" 2> /dev/null
"""


def writes(path, text="text"):
    """A cue that commits one file."""
    return f"mkdir -p {Path(path).parent}; echo '{text}' > {path}; {COMMIT}"


def install(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


@attrs.frozen
class Gate:
    """As text it is a shell command. While it is shut, the first to run that waits in it."""

    scene: "Scene"
    path: Path

    def __str__(self):
        return f"hold {self.path}"

    def shut(self):
        self.path.with_suffix(".shut").touch()

    def holds(self):
        return self.path.with_suffix(".held").exists()

    def await_arrival(self):
        self.scene.wait(self.holds)

    def open(self):
        self.path.with_suffix(".shut").unlink(missing_ok=True)
        self.path.with_suffix(".held").unlink(missing_ok=True)

    def cut(self):
        """Makes the command fail."""
        self.path.with_suffix(".cut").touch()
        self.open()


class Scene:
    def __init__(self, fleet, stack):
        self.fleet, self.root, self.checkout = fleet, fleet.root, fleet.checkout
        self.verify, self.settings, self.github = [CHECKS], DIRECT, None
        self.repo = ""  # further keys of [repo]
        self._stack, self._tickets, self._serial = stack, {}, itertools.count(1)
        (fleet.desk / "cues").mkdir()
        install(self.root / "bin" / "hold", _HOLD)

    # Before the run

    @property
    def next_number(self):
        return len(self._tickets) + 1

    def ticket(self, title, files, *builds, reviews=(), blocked_by=()):
        """Gives its number. `builds` and `reviews` are the cues for those steps, in order."""
        number = self.next_number
        self._tickets[number] = {"title": title, "files": files, "blocked_by": list(blocked_by)}
        self.cue(title, "implemented", *builds)
        self.cue(title, "findings", *reviews)
        return number

    def cue(self, title, kind, *scripts):
        cues.leave(self.fleet.desk, title, kind, map(str, scripts))

    def gate(self, *, is_shut=True):
        gate = Gate(self, self.root / f"gate-{next(self._serial)}")
        if is_shut:
            gate.shut()
        return gate

    def train_gate(self):
        """It holds the first train in its verify, so that the tickets behind it share the next."""
        gate = self.gate()
        self.verify.append(when_clean(gate))
        return gate

    def use_github(self):
        self.github = self._stack.enter_context(GitHubStandIn(self.root, self.checkout.remote))
        self._stack.callback(self.checkout.huntaway, "down", check=False)
        self.fleet.env |= self.github.environment
        return self.github

    def start(self, *, agents=0, check=True, tracks_config=False):
        """By default every ticket has an agent."""
        repo = f'github = "acme/widgets"\n{self.repo}' if self.github else self.repo
        gh = f'gh = "{tool("gh")}"\n' if self.github else ""
        more = f'{gh}[waits]\npoll = "1s"\n{self.settings}'
        agents = agents or len(self._tickets)
        self.fleet.configure(agents, (0, 0), verify=self.verify, repo=repo, more=more)
        if tracks_config:
            self.shell(COMMIT, self.checkout.folder)
        what = self._post_issues() if self.github else self._write_plan()
        return self.checkout.huntaway("run", what, "--yes", check=check)

    def _post_issues(self):
        milestone = self.github.add_milestone(SLUG)
        for ticket in self._tickets.values():
            body = "\n".join(("## Files", *(f"- `{name}`" for name in ticket["files"])))
            self.github.add_issue(ticket["title"], body, milestone, blocked_by=ticket["blocked_by"])
        return SLUG

    def _write_plan(self):
        lines = ["[[milestone]]", f'title = "{SLUG}"']
        for number, ticket in self._tickets.items():
            lines += "[[milestone.ticket]]", f"number = {number}"
            lines += (f"{key} = {json.dumps(value)}" for key, value in ticket.items())
        (plan := self.root / "plan.toml").write_text("\n".join(lines))
        return plan

    # What people do

    def shell(self, script, folder=None):
        given = {"cwd": folder or self.root, "env": self.fleet.env, "stdin": subprocess.DEVNULL}
        done = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, **given)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def fresh_clone(self):
        folder = self.root / f"clone-{next(self._serial)}"
        self.shell(f"git clone --quiet --recurse-submodules {self.checkout.remote} {folder}")
        return folder

    def teammate(self, script):
        """Runs it in a clone of their own, and pushes the result, if need be by force."""
        self.shell(f"{script}; git push --quiet --force origin trunk", self.fresh_clone())

    def answer(self, question, label, words=""):
        (letter,) = (each.letter for each in question.choices if each.label == label)
        self.checkout.huntaway("answer", question.id, f"{letter}: {words}" if words else letter)

    # What the user sees. It is asked of the daemon as the commands do, which saves an interpreter.

    def stages(self):
        status = client.call(self._home, api.ReadStatus(), shapes.Status)
        return {ticket.number: ticket.stage for ticket in status.tickets}

    def inbox(self):
        return client.call(self._home, api.ReadInbox(), shapes.Listed).inbox

    def await_stage(self, stage, *numbers):
        self.wait(lambda: {*map(self.stages().get, numbers)} == {stage})

    def await_question(self, number):
        def asked():
            inbox = self.inbox()
            items = [item.id for item in inbox.items if item.ticket == number]
            return next((each for each in inbox.questions if each.item in items), None)

        return self.wait(asked)

    def worktree(self, number):
        return self.checkout.state / "worktrees" / str(number)

    def files(self):
        return self.checkout.on_remote("ls-tree", "-r", "--name-only", "trunk").split()

    def text(self, path):
        return self.checkout.on_remote("show", f"trunk:{path}")

    def commits(self, number):
        """Those on the base that name the ticket in their trailer."""
        return self.checkout.on_remote("rev-list", f"--grep=Ticket: {number}$", "trunk").split()

    def steps(self, number, kind=""):
        """The instructions that its sessions got, by the kind of report that they ask for."""
        steps = (each for each in self.fleet.diary() if each.event == "step")
        return [each.text for each in steps if each.ticket == number and kind in ("", each.kind)]

    def wait(self, condition):
        def is_met():
            miscues = [each.text for each in self.fleet.diary() if each.event == "miscue"]
            assert not miscues, miscues[0]
            return condition()

        return wait_until(is_met, SECONDS, self._account)

    def _account(self):
        return self.checkout.huntaway("inbox", check=False).stdout + self.checkout.account()

    @property
    def _home(self):
        return Home(self.checkout.folder, self.checkout.state)

    def play(self, *stories):
        """A story is a generator: it sets the scene, yields for the run to start, and checks it.

        Those of one play share the run, so they must not disturb each other.
        """
        begun = [story(self) for story in stories]
        for story in begun:
            next(story)
        self.start()
        for story in begun:
            with suppress(StopIteration):
                next(story)
        self.shell(CHECKS, self.fresh_clone())
        assert self.checkout.huntaway("replay").returncode == 0


@contextmanager
def new_scene(herdr=HerdrStandIn, *, has_remote=True):
    with new_fleet(herdr=herdr, has_remote=has_remote) as fleet, ExitStack() as stack:
        yield Scene(fleet, stack)
