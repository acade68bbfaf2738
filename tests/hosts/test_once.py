"""A long instruction file stands once in the model's request, however the model comes to it."""

import pytest

from drivers import counts
from model import Call

LINES = [
    f"Rule {number:03} of the web package: keep the code plain and well tested." for number in range(370)
]
FILE = "packages/web/src/index.ts"
# The hosts in which a second copy can be avoided, each with the name of its own kind of file.
NAMES = {"claude": "CLAUDE.md", "codex": "AGENTS.md", "opencode": "AGENTS.md", "opencode2": "AGENTS.md"}


def with_long_file(start, name):
    host = start(name)
    for file in list(host.repo.glob("**/AGENTS.md")):
        file.rename(file.with_name(NAMES[name]))
    host.put(f"packages/web/{NAMES[name]}", "\n".join(LINES) + "\n")
    host.install()
    return host


def copies(request, lines=LINES):
    return {request.count(line) for line in lines}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "first", ["cd packages/web && ls && cd -", "cat packages/web/{}", "head -3 packages/web/{}"]
)
def test_a_command_then_a_read_then_an_edit(start, name, first):
    host = with_long_file(start, name)
    sent = host.run(host.shell(first.format(NAMES[name])), host.read(FILE), host.edit(FILE, "old", "new"))
    assert (host.repo / FILE).read_text() == "new\n"
    assert copies(sent[-1], LINES[3:]) == {1}


def test_claude_is_asked_to_read_what_its_tool_would_load_again(start):
    claude = with_long_file(start, "claude")
    sent = claude.run(claude.shell(f"tac {FILE}"), claude.read("packages/web/CLAUDE.md"), claude.read(FILE))
    assert "CLAUDE.md is long" in sent[1]
    assert [copies(request) for request in sent[1:]] == [{0}, {1}, {1}]


@pytest.mark.parametrize("name", ["opencode", "opencode2"])
def test_opencode_drops_its_own_copy_of_what_was_sent(start, name):
    host = with_long_file(start, name)
    sent = host.run(host.shell(f"tac {FILE}"), host.read(FILE), host.read("packages/api/src/index.ts"))
    assert [copies(request) for request in sent[1:]] == [{1}, {1}, {1}]
    assert counts(sent, "API-RULE") == [0, 0, 0, 1]


def test_a_printed_file_is_sent_only_if_the_host_cuts_it(host):
    files = {package: [f"{package} {line}" for line in LINES[:280]] for package in ("web", "api")}
    for package, lines in files.items():
        host.put(f"packages/{package}/AGENTS.md", "\n".join(lines) + "\n")
    # With this, Claude Code leaves AGENTS.md alone.
    host.put("CLAUDE.md", "@AGENTS.md\n")
    host.install()
    sent = host.run(
        host.shell("tail -n +1 packages/web/AGENTS.md"),
        host.shell("seq 20000; tail -n +1 packages/api/AGENTS.md; seq 20000"),
        host.shell("touch packages/web/x packages/api/x"),
    )
    assert copies(sent[1], files["web"]) == copies(sent[3], files["web"]) == {1}
    assert copies(sent[3], files["api"]) == {1}


def test_qwen_gets_its_own_path_instructions_once(start):
    qwen = start("qwen")
    for package in ("web", "api"):
        qwen.put(f".qwen/rules/{package}.md", f"---\npaths: packages/{package}/**/*.ts\n---\nOWN-{package}\n")
    qwen.put(".qwen/rules/all.md", "OWN-ALL\n")
    qwen.install()
    sent = qwen.run(
        qwen.read(FILE),
        qwen.shell(f"touch {FILE} packages/api/src/index.ts"),
        Call("monitor", {"command": "cd packages/db && true", "description": "Watch"}),
    )
    assert counts(sent, "OWN-ALL")[:4] == [1, 1, 1, 1]
    assert counts(sent, "OWN-web")[:4] == [0, 1, 1, 1]
    assert counts(sent, "OWN-api")[:4] == [0, 0, 1, 1]
    assert counts(sent, "DB-RULE")[:4] == [0, 0, 0, 1]


def test_openhands_other_file_tools_bring_the_instructions(start):
    openhands = start("openhands")
    openhands.flags = ["--gemini-tools"]
    openhands.install()
    packages = openhands.repo / "packages"
    sent = openhands.run(
        Call("read_file", {"file_path": f"{packages}/web/src/index.ts"}),
        Call("write_file", {"file_path": f"{packages}/api/new.ts", "content": "made"}),
        Call("edit", {"file_path": f"{packages}/cli/src/index.ts", "old_string": "old", "new_string": "new"}),
        Call("list_directory", {"dir_path": f"{packages}/db"}),
    )
    for turn, rule in enumerate(["WEB-RULE", "API-RULE", "CLI-RULE", "DB-RULE"], 1):
        assert counts(sent, rule) == [0] * turn + [1] * (5 - turn), rule


def test_a_codemod_brings_the_instructions_of_what_it_changed(host):
    host.put("packages/api/src/index.ts", "fine\n")
    host.install()
    sent = host.run(host.shell("grep -rl old . --include='*.ts' | xargs sed -i s/old/new/"))
    assert [sent[1].count(f"{name}-RULE") for name in ("WEB", "CLI", "DB", "UI", "API")] == [1, 1, 1, 1, 0]
