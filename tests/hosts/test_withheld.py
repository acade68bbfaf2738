"""Under each setting that withholds instructions, the model gets no more with whither than it allows."""

import json

import pytest

from drivers import NOCD, NODE_BIN, counts

RULES = ["ROOT-RULE", "WEB-RULE", "API-RULE"]
USER = "../home/.claude/settings.json"
LOCAL = ".claude/settings.local.json"
DENY_WEB = {"permissions": {"deny": ["Read(./packages/web/**)"]}}


def rules_sent(host):
    """The rules that the model has after a command in two packages, of which the host knows nothing."""
    host.install()
    sent = host.run(host.shell("for p in web api; do sed -i s/old/new/ packages/$p/src/index.ts; done"))
    assert NOCD in sent[0], "whither is not running"
    return [rule for rule in RULES if rule in sent[-1]]


def instruction_files(choice):
    return {"pluginConfigs": {"cc-plugin-agents-md@builtin": {"options": {"instructionFiles": choice}}}}


@pytest.mark.parametrize(
    ("file", "settings", "allowed"),
    [
        (USER, {}, RULES),
        (USER, DENY_WEB, ["ROOT-RULE", "API-RULE"]),
        (LOCAL, {"permissions": {"deny": ["Read(/packages/web/AGENTS.md)"]}}, ["ROOT-RULE", "API-RULE"]),
        (LOCAL, {"claudeMdExcludes": ["**/packages/web/**"]}, ["ROOT-RULE", "API-RULE"]),
        (USER, {"env": {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"}}, []),
        (USER, instruction_files("managed-only"), []),
        (USER, instruction_files("claude-md"), []),
        (LOCAL, instruction_files("managed-only"), RULES),
    ],
)
def test_claudes_settings(start, file, settings, allowed):
    claude = start("claude")
    claude.put(file, json.dumps(settings))
    assert rules_sent(claude) == allowed


@pytest.mark.parametrize(
    ("flags", "allowed"),
    [
        (["--settings", json.dumps(DENY_WEB)], ["ROOT-RULE", "API-RULE"]),
        (["--disallowedTools", "WebFetch", "Bash(git push *),Read(./packages/api/**)"], RULES[:2]),
        (["--setting-sources", "user"], []),
    ],
)
def test_claudes_flags(start, flags, allowed):
    claude = start("claude")
    claude.flags = flags
    assert rules_sent(claude) == allowed


def test_claudes_variable(start):
    claude = start("claude")
    claude.env["CLAUDE_CODE_DISABLE_CLAUDE_MDS"] = "1"
    assert rules_sent(claude) == []


def test_claudes_own_files_and_their_imports_are_excluded(start):
    claude = start("claude")
    claude.put("CLAUDE.md", "ROOT-RULE")
    for package in ("web", "api"):
        (claude.repo / f"packages/{package}/AGENTS.md").rename(claude.repo / f"packages/{package}/more.md")
        claude.put(f"packages/{package}/CLAUDE.md", "@more.md")
    claude.put(LOCAL, json.dumps({"claudeMdExcludes": ["**/web/CLAUDE.md"]}))
    assert rules_sent(claude) == ["ROOT-RULE", "API-RULE"]


def test_codexs_distrust(start):
    codex = start("codex")
    config = codex.home / ".codex/config.toml"
    config.write_text(config.read_text().replace('"trusted"', '"untrusted"'))
    assert rules_sent(codex) == []


@pytest.mark.parametrize(
    ("file", "flags"),
    [
        (".codex/config.toml", []),
        ("../home/.codex/bare.config.toml", ["--profile", "bare"]),
        ("unread.toml", ["-c", "project_doc_max_bytes=0"]),
    ],
)
def test_codexs_size_of_zero(start, file, flags):
    codex = start("codex")
    codex.put(file, "project_doc_max_bytes = 0")
    codex.flags = [*codex.flags, *flags]
    assert rules_sent(codex) == []


def test_codexs_sandbox_denial(start):
    codex = start("codex")
    config = codex.home / ".codex/config.toml"
    filesystem = '{ ":root" = "read", ":workspace_roots" = { "." = "write", "packages/web" = "deny" } }'
    own = f'default_permissions = "own"\npermissions.own.filesystem = {filesystem}\n'
    config.write_text(own + config.read_text())
    codex.sandbox = None
    assert rules_sent(codex) == ["ROOT-RULE", "API-RULE"]


@pytest.mark.parametrize("flag", ["--no-context-files", "-nc"])
def test_pis_flag(start, flag):
    pi = start("pi")
    (pi.repo / "AGENTS.md").unlink()
    pi.flags = [flag]
    assert rules_sent(pi) == []


@pytest.mark.parametrize(("is_off", "allowed"), [(True, []), (False, RULES)])
def test_pis_option_in_a_program_that_embeds_it(start, is_off, allowed):
    pi = start("pi")
    package = NODE_BIN.parent / "@earendil-works/pi-coding-agent/dist/index.js"
    script = f"""
        import {{ createAgentSession, DefaultResourceLoader, getAgentDir }} from "{package}";
        const noContextFiles = {json.dumps(is_off)};
        const options = {{ cwd: process.cwd(), agentDir: getAgentDir(), noContextFiles }};
        const resourceLoader = new DefaultResourceLoader(options);
        await resourceLoader.reload();
        const {{ session }} = await createAgentSession({{ resourceLoader }});
        await session.bindExtensions({{}});
        await session.prompt("go");
    """
    pi.command = lambda _: [NODE_BIN / "node", "--input-type=module", "--eval", script]
    assert rules_sent(pi) == allowed


@pytest.mark.parametrize("name", ["opencode", "opencode2"])
@pytest.mark.parametrize("effect", ["deny", "ask"])
def test_opencodes_permissions(start, name, effect):
    opencode = start(name)
    opencode.settings(permission={"read": {"packages/*": effect, "packages/a?i/**": "allow"}})
    assert rules_sent(opencode) == ["ROOT-RULE", "API-RULE"]


@pytest.mark.parametrize("name", ["opencode", "opencode2"])
def test_opencodes_variable(start, name):
    opencode = start(name)
    opencode.env["OPENCODE_DISABLE_PROJECT_CONFIG"] = "1"
    assert rules_sent(opencode) == []


def test_copilots_flag(start):
    copilot = start("copilot")
    copilot.flags = ["--no-custom-instructions"]
    assert rules_sent(copilot) == []


POLICY = (
    '[[rule]]\ntoolName = "read_file"\nargsPattern = "packages/web/"\ndecision = "deny"\npriority = 100\n'
)


@pytest.mark.parametrize(
    ("name", "file", "text"),
    [
        ("gemini", ".geminiignore", "packages/web/\n"),
        ("gemini", "../home/.gemini/policies/own.toml", POLICY),
        ("qwen", ".qwenignore", "packages/web/\n"),
        ("qwen", ".qwen/settings.json", json.dumps(DENY_WEB)),
    ],
)
def test_what_a_host_would_not_read_is_not_sent(start, name, file, text):
    host = start(name)
    host.put(file, text)
    assert rules_sent(host) == ["ROOT-RULE", "API-RULE"]
    host.whither("uninstall", name)
    assert "WEB-RULE" not in host.run(host.read("packages/web/AGENTS.md"))[1]


def test_a_mistake_in_the_configuration_goes_to_the_person_alone(host):
    host.put("whither.toml", "future-key = 1")
    shows_hooks = {"claude": ["--output-format", "stream-json", "--verbose"]}
    host.flags = [*host.flags, *shows_hooks.get(host.name, [])]
    host.install()
    sent = host.run(host.shell("git diff packages/web"), host.shell("ls"))
    assert counts(sent, "WEB-RULE") == [0, 1, 1]
    assert counts(sent, NOCD) == [1, 1, 1]
    assert "future-key" not in sent[-1]
    # These do not print what a hook says to the person, at least without their interfaces.
    if host.name not in ("codex", "opencode", "qwen"):
        assert "future-key" in host.printed
