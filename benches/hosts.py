"""The time from one model request to the next in each real host: alone, with empty hooks, and with whither.

The model answers at once, so that time is the host's own work, the command's and whither's.
The conversations of a round take turns, a few calls each, so that a change in the machine's
speed hits all alike.
"""

import argparse
import itertools
import shutil
import statistics
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from drivers import HOSTS, TIMEOUT, Host

COMMANDS = [
    "ls packages/web",
    "(cd packages/api && pwd)",
    "grep -rn old packages/cli | head",
    "git status --short",
    "echo done",
]
# The first call of a turn follows the wait for it, and is not counted.
CALLS_IN_TURN = 1 + len(COMMANDS)
# Nor is the first turn, in which the host warms up.
TURNS = 9
# These keep one `whither serve` running, so they have no hooks to leave empty.
WITH_ADAPTERS = ("opencode", "openhands", "pi")


def converse(host: Host, own_turn: threading.Semaphore, next_turn: threading.Semaphore) -> float:
    """Plays one conversation, and returns the median of its milliseconds between requests."""
    requests = itertools.count()

    def pace() -> None:
        if next(requests) % CALLS_IN_TURN == 0:
            next_turn.release()
            assert own_turn.acquire(timeout=TIMEOUT), "another conversation has stopped"

    host.model.pace = pace
    commands = ["true", *COMMANDS] * TURNS
    # Each differs, because a host may take a repeated call for a loop.
    host.run(*(host.shell(f"{command} # {number}") for number, command in enumerate(commands)))
    next_turn.release()
    gaps = [1e3 * (later - earlier) for earlier, later in itertools.pairwise(host.model.times)]
    return statistics.median(
        gap for call, gap in enumerate(gaps) if call >= CALLS_IN_TURN and call % CALLS_IN_TURN
    )


def play_round(hosts: list[Host]) -> dict[Host, float]:
    turns = [threading.Semaphore(0) for _ in hosts]
    medians = {}
    with ThreadPoolExecutor() as pool:
        for host, own_turn, next_turn in zip(hosts, turns, [*turns[1:], turns[0]], strict=True):
            # Each starts only when the one before it waits.
            assert not medians or own_turn.acquire(timeout=TIMEOUT), "a conversation did not start"
            medians[host] = pool.submit(converse, host, own_turn, next_turn)
    return {host: median.result() for host, median in medians.items()}


def measure(name: str, rounds: int) -> None:
    alone, with_whither, with_empty = (HOSTS[name](Path(tempfile.mkdtemp())) for _ in range(3))
    with_whither.install()
    sides = {"whither": with_whither}
    if alone.name not in WITH_ADAPTERS:
        with_empty.install()
        shutil.copy("/bin/true", with_empty.binary)
        sides["empty hooks"] = with_empty
    hosts = [alone, *sides.values()]
    orders = itertools.cycle(itertools.permutations(hosts))
    results = [play_round(list(order)) for order in itertools.islice(orders, rounds)]
    for host in hosts:
        is_delivered = "API-RULE" in host.model.sent[-1]
        assert is_delivered == (host is with_whither), "the hosts are not set up as they are labelled"
    print(f"{name}: {statistics.median(result[alone] for result in results):.1f} ms alone")
    for label, host in sides.items():
        ratios = [result[host] / result[alone] for result in results]
        print(
            f"  with {label}: {statistics.median(result[host] for result in results):.1f} ms,"
            f" {statistics.median(ratios):.2f}x (rounds from {min(ratios):.2f}x to {max(ratios):.2f}x)",
            flush=True,
        )


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("hosts", nargs="*", metavar="HOST", help=f"one of {', '.join(HOSTS)} (default: all)")
parser.add_argument("--rounds", type=int, default=6, help="conversations on each side (default: 6)")
arguments = parser.parse_args()
for name in arguments.hosts or HOSTS:
    measure(name, arguments.rounds)
