"""What an idle daemon costs, with sessions open, pull requests waiting and landing waits running.

Run it as `python -m tests.soak.idle`, with herdr on the PATH. It reads /proc, so it needs Linux.
"""

import os
import time
from collections import Counter
from pathlib import Path

import click

from tests.live.machine import wait_until
from tests.soak import rote
from tests.soak.fleet import SLUG, new_fleet
from tests.standins.github import GitHubStandIn
from tests.standins.tools import tool

HOURLY_QUOTA = 5000
SETTLE_SECONDS = 35  # a round of polls, which fills the cache of ETags
_GITHUB = 'github = "acme/widgets"'
_BY_PULL_REQUEST = '[landing]\nmode = "pull-request"\nmerged_by = "user"\n'


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--agents", type=click.IntRange(3), default=30)
@click.option("--seconds", type=click.IntRange(1), default=300, help="Of the measurement.")
def main(agents, seconds):
    with new_fleet() as fleet, GitHubStandIn(fleet.root, fleet.checkout.remote) as github:
        _bring_to_rest(fleet, github, agents)
        pid, requests, entries = fleet.daemon, len(github.requests), len(fleet.diary())
        before = _cpu_seconds(pid)
        time.sleep(seconds)
        own, children = (now - then for now, then in zip(_cpu_seconds(pid), before, strict=True))
        megabytes = _resident_megabytes(pid)
        statuses = Counter(each.status for each in github.requests[requests:])
        turns = sum(entry.event == "heard" for entry in fleet.diary()[entries:])
        tickets = fleet.checkout.read("status")["tickets"]
        tabs = len(fleet.herdr.call("tab.list")["tabs"])
    charged = (statuses.total() - statuses[304]) * 3600 / seconds
    click.echo(f"{tabs} sessions and {len(github.pulls)} pull requests, for {seconds} s")
    for stage, count in Counter(ticket["stage"] for ticket in tickets).items():
        click.echo(f"{count:>4} {stage}")
    click.echo(f"daemon: {own / seconds:.2%} of a core (target 1%), {megabytes:.0f} MB (120 MB)")
    click.echo(f"gh and git, started by it: {children / seconds:.2%} of a core")
    click.echo(f"together: {(own + children) / seconds:.2%} of a core (target 3%)")
    click.echo(f"messages to a model: {turns} (target 0)")
    click.echo(
        f"GitHub: {statuses.total()} requests, {statuses[304]} of them free; "
        f"{charged:.0f} an hour count, {charged / HOURLY_QUOTA:.1%} of the quota (target 10%)"
    )


def _bring_to_rest(fleet, github, agents):
    """A third each: a pull request for the user to merge, a wait for that, and a long turn."""
    third = agents // 3
    numbers = rote.plain_tickets(agents)
    first, later, slow = numbers[:third], numbers[third : 2 * third], numbers[2 * third :]
    fleet.env |= github.environment
    endless = [rf"(?s)Carry out the plan.*## Ticket #{number}:" for number in slow]
    more = f'gh = "{tool("gh")}"\n{_BY_PULL_REQUEST}'
    # The overlap shows only in their plans, so they start, and must then wait for their turn.
    strays = {late: rote.own_file(early) for early, late in zip(first, later, strict=True)}
    fleet.configure(agents, (0, 0), endless=endless, strays=strays, repo=_GITHUB, more=more)
    milestone = github.add_milestone(SLUG)
    for number in numbers:
        body = f"## Files\n- `{rote.own_file(number)}`"
        github.add_issue(rote.subject(number), body, milestone, number=number)
    fleet.checkout.huntaway("run", SLUG, "--yes")

    def is_quiet():
        diary = fleet.diary()
        has_begun = len({entry.session for entry in diary}) >= agents and github.pulls
        return has_begun and time.time() - diary[-1].at > SETTLE_SECONDS

    wait_until(is_quiet, 900, fleet.checkout.account)
    if len(github.pulls) != third:
        raise click.ClickException(f"{len(github.pulls)} pull requests are open, not {third}")


def _cpu_seconds(pid):
    """Its own, and those of the children that it has waited for."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    ticks = [int(field) / os.sysconf("SC_CLK_TCK") for field in fields[11:15]]
    return sum(ticks[:2]), sum(ticks[2:])


def _resident_megabytes(pid):
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


if __name__ == "__main__":
    main()
