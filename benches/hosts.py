"""The time from one model request to the next in each real host, with whither and without.

The model answers at once, so that time is the host's own work, the command's and whither's.
The two conversations of a round take turns, a few calls each, so that a change in the machine's
speed hits both alike.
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


def converse(host: Host, own_turn: threading.Semaphore, other_turn: threading.Semaphore) -> float:
    """Plays one conversation, and returns the median of its milliseconds between requests."""
    requests = itertools.count()

    def pace() -> None:
        if next(requests) % CALLS_IN_TURN == 0:
            other_turn.release()
            assert own_turn.acquire(timeout=TIMEOUT), "the other conversation has stopped"

    host.model.pace = pace
    commands = ["true", *COMMANDS] * TURNS
    # Each differs, because a host may take a repeated call for a loop.
    host.run(*(host.shell(f"{command} # {number}") for number, command in enumerate(commands)))
    other_turn.release()
    gaps = [1e3 * (later - earlier) for earlier, later in itertools.pairwise(host.model.times)]
    return statistics.median(
        gap for call, gap in enumerate(gaps) if call >= CALLS_IN_TURN and call % CALLS_IN_TURN
    )


def play_round(first: Host, second: Host) -> dict[Host, float]:
    first_turn, second_turn = threading.Semaphore(0), threading.Semaphore(0)
    with ThreadPoolExecutor() as pool:
        medians = {first: pool.submit(converse, first, first_turn, second_turn)}
        # The second starts only when the first waits.
        assert second_turn.acquire(timeout=TIMEOUT), "the first conversation did not start"
        medians[second] = pool.submit(converse, second, second_turn, first_turn)
    return {host: median.result() for host, median in medians.items()}


def measure(name: str, rounds: int, *, is_empty: bool) -> None:
    plain, hooked = (HOSTS[name](Path(tempfile.mkdtemp())) for _ in range(2))
    hooked.install()
    if is_empty:
        shutil.copy("/bin/true", hooked.binary)
    orders = itertools.cycle([(plain, hooked), (hooked, plain)])
    results = [play_round(*order) for order in itertools.islice(orders, rounds)]
    delivered = [host.model.sent[-1].count("API-RULE") for host in (plain, hooked)]
    assert delivered == [0, 0 if is_empty else 1], "the hosts are not set up as they are labelled"
    ratios = [result[hooked] / result[plain] for result in results]
    without, with_it = (statistics.median(result[host] for result in results) for host in (plain, hooked))
    print(
        f"{name:10} {without:6.1f} ms without, {with_it:6.1f} ms with: {statistics.median(ratios):.2f}x"
        f" (rounds from {min(ratios):.2f}x to {max(ratios):.2f}x)",
        flush=True,
    )


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("hosts", nargs="*", metavar="HOST", help=f"one of {', '.join(HOSTS)} (default: all)")
parser.add_argument("--rounds", type=int, default=10, help="conversations on each side (default: 10)")
parser.add_argument("--empty", action="store_true", help="let the hooks run /bin/true in place of whither")
arguments = parser.parse_args()
for name in arguments.hosts or HOSTS:
    measure(name, arguments.rounds, is_empty=arguments.empty)
