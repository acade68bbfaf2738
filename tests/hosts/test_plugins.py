"""The plugins in this repository, installed by each host's own command from a git URL."""

import shutil
from pathlib import Path

import pytest

from drivers import NOCD, counts
from sources import GitServer, serving

CHECKOUT = Path(__file__).parents[2]
COMMANDS = {
    "claude": ["plugin marketplace add {url}", "plugin install whither@whither"],
    "codex": ["plugin marketplace add {url}", "plugin add whither@whither"],
    "copilot": ["plugin marketplace add {url}", "plugin install whither@whither"],
    "qwen": ["extensions install {url}:whither-qwen --consent"],
    "gemini": ["extensions install {clone}/plugins/whither-gemini --consent"],
}


def install_plugin(host):
    clone = host.scratch / "clone"
    for part in (".claude-plugin", "plugins"):
        shutil.copytree(CHECKOUT / part, clone / part)
    for step in (["init", "-b", "main"], ["add", "--all"], ["commit", "-m", "Add files"]):
        host.git("-C", clone, *step)
    with serving(GitServer, clone) as server:
        for command in COMMANDS[host.name]:
            host.execute(host.program, *command.format(url=f"{server}/whither.git", clone=clone).split())


def assert_is_served_once(host):
    sent = host.run(host.shell("cd packages/web && pwd"), host.shell("cd wbe && ls"))
    assert counts(sent, "WEB-RULE") == [0, 1, 1]
    assert counts(sent, "[missing-dir]") == [0, 0, 1]
    assert counts(sent, NOCD) == counts(sent, "ROOT-RULE") == [1, 1, 1]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_plugin_serves_alone_and_beside_an_installation(start, name):
    host = start(name)
    install_plugin(host)
    host.env["PATH"] += f":{host.binary.parent}"
    assert_is_served_once(host)
    report = host.whither("doctor")
    assert report.count(": ok, as a plugin") == 1
    assert "Last error: none" in report
    host.install()
    assert_is_served_once(host)


def test_claude_finds_no_fault_with_the_marketplace(start):
    claude = start("claude")
    for directory in (CHECKOUT, CHECKOUT / "plugins/whither"):
        assert "Validation passed" in claude.execute(claude.program, "plugin", "validate", directory)
