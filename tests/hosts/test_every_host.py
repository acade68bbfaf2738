"""What holds on every host. `sent[n]` is the request that follows the model's nth turn."""

import json
from pathlib import Path

import pytest

from drivers import NOCD, counts
from model import Turn


def test_without_whither_the_rule_never_arrives(host):
    sent = host.run(host.shell("cd packages/web && pwd"), host.shell("ls"))
    assert f"{host.repo}/packages/web" in sent[1]
    assert counts(sent, "ROOT-RULE") == [1, 1, 1]
    assert counts(sent, "WEB-RULE") == [0, 0, 0]


def test_a_cd_brings_the_rule_once(host):
    host.install()
    sent = host.run(
        host.shell("cd packages/web && pwd"), host.shell(f"git diff {host.repo}/packages/web/src")
    )
    assert counts(sent, "WEB-RULE") == [0, 1, 1]
    assert counts(sent, "ROOT-RULE") == [1, 1, 1]
    assert "API-RULE" not in sent[-1]
    assert "last error: none" in host.whither("doctor").lower()


def test_touches_without_a_cd_bring_rules(host):
    host.install()
    sent = host.run(
        host.shell("perl -pi -e s/old/new/ packages/web/src/index.ts"),
        host.write("packages/api/new/file.ts", "made"),
        host.read("packages/cli/src/index.ts"),
        host.shell("git diff packages/db/src && false"),
        host.shell("cat packages/ui/AGENTS.md"),
        host.shell("git diff packages/web packages/api packages/cli packages/db packages/ui"),
    )
    assert (host.repo / "packages/web/src/index.ts").read_text() == "new\n"
    for turn, rule in enumerate(["WEB-RULE", "API-RULE", "CLI-RULE", "DB-RULE", "UI-RULE"], 1):
        assert counts(sent, rule) == [0] * turn + [1] * (7 - turn), rule


def test_a_file_tool_that_fails_brings_the_rule(host):
    host.needs("text with a failure")
    host.install()
    sent = host.run(host.read("packages/web/src/missing.ts"), host.shell("git diff packages/web"))
    assert counts(sent, "WEB-RULE") == [0, 1, 1]


def test_a_new_file_brings_the_rule(host):
    host.install()
    sent = host.run(host.shell("mkdir -p packages/web/new && echo made > packages/web/new/file.ts"))
    assert (host.repo / "packages/web/new/file.ts").read_text() == "made\n"
    assert counts(sent, "WEB-RULE") == [0, 1]


def test_an_unknown_directory_is_learnt_afterwards(host):
    host.install()
    sent = host.run(host.shell('cd "$UNKNOWN" && pwd'), host.shell("true"))
    assert counts(sent, "WEB-RULE") == [0, 1, 1]


def test_parallel_calls_bring_each_rule_once(host):
    host.install()
    commands = [
        "git diff packages/web",
        "git diff packages/web/src",
        "git diff packages/api",
        "git diff packages/cli",
    ]
    sent = host.run(Turn([*map(host.shell, commands), host.read("packages/db/src/index.ts")]))
    for rule in ("WEB-RULE", "API-RULE", "CLI-RULE", "DB-RULE"):
        assert counts(sent, rule) == [0, 1], rule


def test_compaction_lets_the_rule_come_again(host):
    host.install()
    sent = host.across_compaction(
        host.shell("git diff packages/web"), host.shell("git diff packages/web/src")
    )
    assert counts(sent, "WEB-RULE") == [0, 1]
    assert counts(sent, "ROOT-RULE") == [1, 1]
    # Copilot CLI runs no hook between a compaction and the next call.
    assert counts(sent, NOCD) == [int(host.name != "copilot"), 1]


@pytest.mark.parametrize(("history", "held"), [("resume", 1), ("fork", 1), (None, 0)])
def test_a_rule_comes_again_only_if_the_history_lacks_it(host, history, held):
    host.needs(history)
    if held:
        host.needs("kept context")
    host.install()
    host.run(host.shell("git diff packages/web"))
    sent = host.run(host.shell("git diff packages/web/src packages/api"), history=history)
    assert counts(sent, "WEB-RULE") == [held, 1]
    assert counts(sent, "API-RULE") == [0, 1]
    assert counts(sent, "ROOT-RULE") == [1, 1]
    assert counts(sent, NOCD) == [1, 1]


def test_a_sibling_worktree_has_its_own_rules(host):
    tree = host.scratch / "feature"
    host.git("worktree", "add", tree)
    host.put(tree / "packages/web/AGENTS.md", "FEATURE-RULE\n")
    host.install()
    sent = host.run(host.shell(f"cd {tree}/packages/web && pwd"))
    assert counts(sent, "FEATURE-RULE") == [0, 1]
    assert counts(sent, "ROOT-RULE") == [1, 1]
    assert "WEB-RULE" not in sent[-1]


def test_a_worktree_that_the_command_makes_has_its_rules(host):
    host.install()
    sent = host.run(host.shell("git worktree add ../feature && cd ../feature/packages/web && ls"))
    assert counts(sent, "WEB-RULE") == [0, 1]


def test_before_write_refuses_the_first_write_once(host):
    host.put("whither.toml", "[hooks]\nbefore-write = true\n")
    host.install()
    sent = host.run(
        host.shell("echo draft >> packages/web/notes"),
        host.shell("echo final >> packages/web/notes"),
        host.write("packages/api/draft.ts", "draft"),
        host.write("packages/api/final.ts", "final"),
    )
    assert counts(sent, "WEB-RULE") == [0, 1, 1, 1, 1]
    # Gemini CLI loads its own file when the write is made.
    assert counts(sent, "API-RULE") == [0, 0, 0, 1, 2 if host.name == "gemini" else 1]
    assert (host.repo / "packages/web/notes").read_text() == "final\n"
    assert [file.name for file in host.repo.glob("packages/api/*.ts")] == ["final.ts"]


def test_nocd_is_said_at_the_start_and_noted_once(host):
    host.install()
    doomed = "cd packages/wbe && ls"
    sent = host.run(
        *map(host.shell, ["cd $(pwd) && ls", "cd $(pwd) && ls packages", doomed, f"{doomed} src"])
    )
    assert f"`cd {host.repo} &&`" in sent[0]
    assert counts(sent, NOCD)[0] == 1
    assert counts(sent, "[redundant-cd]") == [0, 1, 1, 1, 1]
    assert counts(sent, "[missing-dir]") == [0, 0, 0, 1, 2]


def test_fix_mode_runs_the_fixed_command(host):
    host.needs("rewrite")
    host.install("--mode", "fix")
    # Only a cd that really runs gives the child an OLDPWD.
    sent = host.run(
        host.shell('cd . && python3 -c \'import os; print("moved:", "OLD" "PWD" in os.environ)\'')
    )
    assert "moved: False" in sent[1]
    assert "[redundant-cd]" in sent[1]


def test_block_mode_refuses(host):
    host.install("--mode", "block")
    sent = host.run(host.shell("cd . && touch refused"), host.shell("touch allowed"))
    assert "[redundant-cd]" in sent[1]
    assert not (host.repo / "refused").exists()
    assert (host.repo / "allowed").exists()


def test_a_long_file_arrives_whole(host):
    lines = [
        f"Rule {number:03} of the web package: keep the déjà vu out of the code." for number in range(320)
    ]
    host.put("packages/web/AGENTS.md", "\n".join(lines))
    host.install()
    sent = host.run(host.shell("touch packages/web/x && seq 9000"), host.shell("true"))
    # Claude Code's two hooks carry less than this, so there the rest comes with the next call.
    is_split = host.name == "claude"
    assert ("continues with your next call" in sent[1]) == is_split
    assert [line for line in lines if sent[2 if is_split else 1].count(line) != 1] == []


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


def test_an_installation_by_an_earlier_release_still_works(host):
    host.needs("earlier release")
    released = Path(__file__).parents[1] / "released/home"
    (host.scratch / "bin").symlink_to(host.binary.parent)
    for file in released.glob(f".{host.name}/**/*.*"):
        host.put(
            host.home / file.relative_to(released), file.read_text().replace("/scratch", str(host.scratch))
        )
    if host.name == "pi":
        host.settings(**json.loads((released / ".pi/agent/settings.json").read_text()))
    sent = host.run(host.shell("git diff packages/api"), host.shell("cd $UNKNOWN && pwd"), host.shell("ls"))
    assert counts(sent, "API-RULE") == [0, 1, 1, 1]
    assert counts(sent, "WEB-RULE") == [0, 0, 1, 1]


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


def test_it_can_be_switched_off_and_removed(host):
    host.install()
    host.env["WHITHER_DISABLE"] = "1"
    disabled = host.run(host.shell("git diff packages/web"))
    del host.env["WHITHER_DISABLE"]
    host.whither("uninstall", host.name)
    for sent in (disabled, host.run(host.shell("git diff packages/web"))):
        assert counts(sent, "WEB-RULE") == counts(sent, NOCD) == [0, 0]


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


def test_a_drifted_git_add_is_explained(host):
    host.install()
    # Where each command gets a new shell, the drift can only be within one command.
    keeps_directory = host.name in ("claude", "openhands")
    add = "git add packages/web/src/index.ts"
    commands = ["cd packages/web && ls", add if keeps_directory else f"cd packages/web && {add}"]
    sent = host.run(*map(host.shell, commands))
    assert counts(sent, f"The shell is now in {host.repo}/packages/web;") == [0, *[int(keeps_directory)] * 2]
    assert counts(sent, "[wrong-dir]") == [0, 0, 1]
    assert "git add src/index.ts" in sent[2]


@pytest.mark.parametrize("mode", ["warn", "block"])
def test_a_file_tool_that_leaves_the_worktree_is_flagged(host, mode):
    tree = host.repo.parent / "tree"
    host.git("worktree", "add", "-q", tree)
    host.install("--mode", mode)
    if host.name == "gemini":
        # It refuses a write outside its workspace before any hook runs.
        host.flags = ["--include-directories", host.repo]
    stray = host.repo / "packages/web/stray.ts"
    main, host.repo = host.repo, tree
    sent = host.run(host.write(str(stray), "made"), host.write("packages/web/own.ts", "made"))
    assert counts(sent, "[leaves-worktree]") == [0, 1, 1]
    assert f"the main checkout, {main}" in sent[1]
    assert (tree / "packages/web/own.ts").exists()
    assert stray.exists() == (mode == "warn")


@pytest.mark.parametrize("name", ["AGENTS.md", "CLAUDE.md"])
def test_search_then_read_then_edit_brings_each_rule_once(host, name):
    for file in list(host.repo.glob("**/AGENTS.md")):
        file.rename(file.with_name(name))
    host.put(f"packages/web/{name}", "WEB-RULE\n\n@style.md\n")
    host.put("packages/web/style.md", "IMPORTED-RULE\n")
    host.put(".claude/rules/ts.md", '---\npaths: ["**/*.ts"]\n---\nFIRST-GLOB-RULE\n')
    host.put(".cursor/rules/ts.mdc", "---\nglobs: packages/web/**/*.ts\n---\nSECOND-GLOB-RULE\n")
    host.put(".github/instructions/ts.instructions.md", '---\napplyTo: "**/*.ts"\n---\nTHIRD-GLOB-RULE\n')
    host.commit()
    host.install()
    file = "packages/web/src/index.ts"
    searches = ["grep -rn old packages/*/", "grep -rn old packages/web", f"grep -n old {file}"]
    sent = host.run(*map(host.shell, searches), host.read(file), host.edit(file, "old", "new"))
    assert (host.repo / file).read_text() == "new\n"
    rules = [
        f"{rule}-RULE" for rule in ("ROOT", "WEB", "IMPORTED", "FIRST-GLOB", "SECOND-GLOB", "THIRD-GLOB")
    ]
    assert {rule: sent[-1].count(rule) for rule in rules} == dict.fromkeys(rules, 1)
    assert "API-RULE" not in sent[-1]
    assert "whither loaded" not in sent[-1]
