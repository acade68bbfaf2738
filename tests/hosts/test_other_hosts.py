"""What holds on opencode, Copilot CLI, Gemini CLI and Qwen Code."""

import json

import pytest

from drivers import NOCD, counts
from model import Call, Turn

ALL = ["opencode", "opencode2", "copilot", "gemini", "qwen"]
TOUCH = "git diff packages/web"
DOOMED = "cd packages/wbe && ls"


@pytest.mark.parametrize("name", ALL)
def test_a_subagent_counts_separately(start, name):
    host = start(name)
    host.install()
    inside = [host.shell(f"{TOUCH} packages/api"), host.shell(f"{TOUCH}/src")]
    sent = host.run(host.shell(TOUCH), *host.subagent(*inside), host.shell(f"{TOUCH} packages/api/src"))
    assert counts(sent, "WEB-RULE") == [0, 1, 0, 1, 1, 1, 1]
    assert counts(sent, "API-RULE") == [0, 0, 0, 1, 1, 0, 1]
    assert counts(sent, "ROOT-RULE") == [1] * 7
    assert counts(sent, NOCD)[3:] == [1] * 4


@pytest.mark.parametrize("name", ALL)
def test_a_call_starts_in_its_own_directory(start, name):
    host = start(name)
    host.needs("own directory")
    host.install("--mode", "fix")
    web = str(host.repo / "packages/web")
    commands = [f"cd {host.repo} && ls", "cd packages/web && ls", "cd . && touch made"]
    sent = host.run(*(host.shell(command, web) for command in commands))
    assert counts(sent, "WEB-RULE") == [0, 1, 1, 1]
    assert counts(sent, "[repeated-cd]") == [0, 0, 1, 1]
    assert counts(sent, "[redundant-cd]") == [0, 0, 0, 1]
    assert (host.repo / "packages/web/made").exists()


@pytest.mark.parametrize("name", ALL)
def test_two_installations_speak_once(start, name):
    host = start(name)
    host.env["PATH"] += f":{host.binary.parent}"
    host.install()
    host.install("--scope", "project")
    if name == "copilot":
        host.whither("install", "claude", "--scope", "project")
    sent = host.run(host.shell(TOUCH), host.shell(DOOMED), host.shell("cd . && ls"))
    assert counts(sent, NOCD) == [1, 1, 1, 1]
    assert counts(sent, "WEB-RULE") == [0, 1, 1, 1]
    assert counts(sent, "[missing-dir]") == [0, 0, 1, 1]
    assert counts(sent, "[redundant-cd]") == [0, 0, 0, 1]
    assert "WEB-RULE" not in host.whither("loaded")
    assert f"({host.name}, in {host.repo})" in host.printed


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


def test_copilot_gets_what_its_view_does_not_load_a_second_time(start):
    copilot = start("copilot")
    copilot.put(copilot.home / ".claude/rules/ts.md", '---\npaths: "**/*.ts"\n---\nUSERS-RULE\n')
    copilot.install()
    file = "packages/web/src/index.ts"
    sent = copilot.across_compaction(copilot.read(file), copilot.read(file))
    assert counts(sent, "WEB-RULE") == counts(sent, "USERS-RULE") == [0, 1]


def test_copilot_gets_the_rule_again_after_a_resume(start):
    copilot = start("copilot")
    copilot.install()
    copilot.run(copilot.shell(TOUCH), copilot.shell("cat packages/api/AGENTS.md"))
    sent = copilot.run(copilot.shell(f"{TOUCH} packages/api"), history="resume")
    assert counts(sent, "WEB-RULE") == [0, 1]
    assert counts(sent, "API-RULE") == counts(sent, NOCD) == [1, 1]


@pytest.mark.parametrize("name", ["opencode", "opencode2", "copilot"])
def test_a_patch_brings_the_rule(start, name):
    host = start(name)
    patch = "*** Begin Patch\n*** Add File: packages/web/new.ts\n+made\n*** End Patch\n"
    if name == "copilot":
        host.env |= {"COPILOT_MODEL": "gpt-5.4", "COPILOT_PROVIDER_WIRE_API": "responses"}
        call = Call("apply_patch", patch)
    else:
        settings = host.home / ".config/opencode/opencode.json"
        settings.write_text(
            settings.read_text().replace('{"mock": {"limit"', '{"gpt-5": {"limit"').replace("/mock", "/gpt-5")
        )
        call = Call("apply_patch" if name == "opencode" else "patch", {"patchText": patch})
    host.install()
    assert counts(host.run(call), "WEB-RULE") == [0, 1]
    assert (host.repo / "packages/web/new.ts").exists()


def test_gemini_gets_agents_md_and_its_own_files(start):
    gemini = start("gemini")
    gemini.settings(context={})
    gemini.put("GEMINI.md", "OWN-ROOT\n")
    for package in ("web", "api"):
        gemini.put(f"packages/{package}/GEMINI.md", f"OWN-{package}\n@./more.md\n")
        gemini.put(f"packages/{package}/more.md", f"IMPORTED-{package}\n")
    gemini.install()
    sent = gemini.run(
        gemini.shell(TOUCH), gemini.read("packages/api/src/index.ts"), gemini.shell("git diff packages/api")
    )
    assert counts(sent, "OWN-ROOT") == [1, 1, 1, 1]
    for text in ("ROOT-RULE", "WEB-RULE", "OWN-web", "IMPORTED-web"):
        assert counts(sent, text) == [0, 1, 1, 1], text
    for text in ("API-RULE", "OWN-api", "IMPORTED-api"):
        assert counts(sent, text) == [0, 0, 1, 1], text


def test_gemini_gets_a_rule_again_that_it_has_cut(start):
    """Past 256 KB of history, it keeps only the start of each old command's result."""
    gemini = start("gemini")
    gemini.install()
    # Each is one line. Many lines count as more tokens, and set off another cut first.
    long = [gemini.shell(f"printf %030000d {count}") for count in range(10)]
    sent = gemini.run(
        gemini.shell(f"seq 2000; {TOUCH}"),
        gemini.shell("git diff packages/api"),
        *long,
        gemini.shell(f"{TOUCH} packages/api"),
    )
    assert "Tool output collapsed" in sent[-2]
    assert counts(sent, "WEB-RULE")[1] == 1
    assert counts(sent, "WEB-RULE")[-2:] == [0, 1]
    assert counts(sent, "API-RULE")[-2:] == [1, 1]


def test_gemini_gets_a_rule_again_that_it_has_masked(start):
    """Past 80,000 tokens of results, it keeps only the two ends of each old one."""
    gemini = start("gemini")
    gemini.put("packages/web/AGENTS.md", "WEB-RULE\n" + "More of it.\n" * 40)
    gemini.put("packages/web/long.ts", "// A line.\n" * 500)
    gemini.commit()
    gemini.install()
    # All in one turn, or the cut by size would come first.
    long = Turn([gemini.shell(f"printf %030000d {count}") for count in range(14)])
    sent = gemini.run(
        gemini.read("packages/web/long.ts"),
        gemini.shell("seq 2000; git diff packages/api"),
        long,
        gemini.shell("true"),
        gemini.shell(f"{TOUCH} packages/api"),
    )
    assert "<tool_output_masked>" in sent[-2]
    assert counts(sent, "WEB-RULE")[1] == 1
    assert counts(sent, "WEB-RULE")[-2:] == [0, 1]
    assert counts(sent, "API-RULE")[-2:] == [1, 1]


@pytest.mark.parametrize("name", ["gemini", "qwen"])
def test_the_wrapper_reads_well_where_angle_brackets_are_escaped(start, name):
    host = start(name)
    host.put("packages/web/AGENTS.md", "Use <Link> for links.\n")
    host.commit()
    host.install()
    sent = host.run(host.shell(TOUCH))
    opening = (
        f'[directory_instructions path="{host.repo}/packages/web/AGENTS.md" scope="{host.repo}/packages/web"]'
    )
    assert f"{opening}\nUse &lt;Link&gt; for links.\n[/directory_instructions]" in sent[1]
    assert counts(host.run(host.shell(TOUCH), history="resume"), "for links.") == [1, 1]


@pytest.mark.parametrize("name", ["gemini", "qwen"])
def test_a_long_read_does_not_crowd_out_the_rule(start, name):
    host = start(name)
    host.put("packages/web/CLAUDE.md", "".join(f"Line {number} of the long rule.\n" for number in range(300)))
    host.put("packages/web/big.ts", "// A line of a long file, which more than fills a result.\n" * 1500)
    host.install()
    sent = host.run(host.read("packages/web/big.ts"), host.shell("true"))
    assert sent[2].count("of the long rule.") == 300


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
    assert counts(host.run(host.shell(TOUCH)), "WEB-RULE") == [0, 1]
    host.whither("uninstall", name)
    assert settings.read_text() == before


def test_qwen_gets_its_own_nested_files(start):
    qwen = start("qwen")
    qwen.put("QWEN.md", "OWN-ROOT\n")
    qwen.put("packages/web/QWEN.md", "OWN-WEB\n")
    qwen.install("--mode", "fix")
    sent = qwen.run(qwen.shell(f"cd . && {TOUCH}"))
    assert counts(sent, "OWN-ROOT") == [1, 1]
    assert counts(sent, "OWN-WEB") == counts(sent, "[redundant-cd]") == [0, 1]
    assert "corrected for you" not in sent[1]


def test_qwen_gets_a_rule_again_that_it_has_cleared(start):
    qwen = start("qwen")
    qwen.settings(context={"clearContextOnIdle": {"toolResultsTotalCharsThreshold": 60_000}})
    qwen.install()
    long = [qwen.shell(f"seq {count} 4000") for count in range(9)]
    sent = qwen.run(qwen.shell(TOUCH), *long, qwen.shell(f"{TOUCH}/src"))
    assert counts(sent, "WEB-RULE")[-2:] == [0, 1]
    assert counts(sent, "ROOT-RULE")[-1] == counts(sent, NOCD)[-1] == 1


def test_install_finds_the_agents_on_this_machine(start):
    copilot = start("copilot")
    said = copilot.whither("install")
    found = [line.split(",")[0].removeprefix("Found ") for line in said.splitlines() if "Found " in line]
    assert found == ["Pi", "Codex", "Claude Code", "Copilot CLI"]
    assert counts(copilot.run(Turn([copilot.shell(TOUCH)])), "WEB-RULE") == [0, 1]
    assert copilot.whither("doctor").count(": ok, in ") == 4
    copilot.whither("uninstall")
    assert ": ok, in " not in copilot.whither("doctor")
