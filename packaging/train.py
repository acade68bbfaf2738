"""Plays conversations to an instrumented `whither`, so that the compiler learns which code a hook runs.

The commands are only sent as text.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

SAMPLE = Path(__file__).resolve().parents[1] / "benches/commands.jsonl"
FILES = {
    ".git/HEAD": "ref: refs/heads/main",
    "AGENTS.md": "A rule.",
    "src/AGENTS.md": "A rule for the sources.",
    "packages/web/AGENTS.md": "A rule for the package.",
    "packages/web/src/index.ts": "",
    **{f".claude/rules/{it}.md": f'---\npaths: "**/*.{it}"\n---\nFor {it}.' for it in ("ts", "py", "rs")},
    **{f".cursor/rules/{it}.mdc": f"---\nglobs: {it}/**\n---\nFor {it}." for it in ("src", "docs", "tests")},
}


def play(home: Path, project: Path, host: str, commands: list[str]) -> None:
    environment = {name: os.environ[name] for name in ("PATH", "LLVM_PROFILE_FILE")}
    # One file, into which each process merges its counts.
    environment["LLVM_PROFILE_FILE"] = environment["LLVM_PROFILE_FILE"].replace("_%p", "")
    environment |= {"HOME": str(home), "SHELL": "/bin/bash"}
    for call, command in enumerate(commands):
        for event in ("PreToolUse", "PostToolUse"):
            payload = {
                "hook_event_name": event,
                "session_id": f"{host}-{call // 50}",
                "cwd": str(project),
                "tool_name": "Bash",
                "tool_use_id": str(call),
                "tool_input": {"command": command},
            }
            subprocess.run(
                ["whither", "hook", host],
                input=json.dumps(payload).encode(),
                cwd=project,
                env=environment,
                stdout=subprocess.PIPE,
                check=True,
            )


def main() -> None:
    commands = [json.loads(line)["command"] for line in SAMPLE.read_text().splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        project = home / "project"
        for name, text in FILES.items():
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            (project / name).write_text(text)
        for host in ("claude", "codex"):
            play(home, project, host, commands * 8)


main()
