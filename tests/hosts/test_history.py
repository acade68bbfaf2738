"""An instruction file is sent again when the model's history has lost it, and only then."""

import pytest

from drivers import NOCD, counts
from model import Turn


@pytest.mark.smoke
def test_compaction_lets_the_instructions_come_again(host):
    host.install()
    sent = host.across_compaction(
        host.shell("git diff packages/web"), host.shell("git diff packages/web/src")
    )
    assert counts(sent, "WEB-RULE") == [0, 1]
    assert counts(sent, "ROOT-RULE") == [1, 1]
    # Copilot CLI runs no hook between a compaction and the next call.
    assert counts(sent, NOCD) == [int(host.name != "copilot"), 1]


def test_the_instructions_in_use_outlast_a_compaction(host):
    host.install()
    sent = host.across_compaction(
        host.shell("cat packages/api/src/index.ts > packages/web/src/index.ts"),
        host.shell("touch packages/web/x"),
    )
    # Where no hook is told of a compaction in time, they come with the next call.
    is_told = host.name not in ("copilot", "gemini", "openhands", "qwen")
    assert counts(sent, "WEB-RULE") == [int(is_told), 1]
    assert counts(sent, "API-RULE") == [0, 0]
    assert counts(sent, "ROOT-RULE") == [1, 1]


@pytest.mark.parametrize(("history", "held"), [("resume", 1), ("fork", 1), (None, 0)])
def test_instructions_come_again_only_if_the_history_lacks_them(host, history, held):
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
        assert f"{pi.repo}/packages/web/AGENTS.md\n  sent: a read of packages/web (8 B)" in notice["message"]
        first = send("get_state")[-1]["data"]["sessionFile"]
        send("new_session")
        assert touch("web") == [0, 1]
        send("switch_session", sessionPath=first)
        assert touch("web") == [1, 1]
        send("fork", entryId=send("get_fork_messages")[-1]["data"]["messages"][1]["entryId"])
        assert touch("web") == [1, 1]
        assert touch("api") == [0, 1]


def test_copilot_gets_what_its_view_does_not_load_a_second_time(start):
    copilot = start("copilot")
    copilot.put(copilot.home / ".claude/rules/ts.md", '---\npaths: "**/*.ts"\n---\nUSERS-RULE\n')
    copilot.install()
    file = "packages/web/src/index.ts"
    sent = copilot.across_compaction(copilot.read(file), copilot.read(file))
    assert counts(sent, "WEB-RULE") == counts(sent, "USERS-RULE") == [0, 1]


def test_copilot_gets_the_instructions_again_after_a_resume(start):
    copilot = start("copilot")
    copilot.install()
    copilot.run(copilot.shell("git diff packages/web"), copilot.shell("cat packages/api/AGENTS.md"))
    sent = copilot.run(copilot.shell("git diff packages/web packages/api"), history="resume")
    assert counts(sent, "WEB-RULE") == [0, 1]
    assert counts(sent, "API-RULE") == counts(sent, NOCD) == [1, 1]


def test_gemini_gets_instructions_again_that_it_has_cut(start):
    """Past 256 KB of history, it keeps only the start of each old command's result."""
    gemini = start("gemini")
    gemini.install()
    # Each is one line. Many lines count as more tokens, and set off another cut first.
    long = [gemini.shell(f"printf %030000d {count}") for count in range(10)]
    sent = gemini.run(
        gemini.shell("seq 2000; git diff packages/web"),
        gemini.shell("git diff packages/api"),
        *long,
        gemini.shell("git diff packages/web packages/api"),
    )
    assert "Tool output collapsed" in sent[-2]
    assert counts(sent, "WEB-RULE")[1] == 1
    assert counts(sent, "WEB-RULE")[-2:] == [0, 1]
    assert counts(sent, "API-RULE")[-2:] == [1, 1]


def test_gemini_gets_instructions_again_that_it_has_masked(start):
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
        gemini.shell("git diff packages/web packages/api"),
    )
    assert "<tool_output_masked>" in sent[-2]
    assert counts(sent, "WEB-RULE")[1] == 1
    assert counts(sent, "WEB-RULE")[-2:] == [0, 1]
    assert counts(sent, "API-RULE")[-2:] == [1, 1]


def test_qwen_gets_instructions_again_that_it_has_cleared(start):
    qwen = start("qwen")
    qwen.settings(context={"clearContextOnIdle": {"toolResultsTotalCharsThreshold": 60_000}})
    qwen.install()
    long = [qwen.shell(f"seq {count} 4000") for count in range(9)]
    sent = qwen.run(qwen.shell("git diff packages/web"), *long, qwen.shell("git diff packages/web/src"))
    assert counts(sent, "WEB-RULE")[-2:] == [0, 1]
    assert counts(sent, "ROOT-RULE")[-1] == counts(sent, NOCD)[-1] == 1
