"""Findings reach the model in each mode, and a fix grants no permission."""

import pytest

from drivers import NOCD, counts


@pytest.mark.smoke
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


@pytest.mark.parametrize("first", [True, False])
def test_pi_gets_a_message_where_another_extension_forces_the_prompt(start, first):
    pi = start("pi")
    force = 'export default (pi) => pi.on("before_agent_start", () => ({ systemPrompt: "FORCED" }));'
    pi.put(pi.scratch / "force.js", force)
    pi.install()
    pi.settings(packages=[str(pi.scratch / "force.js"), "whither"][:: 1 if first else -1])
    pi.run()
    sent = pi.run(pi.shell("ls"), history="resume")
    assert "FORCED" in sent[0]
    assert counts(sent, NOCD) == [1, 1]
    assert counts(sent, "ROOT-RULE") == [0, 1]


def test_a_drifted_git_add_is_explained(host):
    host.install()
    # Where each command gets a new shell, the drift can only be within one command.
    keeps_directory = host.name in ("claude", "openhands")
    add = "git add packages/web/src/index.ts"
    commands = ["cd packages/web && ls", add if keeps_directory else f"cd packages/web && {add}"]
    sent = host.run(*map(host.shell, commands))
    # Claude Code tells the model of the move by itself.
    is_told = int(host.name == "openhands")
    assert counts(sent, f"The shell is now in {host.repo}/packages/web;") == [0, is_told, is_told]
    assert counts(sent, "[wrong-dir]") == [0, 0, 1]
    assert "git add src/index.ts" in sent[2]


def test_fix_mode_runs_the_fixed_command(host):
    host.needs("rewrite")
    host.install("--mode", "fix")
    # Only a cd that really runs gives the child an OLDPWD.
    sent = host.run(
        host.shell('cd . && python3 -c \'import os; print("moved:", "OLD" "PWD" in os.environ)\'')
    )
    assert "moved: False" in sent[1]
    assert "[redundant-cd]" in sent[1]


@pytest.mark.smoke
def test_block_mode_refuses(host):
    host.install("--mode", "block")
    sent = host.run(host.shell("cd . && touch refused"), host.shell("touch allowed"))
    assert "[redundant-cd]" in sent[1]
    assert not (host.repo / "refused").exists()
    assert (host.repo / "allowed").exists()


def test_certain_damage_is_refused_once(host):
    host.install()
    host.put(host.repo / "notes/keep.txt", "kept")
    slip, look = host.shell("cd packages/wbe; rm -r notes"), host.shell("cp -r notes seen")
    sent = host.run(slip, look, host.shell("cd packages/wbe; rm -r notes"))
    assert counts(sent, "make the same call again") == [0, 1, 1, 1]
    assert (host.repo / "seen/keep.txt").exists()
    assert not (host.repo / "notes").exists()


def test_codex_keeps_its_sandbox_after_a_fix(start):
    codex = start("codex")
    codex.sandbox = "read-only"
    codex.install("--mode", "fix")
    sent = codex.run(codex.shell("cd . && touch made"))
    assert "corrected for you" in sent[1]
    assert not (codex.repo / "made").exists()


def test_claude_still_asks_for_permission_after_a_fix(start):
    claude = start("claude")
    claude.allowed = "Read"
    claude.install("--mode", "fix")
    sent = claude.run(claude.shell("cd . && python3 -c \"open('packages/web/made', 'w')\" packages/web"))
    assert not (claude.repo / "packages/web/made").exists()
    assert counts(sent, "WEB-RULE") == [0, 1]


@pytest.mark.parametrize("name", ["codex", "pi"])
def test_a_forgotten_cd_is_explained(start, name):
    host = start(name)
    host.install()
    sent = host.run(host.shell("cd packages/web && ls"), host.shell("cat src/index.ts"))
    assert counts(sent, "[wrong-dir]") == [0, 0, 1]
    assert "That path is right from packages/web." in sent[2]


@pytest.mark.parametrize("name", ["claude", "pi", "openhands", "qwen", "opencode2"])
def test_a_failed_read_is_told_the_near_match(start, name):
    host = start(name)
    host.put("packages/web/src/button.tsx", "export {}")
    host.commit()
    host.install()
    sent = host.run(host.read("packages/web/lib/button.tsx"))
    assert counts(sent, "[missing-path]") == [0, 1]
    assert "packages/web/src/button.tsx" in sent[1]


def test_a_forbidden_call_does_not_run_and_the_model_gets_the_reason(host):
    host.put(
        "whither.toml",
        """
        [[forbid]]
        command = "touch"
        under = "packages/web"
        reason = "WEB-REASON"

        [[forbid]]
        write = "**/generated/**"
        reason = "WRITE-REASON"
        """,
    )
    host.install()
    sent = host.run(
        host.shell("cd packages/web && touch made"),
        host.write("packages/api/generated/a.ts", "made"),
        host.shell("touch packages/made"),
    )
    assert [str(file.relative_to(host.repo)) for file in host.repo.glob("packages/**/made")] == [
        "packages/made"
    ]
    assert not (host.repo / "packages/api/generated").exists()
    assert "WEB-REASON" in sent[1]
    assert "WRITE-REASON" in sent[2]
