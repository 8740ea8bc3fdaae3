"""The token ring on huntaway's kernel and on SimPy, side by side.

100 actors pass 10 tokens round a ring, and each hop takes a random time. Both sides deliver the
same number of messages into mailboxes. Short rounds alternate, and each side's best counts,
so that other load on the machine drops out.
"""

import argparse
import random
import time
from collections.abc import Generator
from typing import Any

import simpy

from benchmarks.measuring import best_of, print_versions
from runtime import Actor, Context, Message, actor
from runtime.chooser import Chooser
from runtime.simulator import Simulator

ACTORS = 100
TOKENS = 10
LONGEST_HOP = 100


class Token(Message, tag="ring.token"):
    hops: int


@actor("ring.node")
class Node(Actor):
    successor: str

    def receive(self, message: Message, ctx: Context) -> None:
        if isinstance(message, Token):
            ctx.send(self.successor, Token(message.hops + 1))


def on_huntaway(messages: int, *, digest: bool) -> float:
    simulator = Simulator(Chooser(1), latency=LONGEST_HOP, digest=digest)
    for place in range(ACTORS):
        simulator.boot(f"node-{place}", Node(f"node-{(place + 1) % ACTORS}"))
    simulator.run()
    for token in range(TOKENS):
        simulator.admit("start", f"node-{token * ACTORS // TOKENS}", Token(0))
    began = time.process_time()
    simulator.run(steps=messages)
    return time.process_time() - began


def on_simpy(messages: int) -> float:
    env = simpy.Environment()
    mailboxes = [simpy.Store(env) for _ in range(ACTORS)]
    draw = random.Random(1).random
    finished = env.event()
    delivered = 0

    def node(mailbox: simpy.Store, successor: simpy.Store) -> Generator[simpy.Event, Any, None]:
        nonlocal delivered
        while True:
            hops = yield mailbox.get()
            delivered += 1
            if delivered == messages:
                finished.succeed()
            yield env.timeout(int(draw() * (LONGEST_HOP + 1)))
            successor.put(hops + 1)

    for place in range(ACTORS):
        env.process(node(mailboxes[place], mailboxes[(place + 1) % ACTORS]))
    for token in range(TOKENS):
        mailboxes[token * ACTORS // TOKENS].put(0)
    began = time.process_time()
    env.run(finished)
    return time.process_time() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=100)
    options = parser.parse_args()
    messages = options.messages
    sides = {
        "SimPy": lambda: on_simpy(messages),
        "huntaway": lambda: on_huntaway(messages, digest=False),
        "huntaway, digest on": lambda: on_huntaway(messages, digest=True),
    }
    best = best_of(options.rounds, sides)
    print_versions()
    for name, seconds in best.items():
        print(f"{name:20} {messages / seconds:10,.0f} messages/s  {best['SimPy'] / seconds:.2f}×")


if __name__ == "__main__":
    main()
