"""A host's own tool for PowerShell is followed as its shell is."""

import os

import pytest

from drivers import counts
from model import Call


def test_claude_gets_instructions_and_findings_for_powershell(start):
    if not os.environ["WHITHER_PWSH"]:
        pytest.skip("pwsh is not installed")
    claude = start("claude")
    claude.env["PATH"] += f":{os.path.dirname(os.environ['WHITHER_PWSH'])}"
    claude.env["CLAUDE_CODE_USE_POWERSHELL_TOOL"] = "1"
    claude.allowed += ",PowerShell"
    claude.put("whither.toml", "[[forbid]]\nwrite = '*.lock'\nreason = 'LOCK-REASON'\n")
    claude.install()
    commands = [
        r"Get-Content packages\api\src\index.ts",
        "Set-Location packages/web",
        r"Get-Content packages\web\src\index.ts",
        "'x' | Set-Content a.lock",
    ]
    sent = claude.run(*(Call("PowerShell", {"command": command}) for command in commands))
    assert "`Set-Location`" in sent[0]
    assert counts(sent, "API-RULE") == [0, 1, 1, 1, 1]
    assert counts(sent, "WEB-RULE") == [0, 0, 1, 1, 1]
    assert counts(sent, "whither[wrong-dir]") == [0, 0, 0, 1, 1]
    assert "LOCK-REASON" in sent[4]
    assert not list(claude.repo.glob("**/a.lock"))
