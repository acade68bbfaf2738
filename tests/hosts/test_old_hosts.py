"""The oldest version of each host that whither supports, and one from before that."""

import json

import pytest

from drivers import HOSTS, NOCD, counts

# Every version 2 of opencode is supported.
WITH_OLDER = [name for name in HOSTS if name != "opencode2"]


@pytest.mark.parametrize("name", HOSTS)
def test_the_oldest_supported_version_works(start, name):
    host = start(name, "oldest")
    assert "could not be found out" not in host.install()
    long_rule = "".join(f"Line {number} of the long rule.\n" for number in range(500))
    host.put("packages/api/AGENTS.md", long_rule)
    sent = host.run(
        host.shell("cd packages/web && pwd"),
        host.shell(f"touch {host.repo}/packages/web/x {host.repo}/packages/api/x && false"),
        host.write(f"{host.repo}/packages/db/new.ts", "made"),
    )
    assert NOCD in sent[0]
    assert counts(sent, "WEB-RULE") == [0, 1, 1, 1]
    assert counts(sent, "of the long rule.") == [0, 0, 500, 500]
    assert counts(sent, "DB-RULE") == [0, 0, 0, 1]
    assert "Last error: none" in host.whither("doctor")


@pytest.mark.parametrize("name", WITH_OLDER)
def test_an_older_one_is_refused(start, name):
    host = start(name, "too-old")
    host.execute(host.binary, "install", name, status=2)
    assert "is too old" in host.printed
    assert ": not installed" in host.whither("doctor")


@pytest.mark.parametrize("name", WITH_OLDER)
def test_what_a_teammate_commits_does_an_older_one_no_harm(start, name):
    host = start(name, "too-old")
    host.env["PATH"] += f":{host.binary.parent}"
    host.flags = {"pi": ["--approve"]}.get(name, [])
    host.put(".claude/settings.json", json.dumps({"permissions": {"deny": ["Bash(touch:*)"]}}))
    host.install("--scope", "project", "--any-version")

    sent = host.run(host.shell("git diff packages/web && echo 41-printed | tr 1 2"), host.shell("touch made"))

    assert "42-printed" in sent[1]
    assert (host.repo / "made").exists() == (name != "claude")
    assert host.printed.count("whither is off") == (name in ("pi", "openhands"))
    host.execute(host.binary, "doctor", status=1)
    assert "is too old" in host.printed
