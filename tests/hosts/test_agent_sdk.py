"""The Claude Agent SDK runs Claude Code's hooks, from the settings that its program lets it read."""

import json
from pathlib import Path

import pytest

from drivers import NOCD, NODE_BIN, counts
from drivers.host import INSTALLED

SDK = INSTALLED / "agent-sdk/node_modules/@anthropic-ai/claude-agent-sdk/sdk.mjs"
HERE = Path(__file__).parent


def query(claude, **options):
    """Enters a package, mistypes a directory, and returns the requests that the model got."""
    options |= {"allowedTools": ["Bash"], "permissionMode": "default"}
    turns = map(claude.shell, ["cd packages/web && echo $((6 * 7))-printed", "cd scr && ls"])
    program = [NODE_BIN / "node", HERE / "agent_sdk.mjs", SDK, json.dumps(options)]
    sent = claude.play(turns, lambda: claude.execute(*program))
    assert "42-printed" in sent[1]
    return sent


def assert_hooks_ran(sent):
    assert counts(sent, "[missing-dir]") == [0, 0, 1]
    assert counts(sent, NOCD) == [1, 1, 1]


@pytest.mark.smoke
def test_the_hooks_work_by_default(start):
    claude = start("claude")
    claude.install()
    sent = query(claude)
    assert_hooks_ran(sent)
    assert counts(sent, "WEB-RULE") == [0, 1, 1]


@pytest.mark.parametrize("scope", ["user", "project", "local"])
def test_the_hooks_work_if_their_scope_is_a_setting_source(start, scope):
    claude = start("claude")
    claude.env["PATH"] += f":{claude.binary.parent}"
    claude.install("--scope", scope)
    sent = query(claude, settingSources=sorted({scope, "project"}))
    assert_hooks_ran(sent)
    assert counts(sent, "WEB-RULE") == [0, 1, 1]


@pytest.mark.parametrize(
    "options",
    [
        {"settingSources": ["user"]},
        {"disallowedTools": ["Read(packages/web/AGENTS.md)"]},
        {"settings": {"permissions": {"deny": ["Read(packages/web/AGENTS.md)"]}}},
    ],
)
def test_instructions_that_the_program_withholds_are_not_sent(start, options):
    claude = start("claude")
    claude.install()
    sent = query(claude, **options)
    assert counts(sent, NOCD) == [1, 1, 1]
    assert counts(sent, "WEB-RULE") == [0, 0, 0]


@pytest.mark.parametrize("sources", [[], ["project", "local"]])
def test_the_hooks_are_off_if_their_scope_is_no_setting_source(start, sources):
    claude = start("claude")
    claude.install()
    sent = query(claude, settingSources=sources)
    for text in ("WEB-RULE", "[missing-dir]", NOCD):
        assert counts(sent, text) == [0, 0, 0]
