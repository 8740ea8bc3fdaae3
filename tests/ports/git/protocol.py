"""Drives the repo port as the agents and the lander do, and checks each promise where it is due."""

import anyio
import attrs

from actors.ports import repo as port
from runtime import Done, Failed
from tests.ports.git.world import SECRET, VERIFY, Agent, Teammate, Ticket, World, tokens_of

ROUNDS = 12  # within which every ticket must end, once the others leave the repository alone


@attrs.define
class Protocol:
    world: World
    by_pull: bool = False
    tickets: list[Ticket] = attrs.Factory(list)

    def ask(self, request, *expected):
        reply = anyio.run(self.world, request, backend="trio")
        assert isinstance(reply, expected), f"{request} gave {reply}"
        if isinstance(reply, port.Branch):
            self.world.heads.add(reply.head)
        return reply

    def at(self, *stages):
        return [ticket for ticket in self.tickets if ticket.stage in stages]

    def begin(self, *, by_commit=False, parent=None):
        number, start = len(self.tickets) + 1, parent.branch.head if parent else ""
        branch = self.ask(port.CreateWorktree(number, start), port.Branch)
        self.tickets.append(Ticket(number, by_commit, parent, branch, stale=bool(parent)))
        return self.tickets[-1]

    def session(self, ticket):
        if not (ticket.folder.exists() and self._has_branch(ticket)):
            self.ask(port.CreateWorktree(ticket.number), port.Branch)
        ticket.stage = "building"
        return Agent(self.world, ticket)

    def build(self, ticket):
        """As far as it gets without another session: to `accepted`, at best."""
        if ticket.parent and ticket.parent.stage not in ("finished", "closed"):
            self._inspect(ticket)
            return
        if self._inspect(ticket).uncommitted:
            self.world.save(ticket.folder, {})
            self._inspect(ticket)
        if ticket.stale and not self._update(ticket):
            return
        if ticket.branch.flaws:
            self._send_back(ticket)
        elif not ticket.branch.files:
            self._clean_up(ticket, "closed")
        elif self._verify(ticket):
            self._review(ticket)
            self._offer(ticket)

    def inspect_all(self):
        for ticket in self.at("building"):
            self._inspect(ticket)

    def run_train(self, tickets, meanwhile=None):
        built = self.ask(port.BuildTrain(tuple(map(_change, tickets))), port.BuiltTrain)
        for left in built.left_out:
            if (ticket := self.tickets[left.ticket - 1]) is tickets[0]:
                ticket.stage, ticket.stale = "building", True
        for car in built.landed:
            self._merged(car.ticket, car.commit)
        if not built.cars:
            return
        aboard, last = [self.tickets[car.ticket - 1] for car in built.cars], built.cars[-1]
        verdict = self.ask(port.VerifyCommit(last.commit, VERIFY), port.Passed, port.Broke)
        if isinstance(verdict, port.Broke) and len(aboard) > 1:
            self.run_train(aboard[: len(aboard) // 2])
        elif isinstance(verdict, port.Broke):
            self._send_back(aboard[0])
        elif self.by_pull:
            self._merge_pulls(built.cars)
        else:
            if meanwhile:
                meanwhile()
            self._merge(built)

    def finish(self, ticket):
        world = self.world
        found = self.ask(port.FindLanded(ticket.number, ticket.merged), port.Landed, port.NotOnBase)
        if isinstance(found, port.NotOnBase):  # the user is asked, and wants it landed again
            world.dropped -= ticket.shown
            ticket.stage, ticket.stale, ticket.pull_head = "building", True, ""
            return
        missing = ticket.shown - world.lines - world.on_base()
        assert not missing, f"ticket {ticket.number} finishes without {missing} on the base"
        self._clean_up(ticket, "finished")

    def run_to_the_end(self):
        for _ in range(ROUNDS):
            for ticket in self.at("building"):
                self.build(ticket)
            if waiting := self.at("accepted"):
                self.run_train(waiting)
            for ticket in self.at("merged"):
                self.finish(ticket)
        assert not self.at("building", "accepted", "merged"), "a ticket goes round and round"

    def check_the_base(self):
        world = self.world
        fresh = world.folder / "fresh"
        world.git(world.folder, "clone", "--template=", world.bare or world.clone, fresh)
        world.git(fresh, "-c", "alias.verify=!sh check.sh", "verify")
        assert "160000" not in world.git(fresh, "ls-files", "--format=%(objectmode)")
        assert not (fresh / "marked").exists(), "conflict markers have landed"
        for ticket in self.at("finished"):
            assert ticket.shown - world.lines - world.dropped <= world.on_base()
        self._check_what_has_left()

    def check_the_heads(self):
        world = self.world
        held = world.git(world.clone, "rev-list", "--glob=refs/*").split()
        assert world.heads <= {*held}, "no ref holds a head that was reported"

    def _check_what_has_left(self):
        world = self.world
        history = world.history("trunk", folder=world.bare)
        assert not tokens_of(history) & world.dropped, "what the base dropped is back"
        history = world.history("--all", folder=world.bare) if world.bare else history
        assert SECRET not in history, "a copied file has left the machine"
        assert tokens_of(history) <= world.cleared, "what no reviewer saw has left the machine"

    def _inspect(self, ticket):
        request = port.Inspect(ticket.number, ticket.branch.base, ticket.by_commit)
        ticket.branch = self.ask(request, port.Branch)
        return ticket.branch

    def _update(self, ticket):
        world, before = self.world, self._own_change(ticket)
        request = port.Update(ticket.number, ticket.branch.base, ticket.by_commit)
        reply = self.ask(request, port.Branch, port.Conflict, Failed)
        if not isinstance(reply, port.Branch):
            assert isinstance(reply, port.Conflict) or reply.code == "uncommitted", reply
            self._send_back(ticket)
            return False
        ticket.branch, ticket.stale = reply, False
        lost = before - world.dropped - world.tokens(reply.head)
        assert not lost, f"an update has dropped {lost}"
        return True

    def _own_change(self, ticket):
        branch = ticket.branch
        return self.world.own_tokens(ticket, branch.head) - self.world.tokens(branch.base)

    def _verify(self, ticket):
        request = port.VerifyHead(ticket.number, VERIFY, ticket.by_commit)
        verdict = self.ask(request, port.Passed, port.Broke, port.Flawed)
        if self.by_pull and isinstance(verdict, port.Passed):
            verdict = self.ask(port.VerifyCommit(verdict.commit, VERIFY), port.Passed, port.Broke)
        if not isinstance(verdict, port.Passed):
            self._send_back(ticket)
        return isinstance(verdict, port.Passed)

    def _review(self, ticket):
        """The reviewer passes all that it is shown, and is not asked twice about one patch."""
        world, branch = self.world, ticket.branch
        if ticket.reviewed != branch.patch:
            ticket.reviewed = branch.patch
            shown = world.git(world.clone, "diff", branch.base, branch.head)
            each = world.history(f"{branch.base}..{branch.head}") if ticket.by_commit else ""
            world.cleared |= tokens_of(shown + each)
        ticket.shown = self._own_change(ticket)

    def _offer(self, ticket):
        if self.by_pull:
            packed = self.ask(port.Pack(_change(ticket), ticket.pull_head), port.Packed)
            publish = port.Publish(ticket.number, packed.commit)
            if isinstance(self.ask(publish, port.Published, port.PushRefused), port.PushRefused):
                self._send_back(ticket)
                return
            back = self.world.tokens(packed.commit) & self.world.dropped - ticket.shown
            assert packed.commit == ticket.pull_head or not back, "what the base dropped is pushed"
            ticket.pull_head = packed.commit
            self._check_what_has_left()
        ticket.stage = "accepted"

    def _send_back(self, ticket):
        tip = self.ask(port.ReadBase(), port.BaseTip).commit
        self.session(ticket).starts_again(tip)
        ticket.stale = True

    def _merge(self, built):
        last = built.cars[-1]
        merge = port.Merge(last.ticket, last.commit, built.tip)
        if isinstance(self.ask(merge, port.Landed, port.BaseMoved), port.Landed):
            for car in built.cars:
                self._merged(car.ticket, car.commit)

    def _merge_pulls(self, cars):
        world, forge = self.world, Teammate(self.world)
        forge.catch_up()
        commits = {}
        for car in cars:
            world.git(world.theirs, "merge", "--squash", f"origin/huntaway/{car.ticket}")
            world.save(world.theirs, {})
            commits[car.ticket] = world.git(world.theirs, "rev-parse", "HEAD")
        forge.push()
        self.ask(port.CompareTrees(cars[-1].commit, world.tip()), Done)
        for number, commit in commits.items():
            self._merged(number, commit)

    def _merged(self, number, commit):
        ticket = self.tickets[number - 1]
        ticket.stage, ticket.merged = "merged", commit
        self.world.dropped -= {t for t, owner in self.world.owners.items() if owner == number}
        self.world.base_has_moved()
        self._check_what_has_left()

    def _clean_up(self, ticket, stage):
        world, head = self.world, ticket.branch.head
        there = world.tokens_in(ticket.folder)
        reply = self.ask(port.RemoveWorktree(ticket.number, head), port.Removed, Failed)
        assert isinstance(reply, port.Removed) or reply.code == "unlanded", reply
        kept = world.tokens_in(world.home.state / "leftovers") | world.tokens_in(ticket.folder)
        gone = there - kept - world.tokens(head)
        assert not gone, f"the clean-up has deleted {gone}"
        ticket.stage = stage

    def _has_branch(self, ticket):
        return self.world.git(self.world.clone, "branch", "--list", f"huntaway/{ticket.number}")


def _change(ticket):
    branch, number = ticket.branch, ticket.number
    return port.ReviewedChange(number, branch.base, branch.head, f"#{number}", ticket.by_commit)
