"""An agent with one tool, a new Bash for each command. You play the model: type a command, or `/compact`."""

import os
import subprocess
import sys
from uuid import uuid4

from whither_client import Event, Whither


def run(command: str) -> str:
    done = subprocess.run(["bash", "-c", command], stdin=subprocess.DEVNULL, capture_output=True, check=False)
    return (done.stdout + done.stderr).decode(errors="replace")


def tell_model(text: str | None) -> None:
    if text:
        print(text.rstrip())


start: Event = {"event": "start", "conversation": str(uuid4()), "dir": os.getcwd(), "shell_model": "fresh"}

with Whither(["whither", "serve", "--mode=fix", "--unknown-dir=probed"]) as whither:
    tell_model(whither.send(start).get("context"))
    for line in sys.stdin:
        call, command = str(uuid4()), line.removesuffix("\n")
        if command == "/compact":
            tell_model(whither.send({**start, "event": "lost"}).get("context"))
            continue
        before = whither.send({**start, "event": "before", "call": call, "command": command})
        if "refusal" in before:
            tell_model(before["refusal"])
            continue
        output = run(before.get("command", command))
        after = whither.send({**start, "event": "after", "call": call, "output": output})
        for text in (output, before.get("context"), after.get("context")):
            tell_model(text)
