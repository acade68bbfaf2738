"""Plays conversations to an instrumented `whither`, so that the compiler learns which code a hook runs.

The commands are only sent as text.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

BENCHES = Path(__file__).resolve().parents[1] / "benches"
FILES = {
    ".git/HEAD": "ref: refs/heads/main",
    ".git/objects/.keep": "",
    ".git/refs/.keep": "",
    "AGENTS.md": "A rule.",
    "src/AGENTS.md": "A rule for the sources.",
    "packages/web/AGENTS.md": "A rule for the package.",
    "packages/web/src/index.ts": "",
}
RULE_FORMATS = {
    ".claude/rules/{}.md": "paths",
    ".cursor/rules/{}.mdc": "globs",
    ".github/instructions/{}.instructions.md": "applyTo",
}
RULE = '---\n{key}: "packages/{package}/**/*.{{ts,tsx}}, **/*.{package}.py"\n---\nFor {key} in {package}.'
RULES = {
    name.format(package): RULE.format(key=key, package=package)
    for name, key in RULE_FORMATS.items()
    for package in ("web", "api", "cli", "db", "ui")
}
PROHIBITIONS = """
[[forbid]]
command = "yarn add"
under = "packages/web"
reason = "Use the other package manager here."

[[forbid]]
write = "packages/**/generated/**"
reason = "Run the generator instead."
"""
# The sample's commands are from other projects, and so match no rule here.
OWN_COMMANDS = [
    "cat packages/web/src/index.ts | head",
    "cd packages/web && npm test",
    "touch packages/api/new.ts",
]


def play(home: Path, project: Path, host: str, commands: list[str], tool: str = "Bash") -> None:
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
                "tool_name": tool,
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
    commands = [json.loads(line)["command"] for line in (BENCHES / "commands.jsonl").read_text().splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        project = home / "project"
        for name, text in (FILES | RULES).items():
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            (project / name).write_text(text)
        for host in ("claude", "codex"):
            play(home, project, host, (commands + OWN_COMMANDS * 2) * 8)
        play(home, project, "claude", (BENCHES / "powershell.txt").read_text().splitlines() * 4, "PowerShell")
        (project / "whither.toml").write_text(PROHIBITIONS * 50)
        play(home, project, "claude", (commands + OWN_COMMANDS) * 2)


main()
