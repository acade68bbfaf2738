"""Installing, sharing and removing whither. A broken installation stops nothing."""

import json
from pathlib import Path

import pytest

from drivers import NOCD, NODE_BIN, counts
from model import Turn


def test_install_finds_the_agents_on_this_machine(start):
    copilot = start("copilot")
    said = copilot.whither("install")
    found = [line.split(",")[0].removeprefix("Found ") for line in said.splitlines() if "Found " in line]
    assert found == ["Pi", "Codex", "Claude Code", "Copilot CLI"]
    assert counts(copilot.run(Turn([copilot.shell("git diff packages/web")])), "WEB-RULE") == [0, 1]
    assert copilot.whither("doctor").count(": ok, in ") == 4
    copilot.whither("uninstall")
    assert ": ok, in " not in copilot.whither("doctor")


def test_it_can_be_switched_off_and_removed(host):
    host.install()
    host.env["WHITHER_DISABLE"] = "1"
    disabled = host.run(host.shell("git diff packages/web"))
    del host.env["WHITHER_DISABLE"]
    host.whither("uninstall", host.name)
    for sent in (disabled, host.run(host.shell("git diff packages/web"))):
        assert counts(sent, "WEB-RULE") == counts(sent, NOCD) == [0, 0]


@pytest.mark.parametrize("damage", ["echo broken >&2; exit 2", "echo '{not json'", None])
def test_a_broken_binary_stops_nothing(host, damage):
    host.install()
    if damage:
        host.binary.write_text(f"#!/bin/sh\n{damage}\n")
    else:
        host.binary.unlink()
    sent = host.run(host.shell("cd packages/web && touch ran && echo $((6 * 7))-printed"))
    assert (host.repo / "packages/web/ran").exists()
    assert "42-printed" in sent[1]
    assert "WEB-RULE" not in sent[1]


def put_hooks_of_the_first_release(host, file):
    released = Path(__file__).parents[1] / "released/home" / file
    (host.scratch / "bin").symlink_to(host.binary.parent)
    host.put(host.home / file, released.read_text().replace("/scratch", str(host.scratch)))


def test_codexs_hooks_of_the_first_release_still_work(start):
    codex = start("codex")
    put_hooks_of_the_first_release(codex, ".codex/hooks.json")
    sent = codex.run(*map(codex.shell, ["git diff packages/api", "cd $UNKNOWN && pwd", "ls"]))
    assert counts(sent, "API-RULE") == [0, 1, 1, 1]
    assert counts(sent, "WEB-RULE") == [0, 0, 1, 1]


def test_claudes_hooks_of_the_first_release_stop_nothing(start):
    """Some of them pass `--part`, which whither no longer takes."""
    claude = start("claude")
    put_hooks_of_the_first_release(claude, ".claude/settings.json")
    sent = claude.run(claude.shell("cd packages/web && touch ran && echo $((6 * 7))-printed"))
    assert (claude.repo / "packages/web/ran").exists()
    assert "42-printed" in sent[1]
    assert "--part" not in sent[1]


def test_a_teammate_is_told_how_to_get_whither_and_is_then_served_from_the_path(host):
    host.put("whither.toml", '[team]\nget-with = "./get-it"\n')
    host.install("--scope", "project")
    flags = {"pi": ["--approve"], "claude": ["--verbose", "--output-format", "stream-json"]}
    host.flags = flags.get(host.name, host.flags)
    sent = host.run(host.shell("git diff packages/web && echo 41-printed | tr 1 2"))
    assert "42-printed" in sent[1]
    assert counts(sent, "WEB-RULE") == [0, 0]
    assert (host.home / ".local/share/whither/told" / host.name).exists()
    assert ("./get-it" in host.printed, "./get-it" in sent[0]) == (
        host.shows == "always",
        host.shows == "never",
    )
    host.env["PATH"] += f":{host.binary.parent}"
    sent = host.run(host.shell("git diff packages/web"))
    assert counts(sent, "WEB-RULE") == [0, 1]
    assert "./get-it" not in sent[1] + host.printed


@pytest.mark.parametrize("name", ["opencode", "opencode2", "copilot", "gemini", "qwen"])
def test_two_installations_speak_once(start, name):
    host = start(name)
    host.env["PATH"] += f":{host.binary.parent}"
    host.install()
    host.install("--scope", "project")
    if name == "copilot":
        host.whither("install", "claude", "--scope", "project")
    sent = host.run(
        host.shell("git diff packages/web"), host.shell("cd packages/wbe && ls"), host.shell("cd . && ls")
    )
    assert counts(sent, NOCD) == [1, 1, 1, 1]
    assert counts(sent, "WEB-RULE") == [0, 1, 1, 1]
    assert counts(sent, "[missing-dir]") == [0, 0, 1, 1]
    assert counts(sent, "[redundant-cd]") == [0, 0, 0, 1]
    assert "WEB-RULE" not in host.whither("loaded")
    assert f"({host.name}, in {host.repo})" in host.printed


@pytest.mark.parametrize("name", ["gemini", "qwen"])
def test_comments_in_the_settings_stay(start, name):
    host = start(name)
    settings = host.home / f".{name}/settings.json"
    settings.write_text(
        "// Mine.\n" + json.dumps(json.loads(settings.read_text()) | {"$version": 4}, indent=2)
    )
    before = settings.read_text()
    host.install()
    assert settings.read_text().startswith("// Mine.\n")
    assert counts(host.run(host.shell("git diff packages/web")), "WEB-RULE") == [0, 1]
    host.whither("uninstall", name)
    assert settings.read_text() == before


def test_pi_installs_the_package_itself(start):
    pi = start("pi")
    pi.install()
    package = (pi.home / ".pi/agent/whither").rename(pi.scratch / "package")
    pi.settings()
    pi.execute(NODE_BIN / "pi", "install", package)
    sent = pi.run(pi.shell("git diff packages/web"))
    assert counts(sent, "WEB-RULE") == [0, 1]
    assert f"<working_directory>\nShell commands already run in {pi.repo}" in sent[0]


def test_codex_runs_the_hooks_once_they_are_trusted(start):
    codex = start("codex")
    codex.flags = []
    codex.put(codex.home / ".codex/hooks.json", "\ufeff{}")
    assert "/hooks" in codex.install()
    assert "until you trust" in codex.whither("doctor")
    assert counts(codex.run(codex.shell("git diff packages/web")), "WEB-RULE") == [0, 0]
    codex.trust_hooks()
    codex.install()
    assert "until you trust" not in codex.whither("doctor")
    assert counts(codex.run(codex.shell("git diff packages/web")), "WEB-RULE") == [0, 1]


def assert_doctor_agrees(host, cwd, runs):
    sent = host.run(host.shell("cd nowhere && ls"), cwd=cwd)
    assert ("[missing-dir]" in sent[-1]) == runs
    return host.execute(host.binary, "doctor", cwd=cwd, status=int(not runs))


def install_for_the_team(host):
    host.env["PATH"] += f":{host.binary.parent}"
    return host.install("--scope", "project")


def test_doctor_knows_whether_a_teams_set_up_runs_in_a_package(host):
    runs = "only when started at the project's root" not in install_for_the_team(host)
    if host.name == "codex":
        host.trust_hooks()
    if host.name == "pi":
        host.put(host.home / ".pi/agent/trust.json", json.dumps({str(host.repo): True}))
    assert_doctor_agrees(host, host.repo / "packages/web", runs)
    if not runs:
        host.install()
        assert_doctor_agrees(host, host.repo / "packages/web", runs=True)


@pytest.mark.parametrize("name", ["pi", "copilot", "qwen"])
def test_doctor_knows_whether_the_project_is_trusted(start, name):
    host = start(name)
    host.env.pop("COPILOT_ALLOW_ALL", None)
    host.flags = {"copilot": ["--allow-all-tools"], "qwen": ["--allowed-tools", "run_shell_command"]}.get(
        name, []
    )
    if name == "qwen":
        host.settings(security={"auth": {"selectedType": "openai"}, "folderTrust": {"enabled": True}})
    install_for_the_team(host)
    assert "does not trust" in assert_doctor_agrees(host, host.repo, runs=False)
    file, trust = {
        "pi": (".pi/agent/trust.json", {str(host.scratch): True}),
        "copilot": (".copilot/config.json", {"trustedFolders": [str(host.scratch)]}),
        "qwen": (".qwen/trustedFolders.json", {str(host.repo): "TRUST_PARENT"}),
    }[name]
    host.put(host.home / file, json.dumps(trust))
    assert_doctor_agrees(host, host.repo, runs=True)


def test_doctor_knows_which_folders_gemini_trusts(start):
    gemini = start("gemini")
    del gemini.env["GEMINI_CLI_TRUST_WORKSPACE"]
    install_for_the_team(gemini)
    # With no screen to ask on, it does not start at all.
    gemini.execute(*gemini.command(None), status=55)
    gemini.execute(gemini.binary, "doctor", status=1)
    gemini.put(gemini.home / ".gemini/trustedFolders.json", json.dumps({str(gemini.repo): "TRUST_FOLDER"}))
    assert_doctor_agrees(gemini, gemini.repo, runs=True)


def test_codex_runs_a_trusted_projects_hooks_in_a_new_worktree(start):
    codex = start("codex")
    codex.flags = []
    install_for_the_team(codex)
    codex.commit()
    codex.git("worktree", "add", "../tree")
    assert_doctor_agrees(codex, codex.scratch / "tree", runs=False)
    codex.trust_hooks()
    assert "skips" not in assert_doctor_agrees(codex, codex.scratch / "tree", runs=True)
    config = codex.home / ".codex/config.toml"
    config.write_text(config.read_text().replace('"trusted"', '"untrusted"'))
    assert_doctor_agrees(codex, codex.scratch / "tree", runs=False)


def test_copilot_is_served_by_the_hooks_for_claude(start):
    copilot = start("copilot")
    copilot.env["PATH"] += f":{copilot.binary.parent}"
    copilot.put("CLAUDE.md", "OTHER-RULE\n")
    copilot.whither("install", "claude", "--scope", "project", "--mode", "fix", "--before-write")
    sent = copilot.run(
        copilot.shell("cd packages/web && pwd"),
        copilot.write("packages/api/new.ts", "made"),
        copilot.read("packages/db/src/index.ts"),
        copilot.shell('cd "$UNKNOWN/../cli" && pwd'),
        copilot.shell("cd . && env | grep -c ^OLD | sed s/^/moved:/"),
    )
    assert "Each command gets a new shell" in sent[0]
    assert "The shell is now in" not in sent[-1]
    for turn, rule in enumerate(["ROOT-RULE", "WEB-RULE", "API-RULE", "DB-RULE", "CLI-RULE"]):
        assert counts(sent, rule) == [0] * turn + [1] * (6 - turn), rule
    assert not (copilot.repo / "packages/api/new.ts").exists()
    assert "moved:0" in sent[5]
    assert "whither loaded packages/web/AGENTS.md" in copilot.printed
    assert "Last error: none" in copilot.whither("doctor")
