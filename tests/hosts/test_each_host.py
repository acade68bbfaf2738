"""What is particular to one host."""

import json
import shutil

import pytest

from drivers import NOCD, NODE_BIN, counts
from drivers.codex import patch
from model import Call, Turn


def test_pi_installs_the_package_itself(start):
    pi = start("pi")
    pi.install()
    package = (pi.home / ".pi/agent/whither").rename(pi.scratch / "package")
    pi.settings()
    pi.execute(NODE_BIN / "pi", "install", package)
    sent = pi.run(pi.shell("git diff packages/web"))
    assert counts(sent, "WEB-RULE") == [0, 1]
    assert f"<working_directory>\nShell commands already run in {pi.repo}" in sent[0]


def test_pi_probes_without_changing_the_result(start):
    pi = start("pi")
    pi.install()
    sent = pi.run(pi.shell('(cd "$UNKNOWN" && cat src/index.ts); exit 7'))
    assert counts(sent, "WEB-RULE") == [0, 1]
    assert "old\n" in sent[1]
    assert "exited with code 7" in sent[1]
    assert "probe-" not in sent[1]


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


def test_pi_follows_its_command_prefix(start):
    pi = start("pi")
    pi.settings(shellCommandPrefix="cd packages/web")
    pi.install()
    sent = pi.run(pi.shell(f"cd {pi.repo} && ls"))
    assert f"`cd {pi.repo}/packages/web &&`" in sent[0]
    assert "[redundant-cd]" not in sent[1]


def test_pi_new_resume_fork_and_list_context(start):
    pi = start("pi")
    pi.install()
    with pi.rpc() as send:

        def touch(package):
            sent = pi.play([pi.shell(f"git diff packages/{package}")], lambda: send("prompt", message="go"))
            return counts(sent, f"{package.upper()}-RULE")

        events = []
        pi.play([pi.shell("touch packages/db/x")], lambda: events.extend(send("prompt", message="go")))
        assert any(event.get("message") == "whither loaded packages/db/AGENTS.md (7 B)" for event in events)
        send("new_session")
        assert touch("web") == touch("api") == [0, 1]
        (notice,) = (event for event in send("prompt", message="/list-context") if "message" in event)
        assert f"{pi.repo}/packages/web/AGENTS.md\n  sent: git diff packages/web (8 B)" in notice["message"]
        first = send("get_state")[-1]["data"]["sessionFile"]
        send("new_session")
        assert touch("web") == [0, 1]
        send("switch_session", sessionPath=first)
        assert touch("web") == [1, 1]
        send("fork", entryId=send("get_fork_messages")[-1]["data"]["messages"][1]["entryId"])
        assert touch("web") == [1, 1]
        assert touch("api") == [0, 1]


def test_codex_runs_the_hooks_once_they_are_trusted(start):
    codex = start("codex")
    codex.flags = []
    codex.put(codex.home / ".codex/hooks.json", "\ufeff{}")
    assert "/hooks" in codex.install()
    assert "until you trust it" in codex.whither("doctor")
    assert counts(codex.run(codex.shell("git diff packages/web")), "WEB-RULE") == [0, 0]
    codex.trust_hooks()
    codex.install()
    assert "until you trust it" not in codex.whither("doctor")
    assert counts(codex.run(codex.shell("git diff packages/web")), "WEB-RULE") == [0, 1]


def test_codex_keeps_its_sandbox_after_a_fix(start):
    codex = start("codex")
    codex.sandbox = "read-only"
    codex.install("--mode", "fix")
    sent = codex.run(codex.shell("cd . && touch made"))
    assert "corrected for you" in sent[1]
    assert not (codex.repo / "made").exists()


def test_codex_workdir_is_where_a_command_starts(start):
    codex = start("codex")
    codex.install()
    sent = codex.run(codex.shell(f"cd {codex.repo} && ls", workdir=str(codex.repo / "packages/web")))
    assert counts(sent, "WEB-RULE") == [0, 1]
    assert "[redundant-cd]" not in sent[1]


def test_codex_in_code_mode(start):
    codex = start("codex")
    codex.flags = [*codex.flags, "--model", "gpt-6.3-astra"]
    codex.install()
    script = """
        await tools.exec_command({cmd: 'cd "$UNKNOWN" && pwd', login: false});
        await tools.exec_command({cmd: "git diff packages/web packages/api", login: false});
    """
    sent = codex.run(Call("exec", script))
    assert counts(sent, "WEB-RULE") == counts(sent, "API-RULE") == [0, 1]


def test_codex_patch_in_a_shell_command(start):
    codex = start("codex")
    codex.install()
    sent = codex.run(codex.shell(f"cd packages && apply_patch <<'END'\n{patch('web/new.ts', 'made')}END"))
    assert (codex.repo / "packages/web/new.ts").exists()
    assert counts(sent, "WEB-RULE") == [0, 1]


def test_codex_is_asked_once_for_a_pwd(start):
    codex = start("codex")
    codex.install()
    sent = codex.run(codex.shell('cd "$UNKNOWN" && ls'), codex.shell('cd "$UNKNOWN" && ls src'))
    assert counts(sent, "add `&& pwd`") == [0, 1, 1]


def test_claude_gets_from_the_shell_what_its_read_tool_loads(start):
    claude = start("claude")
    files = {
        "CLAUDE.md": "TOP-FILE",
        "packages/web/CLAUDE.md": "NESTED-FILE @docs/style.md",
        "packages/web/docs/style.md": "IMPORTED-FILE",
        "packages/web/CLAUDE.local.md": "LOCAL-FILE",
        "packages/web/.claude/CLAUDE.md": "DOT-FILE",
        ".claude/rules/ts.md": '---\npaths:\n  - "**/*.{ts,tsx}"\n---\nMATCHING-FILE',
        ".claude/rules/py.md": '---\npaths:\n  - "**/*.py"\n---\nOTHER-FILE',
    }
    for path, text in files.items():
        claude.put(path, text)
    (claude.repo / "packages/web/AGENTS.md").unlink()
    marks = [f"{name}-FILE" for name in ("TOP", "NESTED", "IMPORTED", "LOCAL", "DOT", "MATCHING", "OTHER")]

    def loaded(*turns):
        last = claude.run(*turns)[-1]
        return [last.count(mark) for mark in marks]

    path = "packages/web/src/index.ts"
    assert loaded(claude.read(path)) == [1, 1, 1, 1, 1, 1, 0]
    claude.put("whither.toml", "instructions.max-files = 10")
    claude.install()
    assert loaded(claude.shell(f"tac {path}")) == [1, 1, 1, 1, 1, 1, 0]
    assert loaded(claude.read(path), claude.shell(f"tac {path}")) == [1, 1, 1, 1, 1, 1, 0]


def test_claude_loads_are_predicted(start):
    claude = start("claude")
    commands = [
        *("cat {}", "cat -n {}", "head -3 {}", "tail -n 2 {}", "sed -n '1,2p' {}", "nl {}", "echo a; cat {}"),
        *("grep -n old {}", "grep -i -A 2 OLD {}", "grep absent {}", "grep -c old {}", "cat {} | wc"),
        *("cat {}.gone", "cat {} 2>&1", "sed -n /o/p {}", "cat {} && ls", "head -c 2 {}"),
    ]
    for number in range(len(commands)):
        claude.put(f"p{number}/CLAUDE.md", f"MARK-{number}.")
        claude.put(f"p{number}/file", "old\n")
    claude.install()
    sent = claude.run(*(claude.shell(command.format(f"p{n}/file")) for n, command in enumerate(commands)))
    arrived = {command: sent[n + 1].count(f"MARK-{n}.") for n, command in enumerate(commands)}
    # A search that loads nothing leaves the file to the read that may follow.
    assert arrived == dict.fromkeys(commands, 1) | {"grep absent {}": 0, "grep -c old {}": 0}


@pytest.mark.parametrize("name", ["AGENTS.md", "CLAUDE.md"])
def test_claude_gets_each_rule_once_whether_a_read_succeeds_or_fails(start, name):
    claude = start("claude")
    for file in list(claude.repo.glob("**/AGENTS.md")):
        file.rename(file.with_name(name))
    for package in ("web", "api", "cli"):
        claude.put(f"packages/{package}/large.ts", "// A line of a large file.\n" * 12_000)
    claude.install()
    sent = claude.run(
        claude.read("packages/web/large.ts"),
        Call("Read", {"file_path": str(claude.repo / "packages/api/large.ts"), "limit": 5}),
        Call("Read", {"file_path": str(claude.repo / "packages/cli/large.ts"), "offset": 5}),
        claude.read("packages/db/src"),
        claude.read("packages/ui/missing.ts"),
    )
    for turn, rule in enumerate(["WEB-RULE", "API-RULE", "CLI-RULE", "DB-RULE", "UI-RULE"], 1):
        assert counts(sent, rule) == [0] * turn + [1] * (6 - turn), rule


def test_claude_subagent_in_a_worktree_counts_separately(start):
    claude = start("claude")
    claude.install()
    task = {"description": "Look", "prompt": "look", "isolation": "worktree", "run_in_background": False}
    touch = "git diff packages/web"
    sent = claude.run(claude.shell(touch), Call("Agent", task), claude.shell(touch), Turn([]))
    assert counts(sent, "WEB-RULE") == [0, 1, 0, 1, 1]
    assert counts(sent, "ROOT-RULE") == [1, 1, 1, 1, 1]
    assert f"`cd {claude.repo}/.claude/worktrees/agent-" in sent[2]
    assert f"`cd {claude.repo} &&`" not in sent[2]


def test_claude_still_asks_for_permission_after_a_fix(start):
    claude = start("claude")
    claude.allowed = "Read"
    claude.install("--mode", "fix")
    sent = claude.run(claude.shell("cd . && python3 -c \"open('packages/web/made', 'w')\" packages/web"))
    assert not (claude.repo / "packages/web/made").exists()
    assert counts(sent, "WEB-RULE") == [0, 1]


@pytest.mark.parametrize(("name", "flags"), [("claude", []), ("openhands", []), ("openhands", ["--tmux"])])
def test_a_persistent_shell_is_followed(start, name, flags):
    if flags and not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    host = start(name)
    host.flags = flags
    host.install()
    commands = ['cd "$UNKNOWN"', "git diff ../api", "cd packages/web && ls", f"cd {host.repo} && ls"]
    sent = host.run(*map(host.shell, commands))
    assert counts(sent, "WEB-RULE") == [0, 1, 1, 1, 1]
    assert counts(sent, "API-RULE") == [0, 0, 1, 1, 1]
    assert counts(sent, "[repeated-cd]") == [0, 0, 0, 1, 1]
    assert "[redundant-cd]" not in sent[-1]


def test_openhands_shares_its_record_of_rules(start):
    openhands = start("openhands")
    openhands.install()
    sent = openhands.run(
        openhands.shell("cd packages/web"),
        openhands.read("packages/web/src/index.ts"),
        openhands.shell("git diff packages/api", reset=True),
        Call("apply_patch", {"patch": patch("packages/cli/new.ts", "made")}),
        Call("grep", {"pattern": "old", "path": str(openhands.repo / "packages/db")}),
    )
    assert counts(sent, "WEB-RULE") == [0, 1, 1, 1, 1, 1]
    assert [sent[-1].count(f"{name}-RULE") for name in ("API", "CLI", "DB")] == [1, 1, 1]
    state = json.loads((openhands.logs()[0] / "base_state.json").read_text())
    assert "agents:packages/web" in state["activated_path_rules"]


def test_openhands_without_project_skills_gets_the_root_file_too(start):
    openhands = start("openhands")
    openhands.flags = ["--no-skills"]
    openhands.install()
    sent = openhands.run(
        openhands.shell("git diff packages/web"), openhands.read("packages/web/src/index.ts")
    )
    assert counts(sent, "ROOT-RULE") == counts(sent, "WEB-RULE") == [0, 1, 1]


def test_claude_is_followed_into_a_worktree_and_through_a_compaction(start):
    claude = start("claude")
    claude.allowed += ",EnterWorktree"
    claude.install()
    tree = claude.repo / ".claude/worktrees/fix"
    enter = Call("EnterWorktree", {"name": "fix"})
    sent = claude.run(
        enter, claude.shell("ls"), Turn([claude.shell("true")], tokens=999_000), claude.shell("ls")
    )
    assert f"already run in {claude.repo}." in sent[2]
    assert f"already run in {tree}." in sent[-1]
    assert f"already run in {claude.repo}." not in sent[-1]
    assert f"in {tree})" in claude.whither("loaded")


@pytest.mark.parametrize(("mode", "left"), [("warn", "new\n"), ("block", "old\n")])
def test_claudes_edit_of_the_main_checkout_is_flagged(start, mode, left):
    claude = start("claude")
    tree = claude.repo.parent / "tree"
    claude.git("worktree", "add", "-q", tree)
    claude.install("--mode", mode)
    file = claude.repo / "packages/web/src/index.ts"
    edit = Call("Edit", {"file_path": str(file), "old_string": "old", "new_string": "new"})
    sent = claude.run(claude.read(str(file)), edit, cwd=tree)
    assert counts(sent, "[leaves-worktree]") == [0, 0, 1]
    assert file.read_text() == left


def test_claude_is_told_of_a_move_that_it_takes_back(start):
    claude = start("claude")
    claude.install()
    sent = claude.run(*map(claude.shell, ["cd packages/web && false", "cd / && ls"]))
    # Of the second it tells the model itself.
    assert counts(sent, "did not last") == [0, 1, 1]
    assert counts(sent, "Shell cwd was reset") == [0, 0, 1]


def test_claude_with_the_users_own_cd_gets_no_false_error(start):
    claude = start("claude")
    claude.put(claude.home / ".bashrc", f'cd() {{ builtin cd "{claude.repo}/packages/$1"; }}')
    claude.install("--mode", "block")
    sent = claude.run(claude.shell("cd web && ls"))
    assert "[missing-dir]" not in sent[1]
    assert counts(sent, "WEB-RULE") == [0, 1]


def test_openhands_keeps_its_variables_until_a_reset(start):
    host = start("openhands")
    host.install("--mode", "block")
    export = host.shell("export CDPATH=$PWD/packages")
    sent = host.run(export, host.shell("cd web && ls"), host.shell("cd api", reset=True))
    assert counts(sent, "WEB-RULE") == [0, 0, 1, 1]
    assert counts(sent, "[missing-dir]") == [0, 0, 0, 1]


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_printed_file_that_the_host_cuts_is_sent(start, name):
    host = start(name)
    host.put("packages/web/AGENTS.md", "filler\n" * 200 + "WEB-RULE\n" + "filler\n" * 200)
    host.env["BASH_MAX_OUTPUT_LENGTH"] = "300"
    host.install()
    limit = {"max_output_tokens": 50} if name == "codex" else {}
    sent = host.run(host.shell("cat packages/web/AGENTS.md", **limit))
    assert counts(sent, "WEB-RULE") == [0, 1]


def test_codex_gets_only_the_end_of_a_file_that_it_cuts(start):
    codex = start("codex")
    lines = [f"Rule number {number:04} of the root." for number in range(1200)]
    codex.put("AGENTS.md", "\n".join(lines))
    codex.install()
    sent = codex.run(codex.shell("true"))
    assert lines[-1] not in sent[0]
    assert [line for line in lines if sent[1].count(line) != 1] == []


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_an_added_directory_is_inside(start, name):
    host = start(name)
    library = host.scratch / "library"
    host.put(library / "AGENTS.md", "LIBRARY-RULE\n")
    host.install()
    touch = host.shell(f"touch {library}/file")
    assert counts(host.run(touch), "LIBRARY-RULE") == [0, 0]
    host.flags = [*host.flags, "--add-dir", library]
    assert counts(host.run(touch), "LIBRARY-RULE") == [0, 1]


def test_claude_shows_the_person_what_is_loaded(start):
    claude = start("claude")
    claude.flags = ["--output-format", "stream-json", "--verbose"]
    claude.install()
    claude.run(claude.shell("touch packages/web/file"))
    events = [json.loads(line) for line in claude.printed.splitlines() if line.startswith("{")]
    shown = [event.get("content", "") for event in events if event["type"] == "system"]
    assert any("whither loaded packages/web/AGENTS.md (8 B)" in line for line in shown)
