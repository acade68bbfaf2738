"""The agent loops of docs/embedding.md."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = {
    "agent.rs": ["agent"],
    "agent.ts": ["node", ROOT / "examples/agent.ts"],
    "agent.py": ["python", ROOT / "examples/agent.py"],
}
# What the model does, and the marks in what it is then told.
CONVERSATION = [
    ("cd $(pwd) && printf OUT-%s 1", ["OUT-1", "whither[redundant-cd]", "corrected", "ROOT-RULE"]),
    ("touch web/a && printf OUT-%s 2", ["was not run", "WEB-RULE"]),
    ("touch web/a && printf OUT-%s 3", ["OUT-3"]),
    ('cd "$(cat where)" && printf OUT-%s 4', ["OUT-4", "API-RULE"]),
    ("/compact", ["already run in"]),
    ("ls web", ["ROOT-RULE", "WEB-RULE"]),
]
MARK = re.compile(r"OUT-\d|[A-Z]+-RULE|whither\[.*?\]|corrected|was not run|already run in")


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_plays_a_whole_conversation(name, tmp_path):
    files = {
        "AGENTS.md": "ROOT-RULE",
        "web/AGENTS.md": "WEB-RULE",
        "api/AGENTS.md": "API-RULE",
        "where": "api",
        "whither.toml": "hooks.before-write = true",
    }
    for path, text in files.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(text)
    typed = "".join(f"{line}\n" for line, _ in CONVERSATION)

    told = subprocess.check_output(EXAMPLES[name], input=typed, text=True, cwd=tmp_path, timeout=60)

    assert MARK.findall(told) == ["already run in", *(mark for _, marks in CONVERSATION for mark in marks)]
