"""What the person is shown of a conversation."""

import json

import pytest


@pytest.mark.parametrize("installed", [False, True])
def test_audit_reads_the_hosts_own_log(host, installed):
    if installed:
        host.install()
    host.run(*map(host.shell, ["cd $(pwd) && ls", "cd packages/web && pwd", "ls"]))
    report = json.loads(host.whither("audit", "--format", "json", *host.logs()))
    # opencode's log is a database, and has to be exported.
    if host.name != "opencode":
        assert json.loads(host.whither("audit", "--format", "json")) == report
    assert (report["hosts"], report["commands"], report["damaged_lines"]) == ({host.name: 1}, 3, 0)
    assert {finding["rule"]: finding["count"] for finding in report["findings"]} == {"redundant-cd": 1}
    unseen = {file["path"]: file["unseen"] for file in report["instructions"]}
    assert unseen == {f"{host.repo}/AGENTS.md": 0, f"{host.repo}/packages/web/AGENTS.md": int(not installed)}
    assert report["predictions"]["wrong"] == 0
    assert (report["predictions"]["matched"] > 0) == (host.name in ("claude", "openhands"))


def test_claude_shows_the_person_what_is_loaded(start):
    claude = start("claude")
    claude.flags = ["--output-format", "stream-json", "--verbose"]
    claude.install()
    claude.run(claude.shell("touch packages/web/file"))
    events = [json.loads(line) for line in claude.printed.splitlines() if line.startswith("{")]
    shown = [event.get("content", "") for event in events if event["type"] == "system"]
    assert any("whither loaded packages/web/AGENTS.md (8 B)" in line for line in shown)


def test_stats_loaded_and_audit_agree_with_what_the_model_was_told(host):
    host.install()
    commands = ["cd packages/wbe && ls", "cd packages/aip; rm -rf src", "git diff packages/web"]
    sent = host.run(*map(host.shell, commands), host.read("nowhere/a.ts"))
    told = {rule: sent[-1].count(f"whither[{rule}]") for rule in ("missing-dir", "unchecked-cd")}
    assert told == {"missing-dir": 2, "unchecked-cd": 1}
    stats = json.loads(host.whither("stats", "--format", "json"))
    assert (stats["hosts"], stats["findings"], stats["refusals"]) == ({host.name: 1}, told, 1)
    assert stats["files"]["packages/web/AGENTS.md"] == {"sent": 1, "bytes": 9}
    assert json.loads(host.whither("loaded", "--format", "json"))["findings"] == told
    report = json.loads(host.whither("audit", "--format", "json", *host.logs()))
    assert {finding["rule"]: finding["count"] for finding in report["findings"]} == told
    # Copilot CLI logs only the refusal.
    assert sum(finding["told"] for finding in report["findings"]) == 3 - (host.name == "copilot")
    assert {entry["dir"] for entry in report["directories"]} <= {str(host.repo), f"{host.repo}/packages/web"}


@pytest.mark.parametrize("name", ["opencode", "opencode2", "copilot", "gemini", "qwen"])
def test_a_subagent_is_no_conversation_of_its_own(start, name):
    host = start(name)
    host.install()
    host.run(*host.subagent(host.shell("cd packages/wbe && ls")))
    stats = json.loads(host.whither("stats", "--format", "json"))
    assert (stats["conversations"], stats["findings"]) == (1, {"missing-dir": 1})
