"""Fills fuzz/corpus with first inputs, made from the project's own tests."""

import json
import tomllib
from collections.abc import Iterator
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent


def commands() -> Iterator[str]:
    for path in sorted(TOP.glob("grammar-tests/*.toml")):
        for cases in tomllib.loads(path.read_text()).values():
            yield from (command for command, _ in cases)
    for line in (TOP / "benches/commands.jsonl").read_text().splitlines():
        yield json.loads(line)["command"]


def conversation(choice: int, command: str) -> str:
    """The events around one call, in the form of the host that `choice` picks."""
    arguments = {"command": command, "file_path": "/repo/web/a.ts", "path": "web/a.ts"}
    events: list[dict[str, object]]
    if choice % 2 == 0:
        tool = ["bash", "terminal", "write", "apply_patch", "bash", "file_editor"][choice // 2 % 6]
        call = {"conversation": "c", "dir": "/repo", "tool": tool, "call": "1", "input": arguments}
        events = [{"event": event, **call} for event in ("start", "before", "after")]
    else:
        tool = ["Bash", "Bash", "apply_patch", "Write", "Bash", "Read"][choice // 2 % 6]
        common = {"session_id": "c", "cwd": "/repo", "source": "startup", "tool_response": "/repo/web\n"}
        names = ("SessionStart", "PreToolUse", "PostToolUse", "SubagentStart", "PostCompact")
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": "1"}
        events = [{"hook_event_name": name, **common, **call} for name in names]
    return "\n".join(json.dumps(event) for event in events)


def write(target: str, inputs: list[bytes]) -> None:
    folder = TOP / "fuzz/corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    for index, content in enumerate(inputs):
        (folder / f"seed-{index}").write_bytes(content)


if __name__ == "__main__":
    numbered = [(index % 24, command) for index, command in enumerate(commands())]
    powershell = tomllib.loads((TOP / "grammar-tests/powershell.toml").read_text()).values()
    in_powershell = [(32 + index % 12, case[0]) for cases in powershell for index, case in enumerate(cases)]
    write("analyze", [bytes([choice]) + text.encode() for choice, text in numbered + in_powershell])
    write("fix", [bytes([choice]) + f"cd . && {text}; git -C . gc".encode() for choice, text in numbered])
    write("hook", [bytes([choice]) + conversation(choice, text).encode() for choice, text in numbered])
    write("audit", [path.read_bytes() for path in sorted(TOP.glob("tests/audit/**/*.json*"))])
