"""The time from one model request to the next in each real host, with whither and without.

The model answers at once, so that time is the host's own work, the command's and whither's.
"""

import argparse
import itertools
import statistics
import tempfile
from pathlib import Path

from drivers import HOSTS

CALLS = 40
# The first calls of a conversation wait for the host to warm up.
WARM_UP = 5
COMMANDS = [
    "ls packages/web",
    "(cd packages/api && pwd)",
    "grep -rn old packages/cli | head",
    "git status --short",
    "echo done",
]


def median_gap(host, has_whither):
    """Plays one conversation, and returns the median of its milliseconds between requests."""
    commands = itertools.islice(itertools.cycle(COMMANDS), CALLS)
    # Each differs, because a host may take a repeated call for a loop.
    sent = host.run(*(host.shell(f"{command} # {number}") for number, command in enumerate(commands)))
    assert sent[-1].count("WEB-RULE") == has_whither, "the hosts are not set up as they are labelled"
    times = host.model.times[WARM_UP:]
    return statistics.median(1e3 * (later - earlier) for earlier, later in itertools.pairwise(times))


def measure(name, rounds):
    plain, hooked = (HOSTS[name](Path(tempfile.mkdtemp())) for _ in range(2))
    hooked.install()
    gaps = {plain: [], hooked: []}
    for number in range(rounds):
        # Each goes first in every other round, so that a change in the machine's load hits both.
        for host in (plain, hooked) if number % 2 else (hooked, plain):
            gaps[host].append(median_gap(host, has_whither=host is hooked))
    ratios = [with_it / without for without, with_it in zip(gaps[plain], gaps[hooked], strict=True)]
    without, with_it = statistics.median(gaps[plain]), statistics.median(gaps[hooked])
    print(
        f"{name:10} {without:6.1f} ms without, {with_it:6.1f} ms with: {statistics.median(ratios):.2f}x"
        f" (rounds from {min(ratios):.2f}x to {max(ratios):.2f}x)",
        flush=True,
    )


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("hosts", nargs="*", metavar="HOST", help=f"one of {', '.join(HOSTS)} (default: all)")
parser.add_argument("--rounds", type=int, default=10, help="conversations on each side (default: 10)")
arguments = parser.parse_args()
for name in arguments.hosts or HOSTS:
    measure(name, arguments.rounds)
