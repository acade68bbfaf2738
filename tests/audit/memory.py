#!/usr/bin/env python3
"""Audit generated 500 MB logs, and fail if a run's peak memory reaches 100 MB.

Usage: tests/audit/memory.py target/release/whither
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

SIZE = 500_000_000
LIMIT = 100_000_000
FILLER = "x" * 100_000


def record(kind: str, block: dict[str, object]) -> str:
    return json.dumps({"type": kind, "cwd": "/p", "sessionId": "s", "message": {"content": [block]}}) + "\n"


def call(number: int, command: str) -> str:
    return record(
        "assistant", {"type": "tool_use", "id": str(number), "name": "Bash", "input": {"command": command}}
    )


def result(number: int, output: str) -> str:
    return record("user", {"type": "tool_result", "tool_use_id": str(number), "content": output})


def ordinary() -> Iterator[str]:
    """Every command names a new directory, so that the tallies fill."""
    for number in count():
        yield call(number, f"cd /p && sed -n 1,40p pkg{number}/src/a.ts | head") + result(
            number, "a line\n" * 250
        )


def one_enormous_line() -> Iterator[str]:
    yield call(0, "cat big") + '{"type": "user", "message": "'
    while True:
        yield FILLER


def longest_lines_read() -> Iterator[str]:
    """Commands of 8 MB, and arrays of that size whose items are as small as can be."""
    for number in count():
        before, after = call(number, "@").split("@")
        yield from [before, *[FILLER] * 80, "\\n", after]
        yield '{"type": "user", "cwd": "/p", "message": {"content": ['
        yield from ["{}," * 10_000] * 260
        yield "{}]}}\n"


def unanswered_calls() -> Iterator[str]:
    for number in count():
        yield call(number, f"cat > f{number} <<'E'\n{FILLER[:60_000]}\nE")


def main(binary: str) -> int:
    worst = 0
    for pieces in (ordinary, one_enormous_line, longest_lines_read, unanswered_calls):
        with tempfile.TemporaryDirectory() as scratch:
            log, report = Path(scratch, "log.jsonl"), Path(scratch, "report.json")
            with log.open("w") as out:
                written = 0
                for piece in pieces():
                    written += out.write(piece)
                    if written >= SIZE:
                        break
            began = time.monotonic()
            with report.open("w") as out:
                child = subprocess.Popen([binary, "audit", "--format", "json", log], stdout=out)
                _, status, usage = os.wait4(child.pid, 0)
            if status != 0:
                sys.exit(f"{pieces.__name__}: the audit failed")
            peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
            worst = max(worst, peak)
            with report.open() as lines:
                commands = next(line for line in lines if '"commands"' in line).strip(" ,\n")
            print(f"{pieces.__name__}: {peak / 1e6:.0f} MB, {time.monotonic() - began:.1f} s, {commands}")
    return int(worst >= LIMIT)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
